"""Keeps samples in the store, so that a table is read once for all replicas and restarts."""

import asyncio
import time
from collections.abc import Callable, Iterable
from functools import partial

from agent_core.common.digest import digest
from agent_core.common.durations import HOUR
from agent_core.knowledge.probes import Prober
from agent_core.knowledge.shared_cache import KEPT_SECONDS, SharedCache
from agent_core.knowledge.values.sampler import Sample, Sampler
from agent_core.settings.root import Settings, warehouses_digest
from agent_core.store.base import Store
from agent_core.types.catalog import Table

_SAMPLING_VERSION = 2
"""Raise it when a sample must hold more, so that tables are read again."""


class Samples:
    """Caches table samples in the store, and takes missing ones in the background."""

    def __init__(self, cache: SharedCache, store: Store, settings: Settings) -> None:
        self.sampler = Sampler()
        self.enabled = settings.search.values
        self._store = store
        self._key = f"samples:{warehouses_digest(settings)}"
        self._fresh_seconds = settings.search.values_hours * HOUR
        self._cache = cache

    async def stored(self, tables: Iterable[Table], prober: Prober) -> list[tuple[Table, Sample]]:
        """Returns the stored samples and deletes expired ones, without querying a warehouse."""
        texts = await self._store.read(self._key) if self.enabled else {}

        def parse() -> tuple[list[tuple[Table, Sample]], list[str]]:
            samples = {name: Sample.load(text) for name, text in texts.items()}
            kept = {name for name, sample in samples.items() if time.time() - sample.taken < KEPT_SECONDS}
            sampled = {name.rpartition(":")[0] for name in kept}
            named = ((table, self._name(table, prober)) for table in tables if table.key in sampled)
            return [(table, samples[name]) for table, name in named if name in kept], [*samples.keys() - kept]

        found, old = await asyncio.to_thread(parse)
        if old:
            await self._store.remove(self._key, *old)
        return found

    def is_fresh(self, sample: Sample | None) -> bool:
        return sample is not None and sample.is_fresh(self._fresh_seconds)

    def take(
        self, table: Table, prober: Prober, on_done: Callable[[Table, Sample], None]
    ) -> asyncio.Task[Sample]:
        """Starts sampling a table in the background, and calls `on_done` even if the caller stops waiting."""
        if self.enabled and self.sampler.columns(table, prober):
            measure = partial(self.sampler.sample, table, prober)
            task = self._cache.fetch(
                self._key, self._name(table, prober), Sample, measure, self._fresh_seconds
            )
        else:
            task = asyncio.create_task(asyncio.sleep(0, Sample()))
        task.add_done_callback(lambda _: None if task.cancelled() else on_done(table, task.result()))
        return task

    def _name(self, table: Table, prober: Prober) -> str:
        """Returns a sample's field in the store. Audiences share it only if their rules give the same rows."""
        columns = [(column.name, column.sampled) for column in self.sampler.columns(table, prober)]
        definition = prober.policy.everything.tables[table.key].definition
        rules = prober.policy.marks if prober.policy.restricts(table) else []
        return f"{table.key}:{digest([columns, definition, rules, _SAMPLING_VERSION])}"
