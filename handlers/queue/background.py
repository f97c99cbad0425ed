"""Runs work that must not hold up a platform's acknowledgement."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from agent_core import GenbiError

log = logging.getLogger(__name__)


class Background:
    """Runs fire-and-forget tasks, and logs their failures."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[object]] = set()

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)

    async def finish(self, seconds: float) -> None:
        """Waits up to `seconds` for the running tasks, and cancels the rest."""
        if self._tasks:
            _, pending = await asyncio.wait(self._tasks, timeout=seconds)
            for task in pending:
                task.cancel()

    def _done(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            expected = isinstance(error, GenbiError)
            log.error(
                "Background work failed: %s", error if expected else "", exc_info=None if expected else error
            )
