"""Builds the `ChatService`. It is apart from `App`, so that commands which don't need it don't import it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from handlers.contract import ANY_SURFACE, Surface
from handlers.delivery.audience import Audiences
from handlers.delivery.records import DeliveryRecords
from handlers.features.actions import ActionRouter
from handlers.features.feedback import FeedbackService
from handlers.features.intake import Intake
from handlers.features.jobs import JobRouter
from handlers.features.questions import QuestionHandler
from handlers.features.responder import Responder
from handlers.features.review_channel import ReviewChannel
from handlers.features.reviews import ReviewService
from handlers.features.usage import UsageService
from handlers.queue.background import Background
from handlers.queue.cancellations import Cancellations
from handlers.queue.worker import Worker
from handlers.service import ChatService

if TYPE_CHECKING:
    from bot.wiring.app import App


def build_chat_service(app: "App", surfaces: Mapping[str, Surface]) -> ChatService:
    def wake() -> None:
        worker.wake()

    settings, store, gate, inbox, threads = app.settings, app.store, app.gate, app.inbox, app.threads
    audiences = Audiences(settings.access, surfaces)
    records = DeliveryRecords(store, settings.retention.thread_days)
    background, cancellations = Background(), Cancellations(store)
    responder = Responder(app.analyst, threads, store, settings.limits)
    questions = QuestionHandler(
        surfaces, audiences, gate, responder, app.charts, records, cancellations, settings
    )
    review_channel = ReviewChannel(app.reviews, audiences, gate, store, inbox, surfaces, settings, wake)
    worker = Worker(
        inbox, [*surfaces, ANY_SURFACE], JobRouter(questions, review_channel).handle, settings.limits
    )
    intake = Intake(inbox, store, threads, cancellations, surfaces, background, wake)
    feedback = FeedbackService(app.reviews, review_channel)
    reviews = ReviewService(app.reviews, records, inbox, audiences, gate, settings, review_channel)
    actions = ActionRouter(
        surfaces, audiences, records, intake, cancellations, threads, feedback, reviews, gate
    )
    usage = UsageService(app.usage, app.reviews, gate)
    return ChatService(
        audiences, responder, feedback, reviews, usage, intake, actions, inbox, worker, background
    )
