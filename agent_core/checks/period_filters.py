"""Finds the conditions that a query puts on its tables' time columns."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from agent_core.dialects import Dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.periods import Period
from agent_core.sql.analysis import table_of
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Column, Table
from agent_core.types.date_format import DateFormat

_ISO = DateFormat("yyyy-MM-dd")
_RECURRING = re.compile(r"(?i:day_?of_?week|weekday|dayname|dow\b|\bhour(\(| from|')|as time\))|'%[waAuH]'")
_MIDNIGHT = (" 00:00:00", "T00:00:00", " 00:00")
_MIRRORED: dict[type, type] = {
    exp.EQ: exp.EQ,
    exp.GTE: exp.LTE,
    exp.GT: exp.LT,
    exp.LTE: exp.GTE,
    exp.LT: exp.GT,
}
_EDGES: dict[type, Callable[[Period], Period]] = {
    exp.EQ: lambda days: days,
    exp.GTE: lambda days: Period(days.start, None),
    exp.GT: lambda days: Period(days.end, None),
    exp.LTE: lambda days: Period(None, days.end),
    exp.LT: lambda days: Period(None, days.start),
}


@dataclass(frozen=True)
class TimeColumn:
    table: Table
    column: Column
    date_format: DateFormat | None
    """Set if it holds text or integers."""


@dataclass(frozen=True)
class TimeFilter:
    """The tests of one time column that stand in one clause, and so apply together."""

    time: TimeColumn
    tests: list[exp.Expr]
    is_overall: bool
    """It stands in a WHERE or an ON, rather than in one aggregate's CASE or FILTER."""

    def sql(self, dialect: Dialect) -> str:
        """Returns the condition for a query that reads the column's table alone."""
        name = exp.column(self.time.column.name, quoted=True)
        condition = exp.and_(*self.tests).transform(
            lambda node: name.copy() if isinstance(node, exp.Column) else node
        )
        return condition.sql(dialect.sqlglot_name)

    def written_period(self, zone: tzinfo) -> Period | None:
        """Returns the days that it admits, if every test compares the column with a date in its stored format."""
        if not all(
            isinstance(test, exp.GTE | exp.LT) and isinstance(test.this, exp.Column) for test in self.tests
        ):
            return None
        periods = [
            period for test in self.tests for period in admitted(test, lambda bound: self._day(bound, zone))
        ]
        return overlap(periods) if len(periods) == len(self.tests) else None

    def _day(self, bound: exp.Expr, zone: tzinfo) -> Period | None:
        bound = bound.this if isinstance(bound, exp.Cast) else bound
        form = self.time.date_format or _ISO
        if not isinstance(bound, exp.Literal) or not form.sorts_by_time or form.has_offset:
            return None
        text = bound.name
        for midnight in _MIDNIGHT:
            text = text.removesuffix(midnight)
        day = form.parse(text, zone)
        return Period(day, None) if day and str(form.write(day, zone)) == text else None


def admitted(test: exp.Expr, read: Callable[[exp.Expr], Period | None]) -> list[Period]:
    """Returns the days that each bound of a comparison admits. `read` gives the days that a bound stands for."""
    if isinstance(test, exp.Between):
        bounds: list[tuple[type, exp.Expr]] = [(exp.GTE, test.args["low"]), (exp.LTE, test.args["high"])]
    elif isinstance(test, exp.In | exp.Like):
        bounds = [(exp.EQ, each) for each in test.expressions or [test.expression] if each]
    elif type(test) in _MIRRORED:
        bounds = [(type(test), test.expression), (_MIRRORED[type(test)], test.this)]
    else:
        return []
    return [_EDGES[operator](days) for operator, bound in bounds if (days := read(bound))]


def overlap(periods: Sequence[Period]) -> Period:
    return Period(
        max((each.start for each in periods if each.start), default=None),
        min((each.end for each in periods if each.end), default=None),
    )


async def time_filters(tree: exp.Expr, view: KnowledgeView) -> list[TimeFilter]:
    """Returns the filters of an analysed query. A test that reads another column too, or a subquery, is none."""
    filters = []
    for scope in traverse_scope(tree):
        for condition, is_overall in _conditions(scope):
            by_column: dict[tuple[str, str], list[exp.Expr]] = {}
            for test in conjuncts(condition):
                columns = {(column.table, column.name) for column in test.find_all(exp.Column)}
                if (
                    len(columns) == 1
                    and not test.find(exp.Query)
                    and not _is_null_test(test)
                    and not _recurs(test)
                ):
                    by_column.setdefault(columns.pop(), []).append(test)
            for (alias, name), tests in by_column.items():
                if time := await time_column(table_of(scope.sources.get(alias)), name, view):
                    filters.append(TimeFilter(time, tests, is_overall))
    return filters


async def grouped_time_columns(tree: exp.Expr, view: KnowledgeView) -> list[TimeColumn]:
    """Returns the time columns by which an analysed query groups its rows."""
    found = []
    for scope in traverse_scope(tree):
        group = scope.expression.args.get("group")
        for column in group.find_all(exp.Column) if group else ():
            if time := await time_column(table_of(scope.sources.get(column.table)), column.name, view):
                found.append(time)
    return list(dict.fromkeys(found))


async def time_column(table: Table | None, name: str, view: KnowledgeView) -> TimeColumn | None:
    """Returns the column if it holds dates, whatever its type."""
    column = table.column(name) if table else None
    if not table or not column or column.masked:
        return None
    if column.is_time:
        return TimeColumn(table, column, await view.profiles.date_format(table, column))
    if not (column.is_text or column.is_integer or not column.type):
        return None
    await view.profiles.load([table], view.wait_seconds)
    profile = view.profiles.known(table)
    measured = profile.columns.get(column.name) if profile else None
    return TimeColumn(table, column, measured.date_format) if measured and measured.date_format else None


def _conditions(scope: Scope) -> Iterator[tuple[exp.Expr, bool]]:
    select = scope.expression
    for clause in (
        select.args.get("where"),
        *(join.args.get("on") for join in select.args.get("joins") or ()),
    ):
        if clause:
            yield clause, True
    for node in scope.find_all(exp.Filter, exp.If, exp.CountIf):
        yield node.expression if isinstance(node, exp.Filter) else node.this, False


def _recurs(test: exp.Expr) -> bool:
    """Whether the test picks weekdays or hours, which narrows a period without moving it."""
    return bool(_RECURRING.search(test.sql()))


def _is_null_test(test: exp.Expr) -> bool:
    return isinstance(test.this if isinstance(test, exp.Not) else test, exp.Is)
