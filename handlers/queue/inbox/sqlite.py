"""The inbox as two tables in the state file."""

import json
import sqlite3
import time
from collections.abc import Callable, Collection
from typing import Any, TypeVar
from uuid import uuid4

from agent_core import SQLiteStore
from handlers.contract import Job
from handlers.queue.inbox.base import REMEMBER_SECONDS, TURN_SECONDS, Lease, Receipt
from handlers.queue.inbox.unreadable import NEWER_FORMAT_SECONDS, NewerFormat, parse_or_keep

T = TypeVar("T")

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS inbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT, surface TEXT, thread TEXT, person TEXT, rank REAL,
        message TEXT, attempts INTEGER DEFAULT 0, token TEXT, held_until REAL DEFAULT 0
    )""",
    "CREATE INDEX IF NOT EXISTS inbox_by_thread ON inbox (thread, number)",
    "CREATE TABLE IF NOT EXISTS inbox_seen (id TEXT PRIMARY KEY, at REAL)",
    "CREATE INDEX IF NOT EXISTS inbox_seen_by_age ON inbox_seen (at)",
)
_PUT = f"""
    INSERT INTO inbox (surface, thread, person, message, rank)
    SELECT :surface, :thread, :person, :message, max(:now, coalesce(max(rank), 0)) + {TURN_SECONDS}
    FROM inbox WHERE person = :person
"""
# As bytes, because sqlite3 fails the whole query on text that isn't UTF-8.
_MESSAGE = "CAST(coalesce(message, '') AS BLOB)"
_NEXT = f"""
    SELECT number, thread, {_MESSAGE}, attempts + 1 FROM inbox
    WHERE number IN (SELECT min(number) FROM inbox GROUP BY thread) AND held_until <= ?
    AND surface IN (SELECT value FROM json_each(?)) AND person NOT IN (SELECT value FROM json_each(?))
    ORDER BY rank LIMIT 1
"""
_RELEASE = "UPDATE inbox SET token = NULL, held_until = ?, attempts = attempts - ?"
_FINISH = "DELETE FROM inbox"


class SQLiteInbox:
    """The `Inbox` on SQLite. Each operation is one transaction."""

    def __init__(self, store: SQLiteStore, capacity: int) -> None:
        self._store = store
        self._capacity = capacity
        self._created = False

    async def put(self, job: Job, *, even_if_full: bool = False) -> Receipt:
        def put(db: sqlite3.Connection) -> Receipt:
            now, place = time.time(), job.place
            db.execute("DELETE FROM inbox_seen WHERE at < ?", [now - REMEMBER_SECONDS])
            if not db.execute("INSERT OR IGNORE INTO inbox_seen VALUES (?, ?)", [job.id, now]).rowcount:
                return "repeated"
            if db.execute("SELECT count(*) FROM inbox").fetchone()[0] >= self._capacity and not even_if_full:
                return "full"
            values = {"surface": place.surface, "thread": place.key, "person": job.person}
            db.execute(_PUT, values | {"message": job.dump(), "now": now})
            return "queued"

        return await self._atomically(put)

    async def take(self, surfaces: list[str], seconds: float, skipping: Collection[str] = ()) -> Lease | None:
        token = uuid4().hex

        def take(db: sqlite3.Connection) -> tuple[str, bytes, int] | None:
            now = time.time()
            row = db.execute(_NEXT, [now, json.dumps(surfaces), json.dumps([*skipping])]).fetchone()
            if not row:
                return None
            number, thread, stored, attempt = row
            db.execute(
                "UPDATE inbox SET attempts = ?, token = ?, held_until = ? WHERE number = ?",
                [attempt, token, now + seconds, number],
            )
            return thread, stored, attempt

        while taken := await self._atomically(take):
            thread, stored, attempt = taken
            try:
                job = await parse_or_keep(stored, self._store)
            except NewerFormat:
                await self._change(_RELEASE, thread, token, time.time() + NEWER_FORMAT_SECONDS, 1)
                continue
            if job:
                return Lease(job, attempt, token)
            await self._change(_FINISH, thread, token)
        return None

    async def renew(self, lease: Lease, seconds: float) -> bool:
        sql = "UPDATE inbox SET held_until = ?"
        return await self._change(sql, lease.job.place.key, lease.token, time.time() + seconds)

    async def release(self, lease: Lease, after_seconds: float, *, counts: bool) -> None:
        thread = lease.job.place.key
        await self._change(_RELEASE, thread, lease.token, time.time() + after_seconds, not counts)

    async def finish(self, lease: Lease) -> None:
        await self._change(_FINISH, lease.job.place.key, lease.token)

    async def size(self) -> int:
        return await self._atomically(lambda db: int(db.execute("SELECT count(*) FROM inbox").fetchone()[0]))

    async def waiting(self) -> list[Job]:
        rows = await self._atomically(
            lambda db: db.execute(f"SELECT {_MESSAGE} FROM inbox ORDER BY number").fetchall()
        )
        jobs = [await parse_or_keep(stored, self._store) for (stored,) in rows]
        return [job for job in jobs if job]

    async def seen(self) -> list[str]:
        return await self._atomically(lambda db: [id for (id,) in db.execute("SELECT id FROM inbox_seen")])

    async def mark_seen(self, ids: list[str]) -> None:
        rows = [(id, time.time()) for id in ids]
        await self._atomically(
            lambda db: db.executemany("INSERT OR IGNORE INTO inbox_seen VALUES (?, ?)", rows)
        )

    async def _change(self, sql: str, thread: str, token: str, *values: Any) -> bool:
        held = [*values, thread, token]
        return await self._atomically(
            lambda db: db.execute(f"{sql} WHERE thread = ? AND token = ?", held).rowcount > 0
        )

    async def _atomically(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if not self._created:
            await self._store.transaction(_create_tables)
            self._created = True
        return await self._store.transaction(work)


def _create_tables(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:  # `executescript` would end the transaction
        db.execute(statement)
