"""What is sent back to the model once, and what the asker is told if it stays."""

import pytest

from agent_core.trusted.verified.store import VerifiedQuery
from agent_core.types.answer import Preview
from agent_core.types.question import Question
from tests.asking import TODAY, ask, notes, rows
from tests.doubles.bedrock import error, look_at, run_sql, say
from tests.shop import ACCESS

ITEMS = "FROM orders o JOIN order_items i ON i.order_id = o.id"
TOTAL = "SELECT SUM(amount) AS revenue FROM orders"
BY_REGION = "SELECT region, SUM(amount) AS revenue FROM orders WHERE amount > 0 GROUP BY 1 ORDER BY 2 DESC"


@pytest.mark.parametrize(
    ("question", "sql", "advice", "warning"),
    [
        ("revenue", f"SELECT SUM(o.amount) {ITEMS}", "once for each matching row of order_items", "inflated"),
        (
            "revenue",
            f"SELECT AVG(amount) {ITEMS} JOIN products p ON p.id = i.product_id",
            "Aggregate before",
            "skewed",
        ),
        (
            "revenue",
            f"WITH t AS (SELECT SUM(CASE WHEN i.quantity > 0 THEN o.amount END) s {ITEMS}) FROM t",
            "once for",
            "inflated",
        ),
        (
            "buyers",
            "SELECT COUNT(*) FROM customers WHERE country = 'germany'",
            "nearest values: 'Germany'",
            "no country “germany”",
        ),
        (
            "buyers",
            "SELECT COUNT(*) FROM customers WHERE country IN ('France', 'Spain')",
            "never holds 'Spain'",
            "Spain",
        ),
        (
            "revenue",
            f"WITH t AS (SELECT o.amount AS paid {ITEMS}) SELECT SUM(paid) FROM t",
            "once for",
            "inflated",
        ),
        ("revenue in March 2025", f"{TOTAL} WHERE year(ordered_on) = 2025", "“march 2025”", "march 2025"),
        (
            "buyers who aren't French",
            "SELECT COUNT(*) FROM customers WHERE country NOT LIKE '%French%'",
            "never holds",
            "French",
        ),
        ("revenue last year", TOTAL, "names the period “last year”", "last year"),
        ("revenue in 2024", f"{TOTAL} WHERE ordered_on >= '2025-01-01'", "“2024”", "2024"),
        ("revenue in the past 30 days", TOTAL, "past 30 days", "past 30 days"),
        ("big orders", "SELECT id FROM orders WHERE amount > 9 AND amount < 5", "No row can", "No row could"),
    ],
)
async def test_a_doubt_is_sent_back_once_and_then_shown(make_app, bedrock, question, sql, advice, warning):
    bedrock.script(run_sql(sql), look_at(sql), say("Here."))
    answer = await ask(make_app(), question)
    assert advice in bedrock.requests[1]["messages"][-1]["content"][0]["toolResult"]["content"][0]["text"]
    assert answer.status == "answered"
    assert warning in " ".join(notes(answer))


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT SUM(i.quantity * p.price) {ITEMS} JOIN products p ON p.id = i.product_id",
        "SELECT c.country, SUM(o.amount) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY 1",
        "SELECT SUM(o.amount) FROM orders o JOIN (SELECT order_id, SUM(quantity) q FROM order_items GROUP BY 1) i ON i.order_id = o.id",
        f"SELECT SUM(amount) FROM (SELECT DISTINCT o.id, o.amount {ITEMS})",
        f"SELECT SUM(quantity) FROM (SELECT i.quantity, o.amount {ITEMS})",
        "SELECT SUM(amount) FROM orders WHERE id IN (SELECT order_id FROM order_items)",
        f"SELECT MAX(o.amount), SUM(CASE WHEN o.status = 'paid' THEN i.quantity END) {ITEMS}",
        "SELECT COUNT(*) FROM customers WHERE country LIKE 'Fr_n%'",
        "SELECT COUNT(*) FROM customers WHERE lower(country) = 'germany'",
    ],
)
async def test_a_sound_query_goes_straight_through(make_app, bedrock, sql):
    bedrock.script(look_at(sql), say("Here."))
    answer = await ask(make_app(), "how much?")
    assert (answer.status, notes(answer), answer.usage.model_calls) == ("answered", [], 2)


async def test_a_result_that_was_sent_back_is_never_previewed(make_app, bedrock):
    bedrock.script(run_sql(f"SELECT SUM(o.amount) {ITEMS}"), look_at(TOTAL), say("Here."))
    events = []
    await make_app().analyst.answer(Question("revenue", TODAY), events.append)
    assert [rows(event.answer) for event in events if isinstance(event, Preview)] == ["2041"]


