"""A worker's hold on the message that it is answering."""

import time

from agent_core.errors import GenbiError
from handlers.inbox.base import Inbox, Lease

TRIES = 3


class TakenOver(GenbiError):
    def __init__(self) -> None:
        super().__init__("Another worker has taken this message over.")


class Hold:
    def __init__(self, inbox: Inbox, lease: Lease, seconds: float) -> None:
        self.lease = lease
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
