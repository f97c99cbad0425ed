"""Reads from a query whether a group with no row really has nothing, or was only filtered out."""

import re

from sqlglot import exp

_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.Between)
_YEAR = re.compile(r"\s*(19|20)\d\d")


def keeps_every_group(tree: exp.Expr) -> bool:
    """Whether no group is dropped for its figures: by HAVING, an inner LIMIT, or a filter on an aggregate."""
    if tree.find(exp.Having, exp.Qualify):
        return False
    limits = tree.find_all(exp.Limit, exp.Fetch)
    if any(limit.parent is not tree for limit in limits) or tree.find(exp.Offset):
        return False
    figures = {
        (alias.alias, id(alias.parent))
        for alias in tree.find_all(exp.Alias)
        if alias.find(exp.AggFunc, exp.Window)
    }
    return not any(
        column.name == name and id(where.parent) != select
        for where in tree.find_all(exp.Where)
        if _reads_a_subquery(where.parent, tree)
        for column in where.find_all(exp.Column)
        for name, select in figures
    )


def keeps_every_period(tree: exp.Expr, columns: list[int]) -> bool:
    """Whether the filters on the dates behind these result columns leave one unbroken span of time."""
    if not isinstance(tree, exp.Query) or max(columns, default=0) >= len(tree.selects):
        return False
    dates = {column.name for index in columns for column in tree.selects[index].find_all(exp.Column)}
    for alias in tree.find_all(exp.Alias):  # outermost first, so this follows a name down to its table
        if alias.alias in dates:
            dates |= {column.name for column in alias.find_all(exp.Column)}
    for where in tree.find_all(exp.Where):
        condition = where.this.unnest()
        for each in condition.flatten() if isinstance(condition, exp.And) else [condition]:
            if any(column.name in dates for column in each.find_all(exp.Column)) and not _is_span(each):
                return False
    return True


def _reads_a_subquery(select: exp.Expr | None, tree: exp.Expr) -> bool:
    if not isinstance(select, exp.Select):
        return False
    named = {cte.alias for cte in tree.find_all(exp.CTE)}
    sources = [each.this for each in (select.args.get("from_"), *select.args.get("joins", ())) if each]
    return any(isinstance(source, exp.Subquery) or source.name in named for source in sources)


def _is_span(condition: exp.Expr) -> bool:
    """Whether it compares a date with a date or a year, rather than picking weekdays, months or hours."""
    if isinstance(condition, exp.Not):
        return isinstance(condition.this.unnest(), exp.Is)
    bounds = [each for each in condition.iter_expressions() if isinstance(each, exp.Literal)]
    return isinstance(condition, _RANGES) and all(_YEAR.match(bound.name) for bound in bounds)
