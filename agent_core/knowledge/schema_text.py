"""Writes tables for a prompt, compactly, and within a budget."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from agent_core.common.text import clip, estimate_tokens
from agent_core.dialects import Dialect, get_dialect
from agent_core.knowledge.joins import Join
from agent_core.knowledge.profiles.describe import describe_columns, describe_size
from agent_core.knowledge.profiles.profile import TableProfile
from agent_core.knowledge.values.audience import ShownValues
from agent_core.knowledge.values.index import ValueMatch
from agent_core.language.chinese import translations
from agent_core.language.words import keywords, stems
from agent_core.types.catalog import Catalog, Column, Table
from agent_core.types.column_type import TypeKind

_JOINS_SHOWN = 10
_VALUES_LISTED = 8
_LEAST_TOKENS = 100
_DATE = re.compile(r"'\d{4}-\d\d")


def sql_literal(value: str) -> str:
    escaped = value.replace("'", "''").replace("\n", "\\n").replace("\r", "\\r")
    return f"'{escaped}'"


def column_definition(
    column: Column, name: str, *, max_type_length: int = 1000, not_null: bool = True
) -> str:
    """Returns a column as DDL writes it. `name` is the column's name, quoted as the caller wants it."""
    parts = [name, clip(column.type, max_type_length)]
    if not_null and not column.nullable:
        parts.append("NOT NULL")
    return " ".join(filter(None, parts))


def create_statement(table: Table, columns: Iterable[Column], dialect: Dialect) -> str:
    """Returns a CREATE statement for these columns of the table, with every name quoted."""
    name = dialect.quote(table.catalog, table.schema, table.name)
    lines = ",\n".join(f"  {column_definition(column, dialect.quote(column.name))}" for column in columns)
    return f"CREATE {'VIEW' if table.is_view else 'TABLE'} {name} (\n{lines}\n)"


def tables_with_constraints(tables: Iterable[Table]) -> str:
    """Returns one line for each table, with its columns and keys but no descriptions or values."""
    lines = []
    for table in tables:
        parts = [column_definition(column, column.name) for column in table.columns]
        parts += [f"UNIQUE ({', '.join(key)})" for key in (table.primary_key, *table.unique_keys) if key]
        parts += [f"({', '.join(key.columns)}) REFERENCES {key.table}" for key in table.foreign_keys]
        lines.append(_assemble([table.full_name], parts))
    return "\n".join(lines)


