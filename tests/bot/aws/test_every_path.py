"""What holds on every managed path."""

import re
from decimal import Decimal

import pytest

from agent_core.types.answer import Preview
from tests.asking import notes
from tests.shop import ACCESS

BY_REGION = (
    "SELECT region, SUM(amount) AS revenue FROM orders WHERE region IS NOT NULL GROUP BY 1 ORDER BY 2 DESC"
)
TOTAL = "SELECT SUM(amount) AS revenue FROM orders"
INFLATED = f"{TOTAL} JOIN order_items ON order_id = orders.id"

pytestmark = pytest.mark.parametrize("path", ["return_control", "lambda", "harness", "runtime"])


async def test_a_question_and_a_follow_up(connect, path, shop_url):
    route, events = await connect(path, db=shop_url), []
    answer = await route.ask(
        "revenue by region?", ("query", BY_REGION), ("say", "美国 leads."), listener=events.append
    )
    assert (answer.status, answer.text, answer.trust, answer.parts[0].chart.kind) == (
        "answered",
        "美国 leads.",
        "generated",
        "bar",
    )
    assert answer.parts[0].result.rows == [
        ["US", Decimal("1240.00")],
        ["EU", Decimal("780.50")],
        ["APAC", Decimal("20.50")],
    ]
    assert [step.text for step in answer.steps if step.kind == "query"] == ["Query returned 3 rows"]
    assert (answer.usage.model_calls, answer.usage.output_tokens) == (2, 60)
    assert [event.answer.parts[0].result.rows for event in events if isinstance(event, Preview)] == [
        answer.parts[0].result.rows
    ]

    answer = await route.ask("and in all?", ("query", TOTAL), ("say", "It is 2,041."))
    assert (answer.text, answer.parts[0].result.rows) == ("It is 2,041.", [[Decimal("2041.00")]])
    assert "Q: revenue by region?" in route.sent()
    ran = [
        (record.person, record.question)
        async for record in route.app.audit.since()
        if record.person != "genbi"
    ]
    assert ran == [("ada", "revenue by region?"), ("ada", "and in all?")]


async def test_the_gate_and_the_roles_rules_apply(connect, path):
    route = await connect(path, access=ACCESS)
    moves = [("query", sql) for sql in ("DROP TABLE orders", "SELECT * FROM payroll", TOTAL)]
    answer = await route.ask("revenue?", *moves, ("say", "It is 780.50."), roles=("eu",))
    assert [step.text for step in answer.steps if step.kind == "query"][:2] == ["Query refused"] * 2
    assert answer.parts[0].result.rows == [[Decimal("780.50")]]
    assert notes(answer) == ["Access rules applied: some rows or columns may be left out."]
    assert not re.search("salaries|Zelda|China", route.sent())


async def test_people_get_every_row_though_the_model_sees_few(connect, path):
    route = await connect(path)
    answer = await route.ask(
        "list them",
        ("query", "SELECT a.id FROM orders a, orders b, orders c, orders d"),
        ("say", "Here they are."),
    )
    assert len(answer.parts[0].result.rows) == 8**4
    assert "claim nothing about the rest" in route.sent()


async def test_a_look_at_the_data_doesnt_replace_the_answer(connect, path):
    route = await connect(path)
    answer = await route.ask(
        "revenue?", ("query", TOTAL), ("query", BY_REGION, "false"), ("say", "It is 2,041.")
    )
    assert answer.parts[0].result.columns == ["revenue"]


async def test_a_number_with_no_query_behind_it_is_never_given(connect, path):
    answer = await (await connect(path)).ask("revenue?", *[("say", "It is 99,999.")] * 2)
    assert (answer.status, answer.parts, "99,999" in answer.text) == ("failed", [], False)


async def test_a_wrong_number_is_sent_back_once_and_then_replaced(connect, path):
    route = await connect(path)
    answer = await route.ask("revenue?", ("query", TOTAL), ("say", "It is 77,777."), ("say", "It is 88,888."))
    assert "Sent back: 77,777" in route.sent()
    assert (answer.status, "2,041" in answer.text) == ("answered", True)


async def test_an_inflated_sum_is_sent_back(connect, path):
    route = await connect(path)
    unwarned = [("say", "Done.")] if path == "lambda" else []  # the Lambda's agent hears of it after its turn
    answer = await route.ask(
        "revenue?", ("query", INFLATED), *unwarned, ("query", TOTAL), ("say", "It is 2,041.")
    )
    assert "Sent back:" in route.sent()
    assert (answer.parts[0].result.rows, notes(answer)) == ([[Decimal("2041.00")]], [])


async def test_an_agent_stands_by_a_doubted_query_by_replying(connect, path):
    route = await connect(path)
    replies = [("say", "Done.")] * (2 if path == "lambda" else 1)
    answer = await route.ask("revenue?", ("query", INFLATED), *replies)
    assert (answer.status, "inflated" in notes(answer)[0]) == ("answered", True)


async def test_an_agent_that_goes_round_in_circles_is_stopped(connect, path):
    route = await connect(path, limits={"model_calls": 2})
    answer = await route.ask("revenue?", *[("query", "SELECT nothing FROM orders")] * 4, ("say", "No."))
    assert (answer.status, answer.usage.model_calls, "within my budget" in answer.text) == ("failed", 2, True)


async def test_a_metric_needs_no_agent(connect, path, knowledge):
    answer = await (await connect(path, knowledge=knowledge)).ask("revenue by region")
    assert (answer.trust, answer.usage.model_calls) == ("metric", 0)
