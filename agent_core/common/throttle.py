"""Keeps the event loop short of work, so that a platform's acknowledgement never waits behind a burst."""

import asyncio
import time

_FREE_SECONDS = 0.003
_PATIENCE_SECONDS = 0.1


class LoopThrottle:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        """Callers pass one at a time, each when the loop has caught up."""
        async with self._lock:
            started = before = time.monotonic()
            while before - started < _PATIENCE_SECONDS:
                await asyncio.sleep(0.001)
                if time.monotonic() - before < _FREE_SECONDS:
                    return
                before = time.monotonic()
