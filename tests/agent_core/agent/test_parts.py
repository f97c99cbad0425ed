"""Several final queries are the parts of one answer."""

import asyncio

import pytest

from agent_core.agent.parts import place
from agent_core.agent.state import PartSlot, ProposedResult
from agent_core.agent.sub_questions import sub_question
from tests.asking import ask, notes
from tests.doubles.bedrock import call, error, look_at, run_sql, say

COUNT = "SELECT COUNT(*) AS orders FROM orders"
TOTAL = "SELECT SUM(amount) AS revenue FROM orders"
UNITS = "SELECT SUM(quantity) AS units FROM order_items"
INFLATED = "SELECT SUM(o.amount) AS revenue FROM orders o JOIN order_items i ON i.order_id = o.id"
BROKEN = "SELECT SUM(amt) FROM orders"
MISSING = "I couldn't work out “Revenue”, so it is missing from this answer."


def parts(**queries):
    return [block for title, sql in queries.items() for block in run_sql(sql, title=title)]


def figures(answer):
    return [(part.title, float(part.result.rows[0][0])) for part in answer.parts]


def slot(text):
    """`title:query`, ending in ! if it awaits a correction."""
    title, _, request = text.rstrip("!").partition(":")
    return PartSlot(title, request, ProposedResult(None, is_sent_back=text.endswith("!")))


@pytest.mark.parametrize(
    ("before", "incoming", "after"),
    [
        ("", "A:1 B:2", "1 2"),
        (":1", ":2", "2"),
        ("A:1", ":2", "2"),
        (":1", "A:2", "2"),
        ("A:1", "B:2", "1 2"),
        ("A:1 B:2", "a:3", "3 2"),
        ("A:1 B:2! C:3", "Renamed:4", "1 4 3"),
        ("A:1! B:2!", "B:3", "1 3"),
        ("A:1! B:2", "New:3 A:4", "4 2 3"),
        (":1! :2", ":2 :3", "3 2"),
        (":1 :2", ":3", "1 2 3"),
        (":1 :2", ":3 :4", "3 4"),
    ],
)
def test_later_queries_replace_or_add_parts(before, incoming, after):
    placed = place([*map(slot, before.split())], [*map(slot, incoming.split())])
    assert [each.request for each in placed] == after.split()


@pytest.mark.parametrize(
    ("question", "titles", "expected"),
    [
        ("revenue and orders in 2024", "Both", "revenue and orders in 2024"),
        ("an overview of 2024", "Revenue|Orders", "an overview of 2024|an overview of 2024"),
        ("top 5 last year, and this month's trend?", "|", "top 5 last year|this month's trend"),
        (
            "orders over 1,000 in May and revenue in June",
            "Revenue|Orders",
            "revenue in June|orders over 1,000 in May",
        ),
        ("units in 2024 and 2025; refunds today", "Units|Refunds", "units in 2024 and 2025|refunds today"),
        (
            "an overview of March, plus the trend",
            "Units|Orders|Trend",
            "an overview of March|an overview of March|the trend",
        ),
        ("去年的销售额，以及本月的订单数", "销售额|订单数", "去年的销售额|本月的订单数"),
    ],
)
def test_each_part_answers_its_own_words(question, titles, expected):
    titles = titles.split("|")
    assert [sub_question(question, titles, each) for each in range(len(titles))] == expected.split("|")


@pytest.mark.parametrize(("month", "is_doubted"), [(3, False), (2, True)])
async def test_each_part_is_held_to_its_own_period(make_app, bedrock, month, is_doubted):
    during = "{} WHERE ordered_on >= '{}-01' AND ordered_on < '{}-01'".format
    orders, revenue = (
        during(COUNT, "2024-01", "2025-01"),
        during(TOTAL, f"2025-0{month}", f"2025-0{month + 1}"),
    )
    bedrock.script(parts(Orders=orders, Revenue=revenue), say("Here."))
    answer = await ask(make_app(), "orders last year, and revenue last month")
    assert [bool(part.notes) for part in answer.parts] == [False, is_doubted]


