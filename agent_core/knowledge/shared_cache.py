"""Caches what was measured on the warehouse, in this process and in the store for all replicas."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar, cast

from pydantic import Field

from agent_core.common.durations import DAY
from agent_core.common.errors import Unavailable
from agent_core.common.record import Record
from agent_core.store.base import Store

KEPT_SECONDS = 7 * DAY
_RETRY_SECONDS = (5, 20, 80, 600)
"""How long a failure stands: briefly at first, since most pass."""


class Measurement(Record):
    taken: float = Field(default_factory=time.time)
    failed: bool = False
    earlier_failures: int = 0

    def is_fresh(self, seconds: float) -> bool:
        if self.failed:
            seconds = min(seconds, _RETRY_SECONDS[min(self.earlier_failures, len(_RETRY_SECONDS) - 1)])
        return time.time() - self.taken < seconds


M = TypeVar("M", bound=Measurement)


class SharedCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._failures: Counter[tuple[str, str]] = Counter()
        self._tasks: dict[tuple[str, str], asyncio.Task[Measurement]] = {}

    def fetch(
        self, key: str, field: str, kind: type[M], measure: Callable[[], Awaitable[M]], fresh_seconds: float
    ) -> asyncio.Task[M]:
        """Returns a task for a fresh measurement. It goes on in the background, however long the caller waits."""
        task = self._tasks.get((key, field))
        if not task or (
            task.done()
            and (task.cancelled() or task.exception() or not task.result().is_fresh(fresh_seconds))
        ):
            task = self._tasks[key, field] = asyncio.create_task(
                self._load(key, field, kind, measure, fresh_seconds)
            )
        return cast(asyncio.Task[M], task)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _load(
        self, key: str, field: str, kind: type[M], measure: Callable[[], Awaitable[M]], fresh_seconds: float
    ) -> M:
        measured = kind(failed=True)
        with suppress(Unavailable):  # a question can do without it
            text = await self._store.get(key, field)
            if text and (stored := kind.load(text)).is_fresh(fresh_seconds):
                return stored
            measured = await measure()
            if not measured.failed:
                await self._store.put(key, {field: measured.dump()}, KEPT_SECONDS)
        if measured.failed:
            measured.taken, measured.earlier_failures = time.time(), self._failures[key, field]
            self._failures[key, field] += 1
        else:
            self._failures.pop((key, field), None)
        return measured
