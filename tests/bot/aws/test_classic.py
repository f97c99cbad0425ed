import pytest

from agent_core.agent.prompts import prompt_text
from tests.asking import notes
from tests.doubles.classic_agent import AGENT
from tests.shop import ACCESS, EU_ROLE

QUERY = ("query", "SELECT COUNT(*) AS orders FROM orders")
ANSWER = (QUERY, ("say", "Here is the count."))
BASE = {"knowledge_base": {"id": "KB12345678", "data_source": "DS12345678", "s3": "s3://docs"}}
SALARIES = ({"genbi_table": "db.main.salaries"}, "salaries: what each employee is paid")


async def test_a_thread_keeps_its_session_and_another_thread_has_its_own(connect, classic):
    route = await connect("return_control")
    for thread in ("a", "b", "a", "a", None, None):
        await route.ask("how many?", *ANSWER, thread=thread)
    assert [classic.sessions.index(each) for each in classic.sessions] == [0, 1, 0, 0, 4, 5]


async def test_a_session_ends_with_a_change_of_role_or_rules(connect, classic):
    route = await connect("return_control", access=ACCESS)
    for role in ("everything", "eu", "everything", "eu"):
        await route.ask("how many?", *ANSWER, roles=(role,))
    looser = await connect("return_control", access={"roles": {"eu": EU_ROLE | {"mask": []}}})
    await looser.ask("how many?", *ANSWER, roles=("eu",))
    assert len(set(classic.sessions)) == 5


@pytest.mark.parametrize("between", [None, "revenue by region"])
async def test_a_session_ends_with_a_reset(connect, classic, knowledge, between):
    route = await connect("return_control", knowledge=knowledge)
    await route.ask("is that many?", *ANSWER)
    await route.app.threads.forget("C1:1")
    if between:
        assert (await route.ask(between)).trust == "metric"
    await route.ask("is that many?", *ANSWER)
    assert len(set(classic.sessions)) == 2


@pytest.mark.parametrize(
    ("how", "says"),
    [
        ("throttlingException", "is throttled"),
        ("dependencyFailedException", "couldn't use its model, Lambda or Knowledge Base"),
        ("accessDeniedException", "Check the IAM policies"),
        ("internalServerException", "is failing"),
        ("drop", "broke off"),
        ("end", "broke off"),
    ],
)
async def test_an_error_in_mid_stream_is_explained_and_ends_the_session(connect, classic, how, says):
    route = await connect("return_control")
    await route.ask("how many?", *ANSWER)
    answer = await route.ask("and now?", ("fail", how))
    assert (answer.status, says in answer.text, "arn:" in answer.text) == ("failed", True, False)
    assert (await route.ask("and now?", *ANSWER)).status == "answered"
    assert [classic.sessions.index(each) for each in classic.sessions] == [0, 0, 2]


@pytest.mark.parametrize("path", ["return_control", "lambda"])
async def test_an_error_after_the_query_still_gives_its_rows(connect, path):
    answer = await (await connect(path)).ask("how many?", QUERY, ("fail", "throttlingException"))
    assert (answer.parts[0].result.rows, notes(answer)[0].startswith("I was interrupted")) == ([[8]], True)


async def test_the_trace_becomes_steps_and_the_briefing_lasts_one_turn(connect, classic):
    classic.documents = [SALARIES]
    route = await connect("lambda", sync=BASE)
    answer = await route.ask("how many?", ("think", "Count them."), ("retrieve", "pay"), *ANSWER)
    assert [(step.kind, step.text) for step in answer.steps[1:4]] == [
        ("reasoning", "Count them."),
        ("lookup", "Searched the Knowledge Base for “pay”"),
        ("query", "Query returned 1 row"),
    ]
    (request,) = classic.requests
    briefing = request["sessionState"]["promptSessionAttributes"]["briefing"]
    assert (request["inputText"], classic.retrieved) == ("how many?", [SALARIES[1]])
    assert ("order_items" in briefing, "2025-06-01" in briefing, prompt_text("analyst") in briefing) == (
        True,
        True,
        False,
    )


