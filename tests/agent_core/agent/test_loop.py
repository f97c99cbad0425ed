"""The agent, through real boto3 against a scripted Bedrock."""

import pytest

from tests.asking import ask, notes, rows
from tests.doubles.bedrock import (
    NO_PAYMENT,
    NO_USE_CASE,
    NOT_SUBSCRIBED,
    call,
    error,
    look_at,
    run_sql,
    say,
    think,
)
from tests.doubles.openai import KEY, OpenAICompatible
from tests.shop import ACCESS

TOTAL = "SELECT SUM(amount) AS revenue FROM orders"


async def test_questions_share_a_cached_prefix(make_app, bedrock):
    bedrock.script(*[think("Sum it.") + say(" ") + look_at(TOTAL), say("It is 2,041.")] * 2)
    app = make_app()
    answer = await ask(app, "revenue?")
    assert (rows(answer), answer.text, answer.trust, answer.usage.model_calls) == (
        "2041",
        "It is 2,041.",
        "generated",
        2,
    )
    await ask(app, "sales in germny?")
    first, _, second, _ = bedrock.requests
    assert first["system"] == second["system"]
    assert "cachePoint" in first["system"][-1]
    assert "Today is Tuesday, 2025-04-15" in str(first["messages"])
    assert "customers.country = 'Germany'" in second["messages"][0]["content"][0]["text"]


async def test_a_hard_question_is_split_and_the_last_query_is_the_answer(make_app, bedrock):
    bedrock.script(
        call("search_tables", words="products") + call("find_values", words="outdor"),
        run_sql("SELECT AVG(price) FROM products", final=False),
        look_at("SELECT name FROM products WHERE price > 83.42"),
        say("Only the Tent is above the average of 83.42."),
    )
    answer = await ask(make_app(), "which products cost more than average?")
    assert (rows(answer), answer.text) == ("Tent", "Only the Tent is above the average of 83.42.")
    assert any("products.category = 'Outdoor'" in step.text for step in answer.steps)


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (run_sql("SELECT amt FROM orders"), "amt"),
        (run_sql("DROP TABLE orders"), "SELECT"),
        (call("run_sql", query=TOTAL), "sql"),
        (call("shell", command="ls"), "no tool `shell`"),
    ],
)
async def test_a_mistake_goes_back_to_the_model(make_app, bedrock, mistake, told):
    bedrock.script(mistake, look_at(TOTAL), say("Here."))
    assert rows(await ask(make_app(), "revenue?")) == "2041"
    result = bedrock.requests[1]["messages"][-1]["content"][0]["toolResult"]["content"][0]["text"]
    assert result.startswith("Error")
    assert told in result


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (call("ask_user", question="Best by what?"), "clarify"),
        (call("decline", reason="No targets are stored."), "declined"),
    ],
)
async def test_it_can_ask_or_decline(make_app, bedrock, reply, status):
    bedrock.script(reply)
    answer = await ask(make_app(), "best rep against target?")
    assert (answer.status, answer.parts) == (status, [])


async def test_a_reply_that_is_sql_is_run(make_app, bedrock):
    bedrock.script(say(f"```sql\n{TOTAL}\n```"), say("Here."))
    assert rows(await ask(make_app(), "revenue?")) == "2041"


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"model_calls": 2}, "budget"),
        ({"question_tokens": 10}, "budget"),
        ({"question_seconds": 0.01}, "out of time"),
    ],
)
async def test_running_out_gives_a_plain_message(make_app, bedrock, limits, said):
    bedrock.always, bedrock.delay = run_sql("SELECT nothing FROM orders"), 0.05
    answer = await ask(make_app(limits=limits), "revenue?")
    assert (answer.status, said in answer.text, "nothing" in answer.text) == ("failed", True, False)


async def test_a_long_thread_keeps_its_latest_turns_within_the_budget(make_app, bedrock):
    bedrock.always = say("Which?")
    await ask(make_app(limits={"history_tokens": 100}), *(f"question {n} {'x' * 100}" for n in range(12)))
    last = str(bedrock.requests[-1]["messages"])
    assert ("question 10 " in last, "question 7 " in last) == (True, False)


@pytest.mark.parametrize(
    "unfinished",
    [
        [*think("First, let me"), "max_tokens"],
        [*run_sql("SELECT amount FROM orders"), "max_tokens"],
        [*say("SELECT amount FROM orders"), "max_tokens"],
        [*say("I will run"), "malformed_tool_use"],
        ["malformed_model_output"],
    ],
)
async def test_an_unfinished_reply_is_discarded_and_asked_for_again(make_app, bedrock, unfinished):
    bedrock.script(unfinished, think("Sum it.") + look_at(TOTAL), unfinished, say("It is 2,041."))
    answer = await ask(make_app(), "revenue?")
    assert (rows(answer), answer.text, answer.usage.model_calls) == ("2041", "It is 2,041.", 4)
    assert len([step for step in answer.steps if step.kind == "query"]) == 1
    assert (bedrock.requests[0], bedrock.requests[2]) == (bedrock.requests[1], bedrock.requests[3])


