"""SQLite: `sqlite:///shop.sqlite`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from itertools import groupby

from agent_core.common.errors import Unavailable
from agent_core.engines.address import read_options
from agent_core.engines.base import Engine, QueryRun, Stream, file_in
from agent_core.engines.sqlite_clock import on_local_clock
from agent_core.types.catalog import Column, ForeignKey, Source, Table

_READ_ACTIONS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_CLOCKS = {"current_date": "%Y-%m-%d", "current_time": "%H:%M:%S", "current_timestamp": "%Y-%m-%d %H:%M:%S"}
_MAX_VALUE_BYTES = 20_000_000
_STEPS_BETWEEN_CHECKS = 20_000


class SQLite(Engine):
    def __init__(self, name: str, url: str) -> None:
        super().__init__(Source(name, "sqlite", "main"))
        read_options(name, url, ())
        self._url = url

    @contextmanager
    def stream(self, sql: str, run: QueryRun) -> Iterator[Stream]:
        with closing(self._connect()) as db:
            # The first use of these functions declares a virtual table, which the authorizer would deny as a write.
            db.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')").fetchall()
            # A read-only connection would still let ATTACH and VACUUM INTO create files.
            db.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READ_ACTIONS else sqlite3.SQLITE_DENY
            )
            now = datetime.now(self.timezone)
            for name, pattern in _CLOCKS.items():
                db.create_function(name, 0, partial(now.strftime, pattern))
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
            db.set_progress_handler(lambda: run.is_over, _STEPS_BETWEEN_CHECKS)
            try:
                cursor = db.execute(on_local_clock(sql, now))
                yield Stream([column[0] for column in cursor.description], cursor)
            except sqlite3.Error as error:
                raise run.failure(str(error)) from error

    def tables(self) -> list[Table]:
        tables = []
        with closing(self._connect()) as db:
            for name, kind, sql in db.execute(
                "SELECT name, type, sql FROM sqlite_master "
                r"WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
            ).fetchall():
                with suppress(sqlite3.OperationalError):  # a view whose table is gone
                    tables.append(self._table(db, name, sql if kind == "view" else ""))
        return tables

    def _table(self, db: sqlite3.Connection, name: str, definition: str) -> Table:
        columns = db.execute(
            'SELECT name, type, "notnull" FROM pragma_table_xinfo(?) WHERE hidden <> 1', [name]
        )
        unique = db.execute(
            "SELECT l.name, i.name FROM pragma_index_list(?) l, pragma_index_info(l.name) i "
            """WHERE l."unique" AND NOT l.partial AND l.origin <> 'pk'""",
            [name],
        )
        unique_keys = [tuple(row[1] for row in rows) for _, rows in groupby(unique, lambda row: row[0])]
        return Table(
            self.source.name,
            "main",
            name,
            tuple(Column(column, kind, nullable=not required) for column, kind, required in columns),
            is_view=bool(definition),
            definition=definition,
            primary_key=_primary_key(db, name),
            unique_keys=tuple(filter(all, unique_keys)),
            foreign_keys=tuple(_foreign_keys(db, name)),
        )

    def _connect(self) -> sqlite3.Connection:
        path = file_in(self._url)
        try:
            db = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
            db.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            raise Unavailable(f"Can't open the SQLite file `{path.name}`: {error}. Check `db`.") from error
        db.text_factory = lambda data: data.decode(errors="replace")
        return db


def _primary_key(db: sqlite3.Connection, table: str) -> tuple[str, ...]:
    return tuple(
        row[0] for row in db.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])
    )


def _foreign_keys(db: sqlite3.Connection, table: str) -> Iterator[ForeignKey]:
    rows = db.execute(
        'SELECT k.id, m.name, k."from", k."to" FROM pragma_foreign_key_list(?) k '
        'JOIN sqlite_master m ON m.name = k."table" COLLATE NOCASE ORDER BY k.id, k.seq',
        [table],
    ).fetchall()
    for (_, target), pairs in groupby(rows, lambda row: row[:2]):
        own, referenced = zip(*(pair[2:] for pair in pairs), strict=True)
        yield ForeignKey(own, f"main.{target}", referenced if all(referenced) else _primary_key(db, target))
