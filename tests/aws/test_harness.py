import pytest

from tests.doubles.bedrock import call, run_sql, say, think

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
    moves = [("raw", call("query_metrics", metrics=["orders"])), ("say", "There are 8.")]
    assert (await route.ask("how busy were we?", *moves)).trust == "metric"


@pytest.mark.parametrize(
    ("reply", "status", "says"),
    [
        ([*say("Half a sen"), "internalServerException"], "failed", "is failing"),
        ([*say("Half a sen"), "runtimeClientError"], "failed", "Check its log in CloudWatch"),
        ([*say("Half a sen"), "drop"], "failed", "broke off"),
        ([*run_sql(COUNT), "end"], "failed", "broke off"),
        ([*run_sql(COUNT), "max_tokens"], "failed", "gave no answer"),
        (["timeout_exceeded"], "failed", "within my budget"),
        ([*say("Not that."), "content_filtered"], "declined", "Not that."),
        (call("shell", command="date"), "failed", "a tool that isn't genbi's"),
    ],
)
async def test_a_reply_that_ends_badly_runs_nothing(connect, reply, status, says):
    answer = await (await connect("harness")).ask("how many?", ("raw", reply))
    assert (answer.status, says in answer.text) == (status, True)
    assert not [step for step in answer.steps if step.kind == "query"]
