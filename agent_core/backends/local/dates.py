"""A small model writes MONTH(day) in every dialect. So it is shown that form, and code writes the dialect's own."""

import re
from collections.abc import Sequence
from typing import get_args

from sqlglot import exp, parse_one

from agent_core.dialects import get_dialect
from agent_core.language.periods import Period
from agent_core.metrics.query import Grain
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Table

_GRAINS = get_args(Grain)
_PARTS = {
    exp.Day: "day",
    exp.DayOfMonth: "day",
    exp.Week: "week",
    exp.WeekOfYear: "week",
    exp.Month: "month",
    exp.Quarter: "quarter",
    exp.Year: "year",
}
_RECURRING = re.compile(r"\b(day|week|month|quarter)s? of (the )?(month|year)\b", re.IGNORECASE)
_BOUNDS = (exp.GTE, exp.GT, exp.LT, exp.LTE, exp.Between)


def shorten_grains(tree: exp.Expr, tables: Sequence[Table], dialect: str) -> None:
    for column in list(tree.find_all(exp.Column)):
        starts = {_start(column, grain, tables, dialect).sql().lower(): grain for grain in _GRAINS}
        node, found = column.parent, None
        while node and not isinstance(node, exp.Select):
            found = (node, grain) if (grain := starts.get(node.sql().lower())) else found
            node = node.parent
        if found and not isinstance(found[0], exp.TsOrDsToDate):  # MySQL's YEAR(…) is read with one inside
            found[0].replace(exp.Anonymous(this=found[1].upper(), expressions=[column.copy()]))


def expand_grains(tree: exp.Expr, tables: Sequence[Table], dialect: str, question: str) -> None:
    """As a label, MONTH(day) is that month of that year. In a test it is the month's number."""
    tested = {test.this.name for test in tree.find_all(exp.Predicate) if isinstance(test.this, exp.Column)}
    labels = {
        alias.alias for alias in tree.find_all(exp.Alias) if alias.find(exp.Extract, exp.Anonymous, *_PARTS)
    }
    as_labels = not (tested & labels or _RECURRING.search(question))
    for node in list(tree.find_all(exp.Extract, exp.Anonymous, *_PARTS)):
        grain, columns = _PARTS.get(type(node), node.name.lower()), list(node.find_all(exp.Column))
        if grain not in _GRAINS or len(columns) != 1:
            continue
        if as_labels and isinstance(node.parent, exp.Select | exp.Alias | exp.Group | exp.Ordered):
            start = _start(columns[0], grain, tables, dialect)
            node.replace(exp.alias_(start, grain) if isinstance(node.parent, exp.Select) else start)
        elif dialect == "sqlite" and grain in ("day", "month", "year"):
            code = {"day": "%d", "month": "%m", "year": "%Y"}[grain]
            node.replace(
                parse_one(f"CAST(strftime('{code}', {columns[0].sql(dialect)}) AS INT)", dialect=dialect)
            )


def set_period(tree: exp.Expr, period: Period) -> None:
    """Only where one WHERE bounds one column by dates."""
    tests = [test for test in tree.find_all(*_BOUNDS) if isinstance(test.this, exp.Column) and _dates(test)]
    columns = {(id(test.parent_select), test.this.name) for test in tests}
    if not (period.start and period.end) or len(columns) != 1 or not all(map(_is_required, tests)):
        return
    first, *others = tests
    start, end = first.copy(), first.copy()
    lower = exp.GTE(this=start.this, expression=_like(_dates(start)[0], str(period.start)))
    first.replace(
        exp.And(
            this=lower, expression=exp.LT(this=end.this, expression=_like(_dates(end)[0], str(period.end)))
        )
    )
    for test in others:
        if isinstance(both := test.parent, exp.And):
            both.replace(both.left if both.right is test else both.right)


def _start(column: exp.Column, grain: str, tables: Sequence[Table], dialect: str) -> exp.Expr:
    stored = next((own for table in tables if (own := table.column(column.name))), None)
    return parse_one(
        get_dialect(dialect).period_start(
            column.sql(dialect), grain, is_text=get_dialect(dialect).is_text_date(stored)
        ),
        dialect=dialect,
    )


def _is_required(test: exp.Expr) -> bool:
    where = test.find_ancestor(exp.Where, exp.Select)
    return isinstance(where, exp.Where) and any(each is test for each in conjuncts(where))


def _dates(test: exp.Expr) -> list[exp.Literal]:
    return [node for node in test.find_all(exp.Literal) if re.fullmatch(r"\d{4}-\d\d-\d\d", node.name)]


def _like(literal: exp.Literal, day: str) -> exp.Expr:
    text = exp.Literal.string(day)
    return exp.cast(text, "DATE") if isinstance(literal.parent, exp.Cast) else text
