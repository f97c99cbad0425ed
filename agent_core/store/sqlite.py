"""The store in one SQLite file, which several processes may share."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from agent_core.common.errors import StateUnavailable

T = TypeVar("T")

_FORMAT = 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS maps (key TEXT PRIMARY KEY, expires REAL);
    CREATE INDEX IF NOT EXISTS maps_by_expiry ON maps (expires);
    CREATE TABLE IF NOT EXISTS fields (
        key TEXT REFERENCES maps ON DELETE CASCADE, field TEXT, value TEXT, PRIMARY KEY (key, field)
    );
    PRAGMA user_version = {_FORMAT};
"""
_LIVE = "(expires IS NULL OR expires > :now)"
_FIELDS = f"SELECT field, value FROM fields JOIN maps USING (key) WHERE key = :key AND {_LIVE}"


class SQLiteStore:
    """A `Store` on SQLite. Every call runs on one dedicated thread."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1, "genbi-state")

    async def get(self, key: str, field: str) -> str | None:
        return dict(await self._select(f"{_FIELDS} AND field = :field", key=key, field=field)).get(field)

    async def read(self, key: str) -> dict[str, str]:
        return dict(await self._select(_FIELDS, key=key))

    async def put(self, key: str, fields: dict[str, str], ttl: float | None = None) -> None:
        await self._write(lambda db: _put(db, key, fields, ttl))

    async def claim(self, key: str, field: str, value: str, ttl: float) -> bool:
        def claim(db: sqlite3.Connection) -> bool:
            if _get(db, key, field) is not None:
                return False
            _put(db, key, {field: value}, ttl)
            return True

        return await self._write(claim)

    async def remove(self, key: str, *fields: str) -> None:
        def remove(db: sqlite3.Connection) -> None:
            db.executemany(
                "DELETE FROM fields WHERE key = ? AND field = ?", [(key, field) for field in fields]
            )
            if not fields or not db.execute("SELECT 1 FROM fields WHERE key = ?", [key]).fetchone():
                db.execute("DELETE FROM maps WHERE key = ?", [key])

        await self._write(remove)

    async def keys(self, prefix: str = "") -> list[str]:
        sql = f"SELECT key FROM maps WHERE key BETWEEN :start AND :start || char(1114111) AND {_LIVE} ORDER BY key"
        return [key for (key,) in await self._select(sql, start=prefix)]

    async def ttl(self, key: str) -> float | None:
        rows = await self._select(f"SELECT expires - :now FROM maps WHERE key = :key AND {_LIVE}", key=key)
        return rows[0][0] if rows else None

    async def warnings(self) -> list[str]:
        return []

    async def close(self) -> None:
        if self._db:
            await self._call(sqlite3.Connection.close)
        self._thread.shutdown()

    async def transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs `work` in one transaction. The inbox uses this for its own tables."""

        def atomically(db: sqlite3.Connection) -> T:
            with db:
                db.execute("BEGIN IMMEDIATE")
                return work(db)

        return await self._call(atomically)

    async def _write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Deletes expired maps and then runs `work`, in one transaction."""

        def after_expiry(db: sqlite3.Connection) -> T:
            db.execute("DELETE FROM maps WHERE expires <= ?", [time.time()])
            return work(db)

        return await self.transaction(after_expiry)

    async def _select(self, sql: str, **values: str) -> list[Any]:
        return await self._call(lambda db: db.execute(sql, {"now": time.time(), **values}).fetchall())

    async def _call(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return await asyncio.wrap_future(self._thread.submit(lambda: work(self._connection())))
        except (sqlite3.DatabaseError, OSError) as error:
            raise StateUnavailable(
                f"Can't use the state file `{self._path.name}`: {error}. Check `state`."
            ) from error

    def _connection(self) -> sqlite3.Connection:
        if not self._db:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # it holds query results
            db = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            if db.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                raise StateUnavailable(
                    f"A newer genbi wrote the state file `{self._path.name}`. Upgrade genbi."
                )
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            )
            db.executescript(_SCHEMA)
            self._db = db
        return self._db


def _get(db: sqlite3.Connection, key: str, field: str) -> str | None:
    row = db.execute("SELECT value FROM fields WHERE key = ? AND field = ?", [key, field]).fetchone()
    return row[0] if row else None


def _put(db: sqlite3.Connection, key: str, fields: dict[str, str], ttl: float | None) -> None:
    if not fields:
        return
    db.execute(
        "INSERT INTO maps VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET expires = coalesce(excluded.expires, expires)",
        [key, None if ttl is None else time.time() + ttl],
    )
    db.executemany("REPLACE INTO fields VALUES (?, ?, ?)", [(key, *pair) for pair in fields.items()])
