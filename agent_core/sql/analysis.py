"""A query as sqlglot understands it, for reading its meaning. Nothing here decides what may run."""

from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import OptimizeError, SqlglotError
from sqlglot.optimizer.qualify import qualify

from agent_core.common.errors import Refused
from agent_core.dialects import get_dialect
from agent_core.sql.prepare import Prepared
from agent_core.sql.references import resolve
from agent_core.types.catalog import Catalog, Table


def analyse(query: Prepared, catalog: Catalog, *, strict: bool = False) -> exp.Expr:
    """The typed tree, with each column tied to its table's alias. `table_of` gives a table node's catalog entry.

    Names come out in lower case. Raises sqlglot's errors; with `strict`, for an unknown column too.
    """
    dialect = get_dialect(query.dialect).sqlglot_name
    tree = sqlglot.parse_one(query.written, dialect=dialect)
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
    return node.meta.get("table") if isinstance(node, exp.Table) else None


def find_name_mistake(query: Prepared, catalog: Catalog) -> str | None:
    """A column that is unknown or ambiguous, found without the engine."""
    try:
        analyse(query, catalog, strict=True)
    except OptimizeError as error:
        return str(error).partition(" Line:")[0]
    except (SqlglotError, Refused):
        pass
    return None
