"""What is stored about one question: the message, our reply, the answer, and how far delivery got."""

from dataclasses import dataclass
from typing import Literal

from agent_core.common.durations import DAY
from agent_core.store.base import Store
from agent_core.types.answer import Answer
from handlers.contract import Message, Place

_ROWS_DAYS = 1


@dataclass(frozen=True)
class DeliveryRecord:
    message: Message
    reply: str | None
    answer: Answer | None
    """Without its rows."""
    deliveries: dict[str, str]
    """`started` or `done`, for the reply and for each file."""


class DeliveryRecords:
    def __init__(self, store: Store, days: float) -> None:
        self._store = store
        self._ttl = days * DAY
        self._unrecorded: dict[str, tuple[Message, str]] = {}
        """Replies that went out while the state was away."""

    async def find(self, id: str) -> DeliveryRecord | None:
        if unrecorded := self._unrecorded.get(id):
            await self.note_reply(*unrecorded)
        fields = await self._store.read(f"exchange:{id}")
        if "message" not in fields:
            return None
        message, reply, answer = (fields.pop(name, None) for name in ("message", "reply", "answer"))
        return DeliveryRecord(
            Message.load(message or ""), reply, Answer.load(answer) if answer else None, fields
        )

    async def begin(self, message: Message) -> None:
        await self._store.put(f"exchange:{message.id}", {"message": message.dump()}, self._ttl)

    async def note_reply(self, message: Message, reply: str) -> None:
        self._unrecorded[message.id] = message, reply
        await self._store.put(_reply_key(message.place, reply), {"id": message.id}, self._ttl)
        await self._store.put(f"exchange:{message.id}", {"reply": reply}, self._ttl)
        self._unrecorded.pop(message.id, None)

    async def note_delivery(self, id: str, name: str, state: Literal["started", "done"]) -> None:
        await self._store.put(f"exchange:{id}", {name: state}, self._ttl)

    async def note_answer(self, answer: Answer) -> None:
        """Rows are kept only as long as a retry or a download may need them."""
        await self._store.put(
            f"rows:{answer.id}", {"answer": answer.dump()}, min(self._ttl, _ROWS_DAYS * DAY)
        )
        summary = answer.model_copy(update={"result": None})
        await self._store.put(f"exchange:{answer.id}", {"answer": summary.dump()}, self._ttl)

    async def with_rows(self, id: str) -> Answer | None:
        stored = await self._store.get(f"rows:{id}", "answer")
        return Answer.load(stored) if stored else None

    async def replied_with(self, place: Place, reply: str) -> str | None:
        """The id of the answer in a reply."""
        return await self._store.get(_reply_key(place, reply), "id")


def _reply_key(place: Place, reply: str) -> str:
    return f"reply:{place.surface}:{place.channel}:{reply}"
