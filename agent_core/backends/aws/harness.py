"""AgentCore's managed harness: `agentcore-harness:ARN`. It runs the loop, and genbi runs the tools."""

import math
import re
from collections.abc import Generator
from contextlib import aclosing, closing
from functools import partial
from typing import Any
from uuid import uuid4

from agent_core.agent.budget import OverBudget, check_budget
from agent_core.agent.conclusion import blocked, conclude
from agent_core.agent.prompt import build_prompt
from agent_core.agent.run import AgentRun, Reply
from agent_core.agent.tools import TOOLS, Tool, call_tools, tools_for
from agent_core.agent.unfinished import UnfinishedReply, note_retry
from agent_core.backends.aws.harness_message import StreamedMessage
from agent_core.backends.aws.service import Service
from agent_core.backends.aws.unsupported_settings import refuse_unsupported_settings
from agent_core.common.errors import ConfigError
from agent_core.settings.root import Settings
from agent_core.types.answer import Progress, Step, Usage

_ARN = re.compile(r"arn:[\w-]+:bedrock-agentcore:(?P<region>[a-z0-9-]+):\d{12}:harness/[\w-]+")
_OVER_BUDGET = (
    "max_iterations_exceeded",
    "max_output_tokens_exceeded",
    "model_context_window_exceeded",
    "timeout_exceeded",
)
_UNFINISHED = ("max_tokens", "malformed_model_output", "malformed_tool_use")
_BLOCKED = ("content_filtered", "guardrail_intervened", "hook_stopped")


class HarnessAgent:
    """Answers through an AgentCore harness, and runs the tools that it calls."""

    def __init__(self, arn: str, settings: Settings) -> None:
        if not (match := _ARN.fullmatch(arn)):
            raise ConfigError(
                "`model` must look like agentcore-harness:arn:aws:bedrock-agentcore:…:harness/ID."
            )
        refuse_unsupported_settings(settings)
        self._arn = arn
        self._limits = settings.limits
        self._service = Service("bedrock-agentcore", "The AgentCore harness", self._limits, match["region"])

    async def prepare(self) -> None:
        await self._service.connect()

    async def solve(self, run: AgentRun) -> Reply:
        try:
            return await self._solve_in_new_session(run)
        except UnfinishedReply:  # a message can't be taken out of a session, so the second try has its own
            note_retry(run)
            run.state.challenged.clear()  # the new session hasn't heard what the checks sent back
            run.state.slots = []
            return await self._solve_in_new_session(run)

    async def _solve_in_new_session(self, run: AgentRun) -> Reply:
        prompt, tools = await build_prompt(run, self._limits.history_tokens), tools_for(run)
        # The prompt recaps the thread, so neither a session nor an actor's memory need outlive the question.
        session = str(uuid4())
        request = {
            "harnessArn": self._arn,
            "runtimeSessionId": session,
            "actorId": session,
            "systemPrompt": [{"text": prompt.instructions}],
            "tools": [_inline_tool(tool) for tool in tools],
            "allowedTools": [f"@{tool.name}" for tool in tools],  # leaves out the shell and the files
            "timeoutSeconds": math.ceil(self._limits.question_seconds),
        }
        run.context.listener(Progress("Writing a query"))
        outcome: Reply | list[dict[str, Any]] = [_user_message(prompt.request)]
        while not isinstance(outcome, Reply):
            check_budget(run, self._limits)
            calls_left = self._limits.model_calls - run.state.usage.model_calls
            message = await self._invoke(request | {"messages": outcome, "maxIterations": calls_left}, run)
            outcome = await _handle_message(message, run)
        return outcome

    async def _invoke(self, request: dict[str, Any], run: AgentRun) -> StreamedMessage:
        """Invokes the harness, records its usage, and returns the model's last message."""
        message = StreamedMessage()
        async with aclosing(self._service.events(partial(_stream, request))) as events:
            async for event in events:
                match event:
                    case {"messageStart": _}:
                        message = StreamedMessage()
                    case {"metadata": {"usage": used}}:
                        run.state.usage.add(_usage(used))
                    case {"contentBlockStart": {"start": {"toolUse": {"name": name}}}} if name not in TOOLS:
                        raise ConfigError(
                            "The harness used a tool that isn't genbi's. Check its allowed tools."
                        )
                    case _:
                        message.add(event)
        if not message.stop_reason:
            raise self._service.cut_short()
        return message


async def _handle_message(message: StreamedMessage, run: AgentRun) -> Reply | list[dict[str, Any]]:
    """Runs a message's tool calls. Returns the final reply, or the messages to send next."""
    if message.stop_reason in _OVER_BUDGET:
        raise OverBudget
    if message.stop_reason in _UNFINISHED:
        raise UnfinishedReply
    if message.stop_reason in _BLOCKED:
        return await blocked(run, message.text or "The harness's safety rules blocked this question.")
    calls = message.calls if message.stop_reason == "tool_use" else []
    if message.reasoning:
        run.state.steps.append(Step(kind="reasoning", text=message.reasoning))
    if calls and message.text:
        run.state.steps.append(Step(kind="reasoning", text=message.text))
    if not calls:
        outcome = await conclude(run, message.text if message.stop_reason == "end_turn" else "")
        return outcome if isinstance(outcome, Reply) else [_user_message(outcome)]
    texts = await call_tools([(call.tool["name"], call.arguments) for call in calls], run)
    if isinstance(texts, Reply):
        return texts
    results = [
        {
            "toolResult": {
                "toolUseId": call.tool["toolUseId"],
                "content": [{"text": text}],
                "status": "success",
            }
        }
        for call, text in zip(calls, texts, strict=True)
    ]
    # The harness doesn't keep a call until it has the result, so both are sent.
    return [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]


def _stream(request: dict[str, Any], client: Any) -> Generator[dict[str, Any]]:
    with closing(client.invoke_harness(**request)["stream"]) as events:
        yield from events


def _user_message(text: str) -> dict[str, Any]:
    return {"role": "user", "content": [{"text": text}]}


def _inline_tool(tool: type[Tool]) -> dict[str, Any]:
    function = {"description": tool.__doc__, "inputSchema": tool.parameters()}
    return {"type": "inline_function", "name": tool.name, "config": {"inlineFunction": function}}


def _usage(used: dict[str, int]) -> Usage:
    cached = used.get("cacheReadInputTokens", 0)
    return Usage(
        model_calls=1,
        input_tokens=used["inputTokens"] + cached + used.get("cacheWriteInputTokens", 0),
        cached_tokens=cached,
        output_tokens=used["outputTokens"],
    )
