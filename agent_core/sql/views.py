"""Reads a view's definition, so that rules can reach the tables behind it."""

from collections.abc import Callable, Collection

from sqlglot import exp

from agent_core.errors import Refused
from agent_core.knowledge.catalog import Catalog, Table
from agent_core.sql import guard, verbatim
from agent_core.sql.references import Reference, table_nodes


def read_view(view: Table, catalog: Catalog, functions: Collection[str]) -> tuple[exp.Expr, list[Reference]]:
    """The view's query and the tables that it reads. Refuses a view that can't be seen through."""
    source = catalog.sources[view.source]
    statements = verbatim.parse(view.definition, source.dialect)
    if len(statements) != 1:
        raise Refused("The view's definition is unknown.")
    query = statements[0].expression if isinstance(statements[0], exp.Create) else statements[0]
    guard.check_query(query, source.dialect, functions)
    nodes = [node for node, cte in table_nodes(query, source.dialect) if not cte]
    return query.pop(), [Reference(node, _base_table(node, view, catalog)) for node in nodes]


def columns_made_from(
    view: Table, query: exp.Expr, references: list[Reference], marked: Callable[[Table], set[str]]
) -> set[str]:
    """The view's columns that depend on its tables' `marked` ones: all of them, if one picks or groups rows."""
    own = {each.node.alias_or_name.lower(): set(map(str.lower, marked(each.table))) for each in references}
    names = {name for each in own.values() for name in each}

    def reads_one(node: exp.Expr) -> bool:
        return any(
            each.name.lower() in own.get(each.table.lower(), names) for each in node.find_all(exp.Column)
        )

    for alias in reversed(list(query.find_all(exp.Alias, bfs=False))):
        names |= {alias.alias.lower()} if reads_one(alias) else set()
    picking = [join.args.get("on") for join in query.find_all(exp.Join)]
    picking += query.find_all(exp.Where, exp.Group, exp.Having, exp.Qualify)
    if any(map(reads_one, filter(None, picking))):
        return {column.name for column in view.columns}
    if isinstance(query, exp.Select) and not query.is_star:
        return {
            column.name for column, each in zip(view.columns, query.selects, strict=False) if reads_one(each)
        }
    return {column.name for column in view.columns if column.name.lower() in names}


def _base_table(node: exp.Table, view: Table, catalog: Catalog) -> Table:
    parts = [part.name for part in node.parts]
    source = catalog.sources[view.source]
    if len(parts) > 1:
        found = catalog.find(
            [view.catalog, *parts] if view.catalog and len(parts) == 2 else parts, view.source
        )
    else:
        # PostgreSQL prints a definition relative to the session; the others look beside the view first.
        printed_for_us = source.dialect in ("postgres", "redshift")
        schema = source.default_schema if printed_for_us else view.schema
        found = catalog.find([*filter(None, (view.catalog, schema)), *parts], view.source)
        if not found and source.dialect == "duckdb":
            found = catalog.find([source.default_schema, *parts], view.source)
    if len(found) != 1:
        raise Refused("The view reads something outside the catalog.")
    return found[0]
