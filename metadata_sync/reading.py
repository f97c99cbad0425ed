"""Reads the configured catalogs. Whatever can't be read keeps what the last sync found."""

import asyncio
import threading
from collections.abc import Mapping

from agent_core.errors import ConfigError, GenbiError
from agent_core.knowledge.catalog import Table
from agent_core.knowledge.keeper import CatalogKeeper
from agent_core.knowledge.settings import AnyCatalog, SyncSettings
from agent_core.knowledge.synced import Listing, Reading
from agent_core.text import counted
from metadata_sync.report import Progress, Report, some_of
from metadata_sync.sources import read_catalog
from metadata_sync.sources.base import Entry, Place, Semantics, Unreadable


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
        tables = [entry for entry in entries if isinstance(entry, Table)]
        unreadable = [entry for entry in entries if isinstance(entry, Unreadable)]
        report.notes.append(f"Read {counted(len(tables), 'table')} from {name}.")
        report.warnings += (f"{name}: {entry}" for entry in unreadable)
        if place.unlisted:
            report.notes.append(
                f"Passed over schemas of {name} that `{listing.source.name}` doesn't list: "
                f"{some_of(place.unlisted)}. Set `catalog` or `add_tables` if you want them."
            )
        read = {table.key for table in tables}
        kept = [
            each
            for each in earlier.tables
            if each.key not in read and any(u.covers(each) for u in unreadable)
        ]
        readings[name] = Reading(
            tables=sorted(tables + kept, key=lambda table: table.key),
            dbt=next((entry.sections for entry in entries if isinstance(entry, Semantics)), {}),
        )
    return readings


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
    finally:
        stopped.set()
