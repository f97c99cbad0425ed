"""Drives a model too small for tool calls: it drafts a query, and code mends and checks it."""

import re

from agent_core.agent.prompt import look_up
from agent_core.agent.run import AgentRun, ProposedResult, Reply
from agent_core.backends.local.chat import chat_for
from agent_core.backends.local.draft import SHAPE, Draft
from agent_core.backends.local.model import LocalModel
from agent_core.backends.local.request import REFERS_BACK, Request
from agent_core.types.answer import Progress

_UNSURE = "I couldn't write a query for that which I trust. Try other words, or ask for a stronger model."
_PLANS = re.compile(r"\b(target|goal|quota|budget|forecast|projection)s?\b", re.IGNORECASE)
_UNMEASURED = re.compile(
    r"(?!.*\b(by|in terms of)\b).*\b(best|worst)\b(?![- ](sell|rate|perform))", re.IGNORECASE
)


class SmallAgent:
    def __init__(self, model: LocalModel) -> None:
        self._model = model

    async def prepare(self) -> None:
        await self._model.load()

    async def solve(self, run: AgentRun) -> Reply:
        if unclear := _question_back(run):
            return Reply("clarify", unclear)
        if missing := _not_recorded(run):
            return Reply("declined", f"The data holds no {missing}, only what has happened.")
        request = Request(run, await look_up(run))
        first = await self._draft(request)
        if first.changes_data:
            return Reply("declined", "I can only read data, not change it.")
        if request.builds_on and not request.builds_on.sql:
            return Reply(
                "declined", "That builds on a question that I couldn't answer. Please ask it in full."
            )
        executed = await first.run(request) or await (await self._draft(request, after=first)).run(request)
        if not executed:
            return Reply("declined", _UNSURE)
        run.state.proposals = [ProposedResult(executed)]
        return Reply("answered")

    async def _draft(self, request: Request, after: Draft | None = None) -> Draft:
        """Shown its own draft, it writes that again. So a second starts afresh, from another prompt."""
        request.run.context.listener(Progress("Writing a query"))
        *earlier, (_, prompted) = await chat_for(request, worked_examples=after is None)
        warnings = [f"Take care. A first try failed: {each}" for each in (after.objections if after else ())]
        chat = [*earlier, ("user", "\n".join([prompted, *warnings]))]
        return Draft(await self._model.complete(chat, request.run.state.usage, pattern=SHAPE), prompted)


def _not_recorded(run: AgentRun) -> str | None:
    """Asked for a plan that no table holds, the model would pass the actual figure off as one."""
    plan = _PLANS.search(run.context.question.text)
    return plan[1].lower() if plan and not _is_in_a_name(plan[1], run) else None


def _is_in_a_name(word: str, run: AgentRun) -> bool:
    return any(
        word.lower() in name.lower()
        for table in run.context.view.catalog
        for name in (table.name, *(each.name for each in table.columns))
    )


def _question_back(run: AgentRun) -> str | None:
    """The two kinds of unclear question that can be told from their words."""
    text = run.context.question.text
    if not run.context.turns and REFERS_BACK.search(text):
        return "I have no earlier question in this thread. What would you like to know?"
    if (vague := _UNMEASURED.match(text)) and not _is_in_a_name(vague[2], run):
        return f"{vague[2].capitalize()} by what measure, and over what period?"
    return None
