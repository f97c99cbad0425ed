"""Bedrock Agents Classic: `bedrock-agent:AGENT/ALIAS`."""

import re
from collections.abc import Generator
from contextlib import aclosing, closing
from functools import partial
from typing import Any

from agent_core.agent.budget import check_budget
from agent_core.agent.conclusion import blocked, conclude, vet
from agent_core.agent.prompt import build_prompt
from agent_core.agent.prompts import prompt_text
from agent_core.agent.run import AgentRun, Reply
from agent_core.backends.aws.classic_run import ClassicTrace, InvocationEnd
from agent_core.backends.aws.service import Service
from agent_core.backends.aws.sessions import session_for
from agent_core.backends.aws.unsupported_settings import refuse_unsupported_settings
from agent_core.common.errors import ConfigError
from agent_core.knowledge.search.knowledge_base import TABLE_ATTRIBUTE
from agent_core.settings.root import Settings
from agent_core.store.base import Store
from agent_core.types.answer import Progress

_NAME = re.compile(r"(?P<agentId>[0-9A-Za-z]{10})/(?P<agentAliasId>[0-9A-Za-z]{10})")


def classic_instructions() -> str:
    """Returns the instructions that the Bedrock agent is created with."""
    return f"{prompt_text('analyst')}\n\n{prompt_text('classic')}"


class ClassicAgent:
    """Answers through a Bedrock agent, whose SQL runs in the Lambda or by return of control."""

    def __init__(self, name: str, settings: Settings, store: Store) -> None:
        if not (match := _NAME.fullmatch(name)):
            raise ConfigError(
                "`model` must look like bedrock-agent:AGENT/ALIAS, with both ten-character ids."
            )
        refuse_unsupported_settings(settings)
        self._agent = match.groupdict()
        self._settings = settings
        self._store = store
        self._service = Service("bedrock-agent-runtime", "The Bedrock agent", settings.limits)

    async def prepare(self) -> None:
        await self._service.connect()

    async def solve(self, run: AgentRun) -> Reply:
        trace = ClassicTrace(run, self._store, self._settings)
        state = {"sessionAttributes": trace.attributes.as_text()} | await self._prompt_state(run)
        run.context.listener(Progress("Writing a query"))
        async with session_for(run, self._store) as session:
            message: dict[str, Any] = {"inputText": run.context.question.text}
            while True:
                check_budget(run, self._settings.limits)
                request = message | {"sessionState": state | message.get("sessionState", {})}
                end = await self._invoke(trace, self._agent | request | {"sessionId": session})
                text = end.words.decode(errors="replace").strip()
                if end.blocked:
                    return await blocked(run, text or "The agent's guardrail blocked this question.")
                if end.calls:
                    message = {"sessionState": await trace.carry_out(end.calls)}
                    continue
                if end.asks:
                    outcome = await vet(run, Reply("clarify", text))
                else:
                    outcome = trace.take_advice() or await conclude(run, text)
                if isinstance(outcome, Reply):
                    return outcome
                message = {"inputText": outcome}

    async def _invoke(self, trace: ClassicTrace, request: dict[str, Any]) -> InvocationEnd:
        end = InvocationEnd()
        async with aclosing(self._service.events(partial(_completion, request))) as events:
            async for event in events:
                await trace.follow(event, end)
        if not (end.words.strip() or end.calls or end.blocked):
            raise self._service.cut_short()
        return end

    async def _prompt_state(self, run: AgentRun) -> dict[str, Any]:
        """Returns the session state that carries the prompt and any Knowledge Base filter.

        A prompt attribute lasts one turn, so prompts don't pile up in the session.
        """
        prompt = await build_prompt(run, self._settings.limits.history_tokens)
        briefing = f"{prompt.knowledge}\n\n{prompt.request}"
        state: dict[str, Any] = {"promptSessionAttributes": {"briefing": briefing}}
        if run.context.view.policy.marks and (base := self._settings.sync.knowledge_base):
            # Even a visible table's document can name hidden ones, so this matches no document at all.
            nothing = {"filter": {"equals": {"key": TABLE_ATTRIBUTE, "value": "none"}}}
            kind = "managedSearchConfiguration" if base.managed else "vectorSearchConfiguration"
            state["knowledgeBaseConfigurations"] = [
                {"knowledgeBaseId": base.id, "retrievalConfiguration": {kind: nothing}}
            ]
        return state


def _completion(request: dict[str, Any], client: Any) -> Generator[dict[str, Any]]:
    with closing(client.invoke_agent(**request, enableTrace=True)["completion"]) as events:
        yield from events
