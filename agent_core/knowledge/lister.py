"""Keeps one warehouse's list of tables, and the last good one while the warehouse is down."""

import asyncio
import time
from contextlib import suppress

from agent_core.engines.base import Engine
from agent_core.errors import GenbiError, Unavailable
from agent_core.knowledge.synced import CatalogStore, Listing

_RETRY_SECONDS = 30


class Lister:
    def __init__(self, engine: Engine, catalog_store: CatalogStore, fresh_seconds: float) -> None:
        self.engine = engine
        self.listing: Listing | None = None
        """The same object until the warehouse's tables change."""
        self.failure: GenbiError | None = None
        self._name = f"source:{engine.source.name}"
        self._catalog_store = catalog_store
        self._fresh_seconds = fresh_seconds
        self._due = 0.0
        self._task: asyncio.Task[None] | None = None

    async def refresh(self, patience: float | None) -> None:
        """List again if it is time. A slow listing is waited for only where there is none to go on with."""
        running = self._task and not self._task.done()
        if not running and (patience is None or time.monotonic() >= self._due):
            self._task = asyncio.create_task(self._list())
        elif patience is not None and (self.listing or self.failure):
            return
        assert self._task
        await asyncio.wait([self._task], timeout=patience)
        if not self.listing:
            stored = await self._catalog_store.load(self._name, Listing)
            self.listing = self.listing or stored
        if self._task.done() or not (self.listing or self.failure):
            await asyncio.shield(self._task)

    def expire(self) -> None:
        self._due = 0

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _list(self) -> None:
        def read() -> Listing:
            tables = self.engine.tables()
            listing = Listing.model_construct(source=self.engine.source, tables=tables)
            return self.listing if self.listing and listing == self.listing else listing

        try:
            listing = await asyncio.to_thread(read)
        except GenbiError as error:
            self.failure, self._due = error, time.monotonic() + min(_RETRY_SECONDS, self._fresh_seconds)
            return
        self.listing, self.failure, self._due = listing, None, time.monotonic() + self._fresh_seconds
        with suppress(Unavailable):  # it is only the fallback for a restart
            await self._catalog_store.save(self._name, listing)
