"""Runs one metadata sync."""

import asyncio
from collections import Counter
from pathlib import Path

from agent_core import (
    BrokenRules,
    CatalogCache,
    ConfigError,
    KnowledgeService,
    KnowledgeView,
    Settings,
    Store,
    digest,
    matches_pattern,
    texts_to_embed,
    warehouses_digest,
)
from metadata_sync.documents import documents
from metadata_sync.folder import write_folder
from metadata_sync.lease import lease
from metadata_sync.reading import read_catalogs
from metadata_sync.report import ProgressCallback, SyncReport

_STATE_FORMAT = 1
_SAMPLED_AT_ONCE = 10


class Sync:
    """Reads the catalogs, reports changes, samples values, embeds tables and publishes documents."""

    def __init__(
        self,
        catalog_cache: CatalogCache,
        knowledge: KnowledgeService,
        store: Store,
        settings: Settings,
        progress: ProgressCallback = lambda text: None,
    ) -> None:
        self._catalog_cache = catalog_cache
        self._knowledge = knowledge
        self._store = store
        self._settings = settings
        self._progress = progress
        self._key = f"sync:{_STATE_FORMAT}:{warehouses_digest(settings)}"

    async def is_due(self) -> bool:
        return await self._store.get(f"{self._key}:rest", "resting") is None

    async def run(self, out: Path | None = None) -> SyncReport:
        """Runs a sync, writing the documents to `out` if given. Raises `Busy` while another process syncs."""
        async with lease(self._store, f"{self._key}:lease"):
            # Set first, so that a sync that crashes isn't repeated at once by each replica.
            await self._schedule_next(failed=True)
            report = SyncReport()
            view = await self._read(report)
            await self._record_changes(view, report)
            await self._check_configuration(view, report)
            await self._sample(view)
            await self._embed(view, report)
            await self._publish(view, out, report)
            await self._schedule_next(failed=bool(report.failures))
            return report

    async def _read(self, report: SyncReport) -> KnowledgeView:
        self._progress("Listing the warehouses' tables")
        await self._catalog_cache.relist()
        report.failures += (f"{name}: {failure}" for name, failure in self._catalog_cache.failures.items())
        await self._catalog_cache.save_sync(
            await read_catalogs(self._catalog_cache, self._settings.sync, report, self._progress)
        )
        self._progress("Indexing")
        return await self._knowledge.view()

    async def _record_changes(self, view: KnowledgeView, report: SyncReport) -> None:
        before = await self._store.read(f"{self._key}:tables")
        now = await asyncio.to_thread(lambda: {table.key: digest(table) for table in view.catalog})
        added, removed = now.keys() - before.keys(), before.keys() - now.keys()
        changed = {key for key in now.keys() - added if now[key] != before[key]}
        await self._store.put(f"{self._key}:tables", {key: now[key] for key in added | changed})
        if removed:
            await self._store.remove(f"{self._key}:tables", *removed)
        report.tables = len(now)
        report.added, report.changed, report.removed = map(self._display_names, (added, changed, removed))

    def _display_names(self, keys: set[str]) -> list[str]:
        return sorted(key if len(self._settings.sources) > 1 else key.partition(".")[2] for key in keys)

    async def _check_configuration(self, view: KnowledgeView, report: SyncReport) -> None:
        """Reports mistakes in the knowledge folder, the sync patterns and the access rules."""
        report.failures += view.mistakes
        known = [
            *view.catalog,
            *(table for each in self._catalog_cache.listings.values() for table in each.tables),
        ]
        for pattern in self._settings.sync.include + self._settings.sync.exclude:
            if not any(matches_pattern(table, pattern) for table in known):
                report.warnings.append(
                    f"`{pattern}` matches no table that a warehouse lists. A whole schema is written `schema.*`."
                )
        for role in self._settings.access.roles if self._settings.access else ():
            try:
                withheld = (await self._knowledge.view((role,))).guidance.withheld
                report.warnings += (f"{reason}, so role `{role}` isn't given it." for reason in withheld)
            except BrokenRules as error:
                report.failures.append(error.detail)

    async def _sample(self, view: KnowledgeView) -> None:
        """Samples values from the most joined-to tables, which hold the names that people ask about."""
        joined = Counter(join.one.key for join in view.joins)
        tables = sorted(view.catalog, key=lambda table: -joined[table.key])[
            : self._settings.sync.sample_tables
        ]
        for start in range(0, len(tables), _SAMPLED_AT_ONCE):
            self._progress(f"Sampling values: {start:,} of {len(tables):,} tables")
            await view.values.sample(tables[start : start + _SAMPLED_AT_ONCE], None)

    async def _embed(self, view: KnowledgeView, report: SyncReport) -> None:
        if view.fits:
            return
        vectors, before = self._knowledge.vectors, self._knowledge.vectors.embedded
        await view.retriever.prepare(
            progress=lambda done, total: self._progress(f"Embedding: {done:,} of {total:,}")
        )
        report.embedded = vectors.embedded - before
        if report.changed or report.removed:
            await vectors.keep_only(await asyncio.to_thread(texts_to_embed, list(view.catalog)))

    async def _publish(self, view: KnowledgeView, out: Path | None, report: SyncReport) -> None:
        if not (out or self._settings.sync.knowledge_base):
            return
        # Whoever can read the documents reads them all, so they hold no data once there are access rules.
        files = await asyncio.to_thread(documents, view, with_samples=self._settings.access is None)
        if out:
            try:
                report.notes.append(await asyncio.to_thread(write_folder, files, out))
            except ConfigError as error:
                report.failures.append(str(error))
        if remote := self._settings.sync.knowledge_base:
            from metadata_sync.publisher import Publisher

            await Publisher(remote, self._store, self._progress).publish(files, report)

    async def _schedule_next(self, *, failed: bool) -> None:
        """Makes `is_due` false until the next sync. After a failure, that is in ten minutes at most."""
        if minutes := self._settings.sync.every_minutes:
            await self._store.put(
                f"{self._key}:rest", {"resting": "yes"}, 60 * (min(minutes, 10) if failed else minutes)
            )
