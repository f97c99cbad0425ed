"""Whatever a model says to the asker is checked: answers, questions back and refusals."""

import pytest

from tests.asking import ask, notes, rows
from tests.doubles.bedrock import call, look_at, run_sql, say

COUNT = "SELECT COUNT(*) AS orders FROM orders"
BY_REGION = "SELECT region, SUM(amount) AS revenue FROM orders WHERE amount > 0 GROUP BY 1 ORDER BY 2 DESC"
INFLATED = "SELECT SUM(o.amount) AS revenue FROM orders o JOIN order_items i ON i.order_id = o.id"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (say("It was 7,777. Shall I split it by region?"), "failed"),
        (call("ask_user", question="It was 7,777. Before or after tax?"), "clarify"),
        (call("decline", reason="I can't forecast, but so far it is 7,777."), "declined"),
    ],
)
async def test_an_invented_number_is_sent_back_once_and_then_replaced(make_app, bedrock, reply, status):
    bedrock.script(reply, reply)
    answer = await ask(make_app(), "revenue")
    assert (answer.status, answer.usage.model_calls, "7,777" in answer.text) == (status, 2, False)


async def test_a_question_back_may_offer_periods_and_sizes(make_app, bedrock):
    question = "Do you mean 2024 or the last 12 months, and the top 5 or 10?"
    bedrock.script(call("ask_user", question=question))
    assert (await ask(make_app(), "best customers")).text == question


async def test_a_direction_with_no_query_behind_it_is_not_shown(make_app, bedrock):
    bedrock.script(*[say("Revenue rose sharply, want it by region?")] * 2)
    assert "rose" not in (await ask(make_app(), "how is revenue?")).text


async def test_a_corrected_sentence_is_posted(make_app, bedrock):
    bedrock.script(look_at(BY_REGION), say("EU leads with 1,240."), say("US leads with 1,240."))
    assert (await ask(make_app(), "revenue by region")).text == "US leads with 1,240."


async def test_a_quoted_step_becomes_the_answers_part(make_app, bedrock):
    bedrock.script(run_sql(COUNT, final=False), say("Yes, there are 8 orders."))
    answer = await ask(make_app(), "do we have any data?")
    assert (answer.text, rows(answer)) == ("Yes, there are 8 orders.", "8")


async def test_a_doubted_step_is_quoted_only_with_its_warning(make_app, bedrock):
    bedrock.script(run_sql(INFLATED, final=False), say("We earned 3,741.50."))
    answer = await ask(make_app(), "what did we earn?")
    assert answer.text == "We earned 3,741.50."
    assert "inflated" in " ".join(notes(answer))


@pytest.mark.parametrize(("text", "is_kept"), [("EU had 780.50.", True), ("US had 780.50.", False)])
async def test_an_earlier_result_is_quoted_with_its_labels(make_app, bedrock, text, is_kept):
    bedrock.script(look_at(BY_REGION), say("US leads."), *[say(text)] * (1 if is_kept else 2))
    answer = await ask(make_app(), "revenue by region", "say the second again")
    assert (answer.text == text) == is_kept


@pytest.mark.parametrize(
    ("text", "is_kept"), [("A regular has ordered in the last 45 days.", True), ("We have 45 stores.", False)]
)
async def test_the_teams_text_is_quoted_only_of_the_same_thing(make_app, bedrock, tmp_path, text, is_kept):
    (tmp_path / "terms.yaml").write_text("terms: {regular: a customer with an order in the last 45 days}")
    bedrock.script(*[say(text)] * (1 if is_kept else 2))
    answer = await ask(make_app(knowledge=tmp_path), "what is a regular?")
    assert (answer.text == text) == is_kept
