"""Lays the team's notes over a catalog, and takes out what an audience may not read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from agent_core.common.errors import ConfigError
from agent_core.knowledge.joins import Join, find_table, read_join
from agent_core.knowledge.redactor import Redactor
from agent_core.knowledge.team import ColumnNotes, TableNotes, TeamKnowledge
from agent_core.sql.verbatim import DIALECTS
from agent_core.types.catalog import Catalog, Column, Table


class Notes:
    """Names are looked up among all tables, so that a note on a hidden table never lands on a namesake."""

    def __init__(self, team: TeamKnowledge, everything: Catalog) -> None:
        self.joins: list[Join] = []
        self.mistakes: list[str] = []
        """Each with its file and line. The entry is skipped: a dropped table mustn't stop every question."""
        self._team = team
        self._everything = everything
        self._tables: dict[str, TableNotes] = {}
        self._aliases: dict[str, dict[str, list[str]]] = {}
        for name, notes in team.tables.items():
            with self._reporting("tables", name):
                self._bind(name, notes)
        for join in team.joins:
            with self._reporting("joins", join):
                self.joins.append(read_join(join, everything))
        for rule in team.rules:
            if rule.dialect not in ("", *DIALECTS):
                self.mistakes.append(
                    f"{rule.origin}: there is no dialect `{rule.dialect}`. Use {', '.join(DIALECTS)}"
                )
        for name, metric in team.metrics.items():
            self._alias(metric.table, metric.of, [name, *metric.synonyms])
        for name, dimension in team.dimensions.items():
            table, _, column = dimension.column.rpartition(".")
            self._alias(table, column, [name, *dimension.synonyms])

    def over(self, catalog: Catalog) -> Catalog:
        return Catalog(catalog.sources.values(), map(self._annotated, catalog))

    def aliases(self, table: Table) -> list[str]:
        """The names of the metrics and dimensions that read the table. They help search, and aren't shown."""
        masked = {column.name.lower() for column in table.columns if column.masked}
        by_column = self._aliases.get(table.key, {})
        return [name for column, names in by_column.items() if column not in masked for name in names]

    @contextmanager
    def _reporting(self, section: str, name: str) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            self.mistakes.append(f"{self._team.origins.get((section, name), name)}: {error}")

    def _bind(self, name: str, notes: TableNotes) -> None:
        table = find_table(name, self._everything)
        if table.key in self._tables:
            raise ConfigError(f"`{table.full_name}` is already described under another name")
        self._tables[table.key] = notes
        for column in notes.columns:
            with self._reporting("columns", f"{name}.{column}"):
                if not table.column(column):
                    raise ConfigError(f"`{table.name}` has no column `{column}`")

    def _alias(self, table: str, column: str, names: list[str]) -> None:
        with suppress(ConfigError):  # metrics report their own mistakes
            by_column = self._aliases.setdefault(find_table(table, self._everything).key, {})
            by_column.setdefault(column.lower(), []).extend(names)

    def _annotated(self, table: Table) -> Table:
        if not (notes := self._tables.get(table.key)):
            return table
        by_name = {name.lower(): each for name, each in notes.columns.items()}
        return replace(
            table,
            description=notes.description or table.description,
            caveats=(*notes.caveats, *table.caveats),
            synonyms=(*notes.synonyms, *table.synonyms),
            columns=tuple(_annotated(column, by_name.get(column.name.lower())) for column in table.columns),
        )


def censored(table: Table, redactor: Redactor) -> Table:
    """A text goes whole: the sentence after a secret name is likely about it too."""

    def censor(column: Column) -> Column:
        if column.masked:
            return replace(column, description="", synonyms=())
        return column if redactor.allows(column.description) else replace(column, description="")

    return replace(
        table,
        description=table.description if redactor.allows(table.description) else "",
        caveats=tuple(filter(redactor.allows, table.caveats)),
        columns=tuple(map(censor, table.columns)),
    )


def _annotated(column: Column, notes: ColumnNotes | None) -> Column:
    if not notes:
        return column
    return replace(
        column,
        description=notes.description or column.description,
        synonyms=(*notes.synonyms, *column.synonyms),
        sampled=column.sampled if notes.values is None else notes.values,
    )
