"""Lets one process sync at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

from agent_core import Store, Unavailable

_LEASE_SECONDS = 30
_HOLDER = "holder"


class Busy(Unavailable):
    """Another process holds the lease."""


@asynccontextmanager
async def lease(store: Store, key: str) -> AsyncIterator[None]:
    """Holds an exclusive lease, or raises `Busy`.

    The lease is short and renewed while it is held, so it expires soon after its holder dies.
    """
    holder = uuid4().hex
    if not await store.claim(key, _HOLDER, holder, _LEASE_SECONDS):
        raise Busy(f"Another sync is running. If it was killed, try again in {_LEASE_SECONDS} seconds.")

    async def renew() -> None:
        while True:
            await asyncio.sleep(_LEASE_SECONDS / 4)
            with suppress(Unavailable):
                if await store.get(key, _HOLDER) in (holder, None):
                    await store.put(key, {_HOLDER: holder}, _LEASE_SECONDS)

    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()
        with suppress(Unavailable):
            if await store.get(key, _HOLDER) == holder:
                await store.remove(key)