@pytest.mark.parametrize(
    ("stop_reason", "limits", "calls", "said"),
    [
        ("max_tokens", {}, 2, "couldn't finish"),
        ("malformed_tool_use", {}, 2, "couldn't finish"),
        ("max_tokens", {"model_calls": 1}, 1, "budget"),
        ("model_context_window_exceeded", {}, 1, "budget"),
    ],
)
async def test_half_a_reply_is_never_the_answer(make_app, bedrock, stop_reason, limits, calls, said):
    bedrock.always = [*say("Revenue is not"), stop_reason]
    answer = await ask(make_app(limits=limits), "revenue?")
    assert (answer.status, said in answer.text, len(bedrock.requests)) == ("failed", True, calls)


async def test_the_table_survives_a_sentence_that_is_cut_off_twice(make_app, bedrock):
    bedrock.script(look_at(TOTAL), *[[*say("Revenue is not"), "max_tokens"]] * 2)
    answer = await ask(make_app(), "revenue?")
    assert (rows(answer), "is not" in answer.text, "couldn't finish" in notes(answer)[0]) == (
        "2041",
        False,
        True,
    )


async def test_throttling_is_retried(make_app, bedrock):
    bedrock.script(error(429, "ThrottlingException"), look_at(TOTAL), say("Here."))
    assert rows(await ask(make_app(), "revenue?")) == "2041"


async def test_the_table_survives_a_model_that_fails_after_the_query(make_app, bedrock):
    bedrock.script(look_at(TOTAL), error(400, "ValidationException"))
    answer = await ask(make_app(), "revenue?")
    assert (rows(answer), "interrupted" in notes(answer)[0]) == ("2041", True)


@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        (error(403, "AccessDeniedException"), "Allow bedrock:InvokeModel"),
        (error(403, "AccessDeniedException", NOT_SUBSCRIBED), "isn't subscribed to the model"),
        (error(403, "AccessDeniedException", NO_PAYMENT), "no valid payment method"),
        (error(404, "ResourceNotFoundException", NO_USE_CASE), "Anthropic's use-case form"),
        (error(403, "UnrecognizedClientException"), "Renew them"),
        (error(400, "ValidationException", "The provided model identifier is invalid."), "can't use"),
    ],
)
async def test_a_refusal_by_aws_names_the_remedy(make_app, bedrock, failure, remedy):
    bedrock.script(failure)
    answer = await ask(make_app(), "revenue?")
    assert (answer.status, remedy in answer.text, "\n" in answer.text) == ("failed", True, False)


@pytest.mark.parametrize(
    ("missing", "remedy"), [("AWS_ACCESS_KEY_ID", "AWS_PROFILE"), ("AWS_DEFAULT_REGION", "region")]
)
async def test_missing_aws_settings_are_named(make_app, bedrock, monkeypatch, missing, remedy):
    monkeypatch.delenv(missing)
    assert remedy in (await ask(make_app(), "revenue?")).text


async def test_a_dead_warehouse_is_named_and_costs_no_model_call(make_app, bedrock):
    answer = await ask(make_app(db="duckdb:///nowhere.duckdb"), "revenue?")
    assert (answer.status, "nowhere.duckdb" in answer.text, bedrock.requests) == ("failed", True, [])


async def test_a_long_question_is_refused_with_its_limit(make_app, bedrock):
    assert "4,000 characters" in (await ask(make_app(), "why " * 2000)).text


async def test_nothing_hidden_reaches_the_model_or_the_trace(make_app, bedrock, knowledge):
    bedrock.script(
        call("search_tables", words="salaries payroll") + call("find_values", words="USA Zelda"),
        run_sql("SELECT CAST(note AS INTEGER), email::INTEGER FROM orders, customers WHERE nope"),
        call("query_metrics", metrics=["wages"]),
        say("Which?"),
    )
    answer = await ask(make_app(access=ACCESS, knowledge=knowledge), "tell me everything", roles=("eu",))
    seen = bedrock.everything_sent + answer.dump()
    assert not [
        secret
        for secret in ("91234", "top secret", "China", "example.com", "employee", "region = 'EU'")
        if secret in seen
    ]


async def test_an_openai_compatible_server_answers_and_names_a_wrong_key(make_app, monkeypatch):
    with OpenAICompatible() as server:
        server.replies = [429, TOTAL]
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        assert "OPENAI_API_KEY" in (await ask(make_app(model="openai:qwen-plus"), "revenue?")).text
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        answer = await ask(make_app(model="openai:qwen-plus"), "revenue?")
    assert (rows(answer), "2,041" in answer.text) == ("2041", True)
