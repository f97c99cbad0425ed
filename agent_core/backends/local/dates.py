"""Rewrites date parts. A small model writes MONTH(day) in every dialect, and means that month of that year."""

from collections.abc import Sequence
from typing import get_args

from sqlglot import exp, parse_one

from agent_core.dialects import get_dialect
from agent_core.metrics.query import Grain
from agent_core.types.catalog import Table

_DATE_PARTS = {exp.Week: "week", exp.Month: "month", exp.Quarter: "quarter", exp.Year: "year"}
_SQLITE_FORMATS = {"month": "%m", "year": "%Y"}


def repair_date_parts(tree: exp.Expr, tables: Sequence[Table], dialect: str) -> None:
    """Turn a date part that labels a group into its period's first day. In a filter it stays a number."""
    spelling = get_dialect(dialect)
    filtered = {test.this.name for test in tree.find_all(exp.Predicate) if isinstance(test.this, exp.Column)}
    aliases = {alias.alias for alias in tree.find_all(exp.Alias) if alias.find(exp.Extract, *_DATE_PARTS)}
    for node in list(tree.find_all(exp.Extract, exp.Anonymous, *_DATE_PARTS)):
        grain, columns = _DATE_PARTS.get(type(node), node.name.lower()), list(node.find_all(exp.Column))
        if grain not in get_args(Grain) or len(columns) != 1:
            continue
        day = columns[0].sql(dialect)
        is_label = isinstance(node.parent, exp.Select | exp.Alias | exp.Group | exp.Ordered)
        if is_label and not filtered & aliases:
            column = next((own for table in tables if (own := table.column(columns[0].name))), None)
            sql = spelling.period_start(day, grain, is_text=spelling.is_text_date(column))
            start = parse_one(sql, dialect=dialect)
            node.replace(exp.alias_(start, grain) if isinstance(node.parent, exp.Select) else start)
        elif spelling.runs_on_sqlite and (code := _SQLITE_FORMATS.get(grain)):
            node.replace(parse_one(f"CAST(strftime('{code}', {day}) AS INT)", dialect=dialect))
