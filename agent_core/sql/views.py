"""Reads a view's definition, so that rules can reach the tables behind it."""

from collections.abc import Collection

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


def _base_table(node: exp.Table, view: Table, catalog: Catalog) -> Table:
    parts = [part.name for part in node.parts]
    # A bare name looks beside the view first, but PostgreSQL prints definitions relative to the session.
    found = catalog.find(parts, view.source)
    if len(parts) == 1:
        beside = catalog.find([*filter(None, (view.catalog, view.schema)), *parts], view.source)
        found = beside if beside and catalog.sources[view.source].dialect != "postgres" else found
    if len(found) != 1:
        raise Refused("The view reads something outside the catalog.")
    return found[0]
