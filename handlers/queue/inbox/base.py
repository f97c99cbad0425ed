"""The inbox protocol, which Redis and SQLite each implement."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol

from agent_core import DAY
from handlers.contract import Job

Receipt = Literal["queued", "repeated", "full"]

# Editing a message sends its event again, however much later.
REMEMBER_SECONDS = 30 * DAY
# Each of a person's jobs ranks this much after their last, so a newcomer overtakes a backlog.
TURN_SECONDS = 1


@dataclass(frozen=True)
class Lease:
    """A job that a worker has taken for a limited time."""

    job: Job
    attempt: int
    token: str
    """Once another worker has taken the job over, this one's calls change nothing."""


class Inbox(Protocol):
    """A thread's jobs are handed out one at a time, in order. One stays until it is finished."""

    async def put(self, job: Job, *, even_if_full: bool = False) -> Receipt:
        """Queues the job, unless its id was seen. `even_if_full` is for a job that nobody would send again."""

    async def take(self, surfaces: list[str], seconds: float, skipping: Collection[str] = ()) -> Lease | None:
        """Leases the next job from one of these surfaces, which is handed out again unless renewed in time.

        `skipping` holds the people whose messages must wait. An entry that can't be read is moved out of the
        way: see `parse_or_keep`.
        """

    async def renew(self, lease: Lease, seconds: float) -> bool:
        """Extends the lease. Returns False if it was lost."""

    async def release(self, lease: Lease, after_seconds: float, *, counts: bool) -> None:
        """Gives the job back. `counts` says whether the attempt was the job's own fault."""

    async def finish(self, lease: Lease) -> None: ...

    async def size(self) -> int: ...

    async def waiting(self) -> list[Job]:
        """Returns every unfinished job, in order within each thread."""

    async def seen(self) -> list[str]:
        """Returns the ids that would now count as repeated."""

    async def mark_seen(self, ids: list[str]) -> None: ...
