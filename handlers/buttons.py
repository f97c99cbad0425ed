"""What each click does. Access is checked again every time: the clicker may not be the asker."""

from collections.abc import Mapping
from dataclasses import dataclass

from agent_core.answer import Answer
from agent_core.errors import Refused
from agent_core.sql.gate import Gate
from agent_core.store.threads import Threads
from agent_core.text import clip
from handlers import cards
from handlers.audience import Audiences
from handlers.chat import Button, Card, Click, Dialog, Input, Message, Place, Surface, message_id
from handlers.exchanges import Exchange, Exchanges
from handlers.feedback import Feedback, review_card
from handlers.intake import Intake
from handlers.review import Reviewing
from handlers.stops import Stops

_EXPIRED = "That answer has expired. Please ask again."
_LONGEST_INPUT = 3_000


@dataclass
class Buttons:
    surfaces: Mapping[str, Surface]
    audiences: Audiences
    exchanges: Exchanges
    intake: Intake
    stops: Stops
    threads: Threads
    feedback: Feedback
    reviewing: Reviewing
    gate: Gate

    async def click(self, click: Click) -> str | Dialog:
        """What to show the clicker alone. So is the message of a `GenbiError` that this raises."""
        if click.action in ("inspect", "verify", "reject"):
            return await self._review(click)
        if not (exchange := await self.exchanges.find(click.id)):
            raise Refused(_EXPIRED)
        if click.action in ("stop", "full_scan"):
            return await self._as_asker(click, exchange.message)
        if click.action == "private":
            return await self._ask_in_private(click.person, exchange.message)
        answer = await self._visible(exchange, click.person)
        if click.action == "steps":
            return cards.steps_dialog(answer)
        if click.action == "csv":
            return await self._send_csv(click.person, exchange.message)
        await self.feedback.vote(answer, click.person, click.action == "up", click.inputs.get("comment", ""))
        if click.action == "down":
            asking = Input("comment", "What was wrong, or what did you expect?")
            return Dialog(answer.id, "What was wrong?", inputs=[asking], submit=Button("comment", "Send"))
        return (
            "Thanks! Your vote is in." if click.action == "up" else "Thanks. The data team will have a look."
        )

    async def react(self, person: str, place: Place, reply: str, *, up: bool, added: bool) -> Click | None:
        """A thumb on a message, which may not be ours. For a new thumbs down, returns the click that asks why."""
        id = await self.exchanges.replied_with(place, reply)
        exchange = await self.exchanges.find(id) if id else None
        if not exchange or not exchange.answer or not exchange.answer.steps:
            return None
        answer = await self._visible(exchange, person)
        await (self.feedback.vote if added else self.feedback.withdraw)(answer, person, up)
        return Click("down", answer.id, person, exchange.message.place) if added and not up else None

    async def _visible(self, exchange: Exchange, person: str) -> Answer:
        audience = await self.audiences.of(person, exchange.message.place)
        if audience.refusal or not exchange.answer:
            raise Refused(audience.refusal or _EXPIRED)
        if not (await self.gate.policy(audience.roles)).may_see(exchange.answer.rules):
            raise Refused(
                "That answer was made with more access than you have here. Ask the question yourself."
            )
        return exchange.answer

    async def _as_asker(self, click: Click, message: Message) -> str:
        if click.person != message.person:
            raise Refused("Only the person who asked can do that.")
        if click.action == "stop":
            await self.stops.request(message)
            return "Stopping."
        again = Message(
            **message.model_dump(exclude={"id", "at", "full_scan"}),
            id=message_id(message.id, "scan"),
            full_scan=True,
        )
        await self.intake.accept(again)
        return "Scanning it all."

    async def _ask_in_private(self, person: str, asked: Message) -> str:
        surface, id = self.surfaces[asked.place.surface], message_id(asked.id, person)
        if not await self.exchanges.find(id):
            place = await surface.private_place(person, asked.place)
            opening = await surface.post(
                place, Card(message_id(id, "opening"), f"You asked: {clip(asked.text, 1_000)}")
            )
            place = place.model_copy(update={"thread": opening}) if place.threaded else place
            await self.threads.copy(asked.place.key, place.key, before=asked.id)
            await self.intake.accept(Message(id=id, place=place, person=person, text=asked.text))
        return "I'll answer in our private chat."

    async def _send_csv(self, person: str, asked: Message) -> str:
        answer = await self.exchanges.with_rows(asked.id)
        if not answer or not (file := cards.csv_file(answer)):
            raise Refused(_EXPIRED)
        surface = self.surfaces[asked.place.surface]
        await surface.share(await surface.private_place(person, asked.place), file)
        return "The CSV is in our private chat."

    async def _review(self, click: Click) -> str | Dialog:
        reviewer = self.reviewing.reviewer(click.person, f"{click.place.surface}:{click.place.channel}")
        if click.action == "reject":
            await self.reviewing.reject(click.id, reviewer)
            return "Closed with no change."
        if click.action == "verify":
            sql, question = (click.inputs.get(name, "") for name in ("sql", "question"))
            verified, caveat = await self.reviewing.verify(click.id, reviewer, sql, question)
            return f"Verified for “{clip(verified.question, 300)}”. {caveat}".strip()
        review = await self.reviewing.find(click.id, reviewer)
        if max(len(review.sql), len(review.question)) > _LONGEST_INPUT:
            raise Refused(f"This one is too long to edit here. Use: genbi review show {review.id[:8]}")
        card = review_card(review)
        inputs = [
            Input("question", "The question, as anyone would ask it", review.question),
            Input("sql", "The SQL that answers it", review.sql),
        ]
        return Dialog(
            review.id,
            "Review",
            [Card(card.id, card.text, notes=card.notes)],
            inputs,
            Button("verify", "Verify"),
        )
