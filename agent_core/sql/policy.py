"""What an audience may see: its roles' rules, bound to the catalog's tables."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from hashlib import sha256

from sqlglot import exp

from agent_core.common.errors import ConfigError, Refused
from agent_core.settings.access import Role
from agent_core.sql import guard
from agent_core.sql.credentials import Credentials
from agent_core.sql.references import Reference, pin_names, resolve
from agent_core.sql.views import columns_made_from, read_view
from agent_core.types.catalog import Catalog, Table

log = logging.getLogger(__name__)


class BrokenRules(ConfigError):
    """Its `detail` may name hidden tables, so only operators get that."""

    def __init__(self, role: str, detail: str) -> None:
        super().__init__(
            f"The access rules of role `{role}` don't fit the catalog. Run `genbi doctor` to see why."
        )
        self.detail = f"Role `{role}`: {detail}"


class Policy:
    """Every one of the roles applies. With none, only credentials are masked."""

    def __init__(
        self,
        roles: Mapping[str, Role],
        everything: Catalog,
        credentials: Credentials,
        functions: Collection[str] = (),
    ) -> None:
        self.roles = tuple(sorted(roles))
        self.marks = sorted(f"{name}:{_digest(role)}" for name, role in roles.items() if role != Role())
        """The rules in force. They change when a role is edited."""
        self.everything = everything
        self.credentials = credentials
        self.functions = functions
        self.filters: dict[str, list[exp.Expr]] = defaultdict(list)
        self.masks: dict[str, set[str]] = defaultdict(set)
        self._hidden: set[str] = set()
        self._listings: list[set[str]] = []
        self._named: list[set[str]] = []
        self._bases: dict[str, list[Table] | None] = {}
        for name, role in roles.items():
            try:
                self._bind(role)
            except Refused as error:
                log.error("Role %s: %s", name, error)
                raise BrokenRules(name, str(error)) from error

    @cached_property
    def catalog(self) -> Catalog:
        """The tables that the audience may read, with no trace of the others."""
        if not self.roles:
            if not self.credentials.masked:
                return self.everything
            tables = (_with_masks(table, self.credentials.of(table)) for table in self.everything)
            return Catalog(self.everything.sources.values(), tables)
        visible = {table.key: table for table in self.everything if self._may_read(table)}
        return Catalog(
            self.everything.sources.values(), (self._seen(table, visible) for table in visible.values())
        )

    def may_see(self, made_under: Collection[str]) -> bool:
        """Whether something made under those marks was at least as restricted as this audience is."""
        return set(self.marks) <= set(made_under)

    def restricts(self, table: Table) -> bool:
        """Whether a role's filter or mask changes what is read from this table or view."""
        return table.key in self.filters or table.key in self.masks or self.reaches_into(table)

    def filters_rows(self, table: Table) -> bool:
        """Whether a row filter applies to this table, or to one behind this view."""
        if not self.filters:
            return False
        behind = self._tables_behind(self.everything.tables[table.key]) or ()
        return table.key in self.filters or any(map(self.filters_rows, behind))

    def reaches_into(self, view: Table) -> bool:
        return bool(self.roles) and any(map(self.restricts, self._tables_behind(view) or ()))

    def _bind(self, role: Role) -> None:
        named = set()
        for pattern in role.hide:
            self._hidden.update(table.key for table in self._matching(pattern))
        for pattern in role.mask:
            self._bind_mask(pattern)
        for pattern, condition in role.rows.items():
            for table in self._meant(pattern):
                self.filters[table.key].append(self._filter(table, condition))
                named.add(table.key)
        for pattern in role.open:
            named.update(table.key for table in self._meant(pattern))
        if role != Role():
            self._named.append(named)
        if role.rows or role.open:
            self._listings.append(named)

    def _bind_mask(self, pattern: str) -> None:
        tables, _, columns = pattern.lower().rpartition(".")
        found = [
            (table, column.name)
            for table in self._matching(tables or "*")
            for column in table.columns
            if fnmatchcase(column.name.lower(), columns)
        ]
        if not found:
            raise Refused(f"there is no column `{pattern}` to mask.{_list_hint(pattern)}")
        for table, column in found:
            self.masks[table.key].add(column)

    def _matching(self, pattern: str) -> list[Table]:
        """Every table that the name could mean: the safe reading for a rule that takes away."""
        wanted = pattern.lower()
        found = self.everything.find(pattern.split(".")) + [
            table
            for table in self.everything
            if fnmatchcase(table.key.lower(), wanted) or fnmatchcase(table.key.lower(), f"*.{wanted}")
        ]
        if not found and pattern != "*":
            raise Refused(f"there is no table `{pattern}`.{_list_hint(pattern)}")
        return found

    def _meant(self, pattern: str) -> list[Table]:
        """The one table that a query would mean by the name: the safe reading for a rule that grants."""
        if "*" in pattern:
            return self._matching(pattern)
        found = self.everything.find(pattern.split("."))
        if len(found) != 1:
            raise Refused(f"`{pattern}` names {len(found) or 'no'} tables.{_list_hint(pattern)}")
        return found

    def _filter(self, table: Table, condition: str) -> exp.Expr:
        dialect = self.everything.sources[table.source].dialect
        query = guard.parse_query(f"SELECT ({condition}\n)", dialect, self.functions)
        if not condition.strip() or len(query.expressions) != 1:
            raise Refused(f"the rule for `{table.name}` must be one condition.")
        references = resolve(query, self.everything, table.source, dialect)
        pin_names(query, references, dialect, "genbi_rule")
        _require_own_columns(query, table, references)
        parsed: exp.Expr = query.expressions[0].pop()
        return parsed

    def _may_read(self, table: Table) -> bool:
        return all(table.key in listed for listed in self._listings) and not self._exposes_hidden(table)

    def _exposes_hidden(self, table: Table) -> bool:
        if table.key in self._hidden:
            return True
        behind = self._tables_behind(table)
        if behind is None:  # it may read anything, so every role must name it
            return not all(table.key in named for named in self._named)
        return any(map(self._exposes_hidden, behind))

    def _tables_behind(self, table: Table) -> list[Table] | None:
        """None for a view that can't be seen through."""
        if not table.is_view:
            return []
        if table.key not in self._bases:
            self._bases[table.key] = None  # what a view that reads itself will find
            with suppress(Refused):
                behind = [each.table for each in read_view(table, self.everything, self.functions)[1]]
                if not any(self._leads_to(base, table) for base in behind):
                    self._bases[table.key] = behind
        return self._bases[table.key]

    def _leads_to(self, start: Table, goal: Table) -> bool:
        behind = self._tables_behind(start) or ()
        return start.key == goal.key or any(self._leads_to(base, goal) for base in behind)

    def _blanked(self, table: Table) -> set[str]:
        """Its masked columns, and those that a view makes from masked ones."""
        own = self.masks.get(table.key, set())
        if not (self.masks and self.reaches_into(table)):
            return own
        return own | columns_made_from(
            table, *read_view(table, self.everything, self.functions), self._blanked
        )

    def _seen(self, table: Table, visible: Mapping[str, Table]) -> Table:
        return replace(
            _with_masks(table, self._blanked(table) | self.credentials.of(table)),
            definition="",
            foreign_keys=tuple(key for key in table.foreign_keys if f"{table.source}.{key.table}" in visible),
        )