@pytest.mark.parametrize(
    ("question", "doubted"),
    [
        ("In 2025, how many orders were there and what was the revenue?", [True, True]),
        ("For 2025: orders and revenue", [True, True]),
        ("how many orders and revenue in 2025?", [True, True]),
        ("2025年的订单数和销售额", [True, True]),
        ("How many orders are there, and what was the revenue in 2025?", [False, True]),
    ],
)
async def test_a_shared_period_holds_for_every_part(make_app, bedrock, question, doubted):
    bedrock.script(parts(Orders=COUNT, Revenue=TOTAL), say("Here."))
    assert [bool(part.notes) for part in (await ask(make_app(), question)).parts] == doubted


async def test_a_figure_that_was_corrected_under_a_new_title_is_dropped(make_app, bedrock):
    paid = f"{TOTAL} WHERE status = 'paid'"
    bedrock.script(look_at(TOTAL, title="Revenue"), parts(Paid=paid), say("Paid revenue is 1,921.00."))
    assert figures(await ask(make_app(), "show paid amount")) == [("Paid", 1921)]


async def test_untitled_parts_of_a_compound_question_are_both_kept(make_app, bedrock):
    bedrock.script(look_at(COUNT), run_sql(UNITS), say("There are 8 orders and 18 units."))
    assert figures(await ask(make_app(), "show orders and units")) == [("Orders", 8), ("Units", 18)]


@pytest.mark.parametrize(
    ("sql", "caption", "is_kept"),
    [
        (TOTAL, "Paid revenue", False),
        (TOTAL, "Revenue in Germany", False),
        (TOTAL, "Only paid orders are counted.", False),
        (TOTAL, "Revenue, including refunded orders", True),
        (f"{TOTAL} WHERE status = 'paid'", "Paid revenue", True),
        (f"{TOTAL} WHERE status = 'paid'", "Revenue, without refunded orders", True),
    ],
)
async def test_a_caption_may_not_claim_a_filter_that_the_query_lacks(
    make_app, bedrock, sql, caption, is_kept
):
    bedrock.script(run_sql(sql, title=caption, reading=caption), say("Here."))
    (part,) = (await ask(make_app(), "sum of amounts")).parts
    assert [part.title == caption, part.reading == caption] == [is_kept] * 2


async def test_parts_run_together_and_keep_their_order(make_app, bedrock, monkeypatch):
    app, second_is_done = make_app(), asyncio.Event()
    run = app.gate.run

    async def first_waits_for_second(sql, *arguments, **options):
        if sql == COUNT:
            await second_is_done.wait()
        executed = await run(sql, *arguments, **options)
        if sql == TOTAL:
            second_is_done.set()
        return executed

    monkeypatch.setattr(app.gate, "run", first_waits_for_second)
    bedrock.script(parts(Orders=COUNT, Revenue=TOTAL))
    answer = await asyncio.wait_for(ask(app, "orders, and revenue"), 60)
    assert (figures(answer), answer.usage.model_calls) == ([("Orders", 8), ("Revenue", 2041)], 1)


@pytest.mark.parametrize(
    "mistake",
    [
        parts(Revenue=BROKEN),
        parts(Revenue=INFLATED),
        parts(Revenue="SELECT 1"),
        call("run_sql", title="Revenue"),
    ],
    ids=["fails", "doubted", "no table", "no sql"],
)
async def test_a_corrected_part_takes_its_place(make_app, bedrock, mistake):
    bedrock.script(parts(Orders=COUNT) + mistake + parts(Units=UNITS), parts(Revenue=TOTAL))
    answer = await ask(make_app(), "an overview")
    assert (figures(answer), notes(answer)) == ([("Orders", 8), ("Revenue", 2041), ("Units", 18)], [])
    assert sum(step.sql.startswith("SELECT\n  COUNT") for step in answer.steps) == 1


