"""Stores each warehouse's last listing, and what `sync` read from external catalogs."""

import asyncio
import zlib
from base64 import b64decode, b64encode
from typing import Any, TypeVar

from pydantic import BaseModel

from agent_core.common.digest import digest
from agent_core.common.record import Record
from agent_core.settings.root import Settings, warehouses_digest
from agent_core.store.base import Store
from agent_core.types.catalog import Source, Table

Snapshot = TypeVar("Snapshot", bound=Record)


class WarehouseSnapshot(Record):
    """The tables that a warehouse listed."""

    source: Source
    tables: list[Table]


class CatalogSnapshot(BaseModel):
    """The tables and dbt definitions read from one external catalog."""

    tables: list[Table] = []
    dbt: dict[str, dict[str, Any]] = {}


class SyncedCatalogs(Record):
    """The result of the last sync: a snapshot of each external catalog, by name."""

    readings: dict[str, CatalogSnapshot] = {}
    listings: str = ""
    """A digest of the warehouses' tables at the time, so that a change in them reaches every replica at once."""


class CatalogStore:
    """Saves and loads compressed snapshots. Each is one field, so it is replaced atomically."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._key = f"catalog:{warehouses_digest(settings)}"

    async def version(self, name: str) -> str | None:
        return await self._store.get(self._key, f"version:{name}")

    async def load(self, name: str, kind: type[Snapshot]) -> Snapshot | None:
        packed = await self._store.get(self._key, f"record:{name}")
        if not packed:
            return None
        return await asyncio.to_thread(lambda: kind.load(zlib.decompress(b64decode(packed)).decode()))

    async def save(self, name: str, record: Record) -> None:
        packed = await asyncio.to_thread(lambda: b64encode(zlib.compress(record.dump().encode(), 3)).decode())
        if (version := digest(packed)) != await self.version(name):
            await self._store.put(self._key, {f"record:{name}": packed, f"version:{name}": version})
