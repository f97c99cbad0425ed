"""Reads the schema that Spark keeps in a table's properties, in Glue or a Hive Metastore.

Spark registers a table that Hive can't read, such as a Delta table, with one placeholder column: `col array<string>`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from agent_core.types.catalog import Column

_SCHEMA = "spark.sql.sources.schema"
_HIVE_TYPES = {
    "byte": "tinyint",
    "short": "smallint",
    "integer": "int",
    "long": "bigint",
    "timestamp_ntz": "timestamp",
}


def is_placeholder(columns: Sequence[Column], properties: Mapping[str, str]) -> bool:
    """Returns whether the listed columns are only Spark's placeholder."""
    listed = [(column.name, column.type) for column in columns]
    return listed == [("col", "array<string>")] and "spark.sql.sources.provider" in properties


def spark_columns(properties: Mapping[str, str]) -> list[Column]:
    """Returns the real columns, or none if the schema is missing or damaged. Delta often leaves it empty."""
    try:
        return [_column(field) for field in json.loads(_schema_text(properties))["fields"]]
    except (LookupError, TypeError, ValueError, AttributeError):
        return []


def spark_partitions(properties: Mapping[str, str]) -> list[str]:
    names: list[str] = []
    while name := properties.get(f"{_SCHEMA}.partCol.{len(names)}"):
        names.append(name.lower())
    return names


def _schema_text(properties: Mapping[str, str]) -> str:
    """Returns the schema's JSON. Spark splits a long one over several properties."""
    if _SCHEMA in properties:
        return properties[_SCHEMA]
    count = int(properties[f"{_SCHEMA}.numParts"])
    return "".join(properties[f"{_SCHEMA}.part.{number}"] for number in range(count))


def _column(field: dict[str, Any]) -> Column:
    comment = field.get("metadata", {}).get("comment", "")
    return Column(field["name"].lower(), _hive_type(field["type"]), comment, field.get("nullable", True))


def _hive_type(spark_type: str | dict[str, Any]) -> str:
    if isinstance(spark_type, str):
        return _HIVE_TYPES.get(spark_type, spark_type)
    match spark_type["type"]:
        case "array":
            return f"array<{_hive_type(spark_type['elementType'])}>"
        case "map":
            return f"map<{_hive_type(spark_type['keyType'])},{_hive_type(spark_type['valueType'])}>"
        case "struct":
            fields = (f"{field['name']}:{_hive_type(field['type'])}" for field in spark_type["fields"])
            return f"struct<{','.join(fields)}>"
    return ""
