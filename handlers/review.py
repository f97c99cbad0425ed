"""What a reviewer can do, from any surface."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from agent_core.errors import Refused
from agent_core.settings import Settings
from agent_core.sql.gate import Caller, Gate
from agent_core.verified.book import Verified
from agent_core.verified.reviews import Review, Reviews
from handlers.audience import Audience, Audiences
from handlers.chat import Message, Place, message_id
from handlers.exchanges import Exchanges
from handlers.inbox.base import Inbox
from handlers.visibility import require_visible

_METRIC_STANDS = "Other wordings still get the metric. If its definition is wrong, change that."


@dataclass
class Reviewing:
    reviews: Reviews
    exchanges: Exchanges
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
    ) -> tuple[Verified, str]:
        """With other SQL, this is a correction. A thread that complained hears of it. The text is for the reviewer.

        `full_scan` lets a correction scan every partition, as does a scan that the asker confirmed.
        """
        review = await self.find(id, reviewer)
        exchange = await self.exchanges.find(review.id)
        full_scan = full_scan or bool(exchange and exchange.message.full_scan)
        verified = await self.reviews.verify(review, reviewer, sql, question, full_scan=full_scan)
        corrected = verified.sql.split() != review.sql.split()
        if (corrected or review.disputed) and exchange:
            asked = exchange.message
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