async def test_an_audience_with_rules_retrieves_nothing(connect, classic):
    classic.documents = [SALARIES]
    route = await connect("return_control", access=ACCESS, sync=BASE)
    answer = await route.ask("how many?", QUERY, ("retrieve", "pay"), ("say", "Here it is."), roles=("eu",))
    assert (answer.status, classic.retrieved) == ("answered", [])


@pytest.mark.parametrize("path", ["return_control", "lambda"])
async def test_nothing_is_shown_once_an_unknown_knowledge_base_gets_past_the_rules(connect, classic, path):
    classic.documents = [SALARIES]
    route = await connect(path, access=ACCESS)
    moves = [QUERY, ("retrieve", "pay"), ("think", "There are salaries."), ("say", "See salaries.")]
    answer = await route.ask("how many?", *moves, roles=("eu",))
    assert (answer.status, "Detach it" in answer.text, "salaries" in answer.dump()) == ("failed", True, False)


async def test_a_question_back_and_a_guardrail(connect):
    route = await connect("return_control")
    asked = await route.ask("the best?", ("say", "Name a period, such as 2019.", "ASK_USER"))
    blocked = await route.ask("something rude", QUERY, ("block", "I can't help with that."))
    assert (asked.status, asked.text) == ("clarify", "Name a period, such as 2019.")
    assert (blocked.status, blocked.text, blocked.parts) == ("declined", "I can't help with that.", [])


@pytest.mark.parametrize("access", [None, {"roles": {"eu": {}}}])
async def test_a_lambda_with_other_rules_runs_nothing(connect, classic, access):
    route = await connect("lambda", access=ACCESS, hosted={"access": access})
    answer = await route.ask("how many?", *ANSWER, roles=("eu",))
    assert (answer.status, "Lambda's access rules differ" in answer.text) == ("failed", True)
    assert "data" not in classic.replies[0]


async def test_a_lambda_with_another_store_is_named(connect, tmp_path):
    route = await connect("lambda", hosted={"state": f"sqlite:///{tmp_path}/other.db"})
    assert "the same `state`" in (await route.ask("how many?", *ANSWER)).text


async def test_the_lambdas_rows_pass_through_redis_and_dont_stay(connect, redis_url):
    route = await connect("lambda", state=redis_url)
    assert (await route.ask("how many?", *ANSWER)).parts[0].result.rows == [[8]]
    assert await route.app.store.keys("receipts:") == []


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"model": "bedrock-agent:genbi"}, "must look like bedrock-agent:AGENT/ALIAS"),
        ({"model": "agentcore:genbi"}, "must look like agentcore:arn"),
        ({"model": "agentcore-harness:"}, "must look like agentcore-harness:arn"),
        ({"model": f"bedrock-agent:{AGENT}/0000000000"}, "doesn't exist in this account and region"),
        ({"bedrock": {"guardrail": {"id": "abc", "version": 1}}}, "on the agent itself"),
    ],
)
async def test_a_mistake_in_the_settings_is_named(connect, settings, says):
    answer = await (await connect("return_control", **settings)).ask("how many?")
    assert (answer.status, says in answer.text) == ("failed", True)


def test_the_instructions_are_the_loops_own_and_fit_a_stacks_parameter(genbi):
    printed = genbi("aws", "instructions").stdout
    assert (printed.startswith(prompt_text("analyst")), "executeSql" in printed) == (True, True)
    assert len(printed.encode()) <= 4000


async def test_rows_from_another_warehouse_are_never_shown(connect):
    answer = await (await connect("lambda", hosted={"db": "sqlite:///staging.db"})).ask("how many?", *ANSWER)
    assert (answer.status, "`db` differs from the bot's" in answer.text) == ("failed", True)
