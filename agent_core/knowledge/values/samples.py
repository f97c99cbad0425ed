"""Keeps samples in the store, so that a table is read once for all replicas and restarts."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from agent_core.common.digest import digest
from agent_core.common.durations import DAY, HOUR
from agent_core.common.errors import Unavailable
from agent_core.knowledge.values.sampler import Sample, Sampler
from agent_core.settings.root import Settings, warehouses_digest
from agent_core.sql.policy import Policy
from agent_core.store.base import Store
from agent_core.types.catalog import Table

_KEPT_SECONDS = 7 * DAY
_RETRY_SECONDS = 600
_SAMPLING_VERSION = 2
"""Raise it when a sample must hold more, so that tables are read again."""


class Samples:
    """Caches table samples in the store, and takes missing ones in the background."""

    def __init__(self, sampler: Sampler, store: Store, settings: Settings) -> None:
        self.sampler = sampler
        self.enabled = settings.search.values
        self._store = store
        self._key = f"samples:{warehouses_digest(settings)}"
        self._fresh_seconds = settings.search.values_hours * HOUR
        self._taking: dict[str, asyncio.Task[Sample]] = {}

    async def stored(self, tables: Iterable[Table], policy: Policy) -> list[tuple[Table, Sample]]:
        """Returns the stored samples and deletes expired ones, without querying a warehouse."""
        texts = await self._store.read(self._key) if self.enabled else {}

        def parse() -> tuple[list[tuple[Table, Sample]], list[str]]:
            samples = {name: Sample.load(text) for name, text in texts.items()}
            kept = {name for name, sample in samples.items() if time.time() - sample.taken < _KEPT_SECONDS}
            sampled = {name.rpartition(":")[0] for name in kept}
            named = ((table, self._name(table, policy)) for table in tables if table.key in sampled)
            return [(table, samples[name]) for table, name in named if name in kept], [*samples.keys() - kept]

        found, old = await asyncio.to_thread(parse)
        if old:
            await self._store.remove(self._key, *old)
        return found

    def is_fresh(self, sample: Sample | None) -> bool:
        return sample is not None and time.time() - sample.taken < (
            _RETRY_SECONDS if sample.failed else self._fresh_seconds
        )

    def take(
        self, table: Table, policy: Policy, on_done: Callable[[Table, Sample], None]
    ) -> asyncio.Task[Sample]:
        """Starts sampling a table in the background, and calls `on_done` even if the caller stops waiting."""
        name = self._name(table, policy)
        if name not in self._taking:
            self._taking[name] = asyncio.create_task(self._take(name, table, policy))
            self._taking[name].add_done_callback(lambda _: self._taking.pop(name))
        task = self._taking[name]
        task.add_done_callback(lambda _: None if task.cancelled() else on_done(table, task.result()))
        return task

    async def close(self) -> None:
        for task in self._taking.values():
            task.cancel()
        await asyncio.gather(*self._taking.values(), return_exceptions=True)

    async def _take(self, name: str, table: Table, policy: Policy) -> Sample:
        if not (self.enabled and self.sampler.columns(table, policy)):
            return Sample(taken=time.time())
        sample = Sample(taken=time.time(), failed=True)
        with suppress(Unavailable):  # a question can do without values
            text = await self._store.get(self._key, name)
            if text and self.is_fresh(stored := Sample.load(text)):
                return stored
            sample = await self.sampler.sample(table, policy)
            if not sample.failed:
                await self._store.put(self._key, {name: sample.dump()}, _KEPT_SECONDS)
        return sample

    def _name(self, table: Table, policy: Policy) -> str:
        """Returns a sample's field in the store. Audiences share it only if their rules give the same rows."""
        columns = [(column.name, column.sampled) for column in self.sampler.columns(table, policy)]
        definition = policy.everything.tables[table.key].definition
        rules = policy.marks if policy.restricts(table) else []
        return f"{table.key}:{digest([columns, definition, rules, _SAMPLING_VERSION])}"
