"""Keeps one warehouse's list of tables, and the last good one while the warehouse is down."""

import asyncio
import time
from contextlib import suppress

from agent_core.catalog.snapshots import CatalogStore, WarehouseSnapshot
from agent_core.common.errors import GenbiError, Unavailable
from agent_core.engines.base import Engine

_RETRY_SECONDS = 30


class WarehouseLister:
    """Lists one warehouse's tables in the background, and saves the listing for restarts."""

    def __init__(self, engine: Engine, catalog_store: CatalogStore, fresh_seconds: float) -> None:
        self.engine = engine
        self.listing: WarehouseSnapshot | None = None
        """The same object until the warehouse's tables change."""
        self.failure: GenbiError | None = None
        self._name = f"source:{engine.source.name}"
        self._catalog_store = catalog_store
        self._fresh_seconds = fresh_seconds
        self._next_listing = 0.0
        self._task: asyncio.Task[None] | None = None

    async def refresh(self, wait_seconds: float | None) -> None:
        """Starts a new listing if one is due, and waits up to `wait_seconds` for it.

        Waits longer only when there is no earlier listing or failure to fall back on. `None` lists now and
        waits until it finishes.
        """
        running = self._task and not self._task.done()
        if not running and (wait_seconds is None or time.monotonic() >= self._next_listing):
            self._task = asyncio.create_task(self._list())
        elif wait_seconds is not None and (self.listing or self.failure):
            return
        assert self._task
        await asyncio.wait([self._task], timeout=wait_seconds)
        if not self.listing:
            stored = await self._catalog_store.load(self._name, WarehouseSnapshot)
            self.listing = self.listing or stored
        if self._task.done() or not (self.listing or self.failure):
            await asyncio.shield(self._task)

    def expire(self) -> None:
        """Makes the next `refresh` list the warehouse again."""
        self._next_listing = 0

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _list(self) -> None:
        def read() -> WarehouseSnapshot:
            tables = self.engine.tables()
            listing = WarehouseSnapshot.model_construct(source=self.engine.source, tables=tables)
            return self.listing if self.listing and listing == self.listing else listing

        try:
            listing = await asyncio.to_thread(read)
        except GenbiError as error:
            self.failure, self._next_listing = (
                error,
                time.monotonic() + min(_RETRY_SECONDS, self._fresh_seconds),
            )
            return
        self.listing, self.failure, self._next_listing = listing, None, time.monotonic() + self._fresh_seconds
        with suppress(Unavailable):  # it is only the fallback for a restart
            await self._catalog_store.save(self._name, listing)
