"""The chat half of `App`, kept apart so that the commands that don't chat don't import it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from handlers.contract import Surface
from handlers.delivery.audience import Audiences
from handlers.delivery.records import DeliveryRecords
from handlers.features.actions import ActionRouter
from handlers.features.commands import Commands
from handlers.features.feedback import FeedbackService
from handlers.features.intake import Intake
from handlers.features.questions import QuestionHandler
from handlers.features.reviews import ReviewService
from handlers.queue.background import Background
from handlers.queue.cancellations import Cancellations
from handlers.queue.worker import Worker
from handlers.service import ChatService

if TYPE_CHECKING:
    from bot.wiring.app import App


def build_chat_service(app: "App", surfaces: Mapping[str, Surface]) -> ChatService:
    settings, store, gate, inbox = app.settings, app.store, app.gate, app.inbox
    audiences = Audiences(settings.access, surfaces)
    records = DeliveryRecords(store, settings.retention.thread_days)
    background, cancellations = Background(), Cancellations(store)
    commands = Commands(app.analyst, app.threads)
    questions = QuestionHandler(
        surfaces, audiences, gate, app.analyst, commands, app.charts, records, cancellations, store, settings
    )
    worker = Worker(inbox, list(surfaces), questions.handle, settings.limits)
    intake = Intake(inbox, store, app.threads, cancellations, surfaces, background, worker.wake)
    feedback = FeedbackService(app.reviews, audiences, gate, store, surfaces, background, settings)
    review_service = ReviewService(
        app.reviews, records, inbox, audiences, gate, settings, feedback.announce_outcome
    )
    buttons = ActionRouter(
        surfaces, audiences, records, intake, cancellations, app.threads, feedback, review_service, gate
    )
    return ChatService(intake, buttons, feedback, review_service, records, inbox, worker, background)
