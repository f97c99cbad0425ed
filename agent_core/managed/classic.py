"""Bedrock Agents Classic: `bedrock-agent:AGENT/ALIAS`."""

import re
from collections.abc import Generator
from contextlib import aclosing, closing
from functools import partial
from typing import Any

from agent_core.agent.briefing import brief
from agent_core.agent.inquiry import Inquiry, Reply
from agent_core.agent.prompts import prompt
from agent_core.agent.supervision import challenge, check_budget
from agent_core.answer import Progress
from agent_core.errors import ConfigError
from agent_core.knowledge.search.knowledge_base import TABLE_ATTRIBUTE
from agent_core.managed.classic_run import ClassicRun, Stop
from agent_core.managed.idle_settings import refuse_idle_settings
from agent_core.managed.service import Service
from agent_core.managed.sessions import session_for
from agent_core.settings import Settings
from agent_core.store.base import Store

_NAME = re.compile(r"(?P<agentId>[0-9A-Za-z]{10})/(?P<agentAliasId>[0-9A-Za-z]{10})")


def instructions() -> str:
    """What the agent is created with."""
    return f"{prompt('analyst')}\n\n{prompt('classic')}"


class ClassicAgent:
    def __init__(self, name: str, settings: Settings, store: Store) -> None:
        if not (match := _NAME.fullmatch(name)):
            raise ConfigError(
                "`model` must look like bedrock-agent:AGENT/ALIAS, with both ten-character ids."
            )
        refuse_idle_settings(settings)
        self._agent = match.groupdict()
        self._settings = settings
        self._store = store
        self._service = Service("bedrock-agent-runtime", "The Bedrock agent", settings.limits)

    async def prepare(self) -> None:
        await self._service.connect()

    async def solve(self, inquiry: Inquiry) -> Reply:
        run = ClassicRun(inquiry, self._store, self._settings)
        state = {"sessionAttributes": run.attributes.as_text()} | await self._knowledge(inquiry)
        inquiry.listener(Progress("Writing a query"))
        async with session_for(inquiry, self._store) as session:
            message: dict[str, Any] = {"inputText": inquiry.question.text}
            while True:
                check_budget(inquiry, self._settings.limits)
                request = message | {"sessionState": state | message.get("sessionState", {})}
                stop = await self._invoke(run, self._agent | request | {"sessionId": session})
                text = stop.words.decode(errors="replace").strip()
                if stop.blocked:
                    return Reply("declined", text or "The agent's guardrail blocked this question.")
                if stop.calls:
                    message = {"sessionState": await run.carry_out(stop.calls)}
                elif stop.asks:
                    return Reply("clarify", text)
                elif objection := run.take_advice() or challenge(inquiry, text):
                    message = {"inputText": objection}
                else:
                    return inquiry.conclude(text)

    async def _invoke(self, run: ClassicRun, request: dict[str, Any]) -> Stop:
        stop = Stop()
        async with aclosing(self._service.events(partial(_completion, request))) as events:
            async for event in events:
                await run.follow(event, stop)
        if not (stop.words.strip() or stop.calls or stop.blocked):
            raise self._service.cut_short()
        return stop

    async def _knowledge(self, inquiry: Inquiry) -> dict[str, Any]:
        """The briefing lasts one turn, so it doesn't pile up in the session."""
        briefing = await brief(inquiry, self._settings.limits.history_tokens)
        schema = briefing.instructions.removeprefix(prompt("analyst")).strip()
        state: dict[str, Any] = {"promptSessionAttributes": {"briefing": f"{schema}\n\n{briefing.request}"}}
        if inquiry.view.policy.marks and (base := self._settings.sync.knowledge_base):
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
