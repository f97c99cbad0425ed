"""Reads Databricks Unity Catalog, or its open-source edition."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from agent_core import Column, ForeignKey, Table, UnitySettings
from metadata_sync.sources.base import Entry, ReadContext, Unreadable
from metadata_sync.sources.rest import Denied, RestClient, load_each

_BASE = "/api/2.1/unity-catalog"
_PAGE_TOKENS = ("page_token", "next_page_token")


def read(settings: UnitySettings, context: ReadContext) -> Iterator[Entry]:
    url = settings.url.rstrip("/").removesuffix(_BASE) + _BASE
    with RestClient(url, f"Put a token in {settings.token_variable}.") as client:
        if token := os.environ.get(settings.token_variable):
            client.use_token(token)

        def names(kind: str, **query: str) -> list[str]:
            # 0 asks for the server's own page size. With none, a long listing is cut short.
            found = client.pages(
                kind, kind, _PAGE_TOKENS, catalog_name=settings.name, max_results="0", **query
            )
            return [entry["name"] for entry in found]

        def load(schema: str, name: str) -> Table:
            entry = client.get("tables/" + quote(f"{settings.name}.{schema}.{name}", safe=""))
            return _table(entry, settings, context)

        for schema in filter(context.wants_schema, names("schemas")):
            try:
                wanted = filter(partial(context.wants, schema), names("tables", schema_name=schema))
                yield from load_each(schema, wanted, partial(load, schema))
            except Denied as error:
                yield Unreadable(schema, "", str(error))


def _table(entry: dict[str, Any], settings: UnitySettings, context: ReadContext) -> Table:
    columns = sorted(entry["columns"], key=lambda column: column.get("position") or 0)
    partitions = [column for column in columns if column.get("partition_index") is not None]
    constraints = entry.get("table_constraints") or ()
    primary = [key for each in constraints if (key := each.get("primary_key_constraint"))]
    foreign = [key for each in constraints if (key := each.get("foreign_key_constraint"))]
    return context.table(
        entry["schema_name"],
        entry["name"],
        map(_column, columns),
        description=entry.get("comment") or "",
        is_view="VIEW" in (entry.get("table_type") or ""),
        partitions=tuple(
            each["name"] for each in sorted(partitions, key=lambda each: each["partition_index"])
        ),
        primary_key=tuple(primary[0]["child_columns"]) if primary else (),
        foreign_keys=tuple(_foreign_key(key, settings, context) for key in foreign),
    )


def _column(entry: dict[str, Any]) -> Column:
    return Column(
        entry["name"],
        entry.get("type_text") or "",
        entry.get("comment") or "",
        nullable=entry.get("nullable") is not False,
        sampled=False if entry.get("mask") else None,
    )


def _foreign_key(key: dict[str, Any], settings: UnitySettings, context: ReadContext) -> ForeignKey:
    catalog, schema, name = key["parent_table"].split(".")
    parent = context.full_name(schema, name) if catalog == settings.name else key["parent_table"]
    return ForeignKey(tuple(key["child_columns"]), parent, tuple(key["parent_columns"]))
