"""Finds the columns that hold passwords, keys and tokens. The gate masks them for everyone."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.sql.credential_names import is_credential_name, may_be_credential_name, may_be_numeric
from agent_core.sql.references import Reference
from agent_core.sql.views import columns_computed_from, read_view
from agent_core.types.catalog import Catalog, Column, Table
from agent_core.types.column_type import TypeKind

# Any other type, even an unknown one, is taken to be able to hold a secret.
_NOT_TEXT = {
    TypeKind.BOOLEAN,
    TypeKind.BITS,
    TypeKind.INTEGER,
    TypeKind.DECIMAL,
    TypeKind.FLOAT,
    TypeKind.DATE,
    TypeKind.TIMESTAMP,
    TypeKind.TIME_OF_DAY,
    TypeKind.INTERVAL,
}


class Credentials:
    """The credential columns of a catalog, except those that `unmask` names."""

    def __init__(
        self, catalog: Catalog, unmask: Collection[str] = (), functions: Collection[str] = ()
    ) -> None:
        self.masked: dict[str, set[str]] = {}
        """Column names, by table key."""
        self.unmasked: dict[str, set[str]] = {}
        self.unknown: list[str] = []
        """The entries of `unmask` that name no single column."""
        for name in unmask:
            self._unmask(name, catalog)
        for table in catalog:
            self._mask(table, {column.name for column in table.columns if _is_credential(table, column)})
        self._follow_views(catalog, functions)

    def of(self, table: Table) -> set[str]:
        return self.masked.get(table.key, set())

    def _unmask(self, name: str, catalog: Catalog) -> None:
        table_name, _, column_name = name.rpartition(".")
        tables = catalog.find(table_name.split("."))
        column = tables[0].column(column_name) if len(tables) == 1 else None
        if column:
            self.unmasked.setdefault(tables[0].key, set()).add(column.name)
        else:
            self.unknown.append(name)

    def _mask(self, table: Table, columns: set[str]) -> bool:
        """Returns whether any of the columns is new."""
        new = columns - self.unmasked.get(table.key, set()) - self.of(table)
        if new:
            self.masked[table.key] = self.of(table) | new
        return bool(new)

    def _follow_views(self, catalog: Catalog, functions: Collection[str]) -> None:
        """Passes masks and exemptions on to views. Only the views that mention such a table are parsed."""
        views = [table for table in catalog if table.definition]
        changed = {catalog.tables[key].name.lower() for key in (*self.masked, *self.unmasked)}
        while changed:
            readers = [view for view in views if any(name in view.definition.lower() for name in changed)]
            changed = set()
            for view in readers:
                with suppress(Refused):
                    if self._inherit(view, *read_view(view, catalog, functions)):
                        changed.add(view.name.lower())

    def _inherit(self, view: Table, query: exp.Expr, references: list[Reference]) -> bool:
        """Returns whether the view gained a mask or an exemption."""
        masked = columns_computed_from(view, query, references, self.of)
        unmasked = self.unmasked.get(view.key, set())
        exempt = columns_computed_from(
            view, query, references, lambda table: self.unmasked.get(table.key, set())
        )
        exempt = (exempt & self.of(view)) - masked
        if exempt:
            self.unmasked[view.key] = unmasked | exempt
            self.masked[view.key] -= exempt
        texts = {column.name for column in view.columns if column.kind not in _NOT_TEXT}
        return self._mask(view, masked & texts) or bool(exempt)


@dataclass(frozen=True)
class CredentialOutputs:
    """The names, in lower case, under which a query may return credentials."""

    masked: frozenset[str] = frozenset()
    """Columns that read as NULL."""
    nested: frozenset[str] = frozenset()
    """Columns that hold a struct's field or a JSON key that is named as a credential."""
    possible: frozenset[str] = frozenset()
    """Columns derived from an ambiguous name such as `token`, where only the values can tell."""
    exempt: frozenset[str] = frozenset()
    """Columns derived from one that `unmask` names."""


def credential_outputs(
    tree: exp.Expr, references: list[Reference], credentials: Credentials
) -> CredentialOutputs:
    """Follows credential columns through the query's aliases.

    Refuses a query that filters, groups, joins or computes on a masked one: NULLs would give a wrong figure.
    """
    tables = [each.table for each in references]
    columns = [column for table in tables for column in table.columns]
    masked = {name.lower() for table in tables for name in credentials.of(table)}
    exempt = {name.lower() for table in tables for name in credentials.unmasked.get(table.key, ())}
    possible = {column.name.lower() for column in columns if may_be_credential_name(column.name)}
    aliases = list(reversed(list(tree.find_all(exp.Alias, bfs=False))))  # the innermost first
    ordinary = {column.name.lower() for column in columns if not column.masked}
    masked = _with_aliases(masked, aliases)
    if masked:
        _refuse_computing_on(masked - ordinary, tree)
    known = ordinary | masked
    nested = {alias.alias.lower() for alias in aliases if _reads_credential_field(alias.this, known)}
    return CredentialOutputs(
        frozenset(masked),
        frozenset(_with_aliases(nested, aliases)),
        frozenset(_with_aliases(possible, aliases)),
        frozenset(_with_aliases(exempt, aliases)),
    )


def _with_aliases(names: set[str], aliases: list[exp.Alias]) -> set[str]:
    """Adds the aliases that are computed from the named columns."""
    names = set(names)
    for alias in aliases if names else ():
        if any(column.name.lower() in names for column in alias.find_all(exp.Column)):
            names.add(alias.alias.lower())
    return names


def _reads_credential_field(value: exp.Expr, columns: set[str]) -> bool:
    """Whether the value is a path that ends in a credential, as `config.password` or `config ->> 'api_key'`."""
    if value.find(exp.Predicate, exp.Case):
        return False
    names = (node.name for node in value.find_all(exp.Identifier, exp.Literal))
    return any(name.lower() not in columns and is_credential_name(name) for name in names)


def _refuse_computing_on(names: set[str], tree: exp.Expr) -> None:
    used: list[exp.Expr] = [column for column in tree.find_all(exp.Column) if not _is_plain_output(column)]
    used += [name for join in tree.find_all(exp.Join) for name in join.args.get("using") or ()]
    for node in used:
        if node.name.lower() in names:
            raise Refused(
                f"`{node.name}` holds credentials, so no query may filter, group or compute on it. "
                "The data team can allow that with `unmask`."
            )


def _is_plain_output(column: exp.Column) -> bool:
    output = column.parent if isinstance(column.parent, exp.Alias) else column
    select = output.parent
    return isinstance(select, exp.Select) and not (select.args.get("group") or select.args.get("distinct"))


def _is_credential(table: Table, column: Column) -> bool:
    if not is_credential_name(column.name, table.name) or column.kind is TypeKind.BOOLEAN:
        return False
    return column.kind not in _NOT_TEXT or may_be_numeric(column.name)
