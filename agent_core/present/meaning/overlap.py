"""Finds the queries whose rows may count the same thing twice, and so are no parts of one whole."""

from collections.abc import Iterator
from itertools import combinations

from sqlglot import exp

from agent_core.language.words import stems
from agent_core.present.meaning import grouping
from agent_core.present.meaning.expressions import ExpressionReader
from agent_core.sql.analysis import sources, table_of
from agent_core.types.catalog import Table

_INEQUALITIES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NEQ, exp.Between, exp.Like, exp.ILike)


def rows_overlap(tree: exp.Expr, reader: ExpressionReader, *, has_totals: bool) -> bool:
    """Whether a stored row may feed several rows of the result, or only some rows were picked.

    With `has_totals`, a union's coarser branches are known to be totals, and don't count.
    """
    for node in tree.walk():
        if isinstance(node, exp.Union) and not isinstance(node.parent, exp.Union):
            if _reads_rows_twice(node, has_totals):
                return True
        elif isinstance(node, _INEQUALITIES):  # as in the self-join of a running total
            if len({each.table for each in _own_columns(node) if not reader.read(each).uniform}) > 1:
                return True
        elif isinstance(node, exp.Unnest | exp.Explode):
            if node.find(exp.Column):
                return True
        elif isinstance(node, exp.Distinct) and node.args.get("on") and node.parent is tree:
            return True
    return False


def counts_repeats(name: str, tree: exp.Query, position: int) -> bool:
    """Whether a column counts things that may each be in several groups, as a customer is in several months."""
    output = tree.selects[position]
    own = [output] if output.find(exp.AggFunc) else tree.find_all(exp.Alias)
    for alias in (each for each in own if each.alias == output.alias):
        count = alias.find(exp.Count, exp.CountIf, exp.Sum)
        if not count or not count.parent_select or isinstance(count.this, exp.Distinct):
            continue
        if isinstance(count, exp.Sum) and not count.find(exp.Case, exp.If):
            continue
        if any(_repeats(source, name) for source in _row_sources(count.parent_select, set())):
            return True
    return False


def counts_unlike_things(tree: exp.Query, position: int) -> bool:
    """Whether a union puts the counts of different tables in one column."""
    counted = [
        frozenset(_tables(branch, set()))
        for branch in grouping.branches(tree)
        if isinstance(branch, exp.Select) and any(e.find(exp.Count) for e in branch.selects[position:][:1])
    ]
    return len(set(counted)) > 1


def _own_columns(test: exp.Expr) -> Iterator[exp.Column]:
    nodes = test.walk(prune=lambda node: isinstance(node, exp.Query | exp.AggFunc))
    return (node for node in nodes if isinstance(node, exp.Column))


def _reads_rows_twice(union: exp.Union, has_totals: bool) -> bool:
    branches = [each for each in grouping.branches(union) if isinstance(each, exp.Select)]
    if union.args.get("distinct") and not union.find(exp.AggFunc):
        return False
    for outputs in zip(*(each.selects for each in branches), strict=False):
        if any(map(grouping.is_null, outputs)) and any(each.find(exp.AggFunc) for each in outputs):
            return False  # each branch fills columns of its own
    if has_totals:
        finest = max((len(grouping.keys(each)) for each in branches), default=0)
        branches = [each for each in branches if len(grouping.keys(each)) == finest]
    return any(one & other for one, other in combinations([{*_tables(e, set())} for e in branches], 2))


def _tables(query: exp.Expr, seen: set[str]) -> Iterator[str]:
    """Yields the keys of the stored tables that a query reads, through its CTEs too."""
    for node in query.find_all(exp.Table):
        if table := table_of(node):
            yield table.key
        elif cte := _cte(node, seen):
            yield from _tables(cte, seen)


def _cte(node: exp.Expr, seen: set[str]) -> exp.Expr | None:
    """Returns the query that a name stands for, the first time that it is asked for."""
    if node.name in seen:
        return None
    seen.add(node.name)
    return next((each.this for each in node.root().find_all(exp.CTE) if each.alias == node.name), None)


def _row_sources(select: exp.Select, seen: set[str]) -> Iterator[Table | exp.Select]:
    """Yields the stored tables and the grouped queries whose rows the SELECT reads."""
    for node in sources(select):
        if table := table_of(node):
            yield table
        elif isinstance(
            inner := _cte(node, seen) if isinstance(node, exp.Table) else node.unnest(), exp.Select
        ):
            yield from [inner] if _row_keys(inner) else _row_sources(inner, seen)


def _row_keys(select: exp.Select) -> list[exp.Expr]:
    if distinct := select.args.get("distinct"):
        on = distinct.args.get("on")
        return list(on.expressions) if on else [each.unalias() for each in select.selects]
    return grouping.keys(select)


def _repeats(source: Table | exp.Select, name: str) -> bool:
    if isinstance(source, exp.Select):
        keys = _row_keys(source)
        return len(keys) > 1 and not any(_settles(key, keys) for key in keys)
    things = stems(name.lower().removesuffix("count"))[-1:]
    if things == stems(source.name)[-1:]:
        return False
    # The rows of `order_items` aren't orders, whatever their count is called.
    return any(
        stems(each.name) == (*things, "id") and source.primary_key != (each.name,) for each in source.columns
    )


def _settles(key: exp.Expr, keys: list[exp.Expr]) -> bool:
    """Whether the key is a table's primary key, and all the others are of that table."""
    if not isinstance(key, exp.Column) or not key.parent_select:
        return False
    owners = (
        table_of(each) for each in key.parent_select.find_all(exp.Table) if each.alias_or_name == key.table
    )
    is_primary = any(table and [each.lower() for each in table.primary_key] == [key.name] for table in owners)
    return is_primary and all(
        column.table == key.table for each in keys for column in each.find_all(exp.Column)
    )
