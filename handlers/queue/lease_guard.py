"""A worker's hold on the message that it is answering."""

import time
from contextvars import ContextVar

from agent_core.common.errors import GenbiError
from handlers.queue.inbox.base import Inbox, Lease

TRIES = 3


class TakenOver(GenbiError):
    def __init__(self) -> None:
        super().__init__("Another worker has taken this message over.")


class LeaseGuard:
    def __init__(self, inbox: Inbox, lease: Lease, seconds: float, outage_seconds: float) -> None:
        self.lease = lease
        self.outage_seconds = outage_seconds
        """For how long an outage has kept this worker from finishing the message."""
        self.is_last_word = lease.attempt > TRIES
        """The message has had all its tries, and is owed an apology."""
        self._inbox = inbox
        self._seconds = seconds
        self._renewed = time.monotonic()

    async def confirm(self) -> None:
        """Call before anything that others would see: a process that was paused may have lost its lease."""
        if (now := time.monotonic()) - self._renewed > self._seconds / 5:
            if not await self._inbox.renew(self.lease, self._seconds):
                raise TakenOver
            self._renewed = now


current_guard: ContextVar[LeaseGuard | None] = ContextVar("current_hold", default=None)


async def confirm_current_lease() -> None:
    """For code that waits and tries again, far from the handler that has the hold."""
    if guard := current_guard.get():
        await guard.confirm()
