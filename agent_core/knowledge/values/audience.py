"""The values that one audience may see."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from agent_core.knowledge.probes import Prober
from agent_core.knowledge.values.index import ValueIndex
from agent_core.knowledge.values.sampler import StoredValues
from agent_core.knowledge.values.samples import Samples
from agent_core.types.catalog import Catalog, Column, Table

_DISTINCT_SECONDS = 300


@dataclass(frozen=True)
class ShownValues:
    """What a model may be told of a column's values, unasked."""

    values: Sequence[str] = ()
    complete: bool = False
    shape: str = ""


class AudienceValues:
    """Samples and indexes column values under one audience's access rules."""

    def __init__(
        self,
        samples: Samples,
        prober: Prober,
        dimensions: Collection[tuple[str, str]],
        is_schema_word: Callable[[str], bool],
    ) -> None:
        """`dimensions` holds the table key and the column name of each of the team's dimensions."""
        self._dimensions = dimensions
        self.index = ValueIndex(is_schema_word)
        self._samples = samples
        self._prober = prober
        self._awaited: set[str] = set()
        self._distinct: dict[tuple[str, str], tuple[float, asyncio.Task[StoredValues | None]]] = {}

    async def load(self, catalog: Catalog) -> None:
        stored = await self._samples.stored(catalog, self._prober)

        def add_all() -> None:
            for table, sample in stored:
                self.index.add(table, sample)

        await asyncio.to_thread(add_all)

    async def sample(self, tables: Iterable[Table], wait_seconds: float | None) -> None:
        """Samples these tables into the index. Any that take over `wait_seconds` are added later."""
        due = [table for table in tables if not self._samples.is_fresh(self.index.samples.get(table.key))]
        tasks = {table.key: self._samples.take(table, self._prober, self.index.add) for table in due}
        # A slow table delays one question, not each.
        if waiting := [
            task for key, task in tasks.items() if wait_seconds is None or key not in self._awaited
        ]:
            await asyncio.wait(waiting, timeout=wait_seconds)
        self._awaited.update(tasks)

    def shown(self, table: Table, column: Column, stored: StoredValues | None = None) -> ShownValues:
        """Returns the values that a prompt may show: categories, or all of them where the team allows that.

        `stored` defaults to the column's sample.
        """
        if not stored and (sample := self.index.samples.get(table.key)):
            stored = sample.columns.get(column.name)
        if not stored:
            return ShownValues()
        is_allowed = column.sampled or (table.key, column.name) in self._dimensions
        values = stored.values if is_allowed else stored.categories
        return ShownValues(values, stored.complete and len(values) == len(stored.values), stored.shape)

    async def distinct(self, table: Table, column: Column) -> StoredValues | None:
        """Returns a column's distinct values from the warehouse, cached for a few minutes."""
        if not self._samples.enabled:
            return None
        key, now = (table.key, column.name), time.monotonic()
        if key not in self._distinct or self._distinct[key][0] < now:
            reading = asyncio.create_task(self._samples.sampler.distinct(table, column, self._prober))
            self._distinct[key] = (now + _DISTINCT_SECONDS, reading)
        return await asyncio.shield(self._distinct[key][1])
