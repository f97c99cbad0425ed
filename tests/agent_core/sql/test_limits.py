import asyncio
import json
import subprocess
import sys

import pytest

from agent_core.common.errors import FullScan
from agent_core.settings.limits import Limits
from agent_core.sql.credentials import Credentials
from agent_core.sql.policy import Policy
from agent_core.sql.prepare import prepare
from agent_core.types.catalog import Catalog, Column, Source, Table
from agent_core.types.question import Caller

pytest_plugins = ["tests.servers.warehouses"]

ENDLESS = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r"
TWELVE_MILLION = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2000) SELECT * FROM r a, r b, products"
# The command, then its own peak and its largest child's. ru_maxrss would start from the test process's size.
MEASURED = """
import atexit, re, resource, sys
own = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
atexit.register(lambda: print((own() + resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) * 1024 / 1e6, file=sys.stderr))
from bot.cli.main import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
def test_runaway_queries_end_by_themselves_in_under_500_mb(engine, shop_on, tmp_path):
    def run(seconds, *statements):
        (tmp_path / "genbi.yaml").write_text(
            json.dumps({"db": shop_on(engine), "limits": {"query_seconds": seconds}})
        )
        lines = "\n".join(json.dumps({"sql": sql}) for sql in statements)
        done = subprocess.run(
            [sys.executable, "-c", MEASURED, "sql", "--jsonl"],
            input=lines,
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
        assert float(done.stderr) < 500
        return [json.loads(line) for line in done.stdout.splitlines()]

    huge = (
        "repeat('x', 1000 * 1000 * 1000)"
        if engine == "duckdb"
        else "replace(printf('%9999999d', 1), ' ', printf('%100d', 1))"
    )
    cut, large, after = run(60, TWELVE_MILLION, f"SELECT {huge}", "SELECT count(*) FROM orders")
    assert (len(cut["rows"]), cut["truncated"]) == (10_000, True)
    assert "256MB of memory" in large["reason"] or "too big" in large["reason"]
    assert after["rows"] == [[8]]
    assert "cancelled after 2 seconds" in run(2, ENDLESS)[0]["reason"]


async def test_a_long_cell_is_cut(make_app):
    executed = await make_app(limits={"cell_characters": 5}).gate.run(
        "SELECT repeat('x', 99), 'nan'::DOUBLE, 'a'::BLOB", Caller()
    )
    assert executed.result.rows == [["xxxxx… (cut)", None, "0x61"]]


async def test_stopping_a_task_ends_its_query_and_frees_its_place(make_app):
    app = make_app(limits={"queries_at_once": 1, "query_seconds": 600})
    await app.gate.check(ENDLESS)
    endless = asyncio.create_task(app.gate.run(ENDLESS, Caller()))
    waiting = asyncio.create_task(app.gate.run("SELECT 1", Caller()))
    assert not (await asyncio.wait([endless, waiting], timeout=0.5))[0]
    endless.cancel()
    assert (await asyncio.wait_for(waiting, 60)).result.rows == [[1]]
    assert sorted([record.outcome async for record in app.audit.since()]) == ["ok", "stopped"]


EVENTS = Table("lake", "web", "events", (Column("day"), Column("kind"), Column("n")), partitions=("day",))
LAKE_TABLES = Catalog([Source("lake", "athena", "web")], [EVENTS])
LAKE = Policy({}, LAKE_TABLES, Credentials(LAKE_TABLES))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM events WHERE day = '2025-01-01' AND kind = 'a'",
        "SELECT * FROM events e WHERE e.day BETWEEN '2025-01-01' AND '2025-02-01' OR day IN ('2024-01-01')",
        "SELECT * FROM events WHERE date(day) >= current_date - INTERVAL '7' DAY",
        "WITH e AS (SELECT * FROM events) SELECT * FROM e WHERE day > '2025'",
        "SELECT * FROM (SELECT * FROM events) WHERE day LIKE '2025-%'",
        "SELECT * FROM events a LEFT JOIN events b ON a.n = b.n AND b.day = '2025-01-01' WHERE a.day = '2025-01-02'",
    ],
)
def test_a_partition_filter_lets_a_query_through(sql):
    assert prepare(sql, LAKE, Limits(), billed=["lake"]).tables == (EVENTS,)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM events LIMIT 5",
        "SELECT * FROM events WHERE kind = 'a'",
        "SELECT * FROM events WHERE day = '2025-01-01' OR kind = 'a'",
        "SELECT * FROM events WHERE day IS NOT NULL AND day <> ''",
        "SELECT * FROM events WHERE day = day",
        "SELECT * FROM events a JOIN events b ON a.n = b.n WHERE a.day = '2025-01-01'",
        "SELECT * FROM events a LEFT JOIN events b ON a.day = '2025-01-01' WHERE b.day = '2025-01-01'",
        "SELECT * FROM events WHERE day = (SELECT max(day) FROM events)",
    ],
)
def test_a_scan_of_every_partition_is_sent_back(sql):
    with pytest.raises(FullScan, match="partitioned by day"):
        prepare(sql, LAKE, Limits(), billed=["lake"])