class SchemaText:
    def __init__(
        self,
        catalog: Catalog,
        joins: Iterable[Join],
        values: Callable[[Table, Column], ShownValues],
        profiles: Callable[[Table], TableProfile | None],
    ) -> None:
        self._catalog = catalog
        self._values = values
        self._profiles = profiles
        self._joins: dict[str, list[Join]] = defaultdict(list)
        self._join_columns: dict[str, set[str]] = defaultdict(set)
        for join in joins:
            self._joins[join.many.key].append(join)
            self._join_columns[join.many.key].update(join.columns)
            self._join_columns[join.one.key].update(join.references)

    def whole(self, tokens: int) -> str | None:
        """Every table and column, if they fit. Example values are the first to go."""
        if sum(len(table.columns) for table in self._catalog) > tokens:
            return None
        for examples in (2, 0, None):
            text = "\n\n".join(
                _assemble(
                    self._head(table, self._catalog.tables, with_profile=examples is not None),
                    self._columns(table, examples).values(),
                )
                for table in self._catalog
            )
            if estimate_tokens(text) <= tokens:
                return text
        return None

    def within(
        self, tables: Sequence[Table], tokens: int, question: str = "", values: Sequence[ValueMatch] = ()
    ) -> dict[str, str]:
        """The text of each table, by its key. The earlier a table comes, the more of its columns it may keep."""
        tables = tables[: max(1, tokens // _LEAST_TOKENS)]
        shown, asked = (
            {table.key for table in tables},
            set(keywords(" ".join([question, *chain(*translations(question))]))),
        )
        heads = {table.key: self._head(table, shown, with_profile=True) for table in tables}
        columns = {table.key: self._columns(table, 2) for table in tables}
        texts = {key: _assemble(heads[key], columns[key].values()) for key in heads}
        weights = {
            table.key: 20 if stems(question) in (stems(table.name), stems(table.full_name)) else 1 + 4 / rank
            for rank, table in enumerate(tables, 1)
        }
        # The modest go first, and leave what they don't need to the wide.
        for table in sorted(tables, key=lambda table: len(texts[table.key]) / weights[table.key]):
            share = int(tokens * weights[table.key] / sum(weights.values())) - 1
            del weights[table.key]
            if estimate_tokens(texts[table.key]) > share:
                matched = {match.column for match in values if match.table.key == table.key}
                order = self._by_relevance(table, asked, matched)
                texts[table.key] = _trimmed(heads[table.key], columns[table.key], order, share)
            tokens -= estimate_tokens(texts[table.key]) + 1
        return texts

    def name(self, table: Table, column: str = "") -> str:
        """As a query must write it."""
        return ".".join(
            self._quoted(part, table) for part in (*self._catalog.name_parts(table), column) if part
        )

    def _quoted(self, name: str, table: Table) -> str:
        return get_dialect(self._catalog.sources[table.source].dialect).quote_if_needed(name)

    def _head(self, table: Table, shown: Collection[str], *, with_profile: bool) -> list[str]:
        """Comments, the most needed first, and then the name."""
        joins = [join for join in self._joins.get(table.key, ()) if join.one.key in shown or len(shown) == 1]
        profile = self._profiles(table) if with_profile else None
        notes = [
            f"In source {table.source}." if len(self._catalog.sources) > 1 else "",
            table.partitions and f"Partitioned by {', '.join(table.partitions)}.",
            *(f"Caveat: {caveat}" for caveat in table.caveats),
            clip(table.description, 600),
            table.synonyms and f"Also called {', '.join(table.synonyms)}.",
            len(table.primary_key) > 1 and f"Primary key: {', '.join(table.primary_key)}.",
            joins and f"Joins: {'; '.join(self._join(join, with_profile) for join in joins[:_JOINS_SHOWN])}",
            describe_size(profile) if profile else "",
        ]
        return [*(f"-- {_one_line(str(note))}" for note in notes if note), self.name(table)]

    def _join(self, join: Join, with_profile: bool) -> str:
        pairs = zip(join.columns, join.references, strict=True)
        text = " AND ".join(
            f"{self._quoted(own, join.many)} = {self.name(join.one, its)}" for own, its in pairs
        )
        profile = self._profiles(join.one) if with_profile and len(join.references) == 1 else None
        if profile and (key := profile.columns.get(join.references[0])) and key.is_unique is False:
            text += " (repeats)"
        return text if join.declared else f"{text} (likely)"

    def _columns(self, table: Table, examples: int | None) -> dict[str, str]:
        """Returns each column's text. With `examples` None, it says nothing of the data."""
        if examples is None:
            return {column.name: self._column(table, column, "") for column in table.columns}
        profile = self._profiles(table)
        measured = describe_columns(table, profile) if profile else {}
        texts = {}
        for column in table.columns:
            facts, shown = measured.get(column.name, ""), self._values(table, column)
            if facts and facts != "unique":
                shown = replace(shown, shape="")  # the facts say it better
            if column.kind is TypeKind.ENUM and column.parsed_type.parameters:
                shown = ShownValues()  # its type lists them
            texts[column.name] = self._column(
                table, column, ", ".join(filter(None, (facts, _values(shown, examples))))
            )
        return texts

    def _column(self, table: Table, column: Column, values: str) -> str:
        notes = ["masked" * column.masked, clip(column.description, 240), ", ".join(column.synonyms)]
        note = _one_line("; ".join(filter(None, notes))).replace("*/", "* /")
        note = "; ".join(filter(None, (note, values)))
        parts = [
            column_definition(column, self._quoted(column.name, table), max_type_length=200, not_null=False),
            "PK" * (table.primary_key == (column.name,)),
            note and f"/* {note} */",
        ]
        return " ".join(filter(None, parts))

    def _by_relevance(self, table: Table, asked: set[str], matched: set[str]) -> list[str]:
        essential = {*table.primary_key, *table.partitions, *matched}
        joining = self._join_columns.get(table.key, set())
        subject = set(stems(table.name))

        def relevance(column: Column) -> float:
            names = [set(stems(name)) for name in (column.name, *column.synonyms)]
            # The table's own name, repeated in each column, tells none apart.
            named = max(len(name & asked - subject) * len(name & asked) / (len(name) or 1) for name in names)
            described = len(asked.intersection(keywords(column.description)))
            return (
                9 * (column.name in essential)
                + 2 * named
                + (column.name in joining)
                + described / 2
                + column.is_time / 2
            )

        return [column.name for column in sorted(table.columns, key=relevance, reverse=True)]


def _values(shown: ShownValues, examples: int) -> str:
    listed = ", ".join(map(sql_literal, shown.values[:_VALUES_LISTED]))
    if 0 < len(shown.values) <= _VALUES_LISTED and len(listed) <= 160 and not _DATE.match(listed):
        return f"one of {listed}" if shown.complete else f"e.g. {listed}"
    if not examples:
        return ""
    if short := [value for value in shown.values[:20] if len(value) <= 30][:examples]:
        return f"e.g. {', '.join(map(sql_literal, short))}"
    return f"shape {shown.shape}" if shown.shape else ""


def _assemble(head: Sequence[str], columns: Iterable[str]) -> str:
    return "\n".join(head) + f"({', '.join(columns)})"


def _trimmed(head: list[str], columns: dict[str, str], order: list[str], tokens: int) -> str:
    *notes, name = head
    while notes and estimate_tokens("\n".join(notes)) > tokens * 2 // 3:
        notes.pop()
    left = tokens - estimate_tokens(_assemble([*notes, name], ["… 10000 more columns"]))
    kept = set()
    for column in order:
        if (cost := estimate_tokens(f"{columns[column]}, ")) <= left:
            kept.add(column)
            left -= cost
    shown = [text for column, text in columns.items() if column in kept]
    rest = [f"… {len(columns) - len(kept)} more columns"] if len(kept) < len(columns) else []
    return _assemble([*notes, name], [*shown, *rest])


def _one_line(text: str) -> str:
    return " ".join(text.split())
