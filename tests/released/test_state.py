"""What a release stored opens, whole, in this one."""

import asyncio
import json
import re
import sqlite3
import time
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
import redis

from agent_core.types.question import Caller, Question
from handlers.contract import Click, Correction, Identity, Place
from handlers.delivery.records import DeliveryRecords
from handlers.features.backup import import_state
from tests.asking import rows
from tests.shop import ACCESS

SAVED = Path(__file__).with_name("0.1.0")
CHANNELS = {"C1": "everything", "C2": "eu"}


class RecordingSurface:
    def __init__(self):
        self.cards = {}

    async def identify(self, person, place):
        return Identity()

    async def post(self, place, card, again=False):
        self.cards[card.id] = card
        return card.id

    async def edit(self, place, reply, card):
        self.cards[card.id] = card

    async def share(self, place, file, again=False):
        pass


@pytest.fixture(params=["sqlite", "redis", "export"])
async def app(request, make_app, knowledge, tmp_path):
    """An App on the saved state, with every expiry moved into the future."""
    settings = {"knowledge": knowledge, "access": ACCESS | {"channels": CHANNELS}}
    later = time.time() + 3600
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "state.db")) as db:
            db.executescript((SAVED / "sqlite.sql").read_text("utf-8"))
            db.executescript(
                f"UPDATE maps SET expires = {later} WHERE expires; UPDATE inbox_seen SET at = {later}"
            )
        return make_app(**settings)
    if request.param == "redis":
        url = request.getfixturevalue("redis_url")
        with redis.Redis.from_url(url) as server:
            for line in (SAVED / "redis.jsonl").read_text("utf-8").splitlines():
                server.execute_command(*json.loads(line))
        return make_app(**settings, state=url)
    app = make_app(**settings)
    text = re.sub(r'"expires":[\d.]+', f'"expires":{later}', (SAVED / "export.jsonl").read_text("utf-8"))
    await import_state(text.splitlines(), app.store, app.inbox)
    return app


async def test_threads_keep_their_turns_and_their_rules(app):
    async def turns(thread, role):
        return await app.threads.turns(
            Question("", date.today(), thread=thread), await app.gate.policy((role,))
        )

    first, second = await turns("slack:C1:1.0", "everything")
    assert (first.question, first.parts[0].row_count, first.parts[0].trust) == (
        "revenue by country",
        4,
        "metric",
    )
    assert (second.parts[0].first_rows, second.tables) == (
        [["Germany", "50.25"]],
        ["db.main.orders", "db.main.customers"],
    )
    assert [(turn.status, turn.parts) for turn in await turns("slack:C1:3.0", "everything")] == [
        ("declined", [])
    ]
    assert await turns("slack:C1:1.0", "eu") == []
    assert len(await turns("slack:C2:2.0", "eu")) == 1


async def test_answers_keep_their_rows_chart_notes_and_buttons(app):
    (part,) = (await DeliveryRecords(app.store, 30).with_rows("a3")).parts
    assert part.result.rows[0] == [date(2024, 11, 1), Decimal("50.25")]
    assert (part.chart.kind, part.formats[0].kind, part.trust) == ("bar", "month", "metric")
    assert (part.counted, part.notes) == (
        "From orders, where status is paid.",
        ["Access rules applied: some rows or columns may be left out."],
    )
    service = app.service_for({"slack": RecordingSurface()})
    steps = await service.actions.click(Click("steps", "a3", "U2", Place(surface="slack", channel="C2")))
    assert "SUM(amount)" in steps.cards[1].sql


async def test_votes_reviews_and_verified_queries(app):
    reviews = {review.id: review for review in await app.service.reviews.queue(Caller())}
    assert (sorted(reviews), reviews["a1"].comments) == (["a1", "a3"], ["Refunds are missing"])
    assert {person: vote.up for person, vote in (await app.reviews.votes("a1")).items()} == {
        "U1": False,
        "U3": True,
    }
    answer = await app.analyst.answer(Question("How many real orders?", date(2025, 4, 15)))
    assert (rows(answer), answer.trust) == ("6", "verified")
    verified, _ = await app.service.reviews.verify("a1", Caller())
    assert "GROUP BY" in verified.sql


async def test_the_audit_log_and_usage(app):
    records = [record async for record in app.audit.since() if record.person == "U2"]
    assert [(each.question, each.roles, each.outcome, each.rows) for each in records] == [
        ("revenue by month", ("eu",), "ok", 3)
    ]
    usage = await app.service.usage.summary(Caller(), date.min)
    assert (usage.questions, usage.answered["metric"], usage.votes_up, usage.votes_down) == (5, 4, 1, 3)


async def test_waiting_questions_are_answered(app):
    (correction,) = [job for job in await app.inbox.waiting() if isinstance(job, Correction)]
    service = app.service_for({"slack": (surface := RecordingSurface())})
    working = asyncio.create_task(service.worker.run())
    async with asyncio.timeout(60):
        while await app.inbox.size():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    service.worker.drain()
    await working
    assert surface.cards["w1"].grid.rows == [["France", "610.25"]]  # a follow-up to a saved turn
    assert surface.cards["w2"].grid.headings == ["Category", "Units"]
    assert surface.cards[correction.id].text.startswith("The data team corrected")
    assert surface.cards[correction.id].grid.rows == [["6"]]
