"""Takes votes, and keeps the data team's channel up to date with what awaits review."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agent_core.common.durations import DAY
from agent_core.common.errors import GenbiError
from agent_core.common.text import clip, pluralize
from agent_core.history.reviews import Review, Reviews, Vote
from agent_core.settings.root import Settings
from agent_core.sql.gate import Gate
from agent_core.store.base import Store
from agent_core.types.answer import Answer
from handlers.contract import Button, Card, Place, Surface, Undeliverable
from handlers.delivery.audience import Audiences
from handlers.delivery.cards import LONGEST_SQL
from handlers.delivery.visibility import require_visible
from handlers.queue.background import Background
from handlers.telemetry import VOTES

log = logging.getLogger(__name__)

_WITHHELD = "The details aren't shown in this channel. Reviewers can open them with Review."
_INSPECT, _VERIFY, _REJECT = (
    Button("inspect", "Review"),
    Button("verify", "Verify"),
    Button("reject", "Reject"),
)


@dataclass
class FeedbackService:
    reviews: Reviews
    audiences: Audiences
    gate: Gate
    store: Store
    surfaces: Mapping[str, Surface]
    background: Background
    settings: Settings
    _announcing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def vote(self, answer: Answer, person: str, up: bool, comment: str = "") -> None:
        VOTES.labels("up" if up else "down").inc(not comment)
        await self._record(answer, person, Vote(up=up, comment=comment))

    async def withdraw(self, answer: Answer, person: str, up: bool) -> None:
        vote = (await self.reviews.votes(answer.id)).get(person)
        if vote and vote.up == up:
            await self._record(answer, person, None)

    async def announce_outcome(self, id: str, outcome: str) -> None:
        async with self._announcing:
            if place := await self._channel():
                await self._announce(place, Card(id, outcome), only_edit=True)

    async def _record(self, answer: Answer, person: str, vote: Vote | None) -> None:
        if review := await self.reviews.vote(answer, person, vote):
            self.background.start(self._announce_review(review))

    async def _announce_review(self, review: Review) -> None:
        async with self._announcing:
            if place := await self._channel():
                await self._announce(place, await self._card_for(place, review))

    async def _card_for(self, place: Place, review: Review) -> Card:
        """Returns the whole review if the channel may see it, and otherwise only its headline."""
        try:
            await require_visible(self.gate, await self.audiences.of_channel(place), review.rules)
        except GenbiError as error:
            log.info("The review channel gets only a headline. %s", error)
            return Card(review.id, _headline(review), notes=[_WITHHELD], buttons=[_INSPECT, _REJECT])
        buttons = [_INSPECT, _VERIFY, _REJECT] if review.sql else [_INSPECT, _REJECT]
        return replace(review_card(review), buttons=buttons)

    async def _announce(self, place: Place, card: Card, *, only_edit: bool = False) -> None:
        """Keeps one message for each review, edited as votes come. A refused edit is posted afresh."""
        surface, key = self.surfaces[place.surface], f"announced:{card.id}"
        if reply := await self.store.get(key, place.channel):
            with suppress(Undeliverable):
                await surface.edit(place, reply, card)
                return
        if not only_edit:
            reply = await surface.post(place, card)
            await self.store.put(key, {place.channel: reply}, self.settings.retention.audit_days * DAY)

    async def _channel(self) -> Place | None:
        for surface in self.surfaces.values() if self.settings.review.channel else ():
            if place := await surface.channel_place(self.settings.review.channel):
                return place
        return None


def review_card(review: Review) -> Card:
    text = f"{_headline(review)}\nQuestion: {clip(review.question, 800)}\nAnswer: {clip(review.answer, 600)}"
    notes = [f"“{clip(comment, 400)}”" for comment in review.comments[:5]]
    return Card(review.id, text, notes=notes, sql=clip(review.sql, LONGEST_SQL))


def _headline(review: Review) -> str:
    against = sum(not vote.up for vote in review.votes.values())
    if against:
        return f"👎 An answer was marked wrong ({pluralize(against, 'vote')})."
    return f"👍 An answer is nominated to be verified ({pluralize(len(review.votes), 'vote')})."
