"""Holds the current catalog."""

import asyncio
from collections.abc import Mapping
from typing import Any

from agent_core.engines.base import Engine
from agent_core.errors import ConfigError
from agent_core.knowledge.catalog import Catalog
from agent_core.settings import Settings
from agent_core.store.base import Store


class CatalogKeeper:
    def __init__(self, engines: Mapping[str, Engine], store: Store, settings: Settings) -> None:
        self._engines = engines
        self._catalog: Catalog | None = None
        self._loading = asyncio.Lock()
        self.dbt: dict[str, Any] = {}

    def bills_by_scan(self, source: str) -> bool:
        return self._engines[source].bills_by_scan

    async def current(self) -> Catalog:
        """The same object until something changes."""
        if not self._engines:
            raise ConfigError("No warehouse is set. Pass --db URL, or run `genbi init` and set `db`.")
        async with self._loading:
            if self._catalog is None:
                engines = self._engines.values()
                listed = await asyncio.gather(*(asyncio.to_thread(engine.tables) for engine in engines))
                tables = (table for each in listed for table in each)
                self._catalog = Catalog((engine.source for engine in engines), tables)
            return self._catalog
