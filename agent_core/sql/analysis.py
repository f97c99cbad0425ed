"""Resolves a query's columns with sqlglot, for code that inspects its meaning. Nothing here decides what may run."""

from typing import Any

from sqlglot import exp
from sqlglot.errors import OptimizeError, SqlglotError
from sqlglot.optimizer.qualify import qualify

from agent_core.common.errors import Refused
from agent_core.dialects import get_dialect
from agent_core.sql.prepare import Prepared
from agent_core.sql.references import resolve
from agent_core.types.catalog import Catalog, Table


def analyse(query: Prepared, catalog: Catalog, *, strict: bool = False) -> exp.Expr:
    """Returns the query's tree with each column qualified by its table's alias, and all names in lower case.

    `table_of` gives a table node's catalog entry. Raises sqlglot's errors; with `strict`, also for an unknown
    column. The tree is shared, so copy it before changing it.
    """
    return query.once(("analysed", strict), lambda: _qualified(query, catalog, strict))


def _qualified(query: Prepared, catalog: Catalog, strict: bool) -> exp.Expr:
    dialect = get_dialect(query.dialect).sqlglot_name
    tree = query.typed_tree()
    schema: dict[str, Any] = {}
    for number, reference in enumerate(resolve(tree, catalog, query.source, query.dialect)):
        node = reference.node
        node.meta["table"] = reference.table
        node.set("catalog", None)
        node.set("db", exp.to_identifier(f"s{number}"))
        columns = {column.name.lower(): "text" for column in reference.table.columns}
        schema[f"s{number}"] = {node.name.lower(): columns}
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
    tree = qualify(
        tree, dialect=dialect, schema=schema, validate_qualify_columns=strict, quote_identifiers=False
    )
    for node in tree.find_all(exp.Table):
        node.set("db", None)
    return tree


def table_of(node: object) -> Table | None:
    """Returns the catalog entry of a table node in a tree from `analyse`."""
    return node.meta.get("table") if isinstance(node, exp.Table) else None


def find_name_mistake(query: Prepared, catalog: Catalog) -> str | None:
    """Returns a message about an unknown or ambiguous column, if there is one, without running the query."""
    try:
        analyse(query, catalog, strict=True)
    except OptimizeError as error:
        return str(error).partition(" Line:")[0]
    except (SqlglotError, Refused):
        pass
    return None


def sources(select: exp.Expr) -> list[exp.Expr]:
    """Returns the tables and subqueries of a SELECT's FROM and joins."""
    return [each.this for each in (select.args.get("from_"), *(select.args.get("joins") or ())) if each]
