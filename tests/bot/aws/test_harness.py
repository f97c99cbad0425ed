import pytest

from tests.bot.aws.stack import Deployment
from tests.doubles.bedrock import NO_USE_CASE, NOT_SUBSCRIBED, call, run_sql, say, think

COUNT = "SELECT COUNT(*) AS orders FROM orders"


async def test_reasoning_and_several_calls_go_back_whole_but_for_blank_text(connect, agentcore):
    first = [
        *think("Look first, then count."),
        *say(" "),
        *call("find_values", words="germany"),
        *run_sql(COUNT),
    ]
    answer = await (await connect("harness")).ask("how many?", ("blocks", *first), ("say", "There are 8."))
    assert (answer.text, answer.usage.input_tokens, answer.usage.cached_tokens) == (
        "There are 8.",
        1800,
        1200,
    )
    assert [step.text for step in answer.steps if step.kind == "reasoning"] == ["Look first, then count."]
    assert len(agentcore.requests[1]["messages"][1]["content"]) == 2


async def test_no_session_or_memory_outlives_a_question(connect, agentcore):
    route = await connect("harness")
    asked = await route.ask("the best?", ("raw", call("ask_user", question="By what?")))
    answer = await route.ask("by count", ("query", COUNT), ("say", "There are 8."))
    assert (asked.status, answer.status) == ("clarify", "answered")
    assert [request["actorId"] for request in agentcore.requests] == agentcore.sessions
    assert [agentcore.sessions.index(each) for each in agentcore.sessions] == [0, 1, 1]


async def test_metrics_are_a_tool_there_too(connect, knowledge):
    route = await connect("harness", knowledge=knowledge)
    moves = [("raw", call("query_metrics", metrics=["orders"], look=True)), ("say", "There are 8.")]
    assert (await route.ask("how busy were we?", *moves)).trust == "metric"


@pytest.mark.parametrize(
    ("reply", "status", "says"),
    [
        ([*say("Half a sen"), "internalServerException"], "failed", "is failing"),
        ([*say("Half a sen"), "runtimeClientError"], "failed", "Check its log in CloudWatch"),
        ([*say("Half a sen"), "drop"], "failed", "broke off"),
        ([*run_sql(COUNT), "end"], "failed", "broke off"),
        (["model_context_window_exceeded"], "failed", "within my budget"),
        (["timeout_exceeded"], "failed", "within my budget"),
        ([*say("Not that."), "content_filtered"], "declined", "Not that."),
        (call("shell", command="date"), "failed", "a tool that isn't genbi's"),
    ],
)
async def test_a_reply_that_ends_badly_runs_nothing(connect, reply, status, says):
    answer = await (await connect("harness")).ask("how many?", ("raw", reply))
    assert (answer.status, says in answer.text) == (status, True)
    assert not [step for step in answer.steps if step.kind == "query"]


@pytest.mark.parametrize("path", ["harness", "runtime"])
@pytest.mark.parametrize("stop_reason", ["max_tokens", "malformed_tool_use"])
async def test_an_unfinished_reply_runs_nothing_and_gets_one_more_try(connect, path, stop_reason):
    route, unfinished = await connect(path), ("raw", [*run_sql("SELECT id FROM orders"), stop_reason])
    answer = await route.ask("how many?", unfinished, ("query", COUNT), ("say", "There are 8."))
    assert (answer.text, answer.parts[0].result.rows, answer.usage.model_calls) == ("There are 8.", [[8]], 3)
    answer = await route.ask("and now?", unfinished, unfinished)
    assert (answer.status, "couldn't finish" in answer.text) == ("failed", True)
    assert not [step for step in answer.steps if step.kind == "query"]


@pytest.mark.parametrize(
    ("message", "says"), [(NOT_SUBSCRIBED, "isn't subscribed"), (NO_USE_CASE, "use-case form")]
)
async def test_an_account_without_model_access_is_told_the_remedy(connect, monkeypatch, message, says):
    monkeypatch.setattr("tests.doubles.event_stream.ERROR_MESSAGE", message)
    harness, classic = await connect("harness"), await connect("return_control")
    assert says in (await harness.ask("how many?", ("raw", ["runtimeClientError"]))).text
    assert says in (await classic.ask("how many?", ("fail", "accessDeniedException"))).text


@pytest.mark.parametrize(
    ("parameters", "max_tokens", "sent"),
    [
        ({}, 16_000, {"outputConfig"}),
        ({"GuardrailId": "abc"}, 16_000, {"outputConfig", "guardrailConfig"}),
        ({"ModelId": "amazon.nova-pro-v1:0"}, 4096, set()),
    ],
)
def test_the_stack_sets_an_effort_only_for_a_model_that_takes_one(parameters, max_tokens, sent):
    model = Deployment(Agent="harness", **parameters).resources["Harness"]["Model"]["BedrockModelConfig"]
    assert (model["MaxTokens"], set(model.get("AdditionalParams", ()))) == (max_tokens, sent)


@pytest.mark.parametrize("path", ["harness", "runtime"])
async def test_one_call_gives_parts_with_what_the_model_and_the_checks_said_of_them(connect, path):
    first_two = "SELECT name, price FROM products ORDER BY price DESC LIMIT 2"
    queries = run_sql(COUNT, title="Orders") + run_sql(
        first_two, title="Dearest", reading="Dear means list price."
    )
    answer = await (await connect(path)).ask("orders, and the dearest products", ("raw", queries))
    assert [(part.title, part.reading, part.is_limited) for part in answer.parts] == [
        ("Orders", "", False),
        ("Dearest", "Dear means list price.", True),
    ]
    assert answer.usage.model_calls == 1


@pytest.mark.parametrize("path", ["harness", "runtime"])
async def test_a_missing_part_and_a_cited_source_reach_the_asker(connect, path):
    route = await connect(path)
    queries = run_sql(COUNT, title="Orders") + run_sql("SELECT nothing FROM orders", title="Returns")
    answer = await route.ask("orders, and returns", ("raw", queries), ("say", "There are 8."))
    assert "“Returns”" in answer.notes[0]
    answer = await route.ask(
        "from where?", ("raw", call("explain", text="From the orders.", cites=["orders"]))
    )
    assert (answer.status, answer.cites) == ("answered", ["orders"])
