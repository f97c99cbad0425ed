"""Persistent state, on Redis or SQLite behind one protocol."""

from pathlib import Path

from agent_core.common.errors import ConfigError
from agent_core.store.base import Store


def open_store(url: str) -> Store:
    """Returns the store for a `sqlite:///` or Redis URL."""
    if url.startswith("sqlite:///"):
        from agent_core.store.sqlite import SQLiteStore

        return SQLiteStore(Path(url.removeprefix("sqlite:///")))
    if url.startswith(("redis://", "rediss://", "unix://")):
        from agent_core.store.redis import RedisStore

        return RedisStore(url)
    raise ConfigError("`state` must be a URL such as redis://localhost:6379 or sqlite:///.genbi/state.db")
