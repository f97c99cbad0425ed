"""The audit log: who ran what, where and under which role. It holds no result rows."""

from collections.abc import AsyncIterator
from datetime import UTC, date, datetime
from typing import Literal, get_args
from uuid import uuid4

from pydantic import Field

from agent_core.common.durations import DAY
from agent_core.common.record import Record
from agent_core.store.base import Store

AuditOutcome = Literal["ok", "refused", "failed", "stopped", "answered", "clarify", "declined", "silent"]
AUDIT_OUTCOMES = get_args(AuditOutcome)


class AuditRecord(Record):
    """One audited statement or question, and its outcome."""

    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    person: str
    place: str
    roles: tuple[str, ...]
    question: str
    sql: str
    source: str = ""
    outcome: AuditOutcome = "stopped"
    reason: str = ""
    rows: int = 0
    seconds: float = 0
    bytes_scanned: int | None = None
    dollars: float | None = None


class AuditLog:
    """Stores audit records in one map per day, which expires after `days`."""

    def __init__(self, store: Store, days: float) -> None:
        self._store = store
        self._ttl = days * DAY

    async def add(self, record: AuditRecord) -> None:
        await self._store.put(f"audit:{record.at.date()}", {uuid4().hex: record.dump()}, self._ttl)

    async def since(self, day: date = date.min) -> AsyncIterator[AuditRecord]:
        """Yields the records from `day` onwards, oldest first."""
        for key in await self._store.keys("audit:"):
            if key >= f"audit:{day}":
                records = map(AuditRecord.load, (await self._store.read(key)).values())
                for record in sorted(records, key=lambda record: record.at):
                    yield record
