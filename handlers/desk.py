"""The handlers, put together. A surface needs nothing else."""

from dataclasses import dataclass

from handlers.background import Background
from handlers.buttons import Buttons
from handlers.exchanges import Exchanges
from handlers.feedback import Feedback
from handlers.inbox.base import Inbox
from handlers.intake import Intake
from handlers.review import Reviewing
from handlers.worker import Worker


@dataclass(frozen=True)
class Desk:
    intake: Intake
    buttons: Buttons
    feedback: Feedback
    reviewing: Reviewing
    exchanges: Exchanges
    inbox: Inbox
    worker: Worker
    background: Background
