"""Metrics give the same rows on every engine, from SQL that a person can read."""

import json

import pytest

from agent_core.metrics.query import MetricQuery
from agent_core.types.question import Caller
from tests.asking import ask, rows
from tests.doubles.bedrock import call, say

pytest_plugins = ["tests.servers.warehouses"]

ON_EVERY_ENGINE = {
    "revenue by country in 2025": "USA 1240; France 410.25; China 20.50",
    "weekly orders in January 2025": "2025-01-13 1; 2025-01-27 1",
    "daily orders in March 2025": "2025-03-09 1; 2025-03-30 1",
    "orders by quarter": "2024-10-01 2; 2025-01-01 5; 2025-04-01 1",
    "units by year in France": "2024-01-01 1; 2025-01-01 3",
    "refund rate by month in Germany": "2024-11-01 0; 2025-01-01 1",
    "top 1 region by revenue": "US 1240",
    "orders by region in March 2025 mom": "EU 2 0 2 None; APAC 0 1 -1 -1",
    "share of revenue from USA in Q1 2025": "USA 1240 0.74",
    "units and orders by region": "EU 9 5; US 7 1; APAC 2 1; None None 1",
}


@pytest.mark.parametrize("engine", ["duckdb", "sqlite", "postgres", "mariadb", "trino", "athena", "redshift"])
async def test_metrics_agree_on_every_engine(make_app, shop_on, tmp_path, knowledge, engine):
    (tmp_path / "shop.yaml").write_text((knowledge / "shop.yaml").read_text("utf-8"), "utf-8")
    joins = ["orders.customer_id = customers.id", "order_items.order_id = orders.id"]
    (tmp_path / "joins.yaml").write_text(json.dumps({"joins": joins}))
    app = make_app(db=shop_on(engine), knowledge=tmp_path)
    assert {question: rows(await ask(app, question)) for question in ON_EVERY_ENGINE} == ON_EVERY_ENGINE


async def test_money_stays_money_where_sqlite_gives_integers(make_app, shop_on, knowledge):
    app = make_app(db=shop_on("sqlite"), knowledge=knowledge)
    for question in ("revenue and units by country", "revenue by country in January 2025"):
        assert (await ask(app, question)).parts[0].formats[1].kind == "money"


async def test_the_sql_is_flat_and_the_same_each_time(make_app, knowledge):
    answers = [await ask(make_app(knowledge=knowledge), "top 2 regions by revenue in 2025") for _ in range(2)]
    assert answers[0].parts[0].sql == answers[1].parts[0].sql
    assert " ".join(answers[0].parts[0].sql.split()) == (
        "SELECT region AS region, SUM(amount) AS revenue FROM orders "
        "WHERE ordered_on >= CAST('2025-01-01' AS DATE) AND ordered_on < CAST('2026-01-01' AS DATE) AND status = 'paid' "
        "GROUP BY region ORDER BY revenue DESC, region LIMIT 2"
    )
    assert (
        answers[0]
        .parts[0]
        .counted.startswith(
            "From orders, where ordered on is 2025-01-01 to 2025-12-31; status is paid; top 2 by revenue."
        )
    )


async def test_the_agent_queries_metrics_and_a_follow_up_needs_no_model(make_app, knowledge, bedrock):
    bedrock.script(
        call("query_metrics", metrics=["revenue"], by=["category"]),
        call("query_metrics", metrics=["revenue"], where={"country": ["France"]}, look=True),
        say("France brought 610.25."),
    )
    answer = await ask(make_app(knowledge=knowledge), "what did the French bring in?", "in 2024")
    assert (rows(answer), answer.trust, len(bedrock.requests)) == ("200", "metric", 3)
    assert "No declared join" in str(bedrock.requests[1])


@pytest.mark.parametrize("value", ["{{ 7 * 7 }}", "x' OR '1' = '1", "a\\", "genbi_value_0"])
async def test_a_value_stays_text(make_app, knowledge, value):
    app = make_app(knowledge=knowledge)
    trusted = await (await app.analyst.trusted_queries()).compile(
        MetricQuery(metrics=["orders"], where={"region": [value]})
    )
    assert (await app.gate.run(trusted.sql, Caller())).result.rows == [[0]]


async def test_a_filter_with_or_binds_as_written(make_app, tmp_path):
    (tmp_path / "k.yaml").write_text(
        "metrics: {open: {table: orders, agg: count, time: ordered_on, filter: \"status = 'pending' OR amount > 100\"}}"
    )
    assert rows(await ask(make_app(knowledge=tmp_path), "open in 2024")) == "1"
