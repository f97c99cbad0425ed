"""Athena's tables: from Glue, which also has the views' definitions, and from federated catalogs."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agent_core.engines.address import Scope
from agent_core.knowledge.catalog import Column, Table

_ENCODED_VIEW = re.compile(r"/\* Presto View: (\S+) \*/")


def in_glue(glue: Any, source: str, scope: Scope) -> Iterator[Table]:
    for database in _all(glue, "get_databases", "DatabaseList"):
        if scope.holds(schema := database["Name"]):
            for entry in _all(glue, "get_tables", "TableList", DatabaseName=schema):
                if columns := entry.get("StorageDescriptor", {}).get("Columns"):
                    yield _table(source, "", schema, entry, columns)


def federated(athena: Any, source: str, scope: Scope, catalog: str, workgroup: str) -> Iterator[Table]:
    within = {"CatalogName": catalog, "WorkGroup": workgroup}
    for database in _all(athena, "list_databases", "DatabaseList", **within):
        if scope.holds(schema := database["Name"], catalog) and schema != "information_schema":
            for entry in _all(
                athena, "list_table_metadata", "TableMetadataList", DatabaseName=schema, **within
            ):
                yield _table(source, catalog, schema, entry, entry.get("Columns", []))


def _all(client: Any, operation: str, key: str, **request: str) -> Iterator[dict[str, Any]]:
    for page in client.get_paginator(operation).paginate(**request):
        yield from page.get(key, ())


def _table(source: str, catalog: str, schema: str, entry: dict[str, Any], columns: list[Any]) -> Table:
    partitions = entry.get("PartitionKeys", [])
    current = {
        each["Name"]: Column(each["Name"], each.get("Type", ""), each.get("Comment", ""))
        for each in columns + partitions
        if each.get("Parameters", {}).get("iceberg.field.current") != "false"  # dropped, but still listed
    }
    is_view = "VIEW" in entry.get("TableType", "")
    comment = entry.get("Description") or entry.get("Parameters", {}).get("comment", "")
    return Table(
        source,
        schema,
        entry["Name"],
        tuple(current.values()),
        catalog=catalog,
        description="" if comment == "Presto View" else comment,
        is_view=is_view,
        definition=_definition(entry.get("ViewOriginalText", "")),
        partitions=tuple(each["Name"] for each in partitions),
    )


def _definition(text: str) -> str:
    """Empty unless Athena made the view: Hive's and Spark's are in dialects of their own."""
    if encoded := _ENCODED_VIEW.fullmatch(text):
        with suppress(ValueError, KeyError):
            return str(json.loads(base64.b64decode(encoded[1]))["originalSql"])
    return ""
