"""When a question ends after one model call, and what the model hands in with its query."""

import json

import pytest

from agent_core.agent.tools import TOOLS, Tool
from agent_core.types.answer import Preview
from agent_core.types.question import Question
from tests.asking import TODAY, ask, notes, rows
from tests.doubles.bedrock import call, look_at, run_sql, say

TOTAL = "SELECT SUM(amount) AS revenue FROM orders"
INFLATED = "SELECT SUM(o.amount) AS revenue FROM orders o JOIN order_items i ON i.order_id = o.id"
BUYERS = (
    "SELECT COUNT(DISTINCT customer_id) AS buyers FROM orders WHERE ordered_on >= '{}' AND ordered_on < '{}'"
)
RECENT_BUYERS = BUYERS.format("2025-01-15", "2025-04-16")


@pytest.mark.parametrize(
    ("replies", "previews"),
    [
        ([run_sql(TOTAL)], 0),
        ([look_at(TOTAL), say("It is 2,041.")], 1),
        ([run_sql(INFLATED), run_sql(TOTAL)], 0),
        ([run_sql(TOTAL, final=False), run_sql(TOTAL)], 0),
        ([run_sql(TOTAL) + call("find_values", words="usa"), say("It is 2,041.")], 1),
    ],
    ids=["ordinary", "look", "doubted", "step", "lookup"],
)
async def test_the_model_is_called_again_only_when_needed(make_app, bedrock, replies, previews):
    bedrock.script(*replies)
    events = []
    answer = await make_app().analyst.answer(Question("revenue?", TODAY), events.append)
    assert (rows(answer), "2,041" in answer.text, notes(answer)) == ("2041", True, [])
    assert answer.usage.model_calls == len(replies)
    assert sum(isinstance(event, Preview) for event in events) == previews


async def test_the_model_words_what_code_cannot(make_app, bedrock):
    bedrock.script(run_sql(TOTAL), say("売上は 2,041 です。"))
    assert (await ask(make_app(), "売上はいくらですか？")).text == "売上は 2,041 です。"


async def test_a_doubted_query_that_is_sent_again_ends_with_its_warning(make_app, bedrock):
    bedrock.script(run_sql(INFLATED), run_sql(INFLATED))
    answer = await ask(make_app(), "revenue?")
    assert (answer.usage.model_calls, "inflated" in " ".join(notes(answer))) == (2, True)


async def test_a_metric_query_takes_one_call_and_a_title(make_app, bedrock, knowledge):
    bedrock.script(call("query_metrics", metrics=["orders"], title="All orders"))
    answer = await ask(make_app(knowledge=knowledge), "how busy were we?")
    assert (rows(answer), answer.trust, answer.parts[0].title) == ("8", "metric", "All orders")


@pytest.mark.parametrize(
    ("start", "end", "title", "is_kept"),
    [
        ("2025-01-15", "2025-04-16", "Buyers, last 90 days", True),
        ("2025-01-15", "2025-04-16", "近90天的买家", True),
        ("2025-01-15", "2025-04-16", "Buyers in the past 3 months", True),
        ("2024-04-01", "2025-04-01", "Buyers, last 12 full months", True),
        ("2025-03-17", "2025-04-14", "Buyers, last 4 weeks", True),
        ("2025-01-15", "2025-04-16", "Buyers, last 30 days", False),
        ("2024-10-01", "2025-01-01", "Buyers, last 3 months", False),
        ("2025-01-15", "2025-04-16", "Buyers in 2024", False),
        ("2025-01-15", "2025-04-16", "Our 7,777 buyers", False),
    ],
)
async def test_a_title_is_shown_only_if_the_query_bears_it_out(make_app, bedrock, start, end, title, is_kept):
    bedrock.script(run_sql(BUYERS.format(start, end), title=title))
    answer = await ask(make_app(), "how many active buyers?")
    assert (answer.parts[0].title == title, answer.usage.model_calls) == (is_kept, 1)


async def test_a_reading_is_shown_and_remembered_with_the_chart_wish(make_app, bedrock):
    reading = "Active means ordered in the last 90 days."
    bedrock.script(
        run_sql(RECENT_BUYERS, title="Active buyers", reading=reading, chart="none"), run_sql(TOTAL)
    )
    app = make_app()
    assert (await ask(app, "how many active buyers?", thread="t")).parts[0].reading == reading
    await ask(app, "and the revenue?", thread="t")
    request = bedrock.requests[1]["messages"][0]["content"][0]["text"]
    assert all(each in request for each in ("“Active buyers”", reading, "Chart asked for: none"))


async def test_a_false_reading_gives_way_to_the_models_reply(make_app, bedrock):
    reply = "4 buyers ordered in the last 90 days."
    bedrock.script(run_sql(RECENT_BUYERS, reading="Active means ordered in the last 30 days."), say(reply))
    answer = await ask(make_app(), "how many active buyers?")
    assert (answer.parts[0].reading, answer.text.startswith(reply)) == ("", True)


@pytest.mark.parametrize("final", [True, False])
async def test_a_query_that_reads_no_table_is_never_an_answer(make_app, bedrock, final):
    bedrock.script(run_sql("SELECT 7777 AS revenue", final=final), *[say("It is 7,777.")] * 2)
    answer = await ask(make_app(), "revenue?")
    assert (answer.status, answer.parts, "7,777" in answer.text) == ("failed", [], False)


async def test_the_model_hears_of_no_tool_that_is_not_offered(make_app, bedrock):
    bedrock.script(call("shell"), run_sql(TOTAL))
    await ask(make_app(), "revenue?")
    assert "query_metrics" not in bedrock.everything_sent


@pytest.mark.parametrize("tool", TOOLS.values())
def test_a_tool_is_described_by_its_own_docstring_alone(tool):
    assert tool.__doc__ not in (None, Tool.__doc__)
    assert Tool.__doc__ not in json.dumps(tool.parameters())
