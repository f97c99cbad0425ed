"""Questions that compare two periods, or ask for a share of the total."""

from dataclasses import replace

import pytest

from agent_core.engines.duckdb import DuckDB
from agent_core.present.formats import show_rows
from tests.asking import TODAY, ask, rows
from tests.doubles.bedrock import call
from tests.shop import SHOP_SQL
from tests.support import duck

MORE_SALES = """
INSERT INTO orders VALUES (9, 1, 'EU', 300.00, 'paid', '2025-04-14', NULL), (10, 1, 'EU', 5.00, 'paid', '2024-01-02', NULL)
"""
READINGS = {
    "revenue vs last month": "previous 2025-04-01 2025-05-01",
    "revenue this quarter vs. last quarter": "previous 2025-04-01 2025-07-01",
    "revenue qtd vs last quarter": "2025-01-01 2025-04-01 2025-04-16",
    "revenue in March 2025 compared to February 2025": "previous 2025-03-01 2025-04-01",
    "revenue in March 2025 vs last year": "last_year 2025-03-01 2025-04-01",
    "revenue in January 2025 vs the previous month": "previous 2025-01-01 2025-02-01",
    "compare revenue in November 2024 with March 2025": "2024-11-01 2025-03-01 2025-04-01",
    "revenue 2023 vs 2024": "last_year 2024-01-01 2025-01-01",
    "revenue year over year": "last_year 2025-01-01 2026-01-01",
    "monthly revenue yoy": "last_year month",
    "revenue month-over-month": "previous month",
    "revenue mom in 2024": "previous month 2024-01-01 2025-01-01",
    "revenue growth by country": "last_year country 2024-04-01 2025-04-01",
    "growth in revenue by country in Q1 2025": "previous country 2025-01-01 2025-04-01",
    "share of total revenue by country": "share country",
    "share of revenue from Germany": "share country",
    "revenue in 2024 | vs last year?": "last_year 2024-01-01 2025-01-01",
    "revenue in 2024 vs 2023 | by month": "last_year month 2024-01-01 2025-01-01",
    "revenue vs last month | by country": "previous country 2025-04-01 2025-05-01",
    "revenue by country vs last month | as a share of the total": "share country 2025-04-01 2025-05-01",
    "2024年各国家销售额同比增长": "last_year country 2024-01-01 2025-01-01",
    "本月销售额和上月相比": "previous 2025-04-01 2025-05-01",
    "上个月销售额 | 环比呢": "previous 2025-03-01 2025-04-01",
    "各国家销售额占比": "share country",
}
UNCERTAIN = [
    "vs last year",
    "revenue vs orders",
    "revenue Germany vs France",
    "revenue in Q1 2025 vs 2024",
    "revenue in November 2024 vs last month",
    "revenue this week vs last month",
    "revenue since 2024 vs last year",
    "revenue today vs yesterday",
    "revenue yoy vs last month",
    "revenue by growth",
    "top 2 countries by revenue growth in 2024",
    "share of revenue",
    "share of buyers by country",
    "share of revenue in Germany by month",
    "share of revenue by country | buyers instead",
    "revenue vs last month | by day",
    "revenue in March 2025 vs November 2024 | what about February 2025",
]


@pytest.fixture
def app(make_app, knowledge, tmp_path):
    return make_app(db=duck(tmp_path / "shop.db", SHOP_SQL + MORE_SALES), knowledge=knowledge, currency="$")


async def reading(app, thread):
    trusted_queries, query = await app.analyst.trusted_queries(), None
    for text in thread.split(" | "):
        query = await trusted_queries._questions.read(text, TODAY, query)
    if not query:
        return None
    fields = [
        query.compare,
        query.baseline,
        query.share and "share",
        query.grain,
        *query.by,
        query.start,
        query.end,
    ]
    return " ".join(map(str, filter(None, fields)))


async def test_each_wording_has_one_reading_or_none(app):
    expected = READINGS | dict.fromkeys(UNCERTAIN)
    assert {thread: await reading(app, thread) for thread in expected} == expected


async def test_an_unfinished_month_is_compared_like_for_like(app):
    answer = await ask(app, "revenue by country vs last month")
    assert answer.text == (
        "Revenue was $300.00 from 1 Apr to 14 Apr 2025, against $410.25 from 1 Mar to 14 Mar 2025: "
        "down $110.25 (27%). Germany rose by $300.00; France fell by $410.25 (100%). "
        "At the same daily rate, revenue would be on pace for about $643 in April 2025. "
        "The period isn't over, so its whole days are compared like for like."
    )
    (part,) = answer.parts
    assert show_rows(part.result.rows, part.formats) == [
        ["Germany", "$300.00", "$0.00", "+$300.00", "—"],
        ["France", "$0.00", "$410.25", "-$410.25", "-100.0%"],
    ]
    assert (part.trust, part.chart.kind, part.chart.y) == ("metric", "bar", [1, 2])
    assert part.scope == "1 Apr to 14 Apr 2025 vs 1 Mar to 14 Mar 2025"
    assert "maximum" not in " ".join(step.text for step in answer.steps)


