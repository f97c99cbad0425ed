"""genbi's own agent: ask the model, run the tools that it calls, and repeat until there is an answer."""

import re

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from agent_core.agent.budget import OverBudget, check_budget
from agent_core.agent.conclusion import blocked, conclude
from agent_core.agent.models.base import ChatModel
from agent_core.agent.prompt import build_prompt
from agent_core.agent.run import AgentRun, Reply
from agent_core.agent.tools import TOOLS, RunSql, call_tools, tools_for
from agent_core.agent.unfinished import UnfinishedReply, note_retry
from agent_core.settings.limits import Limits
from agent_core.types.answer import Progress, Step

_FENCED_SQL = re.compile(r"```(?:sql\w*)?\s*((?:SELECT|WITH)\b.*?)```", re.DOTALL | re.IGNORECASE)
_BARE_SQL = re.compile(r"(SELECT\s.*|select\s.*\sfrom\s.*|(?i:WITH\s.*\sAS\s*\(\s*SELECT\s.*))", re.DOTALL)
_DEFINITIONS = {
    name: ToolDefinition(
        name=name, description=tool.__doc__, parameters_json_schema=tool.parameters(), strict=False
    )
    for name, tool in TOOLS.items()
}


class ToolAgent:
    """An agent that calls a chat model in a loop, and runs the tools that it asks for."""

    def __init__(self, model: ChatModel, limits: Limits) -> None:
        self._model = model
        self._limits = limits

    async def prepare(self) -> None:
        await self._model.load()

    async def solve(self, run: AgentRun) -> Reply:
        prompt = await build_prompt(run, self._limits.history_tokens)
        messages: list[ModelMessage] = []
        parts: list[ModelRequestPart] = [UserPromptPart(prompt.request)]
        tools = [_DEFINITIONS[tool.name] for tool in tools_for(run)]
        run.context.listener(Progress("Writing a query"))
        while True:
            # Only ever appended to: the newest models tie their reasoning to all that came before.
            messages.append(ModelRequest(parts, instructions=prompt.instructions))
            try:
                response = await self._request(messages, tools, run)
            except UnfinishedReply:
                note_retry(run)
                response = await self._request(messages, tools, run)
            outcome = await _handle_response(response, run)
            if isinstance(outcome, Reply):
                return outcome
            messages.append(response)
            parts = outcome

    async def _request(
        self, messages: list[ModelMessage], tools: list[ToolDefinition], run: AgentRun
    ) -> ModelResponse:
        """Returns a whole reply. An unfinished one raises, as half a query can be valid SQL with other rows."""
        check_budget(run, self._limits)
        response = await self._model.request(messages, run.state.usage, tools)
        if (response.provider_details or {}).get("finish_reason") == "model_context_window_exceeded":
            raise OverBudget
        if response.finish_reason in ("length", "error"):
            raise UnfinishedReply
        return response


async def _handle_response(response: ModelResponse, run: AgentRun) -> Reply | list[ModelRequestPart]:
    """Runs a response's tool calls. Returns the final reply, or the parts of the next request."""
    text = (response.text or "").strip()
    if response.finish_reason == "content_filter":
        return await blocked(run, text or "The model's safety rules blocked this question.")
    if response.thinking:
        run.state.steps.append(Step(kind="reasoning", text=response.thinking))
    if response.tool_calls and text:
        run.state.steps.append(Step(kind="reasoning", text=text))
    if calls := response.tool_calls:
        results = await call_tools([(call.tool_name, call.args) for call in calls], run)
        if isinstance(results, Reply):
            return results
        return [
            ToolReturnPart(call.tool_name, result, call.tool_call_id)
            for call, result in zip(calls, results, strict=True)
        ]
    # A model too small for tool calls just writes the query.
    awaits_query = all(slot.is_open for slot in run.state.slots)
    if awaits_query and (sql := _FENCED_SQL.search(text) or _BARE_SQL.fullmatch(text)):
        results = await call_tools([(RunSql.name, {"sql": sql[1]})], run)
        return results if isinstance(results, Reply) else [UserPromptPart(results[0])]
    outcome = await conclude(run, "" if _FENCED_SQL.search(text) else text)
    return outcome if isinstance(outcome, Reply) else [UserPromptPart(outcome)]
