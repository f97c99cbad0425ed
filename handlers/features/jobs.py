"""Passes each job from the inbox to the handler for its kind."""

from dataclasses import dataclass

from handlers.contract import ReviewUpdate
from handlers.features.questions import QuestionHandler
from handlers.features.review_channel import ReviewChannel
from handlers.queue.lease_guard import LeaseGuard


@dataclass
class JobRouter:
    """Dispatches a leased job by its kind."""

    questions: QuestionHandler
    review_channel: ReviewChannel

    async def handle(self, guard: LeaseGuard) -> None:
        job = guard.lease.job
        if isinstance(job, ReviewUpdate):
            await self.review_channel.update(job, guard)
        else:
            await self.questions.handle(job, guard)
