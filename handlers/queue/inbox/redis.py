"""The inbox on Redis: a list for each thread, which is either in its surface's `ready` set or in `held`."""

import json
import re
import sys
from collections.abc import Collection
from typing import Any
from urllib.parse import unquote_to_bytes
from uuid import uuid4

from agent_core import RedisStore
from handlers.contract import Job
from handlers.queue.inbox.base import REMEMBER_SECONDS, TURN_SECONDS, Lease, Receipt
from handlers.queue.inbox.unreadable import NEWER_FORMAT_SECONDS, NewerFormat, parse_or_keep

# Redis's own clock is the only one, so replicas needn't agree on the time.
# Entries come back percent-encoded, because the client fails on a reply that isn't UTF-8.
_PRELUDE = r"""
    local function key(name) return KEYS[1] .. name end
    local clock = redis.call('TIME')
    local now = clock[1] + clock[2] / 1e6
    local function head(thread) return redis.call('LINDEX', key('thread:' .. thread), 0) end
    local function quoted(entry)
        return (string.gsub(entry, '[%%\128-\255]', function(c) return string.format('%%%02X', c:byte()) end))
    end
    local function make_ready(thread)
        local rank = string.match(head(thread) or '', '^%d+%.?%d*') or now
        redis.call('ZADD', key('ready:' .. string.match(thread, '^[^:]*')), rank, thread)
    end
"""
_PUT = f"""
    local id, thread, person, message, capacity = unpack(ARGV)
    if not redis.call('SET', key('seen:' .. id), 1, 'NX', 'EX', {REMEMBER_SECONDS}) then return 'repeated' end
    if tonumber(redis.call('GET', key('size')) or 0) >= tonumber(capacity) then return 'full' end
    local rank = math.max(now, redis.call('GET', key('rank:' .. person)) or 0) + {TURN_SECONDS}
    redis.call('SET', key('rank:' .. person), rank, 'EX', math.ceil(rank - now))
    redis.call('INCR', key('size'))
    if redis.call('RPUSH', key('thread:' .. thread), rank .. ' ' .. message) == 1 then make_ready(thread) end
    return 'queued'
"""
_TAKE = """
    for _, thread in ipairs(redis.call('ZRANGEBYSCORE', key('held'), 0, now)) do
        redis.call('ZREM', key('held'), thread)
        make_ready(thread)
    end
    local skipping = cjson.decode(ARGV[3])
    local function person(thread) return string.match(head(thread) or '', '"person":"([^"]*)"') end
    local function first_of(ready)
        for at = 0, redis.call('ZCARD', ready) - 1 do
            local found = redis.call('ZRANGE', ready, at, at, 'WITHSCORES')
            if not skipping[person(found[1])] then return found end
        end
        return {}
    end
    local ready, thread, best
    for i = 4, #ARGV do
        local first = first_of(key('ready:' .. ARGV[i]))
        if first[1] and (not best or tonumber(first[2]) < best) then
            ready, thread, best = key('ready:' .. ARGV[i]), first[1], tonumber(first[2])
        end
    end
    if not thread then return nil end
    redis.call('ZREM', ready, thread)
    redis.call('ZADD', key('held'), now + ARGV[2], thread)
    redis.call('HSET', key('tokens'), thread, ARGV[1])
    return {thread, quoted(head(thread) or ''), redis.call('HINCRBY', key('attempts'), thread, 1)}
"""
_IF_HELD = """
    local thread = ARGV[1]
    if redis.call('HGET', key('tokens'), thread) ~= ARGV[2] then return 0 end
    redis.call('ZREM', key('ready:' .. string.match(thread, '^[^:]*')), thread)
"""
_RENEW = """
    redis.call('ZADD', key('held'), now + ARGV[3], thread)
    return 1
"""
_RELEASE = """
    redis.call('ZADD', key('held'), now + ARGV[3], thread)
    redis.call('HDEL', key('tokens'), thread)
    redis.call('HINCRBY', key('attempts'), thread, ARGV[4])
"""
_FINISH = """
    redis.call('ZREM', key('held'), thread)
    redis.call('HDEL', key('tokens'), thread)
    redis.call('HDEL', key('attempts'), thread)
    redis.call('LPOP', key('thread:' .. thread))
    redis.call('DECR', key('size'))
    if head(thread) then make_ready(thread) end
"""
_WAITING = """
    local all = {}
    for _, list in ipairs(redis.call('KEYS', key('thread:*'))) do
        for _, entry in ipairs(redis.call('LRANGE', list, 0, -1)) do table.insert(all, quoted(entry)) end
    end
    return all
"""
_MARK_SEEN = f"""
    for _, id in ipairs(ARGV) do redis.call('SET', key('seen:' .. id), 1, 'NX', 'EX', {REMEMBER_SECONDS}) end
"""


class RedisInbox:
    """The `Inbox` on Redis. Each operation is one atomic Lua script."""

    def __init__(self, store: RedisStore, capacity: int) -> None:
        self._store = store
        self._capacity = capacity

    async def put(self, job: Job, *, even_if_full: bool = False) -> Receipt:
        capacity = sys.maxsize if even_if_full else self._capacity
        receipt: Receipt = await self._run(_PUT, job.id, job.place.key, job.person, job.dump(), capacity)
        return receipt

    async def take(self, surfaces: list[str], seconds: float, skipping: Collection[str] = ()) -> Lease | None:
        token, skipped = uuid4().hex, json.dumps(dict.fromkeys(skipping, True))
        while taken := await self._run(_TAKE, token, seconds, skipped, *surfaces):
            thread, entry, attempt = taken
            try:
                job = await self._parse(entry)
            except NewerFormat:
                await self._run(_IF_HELD + _RELEASE, thread, token, NEWER_FORMAT_SECONDS, -1)
                continue
            if job:
                return Lease(job, attempt, token)
            await self._run(_IF_HELD + _FINISH, thread, token)
        return None

    async def renew(self, lease: Lease, seconds: float) -> bool:
        return bool(await self._if_held(_RENEW, lease, seconds))

    async def release(self, lease: Lease, after_seconds: float, *, counts: bool) -> None:
        await self._if_held(_RELEASE, lease, after_seconds, 0 if counts else -1)

    async def finish(self, lease: Lease) -> None:
        await self._if_held(_FINISH, lease)

    async def size(self) -> int:
        return int(await self._run("return redis.call('GET', key('size'))") or 0)

    async def waiting(self) -> list[Job]:
        jobs = [await self._parse(entry) for entry in await self._run(_WAITING)]
        return [job for job in jobs if job]

    async def seen(self) -> list[str]:
        keys = await self._run("return redis.call('KEYS', key('seen:*'))")
        return [key.partition("seen:")[2] for key in keys]

    async def mark_seen(self, ids: list[str]) -> None:
        await self._run(_MARK_SEEN, *ids)

    async def _if_held(self, lua: str, lease: Lease, *arguments: str | float) -> Any:
        return await self._run(_IF_HELD + lua, lease.job.place.key, lease.token, *arguments)

    async def _run(self, lua: str, *arguments: str | float) -> Any:
        return await self._store.script(_PRELUDE + lua, ["genbi:inbox:"], list(arguments))

    async def _parse(self, entry: str) -> Job | None:
        without_rank = re.sub(r"^[\d.]+ ", "", entry)
        return await parse_or_keep(unquote_to_bytes(without_rank), self._store)
