"""What a reviewer can do, from any surface."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent_core.errors import Refused
from agent_core.settings import Settings
from agent_core.sql.gate import Caller, Gate
from agent_core.verified.book import Verified
from agent_core.verified.reviews import Review, Reviews
from handlers.audience import Audiences
from handlers.chat import Identity, Message, message_id
from handlers.exchanges import Exchanges
from handlers.inbox.base import Inbox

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

    def reviewer(self, person: str, place: str) -> Caller:
        """Raises `Refused` for anyone who isn't named as one. The operator needs no naming: use `Caller()`."""
        if person not in self.settings.review.reviewers:
            raise Refused("Only the reviewers named in genbi's settings can do that.")
        roles = self.audiences.in_private(person, Identity())
        if roles is None:
            raise Refused("A reviewer needs a role too. Ask for one under `access.users`.")
        return Caller(person, place, roles)

    async def queue(self, reviewer: Caller) -> list[Review]:
        policy = await self.gate.policy(reviewer.roles)
        return [review for review in await self.reviews.queue() if policy.may_see(review.rules)]

    async def find(self, id: str, reviewer: Caller) -> Review:
        review = await self.reviews.find(id)
        if not (await self.gate.policy(reviewer.roles)).may_see(review.rules):
            raise Refused("That answer was made with more access than you have.")
        return review

    async def verify(
        self, id: str, reviewer: Caller, sql: str = "", question: str = ""
    ) -> tuple[Verified, str]:
        """With other SQL, this is a correction. A thread that complained hears of it. The text is for the reviewer."""
        review = await self.find(id, reviewer)
        verified = await self.reviews.verify(review, reviewer, sql, question)
        corrected = verified.sql.split() != review.sql.split()
        if (corrected or review.disputed) and (exchange := await self.exchanges.find(review.id)):
            asked = exchange.message
            # It runs again under the thread's own roles, on whichever replica takes it.
            await self.inbox.put(
                Message(
                    id=message_id(asked.id, str(verified.at)),
                    place=asked.place,
                    person=asked.person,
                    text=asked.text,
                    correction=verified.sql,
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
