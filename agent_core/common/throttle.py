"""Limits work on the event loop, so that a burst never delays an acknowledgement to Slack or Teams."""

import asyncio
import time

_IDLE_LAG_SECONDS = 0.003
_MAX_WAIT_SECONDS = 0.1


class LoopThrottle:
    """Delays callers while the event loop is lagging."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        """Returns once the loop has caught up, or the maximum wait is over. Callers pass one at a time."""
        async with self._lock:
            started = before = time.monotonic()
            while before - started < _MAX_WAIT_SECONDS:
                await asyncio.sleep(0.001)
                if time.monotonic() - before < _IDLE_LAG_SECONDS:
                    return
                before = time.monotonic()