async def test_a_rate_changes_by_points(app):
    answer = await ask(app, "refund rate in Q1 2025 vs Q4 2024")
    assert answer.text == "Refund rate was 20% in Q1 2025, against 0% in Q4 2024: up 20 percentage points."
    assert show_rows(answer.parts[0].result.rows, answer.parts[0].formats) == [["20%", "0%", "+20 pts"]]


async def test_a_top_shows_shares_of_every_group_and_no_total_of_its_own(app):
    top = "top 2 countries by revenue in Q1 2025"
    assert (await ask(app, top, "as a share of the total")).text == (
        "USA had 74.2% of revenue in Q1 2025, at $1,240.00. France had 24.6%."
    )
    assert (await ask(app, f"{top} vs last quarter")).text == (
        "Comparing revenue in Q1 2025 with Q4 2024: of these 2, USA rose most, by $1,240.00."
    )


async def test_a_period_with_no_whole_day_is_declined_in_the_askers_language(app):
    answer = await ask(app, "销售额环比", today=TODAY.replace(month=6))
    assert answer.status == "declined"
    assert answer.text.replace(" ", "") == "2025年6月还没有完整一天的数据，无法对比。数据截至2025年4月14日。"


@pytest.mark.parametrize("month", [4, 6])
async def test_how_are_we_doing_gives_the_latest_month_that_has_data(app, month):
    answer = await ask(app, "How are we doing?", today=TODAY.replace(month=month))
    assert [part.title for part in answer.parts] == ["Revenue", "Orders", "Refunds", "Buyers"]
    assert {part.scope for part in answer.parts} == {"1 Apr to 14 Apr 2025 vs 1 Mar to 14 Mar 2025"}
    assert answer.text.count("like for like") == 1


async def test_the_agents_tool_compares_in_one_call(bedrock, make_app, knowledge):
    query = {"metrics": ["revenue"], "start": "2025-03-01", "end": "2025-04-01", "compare": "previous"}
    bedrock.script(call("query_metrics", **query))
    answer = await ask(make_app(knowledge=knowledge), "Put March 2025's takings beside the month before")
    assert (
        answer.text == "Revenue was 410.25 in March 2025, against 20.50 in February 2025: up 389.75 (1,901%)."
    )
    assert (answer.trust, answer.usage.model_calls, answer.parts[0].notes) == ("metric", 1, [])


async def test_days_left_out_like_for_like_are_no_fault_of_the_agents(bedrock, make_app, knowledge):
    query = {"metrics": ["orders"], "start": "2025-04-01", "end": "2025-05-01", "compare": "previous"}
    bedrock.script(call("query_metrics", **query))
    answer = await ask(make_app(knowledge=knowledge), "Put this month's purchases beside last month's")
    assert (answer.usage.model_calls, answer.parts[0].notes) == (1, [])
    assert "The data ends on 2 Apr 2025, so the periods are compared like for like." in answer.text


async def test_a_series_reads_only_recent_partitions(app, monkeypatch):
    listed = DuckDB.tables

    def partitioned(engine):
        return [
            replace(each, partitions=("ordered_on",)) if each.name == "orders" else each
            for each in listed(engine)
        ]

    monkeypatch.setattr(DuckDB, "tables", partitioned)
    (part,) = (await ask(app, "monthly revenue yoy")).parts
    assert part.scope == "1 Apr 2024 to 14 Apr 2025 · each month vs a year earlier"
    assert part.sql.count("ordered_on >=") == 2


async def test_a_month_that_the_data_starts_late_in_is_no_baseline(make_app, knowledge, tmp_path):
    late = SHOP_SQL.replace("2024-11-03", "2024-11-20")
    app = make_app(db=duck(tmp_path / "late.db", late), knowledge=knowledge)
    assert rows(await ask(app, "orders month over month")).startswith(
        "2024-11-01 1 None None None; 2024-12-01 1 None None None; 2025-01-01 2 1 1 1"
    )
    assert "The data starts on 20 Nov 2024." in (await ask(app, "yearly orders yoy")).text
