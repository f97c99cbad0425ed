"""Answers one message. Every step can be repeated, so that another worker can take over at any point."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agent_core.analyst.analyst import Analyst
from agent_core.common.durations import HOUR
from agent_core.common.errors import GenbiError, Refused, Unavailable
from agent_core.common.text import clip
from agent_core.present.charts import Charts
from agent_core.settings.root import Settings
from agent_core.sql.gate import Gate
from agent_core.store.base import Store
from agent_core.types.answer import Answer, Preview, Progress, Status
from agent_core.types.question import Question
from handlers.contract import File, Message, Surface, Undeliverable
from handlers.delivery import cards
from handlers.delivery.audience import Audience, Audiences
from handlers.delivery.live_reply import LiveReply
from handlers.delivery.records import DeliveryRecord, DeliveryRecords
from handlers.delivery.visibility import require_visible
from handlers.features.commands import Commands
from handlers.queue.cancellations import Cancellations
from handlers.queue.lease_guard import LeaseGuard
from handlers.telemetry import count_answer

log = logging.getLogger(__name__)

_UPLOAD_PATIENCE_SECONDS = 30  # the thread's next question waits meanwhile
_APOLOGY = (
    "Sorry, I tried several times and couldn't finish this one. Please ask again, or tell the data team."
)


@dataclass
class _Job:
    guard: LeaseGuard
    audience: Audience
    reply: LiveReply
    drawing: tuple[Answer, asyncio.Task[bytes | None]] | None = None
    deliveries: dict[str, str] = field(default_factory=dict)

    @property
    def message(self) -> Message:
        return self.guard.lease.message


@dataclass
class QuestionHandler:
    surfaces: Mapping[str, Surface]
    audiences: Audiences
    gate: Gate
    analyst: Analyst
    commands: Commands
    charts: Charts
    records: DeliveryRecords
    cancellations: Cancellations
    store: Store
    settings: Settings

    async def handle(self, guard: LeaseGuard) -> None:
        message, giving_up = guard.lease.message, guard.is_last_word
        earlier = await self.records.find(message.id)
        audience = await self.audiences.of(message.person, message.place)
        await self.records.begin(message)
        reply = LiveReply(self.surfaces[message.place.surface], self.records, guard, earlier)
        job = _Job(guard, audience, reply, deliveries=earlier.deliveries if earlier else {})
        try:
            if giving_up and "answered" in job.deliveries:
                return  # only its files keep failing
            answer = None if giving_up else await self._stored(earlier, audience)
            if not answer:
                job.deliveries.pop("answered", None)
                answer = _plain(message, "failed", _APOLOGY) if giving_up else await self._answer(job)
                await guard.confirm()
                await self.records.note_answer(answer)
                count_answer(message, answer)
            await self._deliver(job, answer)
        finally:
            reply.abandon()

    async def _stored(self, earlier: DeliveryRecord | None, audience: Audience) -> Answer | None:
        """Returns the answer of an interrupted try, unless the audience may no longer see it."""
        if not earlier or not earlier.answer:
            return None
        try:
            await require_visible(self.gate, audience, earlier.answer.rules)
        except GenbiError:
            return None
        return await self.records.with_rows(earlier.message.id)

    async def _require_visible(self, message: Message, made_under: Collection[str] | None) -> None:
        """Checks the audience as it is now, since it can change while a question runs."""
        await require_visible(self.gate, await self.audiences.of(message.person, message.place), made_under)

    async def _deliver(self, job: _Job, answer: Answer) -> None:
        if "answered" not in job.deliveries:
            try:
                if not job.audience.refusal:  # or the answer is that refusal
                    await self._require_visible(job.message, answer.rules if answer.steps else None)
            except Refused as refusal:
                answer = _plain(job.message, "declined", str(refusal))
            await job.reply.finish(cards.answer_card(answer, more_in_private=job.audience.more_in_private))
        if answer.result:
            await self.records.note_delivery(answer.id, "answered", "done")
            try:
                await self._attach(job, answer)
            except Refused as refusal:
                log.warning("The answer's files were withheld: %s", refusal)

    async def _answer(self, job: _Job) -> Answer:
        message, audience = job.message, job.audience
        if audience.refusal:
            return _plain(message, "declined", audience.refusal)
        if text := await self.commands.run(message, audience.roles):
            return _plain(message, "clarify", text)
        if await self._over_hourly_limit(message):
            most = self.settings.limits.questions_per_hour
            return _plain(message, "declined", f"You've reached the limit of {most} questions an hour.")

        def listen(event: Progress | Preview) -> None:
            if isinstance(event, Progress):
                job.reply.show(cards.working_card(message.id, event.text))
            else:
                check = partial(self._require_visible, message, event.answer.rules)
                job.reply.show(cards.preview_card(event.answer), now=True, check=check)
                job.drawing = event.answer, asyncio.create_task(self.charts.png(event.answer))

        job.reply.show(cards.working_card(message.id, "Looking into it"), now=True)
        work = self.analyst.answer(self._question(message, audience), listen)
        answer = await self.cancellations.unless_stopped(message, work) or _plain(
            message, "failed", "Stopped."
        )
        if message.preface:
            answer.text = f"{message.preface} “{clip(message.text, 200)}”.\n{answer.text}"
        return answer

    def _question(self, message: Message, audience: Audience) -> Question:
        try:
            zone = ZoneInfo(message.timezone or audience.timezone)
        except (ValueError, OSError, ZoneInfoNotFoundError):
            zone = self.settings.timezone
        return Question(
            id=message.id,
            text=message.text,
            today=datetime.fromtimestamp(message.at, zone).date(),
            person=message.person,
            place=f"{message.place.surface}:{message.place.channel}",
            roles=audience.roles,
            thread=message.place.key,
            memory_seconds=None if message.place.threaded else self.settings.retention.chat_hours * HOUR,
            full_scan=message.full_scan,
            correction=message.correction,
        )

    async def _over_hourly_limit(self, message: Message) -> bool:
        key = f"asked:{message.person}:{int(message.at // HOUR)}"
        await self.store.put(key, {message.id: ""}, HOUR)  # by id, so that a retry isn't counted again
        return (
            not message.correction
            and len(await self.store.read(key)) > self.settings.limits.questions_per_hour
        )

    async def _attach(self, job: _Job, answer: Answer) -> None:
        previewed, drawing = job.drawing or (None, None)
        same = previewed and (previewed.sql, previewed.chart) == (answer.sql, answer.chart)
        png = await (drawing if drawing and same else self.charts.png(answer))
        files = [cards.chart_file(answer, png)] if png else []
        files += await asyncio.to_thread(cards.overflow_files, answer)
        if failed := [file.name for file in files if not await self._share(job, file)]:
            note = f"I couldn't attach {' or '.join(failed)}. Uploads are failing, or are turned off here."
            card = cards.answer_card(answer, more_in_private=job.audience.more_in_private, more_notes=(note,))
            await self._require_visible(job.message, answer.rules)
            await job.reply.add_note(card, note)

    async def _share(self, job: _Job, file: File) -> bool:
        place, state = job.message.place, job.deliveries.get(file.name)
        if state != "done":
            await self._require_visible(job.message, file.rules)
            await job.guard.confirm()
            await self.records.note_delivery(file.id, file.name, "started")
            try:
                await self.surfaces[place.surface].share(place, file, again=state is not None)
            except (Undeliverable, Unavailable) as error:
                if isinstance(error, Unavailable) and job.guard.outage_seconds < _UPLOAD_PATIENCE_SECONDS:
                    raise
                log.warning("Couldn't share a file: %s", error)
                return False
            await self.records.note_delivery(file.id, file.name, "done")
        return True


def _plain(message: Message, status: Status, text: str) -> Answer:
    return Answer(id=message.id, question=message.text, status=status, text=text)
