"""Retries calls to a chat platform through rate limits and short outages."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any

from agent_core import GenbiError, Unavailable
from handlers.contract import SignInRejected
from handlers.queue.lease_guard import confirm_current_lease

_MAX_FAILURES = 4
_MAX_THROTTLED_WAITS = 20
_MAX_WAIT_SECONDS = 60
_SIGN_IN_SECONDS = 2


class TransientError(Exception):
    """A failure that is worth retrying. The request may have taken effect all the same."""


class Throttled(Exception):
    """The platform's rate limit was hit. `seconds` is how long to wait."""

    def __init__(self, retry_after: str) -> None:
        self.seconds = min(int(retry_after), _MAX_WAIT_SECONDS) if retry_after.isdecimal() else 1


async def with_retries(
    request: Callable[[], Awaitable[Any]],
    outage: str,
    already_done: Callable[[], Awaitable[Any]] | None = None,
) -> Any:
    """Returns the request's result. Raises `Unavailable(outage)` when the retries run out.

    After each `TransientError`, `already_done` checks whether the request took effect. If it finds a result,
    that is returned and the request isn't repeated.
    """
    failures = waits = 0
    while failures < _MAX_FAILURES and waits < _MAX_THROTTLED_WAITS:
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
    """Returns False only if the credentials are rejected: a platform outage isn't this replica's fault."""
    try:
        await asyncio.wait_for(sign_in, _SIGN_IN_SECONDS)
    except (GenbiError, TimeoutError) as error:
        return not isinstance(error, SignInRejected)
    return True
