"""Reads the AWS Glue Data Catalog."""

from collections.abc import Iterator

from agent_core import GlueReader, GlueSettings, GlueTable, Skipped, Unavailable
from metadata_sync.aws import AWS_ERRORS, aws_client
from metadata_sync.sources.base import Entry, ReadContext, Unreadable


def read(settings: GlueSettings, context: ReadContext) -> Iterator[Entry]:
    reader = GlueReader(
        lambda region: aws_client("glue", region or settings.region),
        settings.catalog_id or "",
        iceberg_partitions=True,
    )
    try:
        for found in reader.read(context.wants_schema, context.wants):
            yield _entry(found, context)
    except AWS_ERRORS as error:
        raise Unavailable(f"Glue can't be read. {error}") from error


def _entry(found: GlueTable | Skipped, context: ReadContext) -> Entry:
    if isinstance(found, Skipped):
        return Unreadable(found.schema, found.name, str(found.error))
    if not found.columns:
        return Unreadable(found.schema, found.name, "Glue lists no columns for it.")
    return context.table(
        found.schema,
        found.name,
        found.columns,
        description=found.description,
        is_view=found.is_view,
        partitions=found.partitions,
    )
