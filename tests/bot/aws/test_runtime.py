"""The runtime is AWS's own SDK serving genbi's agent, behind a stand-in for AgentCore's front door."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from agent_core.common.errors import ConfigError
from agent_core.settings.models import DEFAULT_MODEL
from agent_core.types.answer import Preview, Progress
from tests.asking import notes
from tests.doubles.agentcore import RUNTIME
from tests.doubles.bedrock import call, error, look_at, say
from tests.servers.process import free_port, wait_until
from tests.shop import ACCESS

COUNT = "SELECT COUNT(*) AS orders FROM orders"
ANSWER = (("query", COUNT), ("say", "Here is the count."))


def test_the_command_serves_agentcores_contract(genbi, defaults, bedrock, agentcore, tmp_path):
    port = free_port()
    agentcore.container = url = f"http://127.0.0.1:{port}"
    (config := tmp_path / "runtime.yaml").write_text(str(defaults))
    command = [
        Path(sys.executable).with_name("genbi"),
        "aws",
        "runtime",
        "--port",
        str(port),
        "--config",
        config,
    ]
    with subprocess.Popen(command) as runtime:
        try:
            assert wait_until(lambda: requests.get(f"{url}/ping", timeout=5)).json()["status"] == "Healthy"
            assert requests.post(f"{url}/invocations", json={"prompt": "hi"}, timeout=5).status_code == 400
            bedrock.script(look_at(COUNT), say("There are 8."))
            assert "There are 8." in genbi("ask", "how many?", model=f"agentcore:{RUNTIME}").stdout
        finally:
            runtime.terminate()


async def test_a_runtime_cant_call_a_runtime(connect):
    with pytest.raises(ConfigError, match="needs a model of its own"):
        await connect("runtime", hosted={"model": f"agentcore:{RUNTIME}"})


async def test_the_table_arrives_before_the_sentence(connect, bedrock):
    shown, events = asyncio.Event(), []

    async def later(_):
        await shown.wait()
        return say("There are 8.")

    def listen(event):
        events.append(event)
        if isinstance(event, Preview):
            bedrock.loop.call_soon_threadsafe(shown.set)

    route = await connect("runtime", limits={"question_seconds": 30})
    assert (await route.ask("how many?", ANSWER[0], ("raw", later), listener=listen)).text == "There are 8."
    assert Progress("Running a query") in events


async def test_a_metrics_recipe_comes_back_for_the_follow_up(connect, knowledge):
    route = await connect("runtime", knowledge=knowledge)
    await route.ask("how busy were we?", ("raw", call("query_metrics", metrics=["orders"])))
    answer = await route.ask("by region")
    assert (answer.trust, answer.usage.model_calls, len(answer.parts[0].result.rows)) == ("metric", 0, 4)


async def test_each_thread_and_role_has_its_session(connect, agentcore):
    route = await connect("runtime", access=ACCESS)
    for thread, role in [("a", "eu"), ("a", "eu"), ("a", "everything"), ("b", "eu")]:
        await route.ask("how many?", *ANSWER, thread=thread, roles=(role,))
    assert [agentcore.sessions.index(each) for each in agentcore.sessions] == [0, 0, 2, 3]


async def test_a_runtime_with_other_rules_asks_no_model(connect, bedrock):
    route = await connect("runtime", access=ACCESS, hosted={"access": {"roles": {"eu": {}}}})
    answer = await route.ask("how many?", roles=("eu",))
    assert ("runtime's access rules differ" in answer.text, bedrock.requests) == (True, [])


async def test_the_models_failure_there_is_told_here(connect):
    answer = await (await connect("runtime")).ask("how many?", ("raw", error(403, "AccessDeniedException")))
    assert (answer.status, DEFAULT_MODEL.partition(":")[2] in answer.text) == ("failed", True)


async def test_a_break_in_mid_stream_keeps_the_rows_that_came(connect, agentcore):
    agentcore.drops_at = b"Here is the count."
    answer = await (await connect("runtime")).ask("how many?", *ANSWER)
    assert (answer.parts[0].result.rows, "broke off its reply" in notes(answer)[0]) == ([[8]], True)


async def test_stopping_the_question_stops_the_query_there(connect, shop_url):
    route, running = await connect("runtime", db=shop_url), asyncio.Event()
    endless = "SELECT SUM(a.range * b.range) FROM range(9000000) AS a, range(9000000) AS b"
    listener = lambda event: event == Progress("Running a query") and running.set()  # noqa: E731
    asking = asyncio.create_task(route.ask("how many?", ("query", endless), listener=listener))
    await running.wait()
    asking.cancel()
    for _ in range(600):
        if outcomes := [each.outcome async for each in route.app.audit.since() if each.sql == endless]:
            break
        await asyncio.sleep(0.05)
    assert outcomes == ["stopped"]


async def test_rows_from_another_warehouse_are_never_shown(connect):
    answer = await (await connect("runtime", hosted={"db": "sqlite:///staging.db"})).ask("how many?")
    assert (answer.status, "`db` differs from the bot's" in answer.text) == ("failed", True)
