"""Resolves each table name in a query to a CTE or a catalog table, and rewrites the names to be unambiguous."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect, get_dialect
from agent_core.types.catalog import Catalog, Table


class UnknownTable(Refused):
    """The table isn't in the catalog. A hidden table gets the same message, so that its existence isn't revealed."""


@dataclass(frozen=True)
class Reference:
    node: exp.Table
    table: Table


def table_nodes(tree: exp.Expr, dialect: str) -> Iterator[tuple[exp.Table, exp.CTE | None]]:
    """Yields each table name that the query reads, with the CTE that it refers to, if any."""
    for node in list(tree.find_all(exp.Table)):
        if isinstance(node.this, exp.Func) or node.args.get("rows_from") or node.arg_key == "indexed":
            continue  # a row generator, which the guard has checked
        if _is_dummy_table(node, get_dialect(dialect)):
            continue
        if not all(isinstance(part, exp.Identifier) for part in node.parts):
            raise Refused("Read only the tables of the schema, by their names.")
        yield node, find_cte(node, get_dialect(dialect))


def resolve(tree: exp.Expr, catalog: Catalog, source: str, dialect: str) -> list[Reference]:
    """Returns the catalog's table for each name that isn't a CTE."""
    return [
        Reference(node, _find_table(node, catalog, source, get_dialect(dialect)))
        for node, cte in table_nodes(tree, dialect)
        if not cte
    ]


def pin_names(tree: exp.Expr, references: list[Reference], dialect: str, prefix: str = "genbi") -> None:
    """Fully qualifies each table, and gives each CTE a generated name.

    If the engine scopes a name differently than we did, the query then fails instead of reading another table.
    """
    found = list(tree.find_all(exp.CTE, exp.Column))
    ctes = [node for node in found if isinstance(node, exp.CTE)]
    uses = [(node, cte) for node, cte in table_nodes(tree, dialect) if cte] if ctes else []
    for number, cte in enumerate(ctes):
        name = f"{prefix}_with_{number}"
        for node in (node for node, meant in uses if meant is cte):
            _keep_alias(node)
            node.set("this", exp.to_identifier(name))
        cte.args["alias"].set("this", exp.to_identifier(name))
    _drop_schemas(
        [node for node in found if isinstance(node, exp.Column) and node.args.get("db")], references
    )
    for reference in references:
        _keep_alias(reference.node)
        for key, part in _name_parts(reference.table).items():
            reference.node.set(key, part)


def qualified(table: Table) -> exp.Table:
    return exp.Table(**_name_parts(table))


def _name_parts(table: Table) -> dict[str, exp.Identifier | None]:
    parts = {"this": table.name, "db": table.schema, "catalog": table.catalog}
    return {key: exp.Identifier(this=part, quoted=True) if part else None for key, part in parts.items()}


def _is_dummy_table(node: exp.Table, dialect: Dialect) -> bool:
    """Returns whether the name means no table, as MySQL's DUAL does. In quotes it is an ordinary name."""
    if not dialect.dummy_table or len(node.parts) != 1:
        return False
    return node.name.lower() == dialect.dummy_table and not node.this.args.get("quoted")


def find_cte(node: exp.Table, dialect: Dialect) -> exp.CTE | None:
    if len(node.parts) > 1:
        return None
    name = dialect.normalize_name(node.this)
    child: exp.Expr = node
    while parent := child.parent:
        visible: list[exp.CTE] = []
        if isinstance(parent, exp.With):
            sees_all = dialect.ctes_see_later_ctes or parent.recursive
            visible = parent.expressions if sees_all else parent.expressions[: child.index or 0]
        elif (clause := parent.args.get("with_")) and clause is not child:
            visible = clause.expressions
        for cte in visible:
            if dialect.normalize_name(cte.args["alias"].this) == name and (
                cte is not child or _is_recursive_use(node, cte)
            ):
                return cte
        child = parent
    return None


def _is_recursive_use(node: exp.Table, cte: exp.CTE) -> bool:
    """Returns whether the node is a valid self-reference. A CTE can read itself only after its first branch."""
    body = cte.this.unnest()
    return (
        isinstance(body, exp.SetOperation)
        and any(table is node for table in body.find_all(exp.Table))
        and (
            isinstance(body.this, exp.SetOperation)
            or all(table is not node for table in body.this.find_all(exp.Table))
        )
    )


def _find_table(node: exp.Table, catalog: Catalog, source: str, dialect: Dialect) -> Table:
    parts = [
        dialect.normalize_name(part) if dialect.quoted_names_are_case_sensitive else part.name
        for part in node.parts
    ]
    if parts[:-1] == ["public"] and dialect.name != catalog.sources[source].dialect:
        del parts[0]  # the query is being checked for another engine, whose default schema is `public`
    found = catalog.find(parts, source)
    if len(found) == 1:
        return found[0]
    written = ".".join(parts)
    if found:
        raise Refused(
            f"`{written}` may mean {' or '.join(table.full_name for table in found)}. Name its schema."
        )
    names = {table.name.lower(): table for table in catalog}
    close = [catalog.short_name(names[name]) for name in get_close_matches(parts[-1].lower(), names)]
    hint = f"Did you mean {' or '.join(close)}?" if close else "Use only the tables of the schema."
    raise UnknownTable(f"There is no table `{written}` that you can read. {hint}")


def _keep_alias(node: exp.Table) -> None:
    """Aliases the table to its written name, so that qualified columns still resolve after it is renamed."""
    if not node.alias:
        columns = node.args["alias"].columns if node.args.get("alias") else None
        node.set("alias", exp.TableAlias(this=exp.Identifier(**node.this.args), columns=columns))


def _drop_schemas(columns: list[exp.Column], references: list[Reference]) -> None:
    """Rewrites `main.orders.id` as `orders.id`, because an alias has no schema."""
    unaliased = [each for each in references if not each.node.alias]
    for column in columns:
        for each in unaliased:
            schemas = (each.table.schema.lower(), each.node.db.lower())
            if column.table.lower() == each.table.name.lower() and column.db.lower() in schemas:
                if any(
                    other.table.name == each.table.name for other in unaliased if other.table != each.table
                ):
                    raise Refused(f"Two tables are named {each.table.name}. Give each an alias.")
                column.set("db", None)
                column.set("catalog", None)
