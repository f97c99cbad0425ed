"""One contract, for SQLite and for Redis."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from agent_core.common.errors import Unavailable
from agent_core.types.answer import Answer, Part
from agent_core.types.result import Result
from tests.asking import ask


@pytest.fixture
def store(make_app, state_url):
    return make_app(state=state_url).store


async def test_fields_are_merged_and_removed(store):
    await store.put("a:1", {"x": "1", "名": "\0値"})
    await store.put("a:1", {"x": "2"})
    assert (await store.read("a:1"), await store.get("a:1", "y")) == ({"x": "2", "名": "\0値"}, None)
    await store.remove("a:1", "x", "名")
    assert (await store.read("a:1"), await store.keys()) == ({}, [])


async def test_a_prefix_is_taken_literally(store):
    for key in ("a*:2", "a*:1", "ab:1", "A*:1"):
        await store.put(key, {"x": "1"})
    assert await store.keys("a*") == ["a*:1", "a*:2"]


async def test_a_map_expires_whole(store):
    await store.put("brief", {"x": "1"}, 0.05)
    await store.put("lasting", {"x": "1"}, 1000)
    await store.put("lasting", {"y": "1"})
    await asyncio.sleep(0.1)
    await store.put("brief", {"y": "1"})
    assert (await store.read("brief"), await store.ttl("brief")) == ({"y": "1"}, None)
    assert 900 < await store.ttl("lasting") <= 1000


async def test_one_of_many_claims_wins(make_app, state_url):
    stores = [make_app(state=state_url).store for _ in range(4)]
    assert sum(await asyncio.gather(*(store.claim("k", "f", "v", 60) for store in stores * 3))) == 1


async def test_a_thread_expires(make_app, state_url, knowledge):
    app = make_app(state=state_url, knowledge=knowledge)
    await ask(app, "revenue", thread="t", memory_seconds=0.05)
    await asyncio.sleep(0.1)
    assert (await ask(app, "by year", thread="t")).status == "declined"


def test_stored_cells_keep_their_types():
    row = [
        None,
        True,
        2**70,
        0.1,
        Decimal("1.10"),
        date(2025, 1, 2),
        datetime(2025, 1, 2, tzinfo=UTC),
        "date",
        ["decimal", "1"],
    ]
    part = Part(sql="SELECT 1", result=Result(columns=list("abcdefghi"), rows=[row]))
    answer = Answer(id="1", question="q", status="answered", text="", parts=[part])
    assert repr(Answer.load(answer.dump()).parts[0].result.rows) == repr([row])


async def test_state_from_a_newer_release_is_refused_and_left_alone(make_app, tmp_path):
    with pytest.raises(Unavailable, match="newer genbi"):
        Answer.load(json.dumps({"format": 99, "id": "1", "question": "", "status": "failed", "text": ""}))
    with closing(sqlite3.connect(tmp_path / "state.db")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(Unavailable, match="newer genbi"):
        await make_app().store.keys()
