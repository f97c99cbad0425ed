"""Reads from a query whether a group with no row really has nothing, or was only filtered out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from sqlglot import exp

_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.Between)
_YEAR = re.compile(r"\s*(19|20)\d\d")


def keeps_every_group(tree: exp.Expr) -> bool:
    """Whether no group is dropped for its figures: by HAVING, an inner LIMIT, or a filter on an aggregate."""
    if tree.find(exp.Having, exp.Qualify, exp.Offset):
        return False
    if any(limit.parent is not tree for limit in tree.find_all(exp.Limit, exp.Fetch)):
        return False
    figures = [alias for alias in tree.find_all(exp.Alias) if alias.find(exp.AggFunc, exp.Window)]
    for where in tree.find_all(exp.Where):
        if _reads_a_subquery(where.parent, tree):
            inner = {alias.alias.lower() for alias in figures if alias.parent is not where.parent}
            if inner & _column_names(where):
                return False
    return True


def ranks_by(tree: exp.Expr, index: int, name: str) -> bool:
    """Whether the query orders its rows by this result column, from the highest, and skips none."""
    order = tree.args.get("order")
    if not (order and order.expressions[0].args.get("desc")) or tree.args.get("offset"):
        return False
    key = order.expressions[0].this
    if isinstance(key, exp.Literal | exp.Column) and key.name.lower() in (str(index + 1), name.lower()):
        return True
    return isinstance(tree, exp.Query) and any(
        each.unalias() == key for each in tree.selects[index : index + 1]
    )


def date_conditions(tree: exp.Expr, columns: dict[int, str]) -> list[exp.Expr]:
    """Returns the query's conditions on the dates behind these result columns, given by position and name."""
    dates = {name.lower() for name in columns.values()}
    for index, output in enumerate(tree.selects if isinstance(tree, exp.Query) else []):
        if index in columns:
            dates |= _column_names(output)
    for alias in tree.find_all(exp.Alias):  # outermost first, so this follows a name down to its table
        if alias.alias.lower() in dates:
            dates |= _column_names(alias)
    return [each for each in _conditions(tree) if dates & _column_names(each)]


def is_one_span(conditions: list[exp.Expr]) -> bool:
    """Whether each compares a date with a date or a year, rather than picking weekdays, months or hours."""

    def is_bound(condition: exp.Expr) -> bool:
        if isinstance(condition, exp.Not):
            return isinstance(condition.this.unnest(), exp.Is)
        literals = [each for each in condition.iter_expressions() if isinstance(each, exp.Literal)]
        return isinstance(condition, _RANGES) and all(_YEAR.match(each.name) for each in literals)

    return all(map(is_bound, conditions))


def first_day(conditions: list[exp.Expr]) -> date | None:
    """Returns the first day that the conditions let through, where they name it."""
    days = []
    for condition in conditions:
        if isinstance(condition, exp.GT | exp.GTE | exp.Between):
            bound = condition.args.get("low") or condition.expression
            literal = bound.this if isinstance(bound, exp.Cast) else bound
            with suppress(ValueError):
                days.append(date.fromisoformat(literal.name[:10]))
    return min(days, default=None)


def _conditions(tree: exp.Expr) -> Iterator[exp.Expr]:
    for where in tree.find_all(exp.Where):
        walk = where.this.walk(prune=lambda node: not isinstance(node, exp.And | exp.Paren))
        yield from (node for node in walk if not isinstance(node, exp.And | exp.Paren))


def _column_names(node: exp.Expr) -> set[str]:
    return {column.name.lower() for column in node.find_all(exp.Column)}


def _reads_a_subquery(select: exp.Expr | None, tree: exp.Expr) -> bool:
    if not isinstance(select, exp.Select):
        return False
    named = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    sources = [each.this for each in (select.args.get("from_"), *(select.args.get("joins") or ())) if each]
    return any(isinstance(source, exp.Subquery) or source.name.lower() in named for source in sources)
