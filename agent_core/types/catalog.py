"""The catalog: the tables and columns of each warehouse. The gate lets a query read nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agent_core.types.column_type import ColumnType, TypeKind, parse_type


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str = ""
    description: str = ""
    nullable: bool = True
    masked: bool = False
    """Set only in a role's own catalog: the column reads as NULL."""
    synonyms: tuple[str, ...] = ()
    sampled: bool | None = None
    """Whether its values may be indexed, where the team has said. Otherwise its name and values decide."""
    format: str = ""
    """What its numbers mean, where that is declared. `types/declared.py` has the vocabulary."""

    @property
    def parsed_type(self) -> ColumnType:
        return parse_type(self.type)

    @property
    def kind(self) -> TypeKind:
        return self.parsed_type.kind

    @property
    def is_number(self) -> bool:
        return self.kind in (TypeKind.INTEGER, TypeKind.DECIMAL, TypeKind.FLOAT)

    @property
    def is_integer(self) -> bool:
        """Whether it holds only whole numbers, as `bigint` and `NUMBER(38,0)` do."""
        return self.kind is TypeKind.INTEGER or (
            self.kind is TypeKind.DECIMAL and self.parsed_type.scale == 0
        )

    @property
    def is_text(self) -> bool:
        return self.kind is TypeKind.TEXT

    @property
    def is_time(self) -> bool:
        """Whether it holds dates or timestamps. A time of day or an interval doesn't count."""
        return self.kind in (TypeKind.DATE, TypeKind.TIMESTAMP)


@dataclass(frozen=True, slots=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    """The `full_name` of the table referred to, in the same source."""
    references: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Table:
    source: str
    schema: str
    name: str
    columns: tuple[Column, ...]
    catalog: str = ""
    """Set only where the table lies outside the connection's own catalog."""
    description: str = ""
    caveats: tuple[str, ...] = ()
    is_view: bool = False
    definition: str = ""
    """A view's query, or the CREATE VIEW statement that holds it. Empty where the engine won't tell."""
    primary_key: tuple[str, ...] = ()
    unique_keys: tuple[tuple[str, ...], ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    partitions: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    personal: bool = False
    """Set only by an external catalog. No column is sampled, including those that it doesn't list."""
    snapshot: bool | None = None
    """Whether it lists the same things again for each date, where the team has said."""
    problem: str = ""
    """Why the table's file can't be read, if it can't. Its columns may then be missing, and have no types."""

    def __deepcopy__(self, memo: object) -> "Table":
        """Query trees point to their tables, and sqlglot copies a tree each time that it prints one."""
        return self

    @property
    def full_name(self) -> str:
        return ".".join(filter(None, (self.catalog, self.schema, self.name)))

    @property
    def key(self) -> str:
        """The table's unique name across all sources."""
        return f"{self.source}.{self.full_name}"

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.lower() == name.lower()), None)


@dataclass(frozen=True, slots=True)
class Source:
    """A configured warehouse."""

    name: str
    dialect: str
    default_schema: str
    own_catalog: str = ""


class Catalog:
    def __init__(self, sources: Iterable[Source], tables: Iterable[Table]) -> None:
        self.sources = {source.name: source for source in sources}
        self.tables = {table.key: table for table in tables}
        self._by_name: dict[str, list[Table]] = defaultdict(list)
        for table in self.tables.values():
            self._by_name[table.name.lower()].append(table)

    def __iter__(self) -> Iterator[Table]:
        return iter(self.tables.values())

    def __len__(self) -> int:
        return len(self.tables)

    def find(self, parts: Sequence[str], source: str | None = None) -> list[Table]:
        """Returns the tables that a dotted name may mean. More than one means that it is ambiguous."""
        *qualifiers, name = parts
        wanted = [qualifier.lower() for qualifier in qualifiers]
        found = [
            table
            for table in self._by_name.get(name.lower(), ())
            if source in (None, table.source) and wanted in self._qualifiers(table)
        ]
        for prefer in (
            lambda table: not table.catalog,
            lambda table: table.schema.lower() == (wanted or [self._default_schema(table)])[-1],
            lambda table: table.name == name,
        ):
            if len({table.source for table in found}) == 1:
                found = list(filter(prefer, found)) or found
        return found

    def named(self, name: str) -> list[Table]:
        """Returns every table of that name, in any schema or source."""
        return self._by_name.get(name.lower(), [])

    def short_name(self, table: Table) -> str:
        """Returns the shortest name by which a query can read the table, with no quotes."""
        return ".".join(self.name_parts(table))

    def name_parts(self, table: Table) -> list[str]:
        """Returns the parts of that name, each of which may hold a dot itself."""
        if not table.catalog and table.schema.lower() == self._default_schema(table):
            candidates = [[table.name], [table.schema, table.name]]
        else:
            candidates = [[part for part in (table.catalog, table.schema, table.name) if part]]
        in_full = [part for part in (table.source, table.catalog, table.schema, table.name) if part]
        return next((parts for parts in candidates if self.find(parts) == [table]), in_full)

    def _default_schema(self, table: Table) -> str:
        return self.sources[table.source].default_schema.lower()

    def _qualifiers(self, table: Table) -> list[list[str]]:
        schema, source = table.schema.lower(), table.source.lower()
        catalog = (table.catalog or self.sources[table.source].own_catalog).lower()
        forms = [[], [schema], [catalog, schema], [source, schema], [source, catalog, schema]]
        return [*forms, [catalog], [source]] if schema == self._default_schema(table) else forms
