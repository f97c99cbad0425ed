"""Parses view definitions, so that access rules apply to the tables that a view reads."""

from collections.abc import Callable, Collection

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import get_dialect
from agent_core.sql import guard, verbatim
from agent_core.sql.references import Reference, table_nodes
from agent_core.types.catalog import Catalog, Table


def read_view(view: Table, catalog: Catalog, functions: Collection[str]) -> tuple[exp.Expr, list[Reference]]:
    """Returns the view's query and the tables that it reads. Raises `Refused` if it can't be analyzed."""
    source = catalog.sources[view.source]
    statements = verbatim.parse(view.definition, source.dialect)
    if len(statements) != 1:
        raise Refused("The view's definition is unknown.")
    query = statements[0].expression if isinstance(statements[0], exp.Create) else statements[0]
    guard.check_query(query, source.dialect, functions)
    nodes = [node for node, cte in table_nodes(query, source.dialect) if not cte]
    return query.pop(), [Reference(node, _base_table(node, view, catalog)) for node in nodes]


def columns_computed_from(
    view: Table,
    query: exp.Expr,
    references: list[Reference],
    marked: Callable[[Table], set[str]],
    *,
    null_tests_count: bool = False,
) -> set[str]:
    """Returns the view's columns whose values are computed from the `marked` columns of its tables."""
    lineage = _Lineage(query, references, marked, null_tests_count)
    if not lineage.names:
        return set()
    branches = _branches(query)
    has_star = any(branch.is_star for branch in branches)
    renames_by_position = query.find(exp.Pivot) or any(
        alias.columns for alias in query.find_all(exp.TableAlias)
    )
    if renames_by_position or (
        query.find(exp.SetOperation) and any(each.is_star for each in query.find_all(exp.Select))
    ):
        return {column.name for column in view.columns}  # any of them may be a marked one
    if not has_star:
        return {
            column.name
            for branch in branches
            for column, output in zip(view.columns, branch.selects, strict=False)
            if lineage.is_read_by(output)
        }
    known = {column.name.lower() for each in references for column in each.table.columns}
    known |= {alias.alias.lower() for alias in query.find_all(exp.Alias)}
    unmarked = known - lineage.names
    return {column.name for column in view.columns if column.name.lower() not in unmarked}


def columns_made_from(
    view: Table, query: exp.Expr, references: list[Reference], marked: Callable[[Table], set[str]]
) -> set[str]:
    """Returns the view's columns that depend in any way on the `marked` columns of its tables.

    If a marked column filters, joins or groups the rows, every column depends on it.
    """
    picking = [join.args.get("on") for join in query.find_all(exp.Join)]
    picking += query.find_all(exp.Where, exp.Group, exp.Having, exp.Qualify)
    if any(map(_Lineage(query, references, marked, True).is_read_by, filter(None, picking))):
        return {column.name for column in view.columns}
    return columns_computed_from(view, query, references, marked, null_tests_count=True)


class _Lineage:
    """Tracks the marked columns of a query's tables, and the aliases that are computed from them."""

    def __init__(
        self,
        query: exp.Expr,
        references: list[Reference],
        marked: Callable[[Table], set[str]],
        null_tests_count: bool,
    ) -> None:
        self._null_tests_count = null_tests_count
        self._by_table = {
            each.node.alias_or_name.lower(): set(map(str.lower, marked(each.table))) for each in references
        }
        self.names = {name for names in self._by_table.values() for name in names}
        self._aliases: set[str] = set()
        for alias in reversed(list(query.find_all(exp.Alias, bfs=False))):
            if self.is_read_by(alias):
                self._aliases.add(alias.alias.lower())
                self.names.add(alias.alias.lower())

    def is_read_by(self, node: exp.Expr) -> bool:
        return any(
            column.name.lower() in self._by_table.get(column.table.lower(), self.names) | self._aliases
            or (not column.table and self._by_table.get(column.name.lower()))  # a whole row
            for column in node.find_all(exp.Column)
            if self._null_tests_count or not isinstance(column.parent, exp.Is)
        )


def _branches(query: exp.Expr) -> list[exp.Query]:
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return _branches(query.left) + _branches(query.right)
    return [query if isinstance(query, exp.Select) else exp.select("*")]


def _base_table(node: exp.Table, view: Table, catalog: Catalog) -> Table:
    parts = [part.name for part in node.parts]
    source = catalog.sources[view.source]
    if len(parts) > 1:
        found = catalog.find(
            [view.catalog, *parts] if view.catalog and len(parts) == 2 else parts, view.source
        )
    else:
        found = []
        for schema in get_dialect(source.dialect).view_search_path(view, source):
            found = catalog.find([*filter(None, (view.catalog, schema)), *parts], view.source)
            if found:
                break
    if len(found) != 1:
        raise Refused("The view reads something outside the catalog.")
    return found[0]