@pytest.mark.parametrize(
    "sentence",
    [
        "US leads with $1,240.00, ahead of EU at 780.50.",
        "US has 61% of the 2,041 total across 3 regions.",
        "US is 459.5 ahead of EU, or 59% more, at about 1.2K.",
        "As of 15 April 2025, early in Q2, US leads.",
        "Die USA führen mit 1.240,00.",
        "美国最高，约0.12万。",
    ],
)
async def test_a_sentence_whose_numbers_follow_from_the_result_stands(make_app, bedrock, sentence):
    bedrock.script(look_at(BY_REGION), say(sentence))
    assert (await ask(make_app(), "revenue by region")).text == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "US leads with 1,420.",
        "US has 75% of it.",
        "US leads with 1.2 million.",
        "美国为1420元",
        "It was $15 million.",
        "Up 15%.",
        "US placed 15 orders.",
    ],
)
async def test_an_unfounded_number_gives_way_to_a_plain_sentence(make_app, bedrock, sentence):
    bedrock.script(look_at(BY_REGION), say(sentence), say(sentence))
    assert (await ask(make_app(), "revenue by region")).text.startswith("US has the highest revenue")


async def test_a_number_with_no_query_behind_it_is_not_shown(make_app, bedrock):
    bedrock.script(say("Revenue was 5,000."), say("Revenue was 5,000."))
    answer = await ask(make_app(), "revenue")
    assert (answer.status, "5,000" in answer.text) == ("failed", False)


@pytest.mark.parametrize(
    ("sql", "counted"),
    [
        (TOTAL, "From orders, with no filters."),
        (
            "SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.region = c.region",
            "From orders, customers, where order region is customer region.",
        ),
        (
            "SELECT c.id FROM customers c ANTI JOIN orders o ON c.id = o.customer_id",
            "From customers, orders, where there is no match in orders.",
        ),
        (
            "SELECT id FROM customers EXCEPT SELECT customer_id FROM orders",
            "From customers, orders, without the rows that a second query finds.",
        ),
        (f"{TOTAL} USING SAMPLE 3 ROWS", "From orders, from a sample of the rows."),
        (
            f"{TOTAL} WHERE strftime(ordered_on, '%Y') = '2025'",
            "From orders, where ordered on is 2025-01-01 to 2025-12-31.",
        ),
        (
            "SELECT * FROM (SELECT id, amount FROM orders WHERE amount > 1) ORDER BY 2 DESC LIMIT 1 OFFSET 1",
            "From orders, where amount is over 1; top 1 by column 2 after skipping 1.",
        ),
        (
            f"{TOTAL} WHERE customer_id NOT IN (SELECT id FROM customers WHERE country = 'USA')",
            "From orders, customers, where there is no match in customers (country is USA).",
        ),
        (
            "SELECT COUNT(*) FILTER (status = 'paid'), SUM(CASE region WHEN 'EU' THEN 1 END) FROM orders",
            "From orders, partly where status is paid; partly where region is EU.",
        ),
        (
            f"{TOTAL} WHERE ordered_on < DATE '2025-01-01' AND NOT status IN ('pending', 'refunded')",
            "From orders, where ordered on is before 2025-01-01; status is not pending or refunded.",
        ),
        (
            f"SELECT o.id {ITEMS} AND i.quantity >= 2 WHERE region = 'EU' OR note IS NULL LIMIT 3",
            "From orders, order_items, where (region is EU or note is empty); quantity is at least 2; only 3 of the rows.",
        ),
    ],
)
async def test_what_was_counted_is_read_off_the_sql(make_app, bedrock, sql, counted):
    bedrock.script(look_at(sql), say("Here."))
    assert (await ask(make_app(), "how much?")).parts[0].counted == counted


async def test_a_verified_query_is_an_example_only_for_roles_that_may_see_it(make_app, bedrock):
    app = make_app(access=ACCESS)
    await app.verified.add(
        VerifiedQuery(
            question="Orders with a secret note", sql="SELECT id FROM orders WHERE note = 'top secret'"
        )
    )
    bedrock.always = say("Which?")
    await ask(app, "orders with any note", roles=("eu",))
    assert "secret" not in bedrock.everything_sent
    await ask(app, "orders with any note")
    assert "SQL: SELECT id FROM orders WHERE note" in bedrock.everything_sent


def candidates(*queries):
    waiting = list(queries)

    def reply(request):
        if len(request["messages"]) > 1:
            return say("Here.")
        return look_at(query) if (query := waiting.pop()) else error(400, "ValidationException")

    return reply


@pytest.mark.parametrize(
    ("others", "status", "said"),
    [
        ([TOTAL, "SELECT 'all', SUM(amount) + 0.001 FROM orders"], "answered", "Here. "),
        ([TOTAL, f"{TOTAL} WHERE status = 'paid'"], "answered", "Only 2 of 3"),
        ([TOTAL, None], "answered", "Only 2 of 3"),
        ([f"{TOTAL} WHERE region = 'EU'", f"{TOTAL} WHERE status = 'paid'"], "clarify", "status is paid"),
        (
            [TOTAL.replace("SUM", "AVG"), TOTAL.replace("SUM", "MAX")],
            "clarify",
            "The average amount. From",
        ),
    ],
)
async def test_candidates_are_compared_by_result(make_app, bedrock, others, status, said):
    bedrock.always = candidates(TOTAL, *others)
    answer = await ask(make_app(candidates=3), "revenue")
    assert answer.status == status
    assert said in f"{answer.text} {' '.join(notes(answer))}"
