"""A query that has passed the gate, in the forms that a comparison needs."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.common.errors import Refused
from agent_core.dialects import get_dialect
from agent_core.evaluation.cells import Precision
from agent_core.evaluation.lineage import Lineage
from agent_core.evaluation.rounding import precisions
from agent_core.sql import verbatim
from agent_core.sql.analysis import analyse
from agent_core.sql.prepare import Prepared
from agent_core.sql.references import Reference, pin_names, resolve
from agent_core.sql.views import read_view
from agent_core.types.catalog import Catalog, Table

_MAX_VIEW_DEPTH = 8


@dataclass(frozen=True)
class Query:
    """A checked query with its catalog, from which its tree, lineage and precision are derived."""

    prepared: Prepared
    catalog: Catalog

    @property
    def dialect(self) -> str:
        return self.prepared.dialect

    def written(self) -> exp.Expr:
        """Returns a new syntax tree of the query as it was written."""
        return verbatim.parse(self.prepared.written, self.dialect)[0]

    def references(self, tree: exp.Expr) -> list[Reference]:
        return resolve(tree, self.catalog, self.prepared.source, self.dialect)

    @cached_property
    def lineage(self) -> Lineage | None:
        """The query's column lineage, or None if sqlglot can't analyse it."""
        tree = self.written()
        if get_dialect(self.dialect).double_quotes_can_be_strings:
            _restore_strings(tree, self.prepared.tables)
        try:
            written = verbatim.generate(tree, self.dialect)
            return Lineage(
                analyse(replace(self.prepared, written=written), self.catalog),
                get_dialect(self.dialect).sqlglot_name,
            )
        except (SqlglotError, Refused):
            return None

    @cached_property
    def precisions(self) -> list[Precision]:
        return precisions(self.lineage) if self.lineage else []

    def without_views(self) -> "Query":
        """Returns the query with its views inlined, where their definitions are known."""
        query = self
        for depth in range(_MAX_VIEW_DEPTH):
            if not any(table.definition for table in query.prepared.tables):
                break
            query = query._inline_views(f"view{depth}")
        return query

    def _inline_views(self, prefix: str) -> "Query":
        tree = self.written()
        references = self.references(tree)
        pin_names(tree, references, self.dialect, prefix)
        for number, view in enumerate(each for each in references if each.table.definition):
            with suppress(Refused):
                body, inner = read_view(view.table, self.catalog, ())
                pin_names(body, inner, self.dialect, f"{prefix}_{number}")
                view.node.replace(exp.Subquery(this=body, alias=view.node.args["alias"]))
        tables = tuple(dict.fromkeys(each.table for each in self.references(tree)))
        written = verbatim.generate(tree, self.dialect)
        return Query(replace(self.prepared, written=written, tables=tables), self.catalog)


def _restore_strings(tree: exp.Expr, tables: tuple[Table, ...]) -> None:
    """Turns each double-quoted word that names no column into a string, as SQLite does."""
    names = {column.name.lower() for table in tables for column in table.columns}
    names |= {alias.alias.lower() for alias in tree.find_all(exp.Alias)}
    names |= {column.name.lower() for alias in tree.find_all(exp.TableAlias) for column in alias.columns}
    for column in list(tree.find_all(exp.Column)):
        if column.this.args.get("quoted") and not column.table and column.name.lower() not in names:
            column.replace(exp.Literal.string(column.name))
