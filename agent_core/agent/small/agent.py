"""Answers a question with one draft from the small model, or declines."""

import re

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.agent.briefing import look_up
from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.agent.models.local import LocalModel
from agent_core.agent.small.draft import REPLY_PATTERN, draft_sql, is_confident
from agent_core.agent.small.prompt import build_prompt
from agent_core.agent.small.repair import repair
from agent_core.answer import Progress, Step
from agent_core.errors import QueryFailed, Refused
from agent_core.sql.verbatim import family

SMALL_MODEL_NOTE = "A small model wrote this query, and it is often wrong. Check before you rely on it."
_DECLINED = (
    "I use a small model, and it couldn't write a sound query for that. "
    "Ask a full question about the data, or ask for a stronger model."
)
_FOLLOW_UP = re.compile(
    r"^(and|now|only|just|same|by|per|vs|what about|how about)\b|\b(instead|them|those)\b", re.IGNORECASE
)


class SmallAgent:
    def __init__(self, model: LocalModel) -> None:
        self._model = model

    async def prepare(self) -> None:
        await self._model.load()

    async def solve(self, inquiry: Inquiry) -> Reply:
        # With no earlier query to change, the model would answer with one of its prompt's examples.
        if (
            inquiry.turns
            and inquiry.turns[-1].status == "declined"
            and _FOLLOW_UP.search(inquiry.question.text)
        ):
            return Reply(
                "declined", "That builds on a question that I couldn't answer. Please ask it in full."
            )
        context, sources = await look_up(inquiry), inquiry.view.catalog.sources
        dialect = family(sources[context.tables[0].source if context.tables else next(iter(sources))].dialect)
        inquiry.listener(Progress("Writing a query"))
        chat = await build_prompt(inquiry, context, dialect)
        completion = await self._model.complete(chat, inquiry.usage, pattern=REPLY_PATTERN)
        sql = draft_sql(completion)
        inquiry.steps.append(Step(kind="reasoning", text="The model's draft, before repair", sql=sql))
        if not sql.startswith("SELECT"):
            return _decline(inquiry, "The draft isn't a query.")
        if not is_confident(completion):
            return _decline(inquiry, "The model was unsure of its draft.")
        try:
            tree = parse_one(sql, dialect=dialect)
            repair(tree, inquiry.question.text, context.tables, inquiry.view, dialect)
            executed = await inquiry.execute(tree.sql(dialect))
        except (SqlglotError, Refused, QueryFailed):
            return _decline(inquiry, "The draft doesn't run.")
        if not executed.query.tables or _selects_only_constants(tree):
            return _decline(inquiry, "The query's result comes from no table.")
        if await inquiry.check(executed):
            return Reply("declined", _DECLINED)
        inquiry.finding = Finding(executed, warnings=[SMALL_MODEL_NOTE])
        return Reply("answered")


def _decline(inquiry: Inquiry, reason: str) -> Reply:
    inquiry.steps.append(Step(kind="check", text=reason))
    return Reply("declined", _DECLINED)


def _selects_only_constants(tree: exp.Expr) -> bool:
    outputs = tree.selects if isinstance(tree, exp.Query) else []
    return not any(output.find(exp.Column, exp.Star, exp.AggFunc) for output in outputs)