async def test_each_part_is_sent_back_for_its_own_fault(make_app, bedrock):
    paid = f"{INFLATED} WHERE o.status = 'paid'"
    bedrock.script(parts(Revenue=INFLATED, Paid=paid), parts(Revenue=TOTAL), say("Here."))
    answer = await ask(make_app(), "an overview")
    assert str(bedrock.requests[1]["messages"][-1]).count("Sent back") == 2
    assert [bool(part.notes) for part in answer.parts] == [False, True]


@pytest.mark.parametrize(
    ("later", "also_said"),
    [
        ([say("There are 8 orders.")], ""),
        ([say("Shall I try again?")], ""),
        ([call("decline", reason="No amounts are stored.")], "No amounts are stored."),
        ([parts(Revenue=BROKEN)] * 2, "budget"),
        ([error(400, "ValidationException")], "interrupted"),
    ],
)
async def test_a_part_that_never_works_is_named(make_app, bedrock, later, also_said):
    bedrock.script(parts(Orders=COUNT, Revenue=BROKEN), *later)
    answer = await ask(make_app(limits={"model_calls": 3}), "orders, and revenue")
    assert (answer.status, figures(answer), answer.notes) == ("answered", [("Orders", 8)], [MISSING])
    assert also_said in " ".join(notes(answer))


async def test_a_missing_parts_title_is_checked_too(make_app, bedrock):
    bedrock.script(parts(Orders=COUNT) + run_sql(BROKEN, title="Revenue of 7,777"), say("Here."))
    assert "work out part 2 of" in notes(await ask(make_app(), "orders, and revenue"))[0]


async def test_a_fifth_part_is_named_and_not_run(make_app, bedrock):
    counts = {title: f"{COUNT} WHERE id > {n}" for n, title in enumerate(("North", "South", "East", "West"))}
    bedrock.script(parts(**counts, Revenue=TOTAL), say("Here."))
    answer = await ask(make_app(), "an overview")
    assert (len(answer.parts), answer.notes) == (4, [MISSING])
    assert not [step for step in answer.steps if "SUM" in step.sql]


async def test_a_part_may_build_on_one_that_the_model_looked_at(make_app, bedrock):
    bedrock.script(look_at(COUNT, title="Orders"), parts(Revenue=TOTAL), say("8 orders brought in 2,041."))
    answer = await ask(make_app(), "an overview")
    assert (len(answer.parts), answer.text) == (2, "8 orders brought in 2,041.")


async def test_a_refusal_beside_a_query_keeps_the_result(make_app, bedrock):
    reply = "There are 8 orders. I can't forecast."
    bedrock.script(parts(Orders=COUNT) + call("decline", reason="I can't forecast."), say(reply))
    answer = await ask(make_app(), "orders, and a forecast")
    assert (figures(answer), answer.text) == ([("Orders", 8)], reply)


async def test_a_follow_up_sees_every_part(make_app, bedrock):
    bedrock.script(parts(Orders=COUNT, Units=UNITS), run_sql(TOTAL))
    await ask(make_app(), "an overview", "the second, as revenue")
    request = bedrock.requests[1]["messages"][0]["content"][0]["text"]
    assert all(each in request for each in ("SQL for “Orders”", "SQL for “Units”", "SUM(quantity)"))


@pytest.mark.parametrize(
    ("third", "said"),
    [
        (parts(Revenue=TOTAL, Orders=COUNT), []),
        (parts(Orders=COUNT), ["Only 2 of 3 tries gave this result."] * 2),
        (
            call("explain", text="Orders are in one table.", cites=["orders"]),
            ["Only 2 of 3 tries gave this result."] * 2,
        ),
    ],
)
async def test_tries_agree_on_the_same_parts_in_any_order(make_app, bedrock, third, said):
    bedrock.script(third, *(parts(Orders=COUNT, Revenue=TOTAL) for _ in range(2)))
    answer = await ask(make_app(candidates=3), "orders, and revenue")
    assert (sorted(figures(answer)), notes(answer)) == ([("Orders", 8), ("Revenue", 2041)], said)
