"""How every call to a chat platform waits out rate limits and short outages."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any

from agent_core.common.errors import GenbiError, Unavailable
from handlers.contract import SignInRejected
from handlers.queue.lease_guard import confirm_current_lease

_TRIES = 4
_MOST_WAITS = 20
_LONGEST_WAIT_SECONDS = 60
_SIGN_IN_SECONDS = 2


class TransientError(Exception):
    """A failure that may pass, and may have hidden a success."""


class Throttled(Exception):
    def __init__(self, retry_after: str) -> None:
        self.seconds = min(int(retry_after), _LONGEST_WAIT_SECONDS) if retry_after.isdecimal() else 1


async def with_retries(
    request: Callable[[], Awaitable[Any]],
    outage: str,
    already_done: Callable[[], Awaitable[Any]] | None = None,
) -> Any:
    """`already_done` is asked after each `TransientError`, and what it finds is returned. `outage` is the last word."""
    failures = waits = 0
    while failures < _TRIES and waits < _MOST_WAITS:
        await confirm_current_lease()
        try:
            return await request()
        except Throttled as throttled:
            waits += 1
            await asyncio.sleep(throttled.seconds + random.random() / 2)
        except TransientError:
            await asyncio.sleep(0.2 * 2**failures)
            failures += 1
            if already_done and (found := await already_done()):
                return found
    raise Unavailable(outage)


async def is_accepted(sign_in: Awaitable[object]) -> bool:
    """False only for credentials that are rejected. The platform's own outage is no fault of this replica."""
    try:
        await asyncio.wait_for(sign_in, _SIGN_IN_SECONDS)
    except (GenbiError, TimeoutError) as error:
        return not isinstance(error, SignInRejected)
    return True
