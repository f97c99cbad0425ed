"""Exports and imports the whole state as JSON lines, for a backup or a move from SQLite to Redis."""

import time
from collections.abc import AsyncIterator, Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from agent_core import ConfigError, Record, Store
from handlers.contract import Job
from handlers.queue.inbox.base import Inbox


class _Map(BaseModel):
    kind: Literal["map"] = "map"
    key: str
    fields: dict[str, str]
    expires: float | None


class _Waiting(BaseModel):
    kind: Literal["message"] = "message"
    message: Job


class _Seen(BaseModel):
    """Messages that have been taken, which mustn't be answered again when they are edited."""

    kind: Literal["seen"] = "seen"
    ids: list[str]


_Entry = _Map | _Waiting | _Seen


class _End(Record):
    """The last line, by which a truncated file is recognised."""

    kind: Literal["end"] = "end"
    entries: int


_LINE: TypeAdapter[_Entry | _End] = TypeAdapter(Annotated[_Entry | _End, Field(discriminator="kind")])


async def export_state(store: Store, inbox: Inbox) -> AsyncIterator[str]:
    """Yields the backup's lines: the stored maps, the waiting jobs, the seen ids and an end marker."""
    # Read first, so that a message that arrives meanwhile isn't seen and yet missing.
    seen = await inbox.seen()
    waiting = await inbox.waiting()  # before the keys, since it copies unreadable entries to a map
    keys = await store.keys()
    if not (keys or waiting):
        raise ConfigError("The state is empty, so nothing was written. Check `state` and the working folder.")
    for key in keys:
        ttl = await store.ttl(key)
        yield _Map(key=key, fields=await store.read(key), expires=ttl and time.time() + ttl).model_dump_json()
    for message in waiting:
        yield _Waiting(message=message).model_dump_json()
    yield _Seen(ids=seen).model_dump_json()
    yield _End(entries=len(keys) + len(waiting) + 1).dump()


async def import_state(lines: Iterable[str], store: Store, inbox: Inbox) -> int:
    """Adds what the state lacks and overwrites nothing. A damaged file changes nothing at all."""
    entries = _read(lines)
    for entry in entries:
        if isinstance(entry, _Waiting):
            await inbox.put(entry.message, even_if_full=True)
        elif isinstance(entry, _Seen):
            await inbox.mark_seen(entry.ids)
        elif entry.expires is None or entry.expires > time.time():
            present = await store.read(entry.key)
            missing = {field: value for field, value in entry.fields.items() if field not in present}
            ttl = None if present or entry.expires is None else entry.expires - time.time()
            await store.put(entry.key, missing, ttl)
    return len(entries)


def _read(lines: Iterable[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    expected = None
    for number, line in enumerate(lines, 1):
        try:
            entry = _LINE.validate_json(line) if line.strip() else None
        except ValidationError as error:
            raise ConfigError(
                f"Line {number} isn't from `genbi state export`. Nothing was imported."
            ) from error
        if isinstance(entry, _End):
            expected = (expected or 0) + entry.entries
        elif entry:
            entries.append(entry)
    if expected != len(entries):
        raise ConfigError("The backup is cut short. Nothing was imported.")
    return entries
