"""Samples each table's first rows, so that generated values have the same format as real ones."""

from sqlglot import exp

from agent_core.common.errors import QueryFailed, Refused
from agent_core.sql import verbatim
from agent_core.sql.gate import Gate
from agent_core.sql.references import qualified
from agent_core.types.catalog import Table
from agent_core.types.question import Caller
from agent_core.types.result import Value

_ROWS = 1_000

Sample = dict[str, list[Value]]
"""Each column's values, without the NULLs."""


class RowSampler:
    """Reads a sample of each table through the gate, and caches it for each set of roles."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._samples: dict[tuple[str, tuple[str, ...]], Sample] = {}

    async def rows(self, table: Table, dialect: str, roles: tuple[str, ...]) -> Sample:
        if (table.key, roles) not in self._samples:
            self._samples[table.key, roles] = await self._read(table, dialect, roles)
        return self._samples[table.key, roles]

    async def _read(self, table: Table, dialect: str, roles: tuple[str, ...]) -> Sample:
        sql = verbatim.generate(exp.select("*").from_(qualified(table)).limit(_ROWS), dialect)
        try:
            result = (await self._gate.run(sql, Caller(place="eval", roles=roles))).result
        except (Refused, QueryFailed):  # such as a partitioned table: use its declared types instead
            return {}
        return {
            name.lower(): [value for value in result.column(index) if value is not None]
            for index, name in enumerate(result.columns)
        }