def _with_masks(table: Table, masked: set[str]) -> Table:
    if not masked:
        return table
    columns = (replace(each, masked=True) if each.name in masked else each for each in table.columns)
    return replace(table, columns=tuple(columns))


def _list_hint(pattern: str) -> str:
    return " Put several names in brackets, as in [a, b]." if "," in pattern or " " in pattern else ""


def _require_own_columns(rule: exp.Expr, table: Table, references: list[Reference]) -> None:
    """A name that the rule can't supply would be looked up in the asker's own query, around it."""
    tables = {id(each.node): each.table for each in references}
    for column in rule.find_all(exp.Column):
        sources: list[tuple[str, Table | None]] = [(table.name, table)]
        aliases: list[str] = []
        select = column.parent_select
        while select and select is not rule:
            nodes = select.find_all(exp.Table, exp.Subquery, exp.Unnest, exp.Lateral, exp.Values)
            sources += [
                (node.alias, None if node.alias_column_names else tables.get(id(node)))
                for node in nodes
                if node.parent_select is select and isinstance(node.parent, exp.From | exp.Join)
            ]
            aliases += [
                each.alias.lower() for each in select.expressions if each.find(exp.Column) is not column
            ]
            select = select.parent_select
        meant = [source for alias, source in sources if column.table.lower() in ("", alias.lower())]
        is_held = any(not source or column.is_star or source.column(column.name) for source in meant)
        if not is_held and (column.table or column.name.lower() not in aliases):
            raise Refused(
                f"the rule for `{table.name}` reads `{column.sql()}`, which none of its tables has."
            )


def _digest(role: Role) -> str:
    return sha256(role.model_dump_json().encode()).hexdigest()[:12]
