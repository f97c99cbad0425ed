"""Limits a query's cost, by requiring partition filters and adding a LIMIT."""

from sqlglot import exp

from agent_core.common.errors import FullScan
from agent_core.sql.references import Reference

_PRUNING_OPERATORS = (exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between, exp.Like)


def require_partition_filters(tree: exp.Expr, references: list[Reference]) -> None:
    """Raises `FullScan` if the query reads a partitioned table with no filter on a partition column."""
    for reference in references:
        table = reference.table
        if table.partitions and not any(
            _filters_partitions(each, reference) for each in _pruning_conditions(reference, tree)
        ):
            raise FullScan(
                f"{table.name} is partitioned by {', '.join(table.partitions)}, and this query would scan all of "
                "it. Filter on a partition column. If the question needs every partition, say that a full scan "
                "must be confirmed."
            )


def limit_rows(tree: exp.Expr, rows: int) -> None:
    """Adds a LIMIT so that the server can stop early.

    An aggregate query is left alone: a LIMIT saves it no work, and stops Athena from reusing its result.
    """
    if (
        isinstance(tree, exp.Select | exp.SetOperation)
        and not tree.args.get("limit")
        and not _aggregates(tree)
    ):
        tree.set("limit", exp.Limit(expression=exp.Literal.number(rows + 1)))


def _aggregates(tree: exp.Expr) -> bool:
    calls = (call for column in tree.expressions for call in column.find_all(exp.Anonymous))
    return bool(tree.args.get("group")) or any(
        issubclass(exp.FUNCTION_BY_NAME.get(call.name.upper(), exp.Func), exp.AggFunc)
        and call.find_ancestor(exp.Window, exp.Select) is tree
        for call in calls
    )


def _pruning_conditions(reference: Reference, tree: exp.Expr) -> list[exp.Expr]:
    """Returns the conditions that can prune the table: those of its SELECT, and of the SELECTs that read from it."""
    conditions, select, seen = [], reference.node.parent_select, set()
    while select and id(select) not in seen:
        seen.add(id(select))
        conditions += [
            join.args["on"]
            for join in select.args.get("joins") or ()
            if join.args.get("on") and _can_drop_rows(join, reference)
        ]
        if where := select.args.get("where"):
            conditions.append(where.this)
        holder = select.find_ancestor(exp.From, exp.Join, exp.CTE, exp.Select)
        if isinstance(holder, exp.CTE):
            readers = [node for node in tree.find_all(exp.Table) if node.name.lower() == holder.alias.lower()]
            outside = [node for node in readers if node.find_ancestor(exp.CTE) is not holder]
            holder = outside[0] if len(outside) == 1 else None
        select = holder.parent_select if holder and not isinstance(holder, exp.Select) else None
    return conditions


def _can_drop_rows(join: exp.Join, reference: Reference) -> bool:
    """Returns whether the join's condition filters the table. An outer join reads all of its preserved side."""
    is_joined = any(node is reference.node for node in join.this.walk())
    return join.side in ("", "LEFT" if is_joined else "RIGHT")


def _filters_partitions(condition: exp.Expr, reference: Reference) -> bool:
    if isinstance(condition, exp.Paren):
        return _filters_partitions(condition.this, reference)
    if isinstance(condition, exp.And | exp.Or):
        parts = [_filters_partitions(part, reference) for part in condition.flatten()]
        return any(parts) if isinstance(condition, exp.And) else all(parts)
    if not isinstance(condition, _PRUNING_OPERATORS):
        return False
    select = condition.parent_select
    columns = [column for column in condition.find_all(exp.Column) if column.parent_select is select]
    partitions = {name.lower() for name in reference.table.partitions}
    qualifiers = ("", reference.node.alias_or_name.lower())
    sides = [side for side in condition.iter_expressions() if any(each in columns for each in side.walk())]
    return len(sides) == 1 and all(
        column.name.lower() in partitions
        and (select is not reference.node.parent_select or column.table.lower() in qualifiers)
        for column in columns
    )
