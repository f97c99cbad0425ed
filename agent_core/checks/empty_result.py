"""Tests whether a count of 0, a NULL total or an empty result is real. One that is passes silently."""

import asyncio

from sqlglot import exp

from agent_core.checks.clauses import COMPARISONS, filters, function_name, own_columns, own_nodes
from agent_core.checks.experiment import Experiment, in_words
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import QueryTree
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Column, Table

_TOTALS = ("SUM", "AVG", "MIN", "MAX")


async def false_zeros(experiment: Experiment) -> list[CheckIssue]:
    """Returns the reasons, other than the data itself, why the query found nothing."""
    if not experiment.found_nothing:
        return []
    tree = experiment.tree
    selects = list(tree.root.find_all(exp.Select))
    issues = await asyncio.gather(
        *(_test_join(experiment, select) for select in selects),
        *(_test_column(experiment, *origin) for origin in _needed_columns(tree, selects)),
    )
    return [issue for issue in issues if issue]


async def _test_join(experiment: Experiment, select: exp.Select) -> CheckIssue | None:
    """Tests whether tables that all have rows match on none, even with no filter."""
    tree = experiment.tree
    tables = [relation.table for relation in tree.relations(select) if relation.table]
    if len(tables) < 2 or len(tables) < len(tree.relations(select)):
        return None
    if any(join.side or join.kind == "ANTI" for join in select.args["joins"]):
        return None
    if len({table.key for table in tables}) < len(tables) or _follows_declared_keys(experiment, select):
        return None
    bare = exp.Select(from_=select.args["from_"].copy(), joins=[join.copy() for join in select.args["joins"]])
    for join in bare.args["joins"]:
        if join.args.get("on"):
            join.set("on", exp.and_(*filter(_is_link, conjuncts(join.args["on"])), "1 = 1"))
    bare = bare.select("1").where(*filter(_is_link, conjuncts(select.args.get("where")))).limit(1)
    found = await experiment.probe_beyond(tree.sql(bare))
    if not found or found.rows or not all(await asyncio.gather(*map(experiment.has_row, tables))):
        return None
    names = " and ".join(table.name for table in tables)
    return CheckIssue(
        "empty",
        f"The join of {names} matches no rows even with no filter, though each has some. Check its columns.",
        f"No rows of {in_words(names)} match each other, so they may have been linked wrongly.",
    )


def _is_link(test: exp.Expr) -> bool:
    return isinstance(test, exp.EQ) and bool(own_columns(test.left) and own_columns(test.right))


def _follows_declared_keys(experiment: Experiment, select: exp.Select) -> bool:
    declared = [
        {(join.many.key, column.lower()), (join.one.key, reference.lower())}
        for join in experiment.view.joins
        if join.declared
        for column, reference in zip(join.columns, join.references, strict=False)
    ]
    links = [map(experiment.tree.origin, own_columns(test)) for test in filters(select) if _is_link(test)]
    ends = [{(table.key, column.name.lower()) for table, column in filter(None, link)} for link in links]
    return bool(ends) and all(pair in declared for pair in ends)


def _needed_columns(tree: QueryTree, selects: list[exp.Select]) -> list[tuple[Table, Column]]:
    """Returns the stored columns that are compared or totalled, and so give nothing where they are NULL."""
    nodes = []
    for select in selects:
        nodes += [
            test.this for test in filters(select) if isinstance(test, COMPARISONS) and not _is_link(test)
        ]
        nodes += [
            each for node in own_nodes(select) if function_name(node) in _TOTALS for each in node.expressions
        ]
    return list(dict.fromkeys(filter(None, map(tree.origin, nodes))))


async def _test_column(experiment: Experiment, table: Table, column: Column) -> CheckIssue | None:
    """Tests whether a column is NULL in every row of a table that has some."""
    name = f"{table.name}.{column.name}"
    if column.masked:
        return CheckIssue(
            "empty",
            f"{name} is masked, so it always reads as NULL. Say that it isn't available here.",
            f"The {in_words(column.name)} isn't available here, so nothing could be found by it.",
        )
    filled = f"{experiment.tree.dialect.quote(column.name)} IS NOT NULL"
    if not column.nullable or await experiment.has_row(table, filled) is not False:
        return None
    if not await experiment.has_row(table):
        return None
    return CheckIssue(
        "empty",
        f"{name} is NULL in every row. Use another column, or say that it isn't recorded.",
        f"No {in_words(column.name)} is recorded in {in_words(table.name)} at all.",
    )
