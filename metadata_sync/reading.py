"""Reads the configured catalogs. Whatever can't be read keeps what the last sync found."""

import asyncio
import threading
from collections.abc import Mapping

from agent_core.errors import ConfigError, GenbiError, Unavailable
from agent_core.knowledge.catalog import Table
from agent_core.knowledge.keeper import CatalogKeeper
from agent_core.knowledge.settings import AnyCatalog, SyncSettings
from agent_core.knowledge.synced import Listing, Reading
from agent_core.text import counted
from metadata_sync.report import Progress, Report, some_of
from metadata_sync.sources import read_catalog
from metadata_sync.sources.base import MALFORMED, Entry, Place, Semantics, Unreadable


async def read_catalogs(
    keeper: CatalogKeeper, settings: SyncSettings, report: Report, progress: Progress
) -> dict[str, Reading]:
    readings = {}
    for name, catalog in settings.catalogs.items():
        readings[name] = earlier = keeper.readings.get(name, Reading())
        try:
            listing = _listing_for(catalog, keeper.listings)
            if listing.source.name in keeper.failures and not listing.tables:
                continue
            place = Place(catalog, listing, settings)
            entries = await _entries(name, catalog, place, progress)
        except GenbiError as error:
            report.failures.append(f"{name}: {error}")
            continue
        _report(name, place, entries, report)
        readings[name] = _reading(entries, earlier)
    return readings


def _reading(entries: list[Entry], earlier: Reading) -> Reading:
    unreadable = [entry for entry in entries if isinstance(entry, Unreadable)]
    kept = (table for table in earlier.tables if any(part.covers(table) for part in unreadable))
    tables = {table.key: table for table in (*kept, *entries) if isinstance(table, Table)}
    return Reading(
        tables=[tables[key] for key in sorted(tables)],
        dbt=next((entry.sections for entry in entries if isinstance(entry, Semantics)), {}),
    )


def _report(name: str, place: Place, entries: list[Entry], report: Report) -> None:
    tables, source = [entry for entry in entries if isinstance(entry, Table)], place.source.name
    report.notes.append(f"Read {counted(len({table.key for table in tables}), 'table')} from {name}.")
    report.warnings += (f"{name}: {entry}" for entry in entries if isinstance(entry, Unreadable))
    if place.unlisted:
        report.notes.append(
            f"Passed over schemas of {name} that `{source}` doesn't list: {some_of(place.unlisted)}. "
            "Set `catalog` or `add_tables` if you want them."
        )
    if tables and not place.describes_any(tables):
        report.warnings.append(
            f"{name}: `{source}` lists none of its tables, such as {min(table.full_name for table in tables)}. "
            "Check that both are of the same environment."
        )


def _listing_for(catalog: AnyCatalog, listings: Mapping[str, Listing]) -> Listing:
    source = catalog.source or (next(iter(listings)) if len(listings) == 1 else "")
    if source not in listings:
        raise ConfigError(f"Set its `source` to one of: {', '.join(listings)}.")
    return listings[source]


async def _entries(name: str, catalog: AnyCatalog, place: Place, progress: Progress) -> list[Entry]:
    """Cancelling stops the reader at its next table."""
    stopped = threading.Event()

    def gather() -> list[Entry]:
        entries: list[Entry] = []
        progress(f"Reading {name}")
        for entry in read_catalog(catalog, place):
            if stopped.is_set():
                break
            entries.append(entry)
            progress(f"Reading {name}: {counted(len(entries), 'table')}")
        return entries

    try:
        return await asyncio.to_thread(gather)
    except MALFORMED as error:  # its text may quote a token
        raise Unavailable(f"Its data isn't in the expected form ({type(error).__name__}).") from error
    finally:
        stopped.set()
