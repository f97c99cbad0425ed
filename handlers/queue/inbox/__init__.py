"""The jobs that wait for a worker. They are kept beside the rest of the state, on Redis or SQLite."""

from agent_core import SQLiteStore, Store
from handlers.queue.inbox.base import Inbox


def open_inbox(store: Store, capacity: int) -> Inbox:
    if isinstance(store, SQLiteStore):
        from handlers.queue.inbox.sqlite import SQLiteInbox

        return SQLiteInbox(store, capacity)
    from agent_core import RedisStore
    from handlers.queue.inbox.redis import RedisInbox

    assert isinstance(store, RedisStore)
    return RedisInbox(store, capacity)
