"""DuckDB: `duckdb:///shop.duckdb`, with `?memory_limit=4GB` for heavy work."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import duckdb

from agent_core.engines.base import Engine, Run, Stream, fetch_in_batches, file_in
from agent_core.errors import QueryTooCostly, Unavailable
from agent_core.knowledge.catalog import Column, ForeignKey, Source, Table

# Opened read-only, DuckDB would still read any file and let COPY write one.
_SEALED = {
    "enable_external_access": "false",
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "allow_community_extensions": "false",
    "python_enable_replacements": "false",
    "lock_configuration": "true",
}
_OWN = "database_name = current_database()"


class DuckDB(Engine):
    def __init__(self, name: str, url: str) -> None:
        super().__init__(Source(name, "duckdb", "main", Path(url.partition("?")[0]).stem))
        self._url = url
        self._memory_limit = dict(parse_qsl(url.partition("?")[2])).get("memory_limit", "256MB")
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._scratch = tempfile.TemporaryDirectory(prefix="genbi-")
        self._lock = threading.Lock()

    @contextmanager
    def stream(self, sql: str, run: Run) -> Iterator[Stream]:
        try:
            with closing(self._cursor()) as cursor, run.cancellable(cursor.interrupt):
                cursor.execute(sql)
                yield Stream([column[0] for column in cursor.description], fetch_in_batches(cursor))
        except duckdb.OutOfMemoryException as error:
            raise QueryTooCostly(
                f"The query needs more than its {self._memory_limit} of memory. Narrow it, or aggregate earlier."
            ) from error
        except duckdb.Error as error:
            raise run.failure(str(error).partition("\n\nLINE ")[0]) from error

    def tables(self) -> list[Table]:
        columns, keys = defaultdict(list), defaultdict(list)
        with closing(self._cursor()) as cursor:
            for schema, table, name, kind, comment, nullable in cursor.execute(
                "SELECT schema_name, table_name, column_name, data_type, comment, is_nullable "
                f"FROM duckdb_columns() WHERE {_OWN} ORDER BY column_index"
            ).fetchall():
                columns[schema, table].append(Column(name, kind, comment or "", nullable))
            for schema, table, *key in cursor.execute(
                "SELECT schema_name, table_name, constraint_type, constraint_column_names, referenced_table, "
                f"referenced_column_names FROM duckdb_constraints() WHERE {_OWN}"
            ).fetchall():
                keys[schema, table].append(key)
            listed = cursor.execute(
                f"SELECT schema_name, table_name, comment, NULL FROM duckdb_tables() WHERE {_OWN} UNION ALL "
                f"SELECT schema_name, view_name, comment, sql FROM duckdb_views() WHERE {_OWN} AND NOT internal "
                "ORDER BY 1, 2"
            ).fetchall()
        return [
            Table(
                self.source.name,
                schema,
                name,
                tuple(columns[schema, name]),
                description=comment or "",
                is_view=bool(definition),
                definition=definition or "",
                **_keys(schema, keys[schema, name]),
            )
            for schema, name, comment, definition in listed
        ]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._scratch.cleanup()

    def _database(self) -> Path:
        return file_in(self._url)

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        with self._lock:
            if not self._connection:
                self._connection = self._connect(self._database())
            return self._connection.cursor()

    def _connect(self, path: Path) -> duckdb.DuckDBPyConnection:
        config: dict[str, Any] = {"memory_limit": self._memory_limit, "max_temp_directory_size": "4GB"}
        try:
            return duckdb.connect(path, read_only=True, config=config | _SEALED)
        except duckdb.Error as error:
            raise Unavailable(
                f"Can't open the DuckDB file `{path.name}`. Check that it is one, and that no program is "
                "writing to it."
            ) from error


def _keys(schema: str, constraints: list[list[Any]]) -> dict[str, Any]:
    return {
        "primary_key": next((tuple(own) for kind, own, *_ in constraints if kind == "PRIMARY KEY"), ()),
        "unique_keys": tuple(tuple(own) for kind, own, *_ in constraints if kind == "UNIQUE"),
        "foreign_keys": tuple(
            ForeignKey(tuple(own), f"{schema}.{table}", tuple(theirs))
            for kind, own, table, theirs in constraints
            if kind == "FOREIGN KEY"
        ),
    }
