"""The installed command, as an operator uses it."""

import json
from datetime import date
from importlib.metadata import version
from pathlib import Path

import duckdb
import pytest
import redis

from agent_core.history.reviews import Vote
from bot.demo import build_shop
from handlers.contract import Message, Place
from tests.asking import ask, rows
from tests.doubles.bedrock import look_at, say
from tests.doubles.slack import SECRET, SlackApi
from tests.servers.redis import RedisServer
from tests.shop import ACCESS


def test_ask_answers_each_line_in_order(genbi, knowledge):
    lines = [
        {"question": "revenue last year", "thread": 1, "today": "2025-06-01", "unknown": 1},
        {"question": "by country", "thread": 1},
        {"question": "revenue", "role": "eu"},
        {"question": "why?"},
        {"no": "question"},
    ]
    results = [
        json.loads(line)
        for line in genbi(
            "ask", "--jsonl", lines=lines, knowledge=knowledge, access=ACCESS
        ).stdout.splitlines()
    ]
    assert [each["status"] for each in results] == ["answered", "answered", "answered", "declined", "failed"]
    assert [each["rows"] for each in results[:3]] == [
        [["250.25"]],
        [["France", "200.00"], ["Germany", "50.25"]],
        [["660.50"]],
    ]
    assert (results[0]["chart"], Path(results[1]["chart"]).exists()) == (None, True)
    assert {"text", "sql", "columns", "truncated", "trust", "steps", "model_calls", "seconds"} <= results[
        4
    ].keys()


