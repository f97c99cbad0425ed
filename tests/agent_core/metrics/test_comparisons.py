"""Comparisons and shares give the figures that plain SQL does, on every engine."""

import json
import random
from datetime import date, timedelta

import duckdb
import pytest

from agent_core.common.errors import Refused
from agent_core.metrics.query import MetricQuery
from agent_core.types.question import Caller
from tests.support import duck, folder, sqlite

pytest_plugins = ["tests.servers.warehouses"]

FIRST_DAY, LAST_DAY = date(2023, 1, 1), date(2025, 5, 20)
METRICS = {
    "revenue": {"table": "sales", "agg": "sum", "of": "amount", "time": "sold_on"},
    "buyers": {"table": "sales", "agg": "count_distinct", "of": "buyer", "time": "sold_on"},
    "basket": {"table": "sales", "agg": "average", "of": "amount", "time": "sold_on"},
    "last sale": {"table": "sales", "agg": "max", "of": "sold_on", "time": "sold_on"},
}
PLAIN_SQL = {"revenue": "SUM(amount)", "buyers": "COUNT(DISTINCT buyer)", "basket": "AVG(amount)"}
TEAM = {
    "metrics": METRICS,
    "dimensions": {"channel": {"column": "sales.channel"}},
    "calendar": {
        "fiscal_year_starts": "february",
        "fiscal_year_named_by": "end",
        "year_means": "calendar",
        "week_starts": "sunday",
    },
}
ACCESS = {"roles": {"few": {"rows": {"sales": "buyer < 15"}}, "everything": {}}}

# Today, the query, and the days on each side. Ends are exclusive.
PERIODS = [
    (
        "2025-05-21",
        {"start": "2025-03-01", "end": "2025-04-01"},
        "2025-03-01 2025-04-01 2025-02-01 2025-03-01",
    ),
    (
        "2025-03-15",
        {"start": "2025-03-01", "end": "2025-04-01"},
        "2025-03-01 2025-03-15 2025-02-01 2025-02-15",
    ),
    (
        "2025-03-31",
        {"start": "2025-03-01", "end": "2025-04-01"},
        "2025-03-01 2025-03-29 2025-02-01 2025-03-01",
    ),
    (
        "2024-03-31",
        {"start": "2024-03-01", "end": "2024-04-01"},
        "2024-03-01 2024-03-30 2024-02-01 2024-03-01",
    ),
    (
        "2025-08-09",
        {"start": "2025-05-01", "end": "2025-06-01"},
        "2025-05-01 2025-05-21 2025-04-01 2025-04-21",
    ),
    (
        "2025-04-01",
        {"start": "2025-01-01", "end": "2026-01-01"},
        "2025-01-01 2025-04-01 2024-01-01 2024-04-01",
    ),
    (
        "2025-05-21",
        {"start": "2024-02-01", "end": "2025-02-01"},
        "2024-02-01 2025-02-01 2023-02-01 2024-02-01",
    ),
    (
        "2025-05-21",
        {"start": "2025-02-01", "end": "2025-03-01", "compare": "last_year"},
        "2025-02-01 2025-03-01 2024-02-01 2024-03-01",
    ),
    (
        "2025-05-21",
        {"start": "2024-09-01", "end": "2024-10-01", "baseline": "2023-04-01"},
        "2024-09-01 2024-10-01 2023-04-01 2023-05-01",
    ),
]
# A series, and for some of its labels the days on each side.
SERIES = [
    (
        {"grain": "month", "compare": "previous"},
        {
            "2024-03-01": "2024-03-01 2024-04-01 2024-02-01 2024-03-01",
            "2025-05-01": "2025-05-01 2025-05-10 2025-04-01 2025-04-10",
        },
    ),
    (
        {"grain": "quarter", "fiscal": True, "compare": "last_year", "start": "2024-02-01"},
        {
            "FY2025 Q1": "2024-02-01 2024-05-01 2023-02-01 2023-05-01",
            "FY2026 Q2": "2025-05-01 2025-05-10 2024-05-01 2024-05-10",
        },
    ),
    (
        {"grain": "week", "compare": "last_year", "start": "2025-03-02"},
        {"2025-03-02": "2025-03-02 2025-03-09 2024-03-03 2024-03-10"},
    ),
    (
        {"grain": "day", "compare": "previous", "start": "2024-02-28", "end": "2024-03-03"},
        {"2024-03-01": "2024-03-01 2024-03-02 2024-02-29 2024-03-01"},
    ),
]


def sales_script():
    """The phone channel closes in February 2025, the app opens in March, and some sales have no channel."""
    chance, values = random.Random(17), []
    for offset in range((LAST_DAY - FIRST_DAY).days + 1):
        day = FIRST_DAY + timedelta(offset)
        for buyer in (1, *chance.sample(range(2, 30), 2)):
            channel = chance.choice(["'web'", "NULL", "'app'" if day >= date(2025, 3, 1) else "'phone'"])
            values.append(f"('{day}', {channel}, {buyer}, {chance.randint(-500, 9000) / 100})")
    table = "CREATE TABLE sales (sold_on DATE, channel VARCHAR(9), buyer INTEGER, amount DECIMAL(10, 2))"
    return f"{table}; INSERT INTO sales VALUES {', '.join(values)}"


