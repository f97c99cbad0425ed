"""The handlers, put together. A surface needs nothing else."""

from dataclasses import dataclass

from handlers.delivery.records import DeliveryRecords
from handlers.features.actions import ActionRouter
from handlers.features.feedback import FeedbackService
from handlers.features.intake import Intake
from handlers.features.reviews import ReviewService
from handlers.queue.background import Background
from handlers.queue.inbox.base import Inbox
from handlers.queue.worker import Worker


@dataclass(frozen=True)
class ChatService:
    intake: Intake
    buttons: ActionRouter
    feedback: FeedbackService
    review_service: ReviewService
    records: DeliveryRecords
    inbox: Inbox
    worker: Worker
    background: Background
