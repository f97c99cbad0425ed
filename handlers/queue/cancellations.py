"""Requests to stop, which reach whichever replica is working on the question."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from agent_core import DAY, Store
from handlers.contract import BaseJob

T = TypeVar("T")

_POLL_SECONDS = 0.5


class Cancellations:
    """Stores requests to stop, and polls for them while a job runs."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def request(self, job: BaseJob) -> None:
        """Cancels this job, and its sender's earlier ones in the same thread."""
        await self._store.put(f"stop:{job.place.key}", {job.person: repr(job.at)}, DAY)

    async def unless_stopped(self, job: BaseJob, work: Coroutine[Any, Any, T]) -> T | None:
        """Returns the work's result, or None if a request to stop cancelled it."""
        task = asyncio.create_task(work)
        try:
            while True:
                done, _ = await asyncio.wait([task], timeout=_POLL_SECONDS)
                if done:
                    return task.result()
                if job.at <= float(await self._store.get(f"stop:{job.place.key}", job.person) or 0):
                    return None
        finally:
            task.cancel()
            await asyncio.wait([task])
