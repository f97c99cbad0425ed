"""The next questions that an answer offers."""

import pytest

from tests.asking import ask, rows
from tests.doubles.bedrock import run_sql
from tests.shop import ACCESS


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("revenue", ["Revenue by month", "Revenue by country", "Revenue by region"]),
        (
            "revenue by month in 2024",
            ["Revenue in 2024 vs a year earlier", "Revenue by country in 2024", "Revenue by region in 2024"],
        ),
        (
            "revenue in France last quarter",
            [
                "Revenue by month for France in Q1 2025",
                "Revenue for France in Q1 2025 vs the previous period",
                "Revenue by region for France in Q1 2025",
            ],
        ),
        (
            "orders by region from 2025-01-15 to 2025-04-14",
            [
                "Orders by month from 2025-01-15 to 2025-04-14",
                "Orders by region from 2025-01-15 to 2025-04-14 vs the previous period",
                "Orders by country from 2025-01-15 to 2025-04-14",
            ],
        ),
        (
            "orders by region last month vs the month before",
            ["Orders by day in March 2025", "Orders by country in March 2025 vs the previous period"],
        ),
        ("wages", []),
        ("2025年销售额", ["2025年 按月的销售额", "2025年 销售额同比", "2025年 按国家的销售额"]),
    ],
)
async def test_each_keeps_the_scope_and_is_answered_with_no_model(make_app, knowledge, question, offered):
    app = make_app(knowledge=knowledge)
    assert (await ask(app, question)).next_questions == offered
    for each in offered:
        alone, later = await ask(app, each), await ask(app, "top 1 country by orders in 2024", each)
        assert (alone.trust, rows(alone)) == ("metric", rows(later))


async def test_what_the_thread_has_asked_is_not_offered_again(make_app, knowledge):
    answer = await ask(make_app(knowledge=knowledge), "revenue by month", "revenue by region")
    assert answer.next_questions == ["Revenue by country"]


async def test_a_generated_answer_offers_the_teams_questions_on_its_tables(make_app, knowledge, bedrock):
    bedrock.script(run_sql("SELECT MAX(amount) AS largest FROM orders"))
    answer = await ask(make_app(knowledge=knowledge), "the largest of the orders?")
    assert "Orders by month" in answer.next_questions


async def test_a_hidden_dimension_is_not_offered(make_app, knowledge):
    access = ACCESS | {"roles": {"no_customers": {"hide": ["customers"]}}}
    answer = await ask(make_app(knowledge=knowledge, access=access), "revenue", roles=("no_customers",))
    assert answer.next_questions == ["Revenue by month", "Revenue by region"]
