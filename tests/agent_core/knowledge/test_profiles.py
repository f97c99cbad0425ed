import asyncio
import random
import time
from datetime import date, timedelta

import pytest

from agent_core.knowledge.probes import Prober
from agent_core.types.date_format import DateFormat, date_formats
from tests.shop import ACCESS
from tests.support import duck, prompt, table

EVENTS = """
CREATE TABLE events AS SELECT i AS id, DATE '2025-01-01' + (i // 10)::INT AS seen_on,
    strftime(seen_on, '%d/%m/%Y') AS local_day, strftime(seen_on, '%Y%m%d')::INT AS day_key,
    (i * 7)::VARCHAR AS price, NULL::INT AS unused, i % 50 AS shop_id, 'T' || i AS till_id, DATE '1980-05-17' AS birth_date
FROM range(3000) t(i);
CREATE TABLE shops AS SELECT i % 49 AS id, ['A', 'B'][i % 2 + 1] AS grade, 'Shop' AS role FROM range(50) t(i);
CREATE TABLE tills AS SELECT 1 AS id;
"""


@pytest.fixture
def url(tmp_path):
    return duck(tmp_path / "events.duckdb", EVENTS)


async def profiling(app):
    return [record async for record in app.audit.since() if record.place == "profile"]


@pytest.mark.parametrize(
    ("values", "named", "expected"),
    [
        (["2025/12/01"], False, ["yyyy/MM/dd"]),
        (["2025/12/01/07"], False, ["yyyy/MM/dd/HH"]),
        (["01/02/2025"], False, ["dd/MM/yyyy", "MM/dd/yyyy"]),
        (["1/2/2025", "1/13/2025"], False, ["MM/dd/yyyy"]),
        (["2025-12-31T12:00:00+09:00"], False, ["yyyy-MM-ddTHH:mm:ssXXX"]),
        (["Dec 1 2025"], False, ["MMM dd yyyy"]),
        ([20251201], False, ["yyyyMMdd"]),
        ([202512], False, []),
        ([202512], True, ["yyyyMM"]),
        ([1764547200], True, ["epoch seconds"]),
        ([1764547200], False, []),
        (["2025-1-5"], True, []),
        (["2025-12-01", "soon"], True, []),
        ([], True, []),
    ],
)
def test_date_formats(values, named, expected):
    assert list(map(str, date_formats(values, is_named_as_time=named))) == expected


@pytest.mark.parametrize(
    "pattern", ["yyyy/MM/dd", "dd.MM.yyyy", "yyyyMMdd", "dd-MMM-yyyy", "epoch milliseconds"]
)
def test_a_format_reads_what_it_writes_and_knows_whether_it_sorts(pattern):
    form, chance = DateFormat(pattern), random.Random(0)
    days = sorted(date(2001, 1, 1) + timedelta(chance.randrange(20_000)) for _ in range(200))
    written = [form.write(day) for day in days]
    assert [form.parse(value) for value in written] == days
    assert (written == sorted(written)) == form.sorts_by_time


async def test_the_prompt_carries_what_was_measured(make_app, url):
    text = await prompt(await make_app(db=url).knowledge.view())
    for fact in (
        "-- Roughly 3,000 rows.",
        "seen_on DATE /* from 2025-01-01 to 2025-10-27 */",
        "local_day VARCHAR /* dates as dd/MM/yyyy",
        "day_key INTEGER /* dates as yyyyMMdd, from 2025-01-01 to 2025-10-27 */",
        "price VARCHAR /* numbers as text */",
        "unused INTEGER /* always NULL */",
        "shop_id = shops.id (repeats) (likely)",
    ):
        assert fact in text
    assert "tills.id" not in text  # text can't join to a number
    assert "1980" not in text


async def test_ranges_and_keys_are_measured_on_demand(make_app, url):
    view = await make_app(db=url).knowledge.view()
    events = table(view, "events")
    for name in ("seen_on", "local_day", "day_key"):
        found = await view.profiles.date_range(events, events.column(name))
        assert (found.first, found.last) == (date(2025, 1, 1), date(2025, 10, 27))
    assert await view.profiles.date_range(events, events.column("till_id")) is None
    assert [
        await view.profiles.is_unique(events, key) for key in (["id"], ["shop_id"], ["shop_id", "seen_on"])
    ] == [True, False, True]


