"""Publishes the documents to S3, and has a Bedrock Knowledge Base ingest them."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from botocore.exceptions import ClientError

from agent_core import KnowledgeBaseSettings, Store, Unavailable, digest, pluralize
from metadata_sync.aws import AWS_ERRORS, CALLS_AT_ONCE, aws_client, error_code
from metadata_sync.documents import is_ours
from metadata_sync.report import ProgressCallback, SyncReport

_STATE_FORMAT = 1
_INGESTED = "ingested"
_INGESTION_SECONDS = 3600
_DELETES_PER_CALL = 1000


class Publisher:
    """Keeps a Knowledge Base's S3 data source in step with the table documents."""

    def __init__(self, settings: KnowledgeBaseSettings, store: Store, progress: ProgressCallback) -> None:
        self._settings = settings
        self._store = store
        self._progress = progress
        self._bucket, _, folder = settings.s3.removeprefix("s3://").partition("/")
        self._prefix = f"{folder.strip('/')}/".lstrip("/")
        # An ETag isn't a checksum under KMS, so the hash of each uploaded file is kept in the store.
        target = digest([self._bucket, self._prefix, settings.id, settings.data_source])
        self._key = f"published:{_STATE_FORMAT}:{target}"

    async def publish(self, files: Mapping[str, str], report: SyncReport) -> None:
        """Uploads the changed files and runs ingestion. The next run completes an unfinished one."""
        try:
            report.notes.append(await self._upload(files))
            if not await self._store.get(self._key, _INGESTED):
                report.notes.append(await self._ingest())
                await self._store.put(self._key, {_INGESTED: "yes"})
        except (*AWS_ERRORS, Unavailable) as error:
            report.failures.append(f"Knowledge Base {self._settings.id}: {error}")

    async def _upload(self, files: Mapping[str, str]) -> str:
        existing, uploaded = await asyncio.to_thread(self._list), await self._store.read(self._key)
        changed = [
            name for name in files if name not in existing or uploaded.get(name) != digest(files[name])
        ]
        obsolete = sorted(existing - files.keys())
        if changed or obsolete:
            await self._store.remove(self._key, _INGESTED, *changed, *obsolete)
        for start in range(0, len(changed), CALLS_AT_ONCE):
            self._progress(f"Uploading: {start:,} of {len(changed):,}")
            batch = changed[start : start + CALLS_AT_ONCE]
            await asyncio.gather(*(asyncio.to_thread(self._put, name, files[name]) for name in batch))
            await self._store.put(self._key, {name: digest(files[name]) for name in batch})
        for start in range(0, len(obsolete), _DELETES_PER_CALL):
            await asyncio.to_thread(self._delete, obsolete[start : start + _DELETES_PER_CALL])
        return f"Uploaded {pluralize(len(changed), 'file')} to {self._settings.s3}, and deleted {len(obsolete):,}."

    def _list(self) -> set[str]:
        pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=self._prefix)
        names = (
            each["Key"].removeprefix(self._prefix) for page in pages for each in page.get("Contents", ())
        )
        return set(filter(is_ours, names))

    def _put(self, name: str, text: str) -> None:
        kind = "application/json" if name.endswith(".json") else "text/markdown; charset=utf-8"
        self._s3.put_object(
            Bucket=self._bucket, Key=self._prefix + name, Body=text.encode(), ContentType=kind
        )

    def _delete(self, names: list[str]) -> None:
        objects = [{"Key": self._prefix + name} for name in names]
        if errors := self._s3.delete_objects(Bucket=self._bucket, Delete={"Objects": objects}).get("Errors"):
            raise Unavailable(
                f"S3 didn't delete {pluralize(len(errors), 'file')}: {errors[0].get('Message')}"
            )

    async def _ingest(self) -> str:
        self._progress("Waiting for the Knowledge Base to ingest")
        try:
            async with asyncio.timeout(_INGESTION_SECONDS):
                job = await self._run_job()
        except TimeoutError:
            raise Unavailable("Ingestion didn't finish in an hour. The next sync starts it again.") from None
        counts = job.get("statistics", {})
        if (failed := counts.get("numberOfDocumentsFailed", 0)) or job["status"] != "COMPLETE":
            reasons = " ".join(job.get("failureReasons", ()))
            raise Unavailable(
                f"Ingestion job {job['ingestionJobId']} ended {job['status']}, "
                f"with {pluralize(failed, 'failed document')}. {reasons}".strip()
            )
        indexed = counts.get("numberOfNewDocumentsIndexed", 0) + counts.get(
            "numberOfModifiedDocumentsIndexed", 0
        )
        return f"The Knowledge Base indexed {pluralize(indexed, 'document')}."

    async def _run_job(self) -> dict[str, Any]:
        """Starts an ingestion job once no other is running, and polls it until it ends."""
        bedrock = await asyncio.to_thread(aws_client, "bedrock-agent", self._settings.region)
        data_source = {"knowledgeBaseId": self._settings.id, "dataSourceId": self._settings.data_source}
        job: dict[str, Any] = {}
        pause = 0.1
        while True:
            try:
                call = bedrock.get_ingestion_job if job else bedrock.start_ingestion_job
                job_id = {"ingestionJobId": job["ingestionJobId"]} if job else {}
                job = (await asyncio.to_thread(call, **data_source, **job_id))["ingestionJob"]
            except ClientError as error:
                if error_code(error) != "ConflictException":  # another job is running, and may miss our files
                    raise
            if job.get("status") in ("COMPLETE", "FAILED", "STOPPED"):
                return job
            pause = min(pause * 2, 15)
            await asyncio.sleep(pause)

    @cached_property
    def _s3(self) -> Any:
        return aws_client("s3", self._settings.region)
