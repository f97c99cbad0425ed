"""Reads the configured catalogs. Whatever can't be read keeps what the last sync found."""

import asyncio
import threading
from collections.abc import Mapping

from agent_core import (
    AnyCatalog,
    CatalogCache,
    CatalogSnapshot,
    ConfigError,
    GenbiError,
    SyncSettings,
    Table,
    Unavailable,
    WarehouseSnapshot,
    pluralize,
)
from metadata_sync.report import ProgressCallback, SyncReport, abbreviate_names
from metadata_sync.sources import read_catalog
from metadata_sync.sources.base import MALFORMED, Entry, ReadContext, Semantics, Unreadable


async def read_catalogs(
    catalog_cache: CatalogCache, settings: SyncSettings, report: SyncReport, progress: ProgressCallback
) -> dict[str, CatalogSnapshot]:
    """Returns a snapshot of each configured catalog, by name. Failures go into `report`."""
    readings = {}
    for name, catalog in settings.catalogs.items():
        readings[name] = earlier = catalog_cache.readings.get(name, CatalogSnapshot())
        try:
            listing = _listing_for(catalog, catalog_cache.listings)
            if listing.source.name in catalog_cache.failures and not listing.tables:
                continue
            context = ReadContext(catalog, listing, settings)
            entries = await _read_entries(name, catalog, context, progress)
        except GenbiError as error:
            report.failures.append(f"{name}: {error}")
            continue
        _add_to_report(name, context, entries, report)
        readings[name] = _build_snapshot(entries, earlier)
    return readings


def _build_snapshot(entries: list[Entry], earlier: CatalogSnapshot) -> CatalogSnapshot:
    """Builds a snapshot from the entries, keeping the earlier version of each unreadable table."""
    unreadable = [entry for entry in entries if isinstance(entry, Unreadable)]
    kept = (table for table in earlier.tables if any(part.covers(table) for part in unreadable))
    tables = {table.key: table for table in (*kept, *entries) if isinstance(table, Table)}
    return CatalogSnapshot(
        tables=[tables[key] for key in sorted(tables)],
        dbt=next((entry.sections for entry in entries if isinstance(entry, Semantics)), {}),
    )


def _add_to_report(name: str, context: ReadContext, entries: list[Entry], report: SyncReport) -> None:
    tables, source = [entry for entry in entries if isinstance(entry, Table)], context.source.name
    report.notes.append(f"Read {pluralize(len({table.key for table in tables}), 'table')} from {name}.")
    report.warnings += (f"{name}: {entry}" for entry in entries if isinstance(entry, Unreadable))
    if context.unlisted:
        report.notes.append(
            f"Passed over schemas of {name} that `{source}` doesn't list: {abbreviate_names(context.unlisted)}. "
            "Set `catalog` or `add_tables` if you want them."
        )
    if tables and not context.describes_any(tables):
        report.warnings.append(
            f"{name}: `{source}` lists none of its tables, such as {min(table.full_name for table in tables)}. "
            "Check that both are of the same environment."
        )


def _listing_for(catalog: AnyCatalog, listings: Mapping[str, WarehouseSnapshot]) -> WarehouseSnapshot:
    source = catalog.source or (next(iter(listings)) if len(listings) == 1 else "")
    if source not in listings:
        raise ConfigError(f"Set its `source` to one of: {', '.join(listings)}.")
    return listings[source]


async def _read_entries(
    name: str, catalog: AnyCatalog, context: ReadContext, progress: ProgressCallback
) -> list[Entry]:
    """Reads a catalog in a thread. Cancelling stops the reader at its next table."""
    stopped = threading.Event()

    def gather() -> list[Entry]:
        entries: list[Entry] = []
        progress(f"Reading {name}")
        for entry in read_catalog(catalog, context):
            if stopped.is_set():
                break
            entries.append(entry)
            progress(f"Reading {name}: {pluralize(len(entries), 'table')}")
        return entries

    try:
        return await asyncio.to_thread(gather)
    except MALFORMED as error:  # its text may quote a token
        raise Unavailable(f"Its data isn't in the expected form ({type(error).__name__}).") from error
    finally:
        stopped.set()
