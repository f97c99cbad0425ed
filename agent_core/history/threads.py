"""Stores each thread's turns, as our own summaries rather than a model library's messages."""

from itertools import takewhile

from agent_core.common.durations import DAY, HOUR
from agent_core.sql.policy import Policy
from agent_core.store.base import Store
from agent_core.types.question import Question
from agent_core.types.turn import Turn

_TURNS_KEPT = 30


class Threads:
    """Stores the recent turns of each thread."""

    def __init__(self, store: Store, days: float) -> None:
        self._store = store
        self._ttl = days * DAY

    async def turns(self, question: Question, policy: Policy) -> list[Turn]:
        """Returns the turns before the question that this audience may see, oldest first. Drops the oldest."""
        stored = await self._load(question.thread) if question.thread else []
        if stale := stored[:-_TURNS_KEPT]:
            await self._store.remove(f"thread:{question.thread}", *(id for id, _ in stale))
        return [
            turn for id, turn in stored[-_TURNS_KEPT:] if id != question.id and policy.may_see(turn.rules)
        ]

    async def awaits_reply(self, thread: str, message_id: str) -> bool:
        """Whether the bot's last turn before this message was a question to the asker."""
        earlier = [turn for id, turn in await self._load(thread) if id != message_id]
        return bool(earlier) and earlier[-1].status == "clarify"

    async def ends_with(self, thread: str, question_id: str) -> bool:
        """Whether that question is the thread's last turn."""
        return [id for id, _ in (await self._load(thread))[-1:]] == [question_id]

    async def add(self, question: Question, turn: Turn) -> None:
        """Stores the turn. A retry of the same question replaces it."""
        thread = question.thread or ""
        await self._store.put(
            f"thread:{thread}", {question.id: turn.dump()}, question.memory_seconds or self._ttl
        )

    async def copy(self, thread: str, to: str, *, before: str) -> None:
        """Copies the turns that precede `before` to another thread. The next turn there sets the expiry."""
        await self.forget(to)
        earlier = takewhile(lambda pair: pair[0] != before, await self._load(thread))
        await self._store.put(f"thread:{to}", {id: turn.dump() for id, turn in earlier}, min(HOUR, self._ttl))

    async def forget(self, thread: str) -> None:
        await self._store.remove(f"thread:{thread}")

    async def _load(self, thread: str) -> list[tuple[str, Turn]]:
        stored = await self._store.read(f"thread:{thread}")
        return sorted(((id, Turn.load(text)) for id, text in stored.items()), key=lambda pair: pair[1].at)
