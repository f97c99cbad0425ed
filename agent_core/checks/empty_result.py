"""Tests whether a count of 0, a NULL total or an empty result is real. One that is passes silently."""

import asyncio

from sqlglot import exp

from agent_core.checks.clauses import (
    COMPARISONS,
    filters,
    function_name,
    is_aggregate,
    own_columns,
    own_nodes,
)
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import QueryTree
from agent_core.checks.row_identity import amount_columns
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Column, Table


async def false_zeros(experiment: Experiment) -> list[CheckIssue]:
    """Returns the reasons, other than the data itself, why the query found nothing, or nothing for one column."""
    tree, result = experiment.tree, experiment.result
    selects = list(tree.root.find_all(exp.Select))
    if experiment.found_nothing:
        joined, conditions = selects, [test for select in selects for test in filters(select)]
    elif any(not any(result.column(index)) for index in range(len(result.columns))):
        joined, conditions = [], []
    else:
        return []
    issues = await asyncio.gather(
        *(_test_join(experiment, select) for select in joined),
        *(_test_column(experiment, *origin) for origin in _needed_columns(tree, selects, conditions)),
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
    names = ", ".join(table.name for table in tables)
    return CheckIssue(
        "empty",
        f"The join of {names} matches no rows even with no filter, though each has some. Check its columns.",
        experiment.warning("unmatched join", table=names),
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


def _needed_columns(
    tree: QueryTree, selects: list[exp.Select], conditions: list[exp.Expr]
) -> list[tuple[Table, Column]]:
    """Returns the stored columns that are compared or totalled, and so give nothing where they are NULL."""
    amounts: list[exp.Expr] = []
    for total in (node for select in selects for node in own_nodes(select) if is_aggregate(node)):
        whole = total.parent if isinstance(total.parent, exp.Filter) else total
        conditions = [*conditions, *whole.find_all(*COMPARISONS)]
        if function_name(total) != "COUNT":
            columns = amount_columns(total)
            amounts += [each for each in columns if len(columns) == 1 or not _has_default(each)]
    compared = [test.this for test in conditions if isinstance(test, COMPARISONS) and not _is_link(test)]
    origins = [*map(tree.origin, compared), *(each for node in amounts for each in _sole_origin(tree, node))]
    return list(dict.fromkeys(filter(None, origins)))


def _has_default(column: exp.Column) -> bool:
    return function_name(column.parent) in ("COALESCE", "IFNULL", "NVL")


def _sole_origin(tree: QueryTree, node: exp.Expr) -> list[tuple[Table, Column]]:
    origins = tree.stored_columns(node)
    return origins if len(origins) == 1 else []


async def _test_column(experiment: Experiment, table: Table, column: Column) -> CheckIssue | None:
    """Tests whether a column is NULL in every row of a table that has some."""
    name = f"{table.name}.{column.name}"
    if column.masked:
        return CheckIssue(
            "empty",
            f"{name} is masked, so it always reads as NULL. Say that it isn't available here.",
            experiment.warning("masked column", column=column.name),
        )
    filled = f"{experiment.tree.dialect.quote(column.name)} IS NOT NULL"
    is_filled = not column.nullable or await experiment.has_row(table, filled)
    if is_filled is None:  # the engine can't be asked, so the profile stands in
        is_filled = not (await experiment.view.profiles.column(table, column)).is_empty
    if is_filled or await experiment.has_row(table) is False:
        return None
    return CheckIssue(
        "empty",
        f"{name} is NULL in every row. Use another column, or say that it isn't recorded.",
        experiment.warning("empty column", column=column.name, table=table.name),
    )