async def test_a_role_is_told_only_of_its_own_rows(make_app):
    app = make_app(access=ACCESS)
    assert "to 2025-04-02" in await prompt(await app.knowledge.view())
    assert "ordered_on DATE /* from 2024-11-03 to 2025-03-30 */" in await prompt(
        await app.knowledge.view(("eu",))
    )


async def test_replicas_share_a_profile(make_app, url):
    first = make_app(db=url)
    text = await prompt(await first.knowledge.view())
    queries = len(await profiling(first))
    assert await prompt(await make_app(db=url).knowledge.view()) == text
    assert len(await profiling(first)) == queries


async def test_a_billed_warehouse_is_never_scanned(make_app, url):
    app = make_app(db=url)
    app.engines["db"].bills_by_scan = True
    view = await app.knowledge.view()
    events = table(view, "events")
    assert "dates as yyyyMMdd" in await prompt(view)
    assert await view.profiles.date_range(events, events.column("seen_on")) is None
    assert await view.profiles.is_unique(events, ["id"]) is None
    assert {record.sql.rpartition(" LIMIT ")[2] for record in await profiling(app)} == {"200"}


@pytest.mark.parametrize(
    ("question", "hints"),
    [
        ("shops of University A", []),
        ("A list of each shop", []),
        ("shops with grade A, only grade A", ["shops.grade = 'A'"]),
        ("whose role is shop", ["shops.role = 'Shop'"]),
    ],
)
async def test_an_accidental_or_repeated_value_is_no_hint(make_app, url, question, hints):
    context = await (await make_app(db=url).knowledge.view()).context(question)
    assert context.specific.splitlines()[1:] == hints


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("strftime(moment, '%d/%m/%Y %H:%M:%S')", "dd/MM/yyyy HH:mm:ss"),
        ("if(i < 15000, strftime(moment, '%Y-%m-%d'), strftime(moment, '%d/%m/%Y'))", "None"),
        ("if(i < 15000, '13/01/2025', '01/14/2025')", "None"),
    ],
)
async def test_a_format_must_fit_the_late_rows_too(make_app, tmp_path, text, expected):
    moments = "SELECT i, TIMESTAMP '2025-01-01' + to_minutes(i) AS moment FROM range(20000) t(i)"
    url = duck(tmp_path / "late.duckdb", f"CREATE TABLE log AS SELECT {text} AS day FROM ({moments})")
    view = await make_app(db=url).knowledge.view()
    log = table(view, "log")
    assert str(await view.profiles.date_format(log, log.column("day"))) == expected


async def test_a_billed_format_probe_reads_only_first_rows(make_app, tmp_path):
    app = make_app(db=duck(tmp_path / "a.duckdb", f"{EVENTS} CREATE VIEW recent AS FROM events ORDER BY id"))
    app.engines["db"].bills_by_scan = True
    view = await app.knowledge.view()
    tables = [table(view, "events"), table(view, "recent")]
    assert [str(await view.profiles.date_format(each, each.column("day_key"))) for each in tables] == [
        "yyyyMMdd",
        "None",
    ]
    (record,) = await profiling(app)
    assert record.sql.endswith("WHERE 1 = 1 LIMIT 200")


async def test_a_checks_table_skips_the_queue(make_app, tmp_path, monkeypatch):
    view = await make_app(
        db=duck(tmp_path / "a.duckdb", "".join(f"CREATE TABLE t{n} AS SELECT '7' AS a;" for n in range(5)))
    ).knowledge.view()
    run, last = Prober.run, table(view, "t4")

    async def stall_others(prober, sql, **options):
        return await (run(prober, sql, **options) if "t4" in sql else asyncio.Future())

    monkeypatch.setattr(Prober, "run", stall_others)
    await view.profiles.load(list(view.catalog), 0)
    async with asyncio.timeout(60):
        assert (await view.profiles.column(last, last.column("a"))).holds_numbers


async def test_a_failed_probe_is_soon_tried_again(make_app, url, monkeypatch):
    view = await make_app(db=url).knowledge.view()
    events, now = table(view, "events"), time.time
    with monkeypatch.context() as outage:
        outage.setattr(Prober, "run", lambda *_, **__: asyncio.sleep(0))
        assert await view.profiles.is_unique(events, ["id"]) is None
    monkeypatch.setattr(time, "time", lambda: now() + 6)
    assert await view.profiles.is_unique(events, ["id"])
