"""The chat half of `App`, kept apart so that the commands that don't chat don't import it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from handlers.audience import Audiences
from handlers.background import Background
from handlers.buttons import Buttons
from handlers.chat import Surface
from handlers.commands import Commands
from handlers.desk import Desk
from handlers.exchanges import Exchanges
from handlers.feedback import Feedback
from handlers.intake import Intake
from handlers.question import QuestionHandler
from handlers.review import Reviewing
from handlers.stops import Stops
from handlers.worker import Worker

if TYPE_CHECKING:
    from bot.app import App


def build_desk(app: "App", surfaces: Mapping[str, Surface]) -> Desk:
    settings, store, gate, inbox = app.settings, app.store, app.gate, app.inbox
    audiences = Audiences(settings.access, surfaces)
    exchanges = Exchanges(store, settings.retention.thread_days)
    background, stops = Background(), Stops(store)
    commands = Commands(app.analyst, app.threads)
    questions = QuestionHandler(
        surfaces, audiences, gate, app.analyst, commands, app.charts, exchanges, stops, store, settings
    )
    worker = Worker(inbox, list(surfaces), questions.handle, settings.limits)
    intake = Intake(inbox, store, app.threads, stops, surfaces, background, worker.wake)
    feedback = Feedback(app.reviews, audiences, gate, store, surfaces, background, settings)
    reviewing = Reviewing(app.reviews, exchanges, inbox, audiences, gate, settings, feedback.announce_outcome)
    buttons = Buttons(surfaces, audiences, exchanges, intake, stops, app.threads, feedback, reviewing, gate)
    return Desk(intake, buttons, feedback, reviewing, exchanges, inbox, worker, background)
