"""The AWS Glue Data Catalog."""

from collections.abc import Iterator
from typing import Any

from botocore.exceptions import ClientError

from agent_core.errors import Unavailable
from agent_core.knowledge.catalog import Column, Table
from agent_core.knowledge.settings import GlueSettings
from metadata_sync.aws import AWS_ERRORS, aws_client
from metadata_sync.sources.base import Entry, Place, Unreadable


def read(settings: GlueSettings, place: Place) -> Iterator[Entry]:
    try:
        yield from _Glue(aws_client("glue", settings.region), settings, place).entries()
    except AWS_ERRORS as error:
        raise Unavailable(f"Glue can't be read. {error}") from error


class _Glue:
    def __init__(self, client: Any, settings: GlueSettings, place: Place) -> None:
        self._client = client
        self._place = place
        self._account = {"CatalogId": settings.catalog_id} if settings.catalog_id else {}

    def entries(self) -> Iterator[Entry]:
        schemas = [database["Name"] for database in self._all("get_databases", "DatabaseList")]
        for schema in filter(self._place.wants_schema, schemas):
            try:
                for entry in self._all("get_tables", "TableList", DatabaseName=schema):
                    if self._place.wants(schema, entry["Name"]):
                        yield self._table(schema, entry)
            except ClientError as error:
                yield Unreadable(schema, "", str(error))

    def _all(self, operation: str, key: str, **request: str) -> Iterator[dict[str, Any]]:
        for page in self._client.get_paginator(operation).paginate(**self._account, **request):
            yield from page.get(key, ())

    def _table(self, schema: str, entry: dict[str, Any]) -> Table | Unreadable:
        name, where = entry["Name"], {**self._account, "DatabaseName": schema, "Name": entry["Name"]}
        try:
            if link := entry.get("TargetTable"):
                where = {key: link[key] for key in ("CatalogId", "DatabaseName", "Name") if key in link}
                entry = self._client.get_table(**where)["Table"]
            parameters, partition_keys = entry.get("Parameters", {}), entry.get("PartitionKeys", [])
            is_iceberg = parameters.get("table_type", "").upper() == "ICEBERG"
            partitions = (
                self._iceberg_partitions(where) if is_iceberg else [key["Name"] for key in partition_keys]
            )
        except ClientError as error:
            return Unreadable(schema, name, str(error))
        columns = [
            Column(each["Name"], each.get("Type", ""), each.get("Comment", ""))
            for each in entry.get("StorageDescriptor", {}).get("Columns", []) + partition_keys
            if each.get("Parameters", {}).get("iceberg.field.current") != "false"
        ]
        if not columns:
            return Unreadable(schema, name, "Glue lists no columns for it.")
        comment = entry.get("Description") or parameters.get("comment", "")
        return self._place.table(
            schema,
            name,
            columns,
            description="" if comment == "Presto View" else comment,
            is_view="VIEW" in entry.get("TableType", ""),
            partitions=tuple(partitions),
        )

    def _iceberg_partitions(self, where: dict[str, str]) -> list[str]:
        """The columns that the partitions are derived from, which only this call tells."""
        reply = self._client.get_table(**where, AttributesToGet=["DEFAULT", "LATEST_ICEBERG_METADATA"])
        metadata = reply["Table"].get("IcebergTableMetadata", {})
        names = {
            field["Id"]: field["Name"]
            for schema in metadata.get("Schemas", ())
            if schema.get("SchemaId", 0) == metadata.get("CurrentSchemaId", 0)
            for field in schema["Fields"]
        }
        sources = (
            names.get(field["SourceId"])
            for spec in metadata.get("PartitionSpecs", ())
            if spec.get("SpecId", 0) == metadata.get("DefaultSpecId", 0)
            for field in spec["Fields"]
            if field["Transform"] != "void"
        )
        return list(dict.fromkeys(filter(None, sources)))
