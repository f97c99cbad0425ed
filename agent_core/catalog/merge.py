"""Merges the warehouses' listings with the metadata from external catalogs.

The warehouse decides which tables and columns exist. External catalogs' descriptions win over its own.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from agent_core.catalog.patterns import is_wanted
from agent_core.catalog.snapshots import CatalogSnapshot, WarehouseSnapshot
from agent_core.settings.catalogs import DbtSettings, SyncSettings
from agent_core.types.catalog import Catalog, Column, ForeignKey, Table


def merge(
    listings: Iterable[WarehouseSnapshot], readings: Mapping[str, CatalogSnapshot], settings: SyncSettings
) -> Catalog:
    """Returns one catalog of the tables that pass `sync.include` and `sync.exclude`."""
    sources = {listing.source.name: listing for listing in listings}
    tables = {table.key: table for listing in sources.values() for table in listing.tables}
    keys = {key.lower(): key for key in tables}
    listed_schemas = set(map(_schema_key, tables.values()))
    # dbt goes last so that it wins: its descriptions are the ones that people maintain.
    for name, catalog in sorted(settings.catalogs.items(), key=lambda pair: pair[1].type == "dbt"):
        adds_tables = not isinstance(catalog, DbtSettings) and catalog.add_tables
        for external in readings.get(name, CatalogSnapshot()).tables:
            key = external.key if external.key in tables else keys.get(external.key.lower())
            if key is not None:
                tables[key] = _merge_table(tables[key], external)
            elif adds_tables and external.source in sources and _schema_key(external) not in listed_schemas:
                tables[external.key], keys[external.key.lower()] = external, external.key
    wanted = (table for table in tables.values() if is_wanted(table, settings))
    return Catalog(
        (listing.source for listing in sources.values()),
        (_normalize_foreign_keys(table, tables, keys) for table in wanted),
    )


def _schema_key(table: Table) -> str:
    return f"{table.source}.{table.catalog}.{table.schema}".lower()


def _merge_table(table: Table, external: Table) -> Table:
    external_columns = {column.name.lower(): column for column in external.columns}
    columns = (_merge_column(column, external_columns.get(column.name.lower())) for column in table.columns)
    unique = (_warehouse_column_names(table, key) for key in external.unique_keys)
    return replace(
        table,
        columns=tuple(replace(column, sampled=False) if external.personal else column for column in columns),
        description=external.description or table.description,
        caveats=tuple(dict.fromkeys(table.caveats + external.caveats)),
        primary_key=table.primary_key or _warehouse_column_names(table, external.primary_key),
        unique_keys=tuple(dict.fromkeys((*table.unique_keys, *filter(None, unique)))),
        foreign_keys=table.foreign_keys + external.foreign_keys,
        partitions=table.partitions or _warehouse_column_names(table, external.partitions),
    )


def _merge_column(column: Column, external: Column | None) -> Column:
    if not external or not (external.description or external.sampled is not None):
        return column
    sampled = column.sampled if external.sampled is None else external.sampled
    return replace(column, description=external.description or column.description, sampled=sampled)


def _warehouse_column_names(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the names in the warehouse's spelling, or () if any is missing: a partial key is invalid."""
    found = tuple(column.name for name in names if (column := table.column(name)))
    return found if len(found) == len(names) else ()


def _normalize_foreign_keys(table: Table, tables: Mapping[str, Table], keys: Mapping[str, str]) -> Table:
    """Rewrites foreign keys in the warehouse's spelling, because catalogs differ in case."""

    def normalize(key: ForeignKey) -> ForeignKey:
        target = f"{table.source}.{key.table}"
        if not (referenced := tables.get(target) or tables.get(keys.get(target.lower(), ""))):
            return key
        references = _warehouse_column_names(referenced, key.references) or key.references
        return ForeignKey(
            _warehouse_column_names(table, key.columns) or key.columns, referenced.full_name, references
        )

    if not table.foreign_keys:
        return table
    return replace(table, foreign_keys=tuple(dict.fromkeys(map(normalize, table.foreign_keys))))
