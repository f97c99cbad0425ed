"""Reads columns' values through the gate, so that a role's filters and masks hold."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent_core.dialects import get_dialect
from agent_core.knowledge.probes import Prober
from agent_core.knowledge.shared_cache import Measurement
from agent_core.knowledge.values.categories import categories
from agent_core.knowledge.values.privacy import (
    may_keep,
    may_name_people,
    may_sample,
    names_a_kind,
    with_derived_columns,
)
from agent_core.knowledge.values.shapes import shape_of
from agent_core.sql.policy import Policy
from agent_core.types.catalog import Column, Table
from agent_core.types.column_type import TypeKind
from agent_core.types.result import Result, to_json_value

_ROWS_READ = 100_000
_ROWS_READ_IF_BILLED = 1_000
_ROWS_RETURNED = 5_000
_COLUMNS = 40
_VALUES_INDEXED = 1_000
_VALUES_ON_DEMAND = 10_000
_EXAMPLES = 3
_LONGEST_VALUE = 120
_TEXT_KINDS = (TypeKind.TEXT, TypeKind.ENUM, TypeKind.UNDECLARED)


@dataclass(frozen=True)
class StoredValues:
    """The values that were read from one column."""

    values: Sequence[str]
    """The commonest first. They are for matching a question's words; see `AudienceValues.shown` for prompts."""
    complete: bool
    """Whether these are all the distinct values that the audience can see."""
    categories: Sequence[str] = ()
    """The values that many rows share."""
    shape: str = ""


class Sample(Measurement):
    """The values that were read from one table's columns."""

    columns: dict[str, StoredValues] = {}
    credentials: tuple[str, ...] = ()
    """The columns in which the gate redacted credentials."""


class Sampler:
    """Runs the queries that read columns' values."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(3)  # leaves the warehouse's other slots to questions

    def columns(self, table: Table, prober: Prober) -> list[Column]:
        """Returns the table's columns that are worth indexing."""
        if not prober.can_read_head(table):
            return []
        wanted = [column for column in table.columns if _is_readable(table, column, prober.policy)]
        return sorted(wanted, key=lambda column: not column.sampled)[:_COLUMNS]

    async def sample(self, table: Table, prober: Prober) -> Sample:
        """Samples the table's first rows in one query. A column with many values keeps the commonest."""
        columns = self.columns(table, prober)
        rows = _ROWS_READ_IF_BILLED if prober.bills_by_scan(table.source) else _ROWS_READ
        async with self._slots:
            result = await _count(table, columns, prober, rows, _ROWS_RETURNED)
        if not result:
            return Sample(failed=True)
        kept, names = {}, _name_columns(table, prober.policy)
        for number, column in enumerate(columns):
            if found := _values_in(result, number, table, column, names, rows, _ROWS_RETURNED):
                short = [value for value in found.values if len(value) <= _LONGEST_VALUE]
                values = short if len(found.values) <= _VALUES_INDEXED else short[:_EXAMPLES]
                complete = found.complete and len(values) == len(found.values)
                kept[column.name] = replace(found, values=values, complete=complete)
        return Sample(columns=kept, credentials=result.hidden_credentials)

    async def distinct(self, table: Table, column: Column, prober: Prober) -> StoredValues | None:
        """Returns a column's distinct values, from every row unless scans are billed."""
        if not (prober.can_read_head(table) and _is_readable(table, column, prober.policy)):
            return None
        rows = _ROWS_READ_IF_BILLED if prober.bills_by_scan(table.source) else None
        result = await _count(table, [column], prober, rows, _VALUES_ON_DEMAND)
        found = (
            _values_in(result, 0, table, column, _name_columns(table, prober.policy), rows, _VALUES_ON_DEMAND)
            if result
            else None
        )
        return found if found and (found.values or found.complete) else None


async def _count(
    table: Table, columns: list[Column], prober: Prober, rows: int | None, groups: int
) -> Result | None:
    names = ", ".join(prober.dialect(table).quote(column.name) for column in columns)
    origin = prober.table_name(table)
    if rows:
        origin = f"(SELECT {names} FROM {origin} LIMIT {rows}) AS first_rows"
    return await prober.run(
        f"SELECT {names}, COUNT(*) FROM {origin} GROUP BY {names} LIMIT {groups}", purpose="values"
    )


def _is_readable(table: Table, column: Column, policy: Policy) -> bool:
    # SQLite keeps dates as text, in whatever form they were given.
    dialect = get_dialect(policy.catalog.sources[table.source].dialect)
    is_text_date = dialect.stores_dates_as_text and column.parsed_type.name in ("DATE", "DATETIME")
    return bool(column.kind in _TEXT_KINDS or is_text_date or column.sampled) and may_sample(table, column)


def _name_columns(table: Table, policy: Policy) -> set[str]:
    """Returns the columns that may hold people's names, with those that a view takes from such columns."""

    def own(each: Table) -> set[str]:
        return {column.name for column in each.columns if may_name_people(each, column)}

    return with_derived_columns(table, policy, own)


def _values_in(
    result: Result, number: int, table: Table, column: Column, names: set[str], rows: int | None, groups: int
) -> StoredValues | None:
    """Returns the values of the result's column `number`, or None if they aren't text or hold credentials."""
    counts: Counter[str] = Counter()
    total = 0
    for row in result.rows:
        total += (count := int(str(row[-1])))
        if row[number] is not None:
            if not (isinstance(row[number], str) or column.sampled):  # SQLite's types promise nothing
                return None
            counts[str(to_json_value(row[number]))] += count
    if column.name in result.hidden_credentials:
        return None
    values = sorted(counts, key=lambda value: (-counts[value], value))
    if not may_keep(column, values):
        return StoredValues((), complete=False, shape=shape_of(values))
    complete = not result.truncated and len(result.rows) < groups and (rows is None or total < rows)
    shared = [] if column.name in names else categories(counts, is_kind=names_a_kind(table, column))
    shared = [value for value in shared if len(value) <= _LONGEST_VALUE]
    return StoredValues(values, complete, shared, shape_of(values))
