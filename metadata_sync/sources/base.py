"""What a reader is given, and what it yields."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from agent_core.catalog.patterns import is_wanted, may_want_schema
from agent_core.catalog.snapshots import WarehouseSnapshot
from agent_core.settings.catalogs import AnyCatalog, DbtSettings, SyncSettings
from agent_core.types.catalog import Column, Table

MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
"""What reading raises when a catalog's data isn't in the form that it should be."""


@dataclass(frozen=True)
class Unreadable:
    """A table or, with no name, a whole schema. What the last sync read of it is kept."""

    schema: str
    name: str
    reason: str
    nested: bool = False
    """Not the schema itself, but those inside it."""

    def covers(self, table: Table) -> bool:
        if self.nested:
            return table.schema.lower().startswith(f"{self.schema.lower()}.")
        return self.schema.lower() == table.schema.lower() and self.name.lower() in ("", table.name.lower())

    def __str__(self) -> str:
        return f"{self.schema}.{'*.' * self.nested}{self.name or '*'}: {self.reason}"


@dataclass(frozen=True)
class Semantics:
    """dbt's `semantic_models` and `metrics`, as its manifest has them."""

    sections: dict[str, dict[str, Any]]


Entry = Table | Unreadable | Semantics


class ReadContext:
    """Where a catalog's tables stand in their warehouse, and which of them are worth reading."""

    def __init__(self, catalog: AnyCatalog, listing: WarehouseSnapshot, settings: SyncSettings) -> None:
        self.source = listing.source
        self.unlisted: list[str] = []
        """The schemas that were passed over because the warehouse doesn't list them."""
        self._settings = settings
        self._listed = {(table.catalog.lower(), table.schema.lower()) for table in listing.tables}
        self._keys = {table.key.lower() for table in listing.tables}
        self._adds = not isinstance(catalog, DbtSettings) and catalog.add_tables
        self.catalog = "" if isinstance(catalog, DbtSettings) else self.catalog_named(catalog.catalog)

    def catalog_named(self, name: str) -> str:
        return "" if name.lower() == self.source.own_catalog.lower() else name

    def lists_catalog(self, name: str) -> bool:
        return any(catalog == self.catalog_named(name).lower() for catalog, _ in self._listed)

    def may_want_inside(self, schema: str) -> bool:
        """Whether a schema nested in this one could matter."""
        inside = f"{schema.lower()}."
        return self._adds or any(
            catalog == self.catalog.lower() and name.startswith(inside) for catalog, name in self._listed
        )

    def describes_any(self, tables: Iterable[Table]) -> bool:
        return self._adds or any(table.key.lower() in self._keys for table in tables)

    def wants_schema(self, schema: str) -> bool:
        if schema == "information_schema" or not may_want_schema(
            self.source.name, self.catalog, schema, self._settings
        ):
            return False
        if not (wanted := self._adds or (self.catalog.lower(), schema.lower()) in self._listed):
            self.unlisted.append(schema)
        return wanted

    def wants(self, schema: str, name: str) -> bool:
        return is_wanted(self.table(schema, name, ()), self._settings)

    def table(self, schema: str, name: str, columns: Iterable[Column], **details: Any) -> Table:
        """A view gets no definition: another engine's dialect could mislead the access rules."""
        once = {column.name: column for column in columns}  # a partition column may be listed twice
        return Table(self.source.name, schema, name, tuple(once.values()), self.catalog, **details)

    def full_name(self, schema: str, name: str) -> str:
        return self.table(schema, name, ()).full_name
