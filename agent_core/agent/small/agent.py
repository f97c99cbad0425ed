"""Drives a model too small for tool calls: it drafts a query, and code mends and checks it."""

import re

from agent_core.agent.briefing import look_up
from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.agent.models.local import LocalModel
from agent_core.agent.small.chat import chat_for
from agent_core.agent.small.draft import SHAPE, Draft
from agent_core.agent.small.request import REFERS_BACK, Request
from agent_core.answer import Progress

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

    async def solve(self, inquiry: Inquiry) -> Reply:
        if unclear := _question_back(inquiry):
            return Reply("clarify", unclear)
        if missing := _not_recorded(inquiry):
            return Reply("declined", f"The data holds no {missing}, only what has happened.")
        request = Request(inquiry, await look_up(inquiry))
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
        inquiry.finding = Finding(executed)
        return Reply("answered")

    async def _draft(self, request: Request, after: Draft | None = None) -> Draft:
        """Shown its own draft, it writes that again. So a second starts afresh, from another prompt."""
        request.inquiry.listener(Progress("Writing a query"))
        *earlier, (_, prompted) = await chat_for(request, worked_examples=after is None)
        warnings = [f"Take care. A first try failed: {each}" for each in (after.objections if after else ())]
        chat = [*earlier, ("user", "\n".join([prompted, *warnings]))]
        return Draft(await self._model.complete(chat, request.inquiry.usage, pattern=SHAPE), prompted)


def _not_recorded(inquiry: Inquiry) -> str | None:
    """Asked for a plan that no table holds, the model would pass the actual figure off as one."""
    plan = _PLANS.search(inquiry.question.text)
    return plan[1].lower() if plan and not _is_in_a_name(plan[1], inquiry) else None


def _is_in_a_name(word: str, inquiry: Inquiry) -> bool:
    return any(
        word.lower() in name.lower()
        for table in inquiry.view.catalog
        for name in (table.name, *(each.name for each in table.columns))
    )


def _question_back(inquiry: Inquiry) -> str | None:
    """The two kinds of unclear question that can be told from their words."""
    text = inquiry.question.text
    if not inquiry.turns and REFERS_BACK.search(text):
        return "I have no earlier question in this thread. What would you like to know?"
    if (vague := _UNMEASURED.match(text)) and not _is_in_a_name(vague[2], inquiry):
        return f"{vague[2].capitalize()} by what measure, and over what period?"
    return None
