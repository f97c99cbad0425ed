"""Each thread's earlier turns: our own summary of them, never a model library's messages."""

import time
from itertools import takewhile

from pydantic import Field

from agent_core.answer import Answer, Question, Status, Trust
from agent_core.sql.policy import Policy
from agent_core.store.base import DAY, HOUR, Store
from agent_core.store.record import Record

_TURNS_KEPT = 30
_ROWS_KEPT = 10
_COLUMNS_KEPT = 12
_CELL_KEPT = 60


class Turn(Record):
    at: float = Field(default_factory=time.time)
    question: str
    status: Status
    text: str
    sql: str | None = None
    tables: list[str] = []
    columns: list[str] = []
    first_rows: list[list[str]] = []
    row_count: int = 0
    trust: Trust | None = None
    recipe: str = ""
    """An `expertise.Recipe`, as JSON."""
    rules: list[str] = []

    @classmethod
    def of(cls, answer: Answer, recipe: str = "") -> "Turn":
        turn = cls(
            **answer.model_dump(include={"question", "status", "text", "sql", "tables", "trust", "rules"})
        )
        turn.recipe = recipe
        if result := answer.result:
            turn.columns, turn.row_count = result.columns[:_COLUMNS_KEPT], len(result.rows)
            turn.first_rows = [
                ["NULL" if value is None else str(value)[:_CELL_KEPT] for value in row[:_COLUMNS_KEPT]]
                for row in result.rows[:_ROWS_KEPT]
            ]
        return turn


class Threads:
    def __init__(self, store: Store, days: float) -> None:
        self._store = store
        self._ttl = days * DAY

    async def turns(self, question: Question, policy: Policy) -> list[Turn]:
        """Those before the question that this audience may see, oldest first."""
        stored = await self._load(question.thread) if question.thread else []
        return [turn for id, turn in stored if id != question.id and policy.may_see(turn.rules)]

    async def awaits_reply(self, thread: str, message_id: str) -> bool:
        """Whether the bot's last turn before this message was a question to the asker."""
        earlier = [turn for id, turn in await self._load(thread) if id != message_id]
        return bool(earlier) and earlier[-1].status == "clarify"

    async def add(self, question: Question, turn: Turn) -> None:
        """A retry replaces its own turn."""
        thread = question.thread or ""
        await self._store.put(
            f"thread:{thread}", {question.id: turn.dump()}, question.memory_seconds or self._ttl
        )
        if stale := (await self._load(thread))[:-_TURNS_KEPT]:
            await self._store.remove(f"thread:{thread}", *(id for id, _ in stale))

    async def copy(self, thread: str, to: str, *, before: str) -> None:
        """Carry on elsewhere from just before the turn with that id. The next turn there sets the expiry."""
        await self.forget(to)
        earlier = takewhile(lambda pair: pair[0] != before, await self._load(thread))
        await self._store.put(f"thread:{to}", {id: turn.dump() for id, turn in earlier}, min(HOUR, self._ttl))

    async def forget(self, thread: str) -> None:
        await self._store.remove(f"thread:{thread}")

    async def _load(self, thread: str) -> list[tuple[str, Turn]]:
        stored = await self._store.read(f"thread:{thread}")
        return sorted(((id, Turn.load(text)) for id, text in stored.items()), key=lambda pair: pair[1].at)
