"""Follows a column through subqueries and CTEs to where it comes from."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from agent_core.sql.analysis import table_of
from agent_core.types.catalog import Table

_MAX_DEPTH = 12  # a recursive CTE would be followed for ever


class Origin(NamedTuple):
    """The table column that an expression comes from."""

    table: Table
    column: str
    """As the catalog spells it."""


class Lineage:
    """Resolves a query's columns through its subqueries, CTEs and aliases."""

    def __init__(self, tree: exp.Expr, dialect: str = "") -> None:
        """`tree` is qualified: each column names its table's alias."""
        self.tree = tree
        self.dialect = dialect
        self.scopes = traverse_scope(tree)
        self._scopes_by_node = {id(scope.expression): scope for scope in self.scopes}

    def scope_of(self, column: exp.Column) -> Scope | None:
        """Returns the scope whose FROM holds the column's table."""
        scope = self._scopes_by_node.get(id(column.find_ancestor(exp.Select, exp.SetOperation)))
        while scope and column.table not in dict(scope.references):
            scope = scope.parent
        return scope

    def definition(self, node: exp.Expr) -> exp.Expr:
        """Returns the expression behind an alias or a subquery's column. Other nodes are returned as is."""
        for _ in range(_MAX_DEPTH):
            node = node.unalias()
            if isinstance(node, exp.Paren | exp.Subquery):
                node = node.this
            elif isinstance(node, exp.Query) and len(node.selects) == 1:
                node = node.selects[0]
            elif isinstance(node, exp.Column) and (selected := self._selected(node)):
                node = selected
            else:
                break
        return node

    def origin(self, node: exp.Expr) -> Origin | None:
        """Returns the table column that the node passes on unchanged, or None if it is computed."""
        node = self.definition(node)
        if not isinstance(node, exp.Column) or not (scope := self.scope_of(node)):
            return None
        table = table_of(scope.sources.get(node.table))
        column = table and table.column(node.name)
        return Origin(table, column.name) if table and column else None

    def parts(self, node: exp.Expr, depth: int = _MAX_DEPTH) -> Iterator[exp.Expr]:
        """Yields every node that the value is computed from, leaving out the clauses of its subqueries."""
        node = self.definition(node)
        yield node
        if depth and not isinstance(node, exp.Column | exp.Query | exp.DataType):
            for child in node.iter_expressions():
                yield from self.parts(child, depth - 1)

    def _selected(self, column: exp.Column) -> exp.Expr | None:
        if column.table:
            scope = self.scope_of(column)
            source = scope.sources.get(column.table) if scope else None
            query = source.expression if isinstance(source, Scope) else None
        else:
            query = column.find_ancestor(exp.Select, exp.SetOperation)
        selects = query.selects if isinstance(query, exp.Query) else []
        return next((each for each in selects if each.alias == column.name and each.this is not column), None)
