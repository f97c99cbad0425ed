"""Keeps one card for each review in the data team's channel."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import uuid4

from agent_core import DAY, Gate, GenbiError, Review, Reviews, Settings, Store, clip, pluralize
from handlers.contract import ANY_SURFACE, Button, Card, Place, ReviewUpdate, Surface, Undeliverable
from handlers.delivery.audience import Audiences
from handlers.delivery.cards import LONGEST_SQL
from handlers.delivery.visibility import require_visible
from handlers.queue.inbox.base import Inbox

log = logging.getLogger(__name__)

_WITHHELD = "The details aren't shown in this channel. Reviewers can open them with Review."
_INSPECT = Button("inspect", "Review")
_VERIFY = Button("verify", "Verify")
_REJECT = Button("reject", "Reject")


@dataclass
class ReviewChannel:
    """Posts and edits review cards in the data team's channel."""

    reviews: Reviews
    audiences: Audiences
    gate: Gate
    store: Store
    inbox: Inbox
    surfaces: Mapping[str, Surface]
    settings: Settings
    wake: Callable[[], None]

    async def request_update(self, review_id: str, outcome: str = "") -> None:
        """Queues the update, as the console and the command line can't post to a chat themselves."""
        if channel := self.settings.review.channel:
            place = Place(surface=ANY_SURFACE, channel=channel, thread=review_id)
            job = ReviewUpdate(
                id=uuid4().hex, place=place, person="genbi", review_id=review_id, outcome=outcome
            )
            await self.inbox.put(job, even_if_full=True)
            self.wake()

    async def update(self, job: ReviewUpdate) -> None:
        """Edits the review's card. An open review that has none, or whose edit is refused, gets a new one."""
        place = await self._find_channel(job.place.channel)
        review = None if job.outcome else await self.reviews.get(job.review_id)
        if not place or not (review or job.outcome):
            return
        card = await self._card_for(place, review) if review else Card(job.review_id, job.outcome)
        surface, key = self.surfaces[place.surface], f"announced:{job.review_id}"
        if reply := await self.store.get(key, place.channel):
            with suppress(Undeliverable):
                await surface.edit(place, reply, card)
                return
        if review:
            reply = await surface.post(place, card)
            await self.store.put(key, {place.channel: reply}, self.settings.retention.audit_days * DAY)

    async def _card_for(self, place: Place, review: Review) -> Card:
        """Returns the whole review if the channel may see it, and otherwise only its headline."""
        try:
            await require_visible(self.gate, await self.audiences.of_channel(place), review.rules)
        except GenbiError as error:
            log.info("The review channel gets only a headline. %s", error)
            return Card(review.id, _headline(review), notes=[_WITHHELD], buttons=[_INSPECT, _REJECT])
        buttons = [_INSPECT, _VERIFY, _REJECT] if len(review.parts) == 1 else [_INSPECT, _REJECT]
        return replace(review_card(review), buttons=buttons)

    async def _find_channel(self, channel: str) -> Place | None:
        for surface in self.surfaces.values():
            if place := await surface.channel_place(channel):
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
