"""The AWS Glue Data Catalog."""

from collections.abc import Iterator

from agent_core.engines.glue import GlueReader, GlueTable, Skipped
from agent_core.errors import Unavailable
from agent_core.knowledge.settings import GlueSettings
from metadata_sync.aws import AWS_ERRORS, aws_client
from metadata_sync.sources.base import Entry, Place, Unreadable


def read(settings: GlueSettings, place: Place) -> Iterator[Entry]:
    reader = GlueReader(
        lambda region: aws_client("glue", region or settings.region),
        settings.catalog_id or "",
        iceberg_partitions=True,
    )
    try:
        for found in reader.read(place.wants_schema, place.wants):
            yield _entry(found, place)
    except AWS_ERRORS as error:
        raise Unavailable(f"Glue can't be read. {error}") from error


def _entry(found: GlueTable | Skipped, place: Place) -> Entry:
    if isinstance(found, Skipped):
        return Unreadable(found.schema, found.name, str(found.error))
    if not found.columns:
        return Unreadable(found.schema, found.name, "Glue lists no columns for it.")
    return place.table(
        found.schema,
        found.name,
        found.columns,
        description=found.description,
        is_view=found.is_view,
        partitions=found.partitions,
    )
