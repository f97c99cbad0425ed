"""Reads a metric's SQL: the keys of its joins, and the tables behind its expressions."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Catalog, Table


def catalog_table(node: exp.Table, catalog: Catalog) -> Table | None:
    return next(iter(catalog.find([part.name for part in node.parts])), None)


def catalog_tables(tree: exp.Expr, catalog: Catalog) -> list[Table]:
    return [table for node in tree.find_all(exp.Table) if (table := catalog_table(node, catalog))]


def source_of(column: exp.Column, scope: Scope) -> exp.Table | Scope | None:
    """Returns the table or subquery that a column comes from. Metric SQL qualifies columns wherever it joins."""
    sources = {alias: source for alias, (_, source) in scope.selected_sources.items()}
    return sources.get(column.table) if column.table else next(iter(sources.values()), None)


def trace(expression: exp.Expr, scope: Scope) -> tuple[exp.Table, exp.Expr] | None:
    """Returns the table behind an expression, and the expression in that table's own columns."""
    first = expression.find(exp.Column)
    source = source_of(first, scope) if first else None
    if isinstance(source, exp.Table):
        return source, expression
    if not source or not isinstance(source.expression, exp.Select):
        return None
    outputs = {each.alias_or_name: each.unalias() for each in source.expression.selects}
    inner = expression.transform(
        lambda node: outputs[node.name].copy() if isinstance(node, exp.Column) else node
    )
    return trace(inner, source)


def key_pairs(join: exp.Join, parent: str) -> list[tuple[exp.Expr, exp.Column]]:
    """Returns each key of the joined table, with the column that refers to it."""
    pairs = []
    for test in conjuncts(join.args.get("on")):
        sides = [test.left, test.right] if isinstance(test, exp.EQ) else []
        for key, other in zip(sides, reversed(sides), strict=True):
            own, foreign_key = key.find(exp.Column), other.find(exp.Column)
            if own and foreign_key and own.table == parent != foreign_key.table:
                pairs.append((key, foreign_key))
    return pairs


def is_aggregate(source: exp.Table | Scope | None) -> bool:
    """Returns whether the source is an aggregate, which has one row a group and no row of a table's own."""
    return isinstance(source, Scope) and bool(source.expression.find(exp.AggFunc))
