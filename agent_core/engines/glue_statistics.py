"""Reads a table's size and partition values from Glue, which costs no scan."""

from itertools import islice
from typing import Any

from agent_core.types.catalog import Table
from agent_core.types.statistics import Statistics

_MOST_PARTITIONS = 20_000


def read_statistics(glue: Any, table: Table) -> Statistics:
    entry = glue.get_table(DatabaseName=table.schema, Name=table.name)["Table"]
    properties = entry.get("Parameters", {})
    count = properties.get("numRows") or properties.get("recordCount", "")
    rows = int(count) if count.isdecimal() else None
    names = [key["Name"] for key in entry.get("PartitionKeys", ())]
    if not names:
        return Statistics(rows)
    if properties.get("projection.enabled", "").lower() == "true":
        return Statistics(
            rows,
            {name: _projected_values(properties, name) for name in names},
            {name: properties.get(f"projection.{name}.format", "") for name in names},
            is_open_ended=True,
        )
    pages = glue.get_paginator("get_partitions").paginate(
        DatabaseName=table.schema, TableName=table.name, ExcludeColumnSchema=True
    )
    partitions = list(
        islice((each["Values"] for page in pages for each in page["Partitions"]), _MOST_PARTITIONS)
    )
    values = {
        name: sorted({each[index] for each in partitions} - {"__HIVE_DEFAULT_PARTITION__"})
        for index, name in enumerate(names)
    }
    return Statistics(rows, values, is_open_ended=len(partitions) == _MOST_PARTITIONS)


def _projected_values(properties: dict[str, str], name: str) -> list[str]:
    """Returns the fixed ends of a projection's range. An end such as `NOW-3DAYS` is left out."""
    ends = [end.strip() for end in properties.get(f"projection.{name}.range", "").split(",")]
    digits = properties.get(f"projection.{name}.digits", "")
    width = int(digits) if digits.isdecimal() else 0
    return [end.zfill(width) for end in ends if end[:1].isdecimal()]
