"""Finds the columns that the team has declared as dimensions, in its knowledge folder or in dbt."""

from contextlib import suppress
from typing import Any

from agent_core.common.errors import ConfigError
from agent_core.knowledge.joins import find_table
from agent_core.knowledge.team import TeamKnowledge
from agent_core.types.catalog import Catalog, Table


def dimension_columns(team: TeamKnowledge, dbt: dict[str, Any], catalog: Catalog) -> set[tuple[str, str]]:
    """Returns the table key and column name of each declared dimension."""
    declared: list[tuple[Table, str]] = []
    for dimension in team.dimensions.values():
        table_name, _, column_name = dimension.column.rpartition(".")
        with suppress(ConfigError):  # the metric layer reports it
            declared.append((find_table(table_name, catalog), column_name))
    return _existing(declared + _dbt_dimensions(dbt, catalog, "categorical"))


def time_columns(team: TeamKnowledge, dbt: dict[str, Any], catalog: Catalog) -> set[tuple[str, str]]:
    """Returns the table key and column name of each metric's time column."""
    declared: list[tuple[Table, str]] = []
    for metric in team.metrics.values():
        table_name, _, column_name = metric.time.rpartition(".")
        with suppress(ConfigError):
            declared += (
                [(find_table(table_name or metric.table, catalog), column_name)] if column_name else []
            )
    return _existing(declared + _dbt_dimensions(dbt, catalog, "time"))


def _dbt_dimensions(dbt: dict[str, Any], catalog: Catalog, kind: str) -> list[tuple[Table, str]]:
    return [
        (table, each.get("expr") or each["name"])
        for model in dbt.get("semantic_models", {}).values()
        if (table := dbt_model_table(model, catalog))
        for each in model.get("dimensions") or ()
        if each["type"] == kind
    ]


def _existing(declared: list[tuple[Table, str]]) -> set[tuple[str, str]]:
    return {(table.key, column.name) for table, name in declared if (column := table.column(name))}


def dbt_model_table(model: dict[str, Any], catalog: Catalog) -> Table | None:
    """Returns the table that a dbt semantic model reads, or None unless exactly one matches."""
    relation = model["node_relation"]
    parts = [relation.get("database") or "", relation["schema_name"], relation["alias"]]
    found = catalog.find(parts) or catalog.find(parts[1:])
    return found[0] if len(found) == 1 else None
