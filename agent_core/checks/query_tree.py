"""A query as it was written, with its columns traced to their tables, so that probes can be cut from it.

The tree is the gate's untranslated one: a probe must call the very functions that the query called.
"""

from dataclasses import dataclass

from sqlglot import exp

from agent_core.checks.clauses import own_columns
from agent_core.dialects import get_dialect
from agent_core.sql import verbatim
from agent_core.sql.prepare import Prepared
from agent_core.sql.references import find_cte, resolve
from agent_core.types.catalog import Catalog, Column, Table

_TABLE_KEY = "table_key"


@dataclass(frozen=True, eq=False)
class Relation:
    """One item of a FROM clause: a table, a subquery or CTE, or something else such as UNNEST."""

    node: exp.Expr
    table: Table | None = None
    query: exp.Expr | None = None

    @property
    def alias(self) -> exp.Identifier:
        written = self.node.args.get("alias") or self.node
        return written.this.copy() if isinstance(written.this, exp.Identifier) else exp.to_identifier("rows")

    @property
    def name(self) -> str:
        return self.table.name if self.table else self.node.name or self.alias.name


class QueryTree:
    def __init__(self, query: Prepared, catalog: Catalog) -> None:
        """Raises `Refused` if the query names a table that the catalog lacks."""
        self.dialect = get_dialect(query.dialect)
        self.root = query.verbatim_tree().unnest()
        self._catalog = catalog
        for reference in resolve(self.root, catalog, query.source, query.dialect):
            reference.node.meta[_TABLE_KEY] = reference.table.key
        for column in list(self.root.find_all(exp.Column)):
            column.set("db", None)
            column.set("catalog", None)
            if self._is_quoted_text(column, query.tables):
                column.replace(exp.Literal.string(column.name))

    def sql(self, node: exp.Expr) -> str:
        return verbatim.generate(node, self.dialect.name)

    def relations(self, select: exp.Expr | None) -> list[Relation]:
        if not isinstance(select, exp.Select) or not (first := select.args.get("from_")):
            return []
        return [self._relation(clause.this) for clause in (first, *select.args.get("joins", ()))]

    def relation_of(self, column: exp.Column) -> Relation | None:
        """Returns the item of the column's own SELECT that supplies it."""
        return self._supplier(column.parent_select, column.name, column.table)

    def definition(self, relation: Relation, name: str) -> exp.Expr | None:
        """Returns the expression, or the star, by which a subquery or CTE gives a column."""
        if not isinstance(select := relation.query, exp.Select):
            return None
        named = (each.unalias() for each in select.selects if each.alias_or_name.lower() == name.lower())
        stars = (each for each in select.selects if each.is_star and self.behind_star(each, name))
        return next(named, None) or next(stars, None)

    def behind_star(self, star: exp.Expr, name: str) -> Relation | None:
        return self._supplier(star.parent_select, name, star.text("table"))

    def origin(self, node: exp.Expr) -> tuple[Table, Column] | None:
        """Returns the stored column that an expression passes on unchanged, through any subqueries."""
        if not isinstance(node, exp.Column):
            return None
        relation, name = self.relation_of(node), node.name
        while relation and not relation.table:
            if not (inner := self.definition(relation, name)):
                return None
            if not inner.is_star:
                return self.origin(inner)
            relation = self.behind_star(inner, name)
        if relation and relation.table and (column := relation.table.column(name)):
            return relation.table, column
        return None

    def stored_columns(self, node: exp.Expr) -> list[tuple[Table, Column]]:
        """Returns the stored columns that an expression is computed from, through any subqueries."""
        found = []
        for column in own_columns(node):
            if origin := self.origin(column):
                found.append(origin)
            elif (relation := self.relation_of(column)) and (inner := self.definition(relation, column.name)):
                found += self.stored_columns(inner)
        return found

    def standalone(self, query: exp.Expr) -> exp.Expr:
        """Returns a copy of a nested query, with the CTEs that it may read."""
        copy, is_recursive = query.copy(), False
        ctes: list[exp.Expr] = []
        child, node = None, query
        while True:
            clause = node if isinstance(node, exp.With) else node.args.get("with_")
            if clause and clause is not child:
                visible = (
                    clause.expressions[: child.index] if child and clause is node else clause.expressions
                )
                ctes = [cte.copy() for cte in visible] + ctes
                is_recursive |= bool(clause.args.get("recursive"))
            if not node.parent:
                break
            child, node = node, node.parent
        copy.set("with_", exp.With(expressions=ctes, recursive=is_recursive) if ctes else None)
        return copy

    def _relation(self, node: exp.Expr) -> Relation:
        if key := node.meta.get(_TABLE_KEY):
            return Relation(node, table=self._catalog.tables[key])
        if isinstance(node, exp.Subquery):
            return Relation(node, query=node.unnest())
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            cte = find_cte(node, self.dialect)
            if cte and not cte.alias_column_names:
                return Relation(node, query=cte.this.unnest())
        return Relation(node)

    def _supplier(self, select: exp.Expr | None, name: str, qualifier: str) -> Relation | None:
        for relation in self.relations(select):
            if qualifier:
                if relation.alias.name.lower() == qualifier.lower():
                    return relation
            elif relation.table.column(name) if relation.table else self.definition(relation, name):
                return relation
        return None

    def _is_quoted_text(self, column: exp.Column, tables: tuple[Table, ...]) -> bool:
        """Whether the engine reads this name in double quotes as a string, because nothing has that name."""
        if (
            not self.dialect.double_quotes_can_be_strings
            or column.table
            or not column.this.args.get("quoted")
        ):
            return False
        aliases = {alias.alias.lower() for alias in self.root.find_all(exp.Alias)}
        return column.name.lower() not in aliases and not any(table.column(column.name) for table in tables)
