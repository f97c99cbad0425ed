"""Renews a worker's lease on its job, and stops the work once the lease is lost."""

import time
from contextvars import ContextVar

from agent_core import GenbiError
from handlers.queue.inbox.base import Inbox, Lease

TRIES = 3


class TakenOver(GenbiError):
    """The lease was lost, and another worker now has the job."""

    def __init__(self) -> None:
        super().__init__("Another worker has taken this job over.")


class LeaseGuard:
    """Holds a worker's lease on one job, and renews it on `confirm`."""

    def __init__(self, inbox: Inbox, lease: Lease, seconds: float, outage_seconds: float) -> None:
        self.lease = lease
        self.outage_seconds = outage_seconds
        """For how long an outage has kept this worker from finishing the job."""
        self.is_out_of_tries = lease.attempt > TRIES
        """The job has failed too often, and the asker must be told so."""
        self._inbox = inbox
        self._seconds = seconds
        self._renewed = time.monotonic()

    async def confirm(self) -> None:
        """Raises `TakenOver` if the lease is lost, as after a pause. Call it before posting anything."""
        if (now := time.monotonic()) - self._renewed > self._seconds / 5:
            if not await self._inbox.renew(self.lease, self._seconds):
                raise TakenOver
            self._renewed = now


current_guard: ContextVar[LeaseGuard | None] = ContextVar("current_guard", default=None)


async def confirm_current_lease() -> None:
    """Confirms the running job's lease, for retry loops that have no access to its guard."""
    if guard := current_guard.get():
        await guard.confirm()
