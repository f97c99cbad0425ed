"""Reads columns' values through the gate, so that a role's filters and masks hold."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agent_core.common.errors import GenbiError, Refused
from agent_core.common.record import Record
from agent_core.dialects import get_dialect
from agent_core.knowledge.values.categories import categories
from agent_core.knowledge.values.privacy import may_keep, may_name_people, may_sample, names_a_kind
from agent_core.knowledge.values.shapes import shape_of
from agent_core.sql.gate import Gate
from agent_core.sql.policy import Policy
from agent_core.sql.views import columns_computed_from, read_view
from agent_core.types.catalog import Column, Table
from agent_core.types.column_type import TypeKind
from agent_core.types.question import Caller
from agent_core.types.result import Result, to_json_value

log = logging.getLogger(__name__)

_ROWS_READ = 100_000
_ROWS_READ_IF_BILLED = 1_000
_ROWS_RETURNED = 5_000
_COLUMNS = 40
_VALUES_INDEXED = 1_000
_VALUES_ON_DEMAND = 10_000
_EXAMPLES = 3
_LONGEST_VALUE = 120
_SECONDS = 10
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


class Sample(Record):
    """The values that were read from one table's columns."""

    taken: float
    columns: dict[str, StoredValues] = {}
    failed: bool = False
    credentials: tuple[str, ...] = ()
    """The columns in which the gate redacted credentials."""


class Sampler:
    """Runs the queries that read columns' values."""

    def __init__(self, gate: Gate, bills_by_scan: Callable[[str], bool]) -> None:
        self._gate = gate
        self._bills_by_scan = bills_by_scan
        self._slots = asyncio.Semaphore(3)  # leaves the warehouse's other slots to questions

    def columns(self, table: Table, policy: Policy) -> list[Column]:
        """Returns the table's columns that are worth indexing."""
        if not self._is_affordable(table, policy):
            return []
        wanted = [column for column in table.columns if _is_readable(table, column, policy)]
        return sorted(wanted, key=lambda column: not column.sampled)[:_COLUMNS]

    async def sample(self, table: Table, policy: Policy) -> Sample:
        """Samples the table's first rows in one query. A column with many values keeps the commonest."""
        columns = self.columns(table, policy)
        rows = _ROWS_READ_IF_BILLED if self._bills_by_scan(table.source) else _ROWS_READ
        async with self._slots:
            result = await self._count(table, columns, policy, rows, _ROWS_RETURNED)
        if not result:
            return Sample(taken=time.time(), failed=True)
        kept, names = {}, _name_columns(table, policy)
        for number, column in enumerate(columns):
            if found := _values_in(result, number, table, column, names, rows, _ROWS_RETURNED):
                short = [value for value in found.values if len(value) <= _LONGEST_VALUE]
                values = short if len(found.values) <= _VALUES_INDEXED else short[:_EXAMPLES]
                complete = found.complete and len(values) == len(found.values)
                kept[column.name] = replace(found, values=values, complete=complete)
        return Sample(taken=time.time(), columns=kept, credentials=result.hidden_credentials)

    async def distinct(self, table: Table, column: Column, policy: Policy) -> StoredValues | None:
        """Returns a column's distinct values, from every row unless scans are billed."""
        if not (self._is_affordable(table, policy) and _is_readable(table, column, policy)):
            return None
        rows = _ROWS_READ_IF_BILLED if self._bills_by_scan(table.source) else None
        result = await self._count(table, [column], policy, rows, _VALUES_ON_DEMAND)
        found = (
            _values_in(result, 0, table, column, _name_columns(table, policy), rows, _VALUES_ON_DEMAND)
            if result
            else None
        )
        return found if found and (found.values or found.complete) else None

    def _is_affordable(self, table: Table, policy: Policy) -> bool:
        """Whether sampling is cheap. Where scans are billed, a view, partitions or a row filter defeat LIMIT."""
        risky = table.is_view or table.partitions or table.key in policy.filters
        return not (risky and self._bills_by_scan(table.source))

    async def _count(
        self, table: Table, columns: list[Column], policy: Policy, rows: int | None, groups: int
    ) -> Result | None:
        dialect = get_dialect(policy.catalog.sources[table.source].dialect)
        names = ", ".join(dialect.quote(column.name) for column in columns)
        source = [table.source] if len(policy.catalog.sources) > 1 else []
        origin = dialect.quote(*source, table.catalog, table.schema, table.name)
        if rows:
            origin = f"(SELECT {names} FROM {origin} LIMIT {rows}) AS first_rows"
        sql = f"SELECT {names}, COUNT(*) FROM {origin} GROUP BY {names} LIMIT {groups}"
        try:
            async with asyncio.timeout(_SECONDS):
                return (await self._gate.run(sql, Caller("genbi", "values", policy.roles))).result
        except (GenbiError, TimeoutError) as error:
            log.info("No values from %s: %s", table.key, type(error).__name__)  # its text may quote a row
            return None


def _is_readable(table: Table, column: Column, policy: Policy) -> bool:
    # SQLite keeps dates as text, in whatever form they were given.
    dialect = get_dialect(policy.catalog.sources[table.source].dialect)
    is_text_date = dialect.stores_dates_as_text and column.parsed_type.name in ("DATE", "DATETIME")
    return bool(column.kind in _TEXT_KINDS or is_text_date or column.sampled) and may_sample(table, column)


def _name_columns(table: Table, policy: Policy) -> set[str]:
    """Returns the columns that may hold people's names, with those that a view takes from such columns."""

    def own(each: Table) -> set[str]:
        return {column.name for column in each.columns if may_name_people(each, column)}

    if table.is_view:
        with suppress(Refused):
            view = policy.everything.tables[table.key]
            return own(table) | columns_computed_from(
                view, *read_view(view, policy.everything, policy.functions), own
            )
    return own(table)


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
