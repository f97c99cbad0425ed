"""Requests to stop, which reach whichever replica is working on the question."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from agent_core.common.durations import DAY
from agent_core.store.base import Store
from handlers.contract import Message

T = TypeVar("T")

_POLL_SECONDS = 0.5


class Cancellations:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def request(self, message: Message) -> None:
        """Stop what this message's sender has asked in its thread, up to and including it."""
        await self._store.put(f"stop:{message.place.key}", {message.person: repr(message.at)}, DAY)

    async def unless_stopped(self, message: Message, work: Coroutine[Any, Any, T]) -> T | None:
        task = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
                if message.at <= float(
                    await self._store.get(f"stop:{message.place.key}", message.person) or 0
                ):
                    return None
            return task.result()
        finally:
            task.cancel()
            await asyncio.wait([task])
