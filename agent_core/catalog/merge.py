"""Makes one catalog of the warehouses' listings and what other catalogs say about them.

A warehouse is right about which tables and columns exist. The others know better what they mean.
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
    sources = {listing.source.name: listing for listing in listings}
    tables = {table.key: table for listing in sources.values() for table in listing.tables}
    keys = {key.lower(): key for key in tables}
    listed_schemas = set(map(_schema_key, tables.values()))
    # dbt goes last and so wins, as its descriptions are the ones that people keep up.
    for name, catalog in sorted(settings.catalogs.items(), key=lambda pair: pair[1].type == "dbt"):
        adds = not isinstance(catalog, DbtSettings) and catalog.add_tables
        for told in readings.get(name, CatalogSnapshot()).tables:
            if (key := told.key if told.key in tables else keys.get(told.key.lower())) is not None:
                tables[key] = _described(tables[key], told)
            elif adds and told.source in sources and _schema_key(told) not in listed_schemas:
                tables[told.key], keys[told.key.lower()] = told, told.key
    wanted = (table for table in tables.values() if is_wanted(table, settings))
    return Catalog(
        (listing.source for listing in sources.values()),
        (_with_keys_respelt(table, tables, keys) for table in wanted),
    )


def _schema_key(table: Table) -> str:
    return f"{table.source}.{table.catalog}.{table.schema}".lower()


def _described(table: Table, told: Table) -> Table:
    theirs = {column.name.lower(): column for column in told.columns}
    columns = (_described_column(column, theirs.get(column.name.lower())) for column in table.columns)
    unique = (_own_names(table, key) for key in told.unique_keys)
    return replace(
        table,
        columns=tuple(replace(column, sampled=False) if told.personal else column for column in columns),
        description=told.description or table.description,
        caveats=tuple(dict.fromkeys(table.caveats + told.caveats)),
        primary_key=table.primary_key or _own_names(table, told.primary_key),
        unique_keys=tuple(dict.fromkeys((*table.unique_keys, *filter(None, unique)))),
        foreign_keys=table.foreign_keys + told.foreign_keys,
        partitions=table.partitions or _own_names(table, told.partitions),
    )


def _described_column(column: Column, told: Column | None) -> Column:
    if not told or not (told.description or told.sampled is not None):
        return column
    sampled = column.sampled if told.sampled is None else told.sampled
    return replace(column, description=told.description or column.description, sampled=sampled)


def _own_names(table: Table, names: tuple[str, ...]) -> tuple[str, ...]:
    """As the warehouse spells them. Nothing if one is missing, since part of a key is no key."""
    found = tuple(column.name for name in names if (column := table.column(name)))
    return found if len(found) == len(names) else ()


def _with_keys_respelt(table: Table, tables: Mapping[str, Table], keys: Mapping[str, str]) -> Table:
    """Catalogs differ in case, so a foreign key is given the warehouse's own names."""

    def respelt(key: ForeignKey) -> ForeignKey:
        target = f"{table.source}.{key.table}"
        if not (one := tables.get(target) or tables.get(keys.get(target.lower(), ""))):
            return key
        references = _own_names(one, key.references) or key.references
        return ForeignKey(_own_names(table, key.columns) or key.columns, one.full_name, references)

    if not table.foreign_keys:
        return table
    return replace(table, foreign_keys=tuple(dict.fromkeys(map(respelt, table.foreign_keys))))
