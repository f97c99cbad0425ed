from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol

from agent_core.common.durations import DAY
from handlers.contract import Message

Receipt = Literal["queued", "repeated", "full"]

# Editing a message sends its event again, however much later.
REMEMBER_SECONDS = 30 * DAY
# Each of a person's messages ranks this much after their last, so a newcomer overtakes a backlog.
TURN_SECONDS = 1


@dataclass(frozen=True)
class Lease:
    message: Message
    attempt: int
    token: str
    """Once another worker has taken the message over, this one's calls change nothing."""


class Inbox(Protocol):
    """A thread's messages are handed out one at a time, in order. One stays until it is finished."""

    async def put(self, message: Message, *, even_if_full: bool = False) -> Receipt:
        """`even_if_full` is for a message that nobody would send again."""

    async def take(self, surfaces: list[str], seconds: float, skipping: Collection[str] = ()) -> Lease | None:
        """The next message from one of these surfaces, which is handed out again unless renewed in time.

        `skipping` holds the people whose messages must wait. An entry that can't be read is moved out of the
        way: see `parse_or_keep`.
        """

    async def renew(self, lease: Lease, seconds: float) -> bool:
        """False if the lease was lost."""

    async def release(self, lease: Lease, after_seconds: float, *, counts: bool) -> None:
        """Give the message back. `counts` says whether the attempt was the message's own fault."""

    async def finish(self, lease: Lease) -> None: ...

    async def size(self) -> int: ...

    async def waiting(self) -> list[Message]:
        """Every unfinished message, in order within each thread."""

    async def seen(self) -> list[str]:
        """The ids that would now count as repeated."""

    async def mark_seen(self, ids: list[str]) -> None: ...
