"""What a reviewer can do, from any surface."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from agent_core.common.errors import Refused
from agent_core.history.reviews import Review, Reviews
from agent_core.settings.root import Settings
from agent_core.sql.gate import Gate
from agent_core.trusted.verified.store import VerifiedQuery
from agent_core.types.question import Caller
from handlers.contract import Message, Place, message_id
from handlers.delivery.audience import Audience, Audiences
from handlers.delivery.records import DeliveryRecords
from handlers.delivery.visibility import require_visible
from handlers.queue.inbox.base import Inbox

_METRIC_STANDS = "Other wordings still get the metric. If its definition is wrong, change that."


@dataclass
class ReviewService:
    reviews: Reviews
    records: DeliveryRecords
    inbox: Inbox
    audiences: Audiences
    gate: Gate
    settings: Settings
    announce: Callable[[str, str], Awaitable[None]]

    async def reviewer(self, person: str, place: Place) -> Caller:
        """Raises `Refused` for anyone who isn't named as one. The operator needs no naming: use `Caller()`."""
        if person not in self.settings.review.reviewers:
            raise Refused("Only the reviewers named in genbi's settings can do that.")
        # Only the reviewer sees a dialog, so the channel's role doesn't apply.
        audience = await self.audiences.of(person, place.model_copy(update={"private": True}))
        if audience.refusal:
            raise Refused(f"{audience.refusal} A reviewer gets a role under `access.users`.")
        return Caller(person, f"{place.surface}:{place.channel}", audience.roles)

    async def queue(self, reviewer: Caller) -> list[Review]:
        visible = []
        for review in await self.reviews.queue():
            with suppress(Refused):
                await require_visible(self.gate, Audience(reviewer.roles), review.rules)
                visible.append(review)
        return visible

    async def find(self, id: str, reviewer: Caller) -> Review:
        review = await self.reviews.find(id)
        await require_visible(self.gate, Audience(reviewer.roles), review.rules)
        return review

    async def verify(
        self, id: str, reviewer: Caller, sql: str = "", question: str = "", *, full_scan: bool = False
    ) -> tuple[VerifiedQuery, str]:
        """With other SQL, this is a correction. A thread that complained hears of it. The text is for the reviewer.

        `full_scan` lets a correction scan every partition, as does a scan that the asker confirmed.
        """
        review = await self.find(id, reviewer)
        record = await self.records.find(review.id)
        full_scan = full_scan or bool(record and record.message.full_scan)
        verified = await self.reviews.verify(review, reviewer, sql, question, full_scan=full_scan)
        corrected = verified.sql.split() != review.sql.split()
        if (corrected or review.disputed) and record:
            asked = record.message
            # It runs again under the thread's own roles, on whichever replica takes it.
            await self.inbox.put(
                Message(
                    id=message_id(asked.id, str(verified.at)),
                    place=asked.place,
                    person=asked.person,
                    text=asked.text,
                    correction=verified.sql,
                    full_scan=verified.full_scan,
                    preface=f"The data team {'corrected' if corrected else 'confirmed'} the answer to",
                ),
                even_if_full=True,
            )
        await self.announce(review.id, "✅ Corrected and verified." if corrected else "✅ Verified.")
        return verified, verified.caveat or (_METRIC_STANDS if corrected and review.trust == "metric" else "")

    async def reject(self, id: str, reviewer: Caller) -> None:
        review = await self.find(id, reviewer)
        await self.reviews.close(review)
        await self.announce(review.id, "Closed with no change.")
