"""Checks the format of dates that are stored as text. They compare correctly only as YYYY-MM-DD."""

import re

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect, get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.binding import Field
from agent_core.sql.gate import Gate
from agent_core.types.question import Caller

_ROWS_READ = 20


class TextDates:
    def __init__(self, view: KnowledgeView, gate: Gate) -> None:
        self._view = view
        self._gate = gate
        self._is_iso: dict[tuple[str, str], bool] = {}

    async def check(self, time: Field) -> None:
        """Raises `Refused` if the column is text and its first values aren't YYYY-MM-DD."""
        key = (time.table.key, time.column.name)
        dialect = get_dialect(self._view.catalog.sources[time.table.source].dialect)
        if not dialect.is_text_date(time.column):
            return
        if key not in self._is_iso and (values := await self._first_values(time, dialect)):
            self._is_iso[key] = all(re.match(r"\d{4}-\d\d-\d\d", value) for value in values)
        if not self._is_iso.get(key, True):
            raise Refused(
                f"`{time.table.name}.{time.column.name}` doesn't hold dates as YYYY-MM-DD, "
                "so its metrics take no period or grain. Convert it in a view."
            )

    async def _first_values(self, time: Field, dialect: Dialect) -> list[str]:
        column = exp.Column(this=dialect.identifier(time.column.name))
        query = exp.select(column).from_(dialect.table_node(time.table, self._view.catalog))
        sql = query.where(column.is_(exp.null()).not_()).limit(_ROWS_READ).sql(dialect.sqlglot_name)
        # The limit ends the scan at once, so it needs no filter on a partition.
        executed = await self._gate.run(
            sql, Caller("genbi", "values", self._view.policy.roles), full_scan=True
        )
        return [str(value) for (value,) in executed.result.rows if value != ""]
