"""The peer's side of `benchmarks.speed`, which runs it in vanna's own environment.

Reads a number of questions a line, asks them all at once, and prints the seconds that they took.
vanna needs three model calls for a chart, and gives it as JSON. It talks to no chat platform, and its model is
an object in the same process.
"""

import asyncio
import itertools
import sys
import time

from vanna import Agent, AgentConfig, ToolRegistry
from vanna.core.llm import LlmResponse, LlmService
from vanna.core.tool import ToolCall
from vanna.core.user import RequestContext, User, UserResolver
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.sqlite import SqliteRunner
from vanna.tools import RunSqlTool, VisualizeDataTool

DATABASE, SQL = sys.argv[1:]
NUMBERS = itertools.count()


class ScriptedModel(LlmService):
    async def send_request(self, request):
        await asyncio.sleep(1)
        results = [message.content for message in request.messages if message.role == "tool"]
        if len(results) == 2:
            assert results[1].startswith("Created visualization"), results[1]
            return LlmResponse(content="Here.")
        if not results:
            name, arguments = "run_sql", {"sql": SQL.format(number=next(NUMBERS) % 350)}
        else:
            name, arguments = (
                "visualize_data",
                {"filename": results[0].rpartition("FILENAME: ")[2].strip("*")},
            )
        return LlmResponse(tool_calls=[ToolCall(id=name, name=name, arguments=arguments)])

    async def stream_request(self, request):
        raise NotImplementedError

    async def validate_tools(self, tools):
        return []


class Anyone(UserResolver):
    async def resolve_user(self, request_context):
        return User(id="someone")


async def main():
    tools = ToolRegistry()
    for tool in (RunSqlTool(SqliteRunner(DATABASE)), VisualizeDataTool()):
        tools.register_local_tool(tool, access_groups=[])
    agent = Agent(
        ScriptedModel(), tools, Anyone(), DemoAgentMemory(), config=AgentConfig(stream_responses=False)
    )

    async def ask():
        parts = [part async for part in agent.send_message(RequestContext(), "revenue by country")]
        assert any(part.rich_component.type == "chart" for part in parts)

    for line in sys.stdin:
        started = time.perf_counter()
        await asyncio.gather(*(ask() for _ in range(int(line))))
        print(time.perf_counter() - started, flush=True)


asyncio.run(main())
