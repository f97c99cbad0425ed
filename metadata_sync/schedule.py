"""Syncs on a timer, inside `genbi serve`."""

import asyncio
import logging

from agent_core import CatalogCache, GenbiError, KnowledgeService, Settings, Store
from metadata_sync.lease import Busy
from metadata_sync.sync import Sync

log = logging.getLogger(__name__)

_TICK_SECONDS = 30


async def sync_periodically(
    catalog_cache: CatalogCache, knowledge: KnowledgeService, store: Store, settings: Settings
) -> None:
    """Syncs whenever a sync is due, until cancelled. Every replica runs this, but only one syncs."""
    sync, seconds = Sync(catalog_cache, knowledge, store, settings), settings.sync.every_minutes * 60
    while True:
        try:
            if seconds and await sync.is_due():
                await _sync(sync)
            await knowledge.refresh()
        except GenbiError as error:
            log.error("The catalog couldn't be refreshed. %s", error)
        except Exception:  # the timer must outlive any one sync
            log.exception("The catalog couldn't be refreshed")
        await asyncio.sleep(min(_TICK_SECONDS, seconds / 2 or _TICK_SECONDS))


async def _sync(sync: Sync) -> None:
    try:
        report = await sync.run()
    except Busy:
        return
    log.info("Synced. %s", " ".join(report.lines()))
    for warning in report.warnings:
        log.warning("Sync: %s", warning)
    for failure in report.failures:
        log.error("Sync: %s", failure)