@pytest.fixture(scope="module")
def plain():
    """Gives a metric for each channel between two days, by plain SQL."""
    with duckdb.connect() as db:
        db.execute(sales_script())

        def figures(metric, start, end, rows="TRUE"):
            sql = f"SELECT channel, {PLAIN_SQL[metric]} FROM sales WHERE sold_on >= ? AND sold_on < ? AND {rows}"
            return {
                name: float(value) for name, value in db.execute(f"{sql} GROUP BY 1", [start, end]).fetchall()
            }

        yield figures


@pytest.fixture
def make_shop(make_app, request, tmp_path):
    def make(engine):
        if in_file := {"duckdb": duck, "sqlite": sqlite}.get(engine):
            url = in_file(tmp_path / "sales.db", sales_script())
        else:
            server = request.getfixturevalue(f"{engine}_server")
            server.run("CREATE DATABASE compared")
            server.run(sales_script(), "compared")
            url = server.url("compared")
        return make_app(db=url, access=ACCESS, knowledge=folder(tmp_path, team_yaml=json.dumps(TEAM)))

    return make


async def run(app, today, roles=(), **query):
    trusted_queries = await app.analyst.trusted_queries(roles)
    trusted = await trusted_queries.compile(MetricQuery(**query), date.fromisoformat(today))
    return (await app.gate.run(trusted.sql, Caller(roles=roles))).result.rows


def numbers(cells):
    return [None if cell is None else float(cell) for cell in cells]


def assert_compares(rows, plain, metric, days, condition="TRUE"):
    start, end, earlier_start, earlier_end = days.split()
    now, before = plain(metric, start, end, condition), plain(metric, earlier_start, earlier_end, condition)
    assert sorted(str(row[0]) for row in rows) == sorted(map(str, now | before))
    for channel, *cells in rows:
        value, base = (side.get(channel, None if metric == "basket" else 0) for side in (now, before))
        change = None if None in (value, base) else value - base
        percent = change / base if change is not None and base > 0 else None
        assert numbers(cells) == pytest.approx([value, base, change, percent], abs=1e-4), (metric, days)


@pytest.mark.parametrize("engine", ["duckdb", "sqlite", "postgres", "mariadb"])
@pytest.mark.slow
async def test_figures_match_plain_sql(make_shop, plain, engine):
    app = make_shop(engine)
    for number, (today, period, days) in enumerate(PERIODS):
        for metric in PLAIN_SQL if number == 0 else ["revenue"]:
            rows = await run(app, today, metrics=[metric], by=["channel"], **{"compare": "previous"} | period)
            assert_compares(rows, plain, metric, days)

    for query, expected in SERIES:
        rows = await run(app, "2025-05-10", metrics=["revenue"], by=["channel"], **query)
        for label, days in expected.items():
            assert_compares([row[1:] for row in rows if str(row[0]) == label], plain, "revenue", days)

    today, period, days = PERIODS[0]
    rows = await run(app, today, ("few",), metrics=["revenue"], by=["channel"], compare="previous", **period)
    assert_compares(rows, plain, "revenue", days, "buyer < 15")

    march = plain("revenue", *period.values())
    for narrowing, channel in (
        ({"top": 1}, max(march, key=march.get)),
        ({"where": {"channel": ["app"]}}, "app"),
    ):
        (row,) = await run(app, today, metrics=["revenue"], by=["channel"], share=True, **period, **narrowing)
        assert row[0] == channel
        assert numbers(row[1:]) == pytest.approx([march[channel], march[channel] / sum(march.values())])


async def test_a_period_before_the_data_is_no_baseline_of_zero(make_shop):
    app = make_shop("duckdb")
    year = {"start": "2023-01-01", "end": "2024-01-01", "compare": "last_year"}
    for groups in ({}, {"by": ["channel"]}, {"grain": "month"}, {"grain": "month", "by": ["channel"]}):
        rows = await run(app, "2025-05-21", metrics=["buyers"], **year, **groups)
        assert {tuple(row[-3:]) for row in rows} == {(None, None, None)}


async def test_what_makes_no_sense_is_refused_with_the_reason(make_shop):
    app = make_shop("duckdb")
    march = {"start": "2025-03-01", "end": "2025-04-01"}
    for query, reason in [
        ({"compare": "previous"}, "give the period"),
        ({"baseline": "2025-04-01", **march}, "must be before"),
        ({"baseline": "2025-02-01", "grain": "day", **march}, "whole number of days"),
        ({"compare": "previous", "start": "2025-06-01", "end": "2025-07-01"}, "ends on 20 May 2025"),
        ({"compare": "previous", "start": "0001-01-01", "end": "2025-01-01"}, "too long"),
        ({"compare": "previous", "metrics": ["last sale"], **march}, "isn't an amount"),
        ({"share": True}, "needs `by`"),
        ({"share": True, "by": ["channel"], "metrics": ["buyers"]}, "doesn't add up"),
    ]:
        with pytest.raises(Refused, match=reason):
            await run(app, "2025-08-09", **{"metrics": ["revenue"]} | query)
