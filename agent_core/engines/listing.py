"""Builds catalog tables from the rows of an engine's system tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from agent_core.types.catalog import Column, ForeignKey, Table

Rows = Iterable[Sequence[Any]]

# For PostgreSQL and Redshift. information_schema would show keys only to a table's owner.
PG_KEYS = """
SELECT n.nspname, c.relname, k.conname,
       CASE k.contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' ELSE 'FOREIGN KEY' END,
       a.attname, rn.nspname, r.relname, ra.attname
FROM pg_catalog.pg_constraint k
CROSS JOIN generate_series(1, 32) AS s (i)
JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.conkey[s.i]
LEFT JOIN pg_catalog.pg_class r ON r.oid = k.confrelid
LEFT JOIN pg_catalog.pg_namespace rn ON rn.oid = r.relnamespace
LEFT JOIN pg_catalog.pg_attribute ra ON ra.attrelid = r.oid AND ra.attnum = k.confkey[s.i]
WHERE k.contype IN ('p', 'u', 'f')
ORDER BY 1, 2, 3, s.i
"""


def assemble(source: str, relations: Rows, columns: Rows, keys: Rows = (), catalog: str = "") -> list[Table]:
    """Builds tables from three sets of rows. Each row starts with a schema and a table name, followed by:

    `relations`: comment, whether it is a view, definition;
    `columns`, in their order: name, type, comment, whether it is nullable, whether it is a partition key;
    `keys`, column by column: the key's name, its kind, the column, and the schema, table and column referred to.
    """
    columns_of, keys_of = _by_table(columns), _by_table(keys)
    found = {(row[0], row[1]): row[2:] for row in relations if (row[0], row[1]) in columns_of}
    return [
        Table(
            source,
            schema,
            name,
            tuple(
                Column(column, kind, remark or "", bool(nullable))
                for column, kind, remark, nullable, _ in columns_of[schema, name]
            ),
            catalog=catalog,
            description=comment or "",
            is_view=bool(is_view),
            definition=definition or "",
            partitions=tuple(row[0] for row in columns_of[schema, name] if row[4]),
            **_keys(keys_of[schema, name]),
        )
        for (schema, name), (comment, is_view, definition) in sorted(found.items())
    ]


def _by_table(rows: Rows) -> dict[tuple[str, str], list[Sequence[Any]]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[0], row[1]].append(row[2:])
    return grouped


def _keys(rows: Rows) -> dict[str, Any]:
    primary: tuple[str, ...] = ()
    unique, foreign = [], []
    for (_, kind), parts in groupby(rows, lambda row: (row[0], row[1])):
        own, schemas, tables, referenced = zip(*(part[2:] for part in parts), strict=True)
        if kind == "PRIMARY KEY":
            primary = own
        elif kind == "UNIQUE":
            unique.append(own)
        else:
            foreign.append(ForeignKey(own, f"{schemas[0]}.{tables[0]}", referenced))
    return {"primary_key": primary, "unique_keys": tuple(unique), "foreign_keys": tuple(foreign)}
