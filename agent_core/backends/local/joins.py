"""Repairs a draft's joins. A small model often puts the right columns on the wrong tables or join keys."""

from sqlglot import exp

from agent_core.backends.local.join_paths import find_join_path
from agent_core.dialects import get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Table


def repair_joins(select: exp.Select, view: KnowledgeView, dialect: str) -> None:
    """Qualify each column with the table that has it, and rebuild the joins from the known keys.

    A query with an outer join, a subquery, or an ambiguous column or path is left as it is.
    """
    joins, sources = select.args.get("joins", []), source_tables(select, view)
    has_subquery = any(each is not select for each in select.find_all(exp.Select))
    if not sources or has_subquery or any(join.side or not join.args.get("on") for join in joins):
        return
    owners = [(column, _find_owner(column, sources, view)) for column in _table_columns(select)]
    needed = [owner for _, owner in owners if owner]
    path = find_join_path([*sources.values(), *needed], view.joins)
    if not path or len(needed) < len(owners):
        return
    aliases = {table.key: alias for alias, table in sources.items() if alias != table.name.lower()}

    def alias_of(table: Table) -> exp.Identifier:
        return get_dialect(dialect).identifier(aliases.get(table.key, table.name))

    def column_of(table: Table, name: str) -> exp.Column:
        return exp.Column(this=get_dialect(dialect).identifier(name), table=alias_of(table))

    def source(table: Table) -> exp.Table:
        node = get_dialect(dialect).table_node(table, view.catalog)
        node.set("alias", exp.TableAlias(this=alias_of(table)) if table.key in aliases else None)
        return node

    for (column, _), owner in zip(owners, needed, strict=True):
        column.set("table", alias_of(owner))
    filters = [each for join in joins for each in conjuncts(join.args["on"]) if not _equates_columns(each)]
    select.where(*filters, copy=False)
    select.args["from_"].set("this", source(next(iter(sources.values()))))
    select.set("joins", [])
    for table, join in path:
        keys = zip(join.columns, join.references, strict=True)
        on = exp.and_(*(column_of(join.many, many).eq(column_of(join.one, one)) for many, one in keys))
        select.append("joins", exp.Join(this=source(table), on=on))


def source_tables(select: exp.Select, view: KnowledgeView) -> dict[str, Table]:
    """Return the query's tables by alias, or nothing unless each is a different table of the catalog."""
    nodes = [clause.this for clause in (select.args.get("from_"), *select.args.get("joins", ())) if clause]
    sources = {}
    for node in nodes:
        found = view.catalog.find([part.name for part in node.parts]) if isinstance(node, exp.Table) else []
        if len(found) == 1:
            sources[node.alias_or_name.lower()] = found[0]
    return sources if len({table.key for table in sources.values()}) == len(nodes) else {}


def _table_columns(select: exp.Select) -> list[exp.Column]:
    """Return the query's columns, without the join keys and the references to its own outputs."""
    output_names = {each.alias.lower() for each in select.selects}
    columns = []
    for column in select.find_all(exp.Column):
        is_output = (
            not column.table and column.name.lower() in output_names and not column.find_ancestor(exp.Alias)
        )
        if not is_output and not (column.find_ancestor(exp.Join) and _equates_columns(column.parent)):
            columns.append(column)
    return columns


def _find_owner(column: exp.Column, sources: dict[str, Table], view: KnowledgeView) -> Table | None:
    """Return the table that has the column: the one named, else the only one in the query or the catalog."""
    named = sources.get(column.table.lower())
    if named and (column.is_star or named.column(column.name)):
        return named
    holders = [table for table in view.catalog if table.column(column.name)]
    by_name = [table for table in holders if table.name.lower() == column.table.lower()]
    candidates = by_name or [table for table in holders if table in sources.values()] or holders
    return candidates[0] if len(candidates) == 1 else None


def _equates_columns(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.EQ) and all(isinstance(side, exp.Column) for side in (node.left, node.right))