def test_output_is_utf8_whatever_the_pipe_expects(genbi, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "東京" in genbi("sql", "SELECT '東京' AS city").stdout


def test_the_demo_plays_its_thread_with_no_model(genbi, tmp_path):
    done = genbi("demo", model="local")
    assert done.returncode == 0, done.stderr
    assert (
        done.stdout.count("From the data team's metrics"),
        done.stdout.count("Verified by"),
        done.stdout.count("often wrong"),
    ) == (5, 1, 1)
    assert len(list(tmp_path.glob(".genbi/charts/*.png"))) == 6
    assert "Country USA with channel App" in " ".join(done.stdout.split())


def test_the_demo_shop_is_large_grows_and_ends_today(tmp_path):
    build_shop(tmp_path / "shop.duckdb", date(2030, 1, 1))
    with duckdb.connect(tmp_path / "shop.duckdb") as db:
        count, last = db.execute("SELECT COUNT(*), MAX(ordered_on) FROM orders").fetchone()
        yearly = db.execute(
            "SELECT COUNT(*) FROM orders WHERE year(ordered_on) < 2030 GROUP BY year(ordered_on) ORDER BY year(ordered_on)"
        ).fetchall()
        early = db.execute(
            "SELECT COUNT(*) FROM orders o LEFT JOIN customers c ON c.id = customer_id WHERE c.id IS NULL OR signed_up_on > ordered_on"
        ).fetchone()
    assert (count > 100_000, last, yearly, early) == (True, date(2030, 1, 1), sorted(yearly), (0,))


def test_init_writes_settings_that_work_and_never_overwrites(genbi, shop_url, tmp_path):
    assert genbi("init", "--config", "new.yaml", "--db", shop_url, "--model", "none").returncode == 0
    assert "7 tables" in genbi("doctor", "--config", "new.yaml").stdout
    again = genbi("init", "--config", "new.yaml")
    assert (again.returncode, "exists" in again.stderr, shop_url in (tmp_path / "new.yaml").read_text()) == (
        1,
        True,
        True,
    )


def test_doctor_passes_a_sound_setup_and_names_each_fault(
    genbi, bedrock, knowledge, redis_url, monkeypatch, tmp_path
):
    bedrock.always = say("I answer questions.")
    with (
        SlackApi() as slack,
        RedisServer(tmp_path, "--maxmemory", "50mb", "--maxmemory-policy", "allkeys-lru") as poor,
    ):
        for name, value in (slack.environment | {"SLACK_SIGNING_SECRET": SECRET}).items():
            monkeypatch.setenv(name, value)
        sound = genbi("doctor", state=redis_url, knowledge=knowledge, access=ACCESS)
        assert (sound.returncode, "@genbi in Test" in sound.stdout) == (0, True), sound.stdout
        slack.scopes.remove("files:write")
        redis.Redis.from_url(poor.url).config_set("appendonly", "no")
        (tmp_path / "k").mkdir()
        (tmp_path / "k/m.yaml").write_text("metrics:\n  revenue: {table: orders, agg: sum, of: amt}\n")
        faulty = genbi(
            "doctor", state=poor.url, knowledge="k", access={"roles": {"eu": {"hide": ["salarys"]}}}
        )
    assert faulty.returncode == 1
    for fault in (
        "evicts keys",
        "forgets everything",
        "files:write",
        "m.yaml:2: `orders` has no column `amt`",
        "no table `salarys`",
    ):
        assert fault in faulty.stdout


@pytest.mark.parametrize(
    ("environment", "said"),
    [({}, "No chat platform"), ({"SLACK_BOT_TOKEN": "xoxb-1"}, "SLACK_SIGNING_SECRET")],
)
def test_serve_says_what_is_missing(genbi, monkeypatch, environment, said):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    done = genbi("serve")
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (1, True, False)


async def test_a_review_is_corrected_exported_and_removed(genbi, make_app, bedrock, tmp_path):
    (folder := tmp_path / "k").mkdir()
    app = make_app(knowledge=folder)
    bedrock.script(
        look_at(
            "SELECT MIN(id) AS n FROM orders WHERE ordered_on >= '2025-03-01' AND ordered_on < '2025-04-01'"
        ),
        say("Here."),
    )
    answer = await ask(app, "Sales count last month?")
    await app.reviews.vote(answer, "ada", Vote(up=False, comment="too [low]"))
    assert "too [low]" in genbi("review").stdout
    assert genbi("review", "verify", answer.id[:8], "--sql", "SELECT nope FROM orders").returncode == 1
    right = "SELECT COUNT(*)\nFROM orders WHERE ordered_on >= '2025-03-01' AND ordered_on < '2025-04-01'"
    assert "Sales count in March 2025?" in genbi("review", "verify", answer.id[:8], "--sql", right).stdout
    assert rows(await ask(app, "sales count last month", today=date(2025, 3, 5))) == "1"
    assert "Wrote" in genbi("review", "export", knowledge=folder).stdout
    (verified,) = await app.verified.all()
    assert genbi("review", "remove", verified.id).returncode == 0
    assert [
        (each.question, each.sql, each.reviewer) for each in await make_app(knowledge=folder).verified.all()
    ] == [(verified.question, right, "")]


def test_a_verified_query_is_suspended_while_its_column_is_missing(genbi, tmp_path):
    (tmp_path / "k").mkdir()
    (tmp_path / "k/v.yaml").write_text("verified: [{question: Takings, sql: SELECT SUM(paid) FROM tills}]")
    for column, state, status in (
        ("paid", "in use", "answered"),
        ("taken", "suspended", "declined"),
        ("paid", "in use", "answered"),
    ):
        with duckdb.connect(tmp_path / "tills.duckdb") as db:
            db.execute(f"CREATE OR REPLACE TABLE tills AS SELECT 12 AS {column}")
        settings = {"db": "duckdb:///tills.duckdb", "knowledge": "k"}
        assert genbi("sync", **settings).returncode == 0
        assert state in genbi("review", "verified", **settings).stdout
        answer = genbi("ask", "--jsonl", lines=[{"question": "Takings"}], **settings)
        assert json.loads(answer.stdout)["status"] == status


async def test_a_backup_is_neither_emptied_nor_cut_to_fit_the_inbox(genbi, make_app, redis_url, tmp_path):
    old, new = make_app(), make_app(state=redis_url)
    done, *waiting = [
        Message(id=id, place=Place(surface="slack", channel="C"), person="ada", text=id) for id in "abc"
    ]
    for message in (done, *waiting):
        await old.inbox.put(message)
    await old.inbox.finish(await old.inbox.take(["slack"], 60))
    assert genbi("state", "export", "backup").returncode == 0
    assert "state is empty" in genbi("state", "export", "backup", state="sqlite:///mistyped.db").stderr
    assert (
        genbi("state", "import", "backup", state=redis_url, limits={"waiting_questions": 1}).returncode == 0
    )
    assert (await new.inbox.waiting(), await new.inbox.put(done)) == (waiting, "repeated")


def test_doctor_fails_on_a_lone_redis_that_hides_its_settings(genbi, tmp_path):
    with RedisServer(tmp_path, "--appendonly", "no", "--rename-command", "CONFIG", "") as managed:
        assert "no replica" in genbi("doctor", state=managed.url).stdout


async def test_a_backup_moves_everything_from_sqlite_to_redis(
    genbi, make_app, knowledge, redis_url, tmp_path
):
    old, new = make_app(knowledge=knowledge), make_app(knowledge=knowledge, state=redis_url)
    await old.reviews.vote(
        await ask(old, "revenue in France", thread="t"), "ada", Vote(up=False, comment="a\u2028b\n")
    )
    await old.inbox.put(
        Message(id="1", place=Place(surface="slack", channel="C"), person="ada", text="waiting")
    )
    assert genbi("state", "export", "backup").returncode == 0
    (tmp_path / "cut").write_bytes((tmp_path / "backup").read_bytes().rsplit(b"\n", 2)[0])
    assert "cut short" in genbi("state", "import", "cut", state=redis_url).stderr
    assert await new.store.keys() == []
    assert genbi("state", "import", "backup", state=redis_url).returncode == 0
    keys = await old.store.keys()
    assert [await new.store.read(key) for key in keys] == [await old.store.read(key) for key in keys]
    assert (await new.inbox.waiting(), await new.store.ttl("thread:t") > 0) == (
        await old.inbox.waiting(),
        True,
    )
    assert rows(await ask(new, "in 2024", thread="t")) == "200"


def test_doctor_gives_up_on_a_stalled_model_and_goes_on(genbi, bedrock):
    bedrock.always, bedrock.delay = say("Too late."), 600
    done = genbi("doctor", "--timeout", "8")
    assert (done.returncode, "✗ Model: No answer in 8 seconds" in done.stdout) == (1, True), done.stdout
    assert "Chat:" in done.stdout


def test_version(genbi):
    assert genbi("--version").stdout == f"genbi {version('genbi')}\n"
