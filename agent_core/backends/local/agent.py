"""Answers a question with one draft from the small model, or declines."""

import re

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.agent.prompt import look_up
from agent_core.agent.run import AgentRun, Reply
from agent_core.agent.state import ProposedResult
from agent_core.backends.local.draft import REPLY_PATTERN, draft_sql, is_confident
from agent_core.backends.local.model import LocalModel
from agent_core.backends.local.prompt import build_prompt
from agent_core.backends.local.repair import repair
from agent_core.common.errors import QueryFailed, Refused
from agent_core.dialects import get_dialect
from agent_core.types.answer import Progress, Step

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

    async def solve(self, run: AgentRun) -> Reply:
        # With no earlier query to change, the model would answer with one of its prompt's examples.
        if (
            run.context.turns
            and run.context.turns[-1].status == "declined"
            and _FOLLOW_UP.search(run.context.question.text)
        ):
            return Reply(
                "declined", "That builds on a question that I couldn't answer. Please ask it in full."
            )
        context, sources = await look_up(run), run.context.view.catalog.sources
        dialect = get_dialect(
            sources[context.tables[0].source if context.tables else next(iter(sources))].dialect
        ).sqlglot_name
        run.context.listener(Progress("Writing a query"))
        chat = await build_prompt(run, context, dialect)
        completion = await self._model.complete(chat, run.state.usage, pattern=REPLY_PATTERN)
        sql = draft_sql(completion)
        run.state.steps.append(Step(kind="reasoning", text="The model's draft, before repair", sql=sql))
        if not sql.startswith("SELECT"):
            return _decline(run, "The draft isn't a query.")
        if not is_confident(completion):
            return _decline(run, "The model was unsure of its draft.")
        try:
            tree = parse_one(sql, dialect=dialect)
            repair(tree, run.context.question.text, context.tables, run.context.view, dialect)
            executed = await run.execute(tree.sql(dialect))
        except (SqlglotError, Refused, QueryFailed):
            return _decline(run, "The draft doesn't run.")
        if not executed.query.tables or _selects_only_constants(tree):
            return _decline(run, "The query's result comes from no table.")
        issues = await run.check(executed)
        if any(issue.is_fault for issue in issues):
            return Reply("declined", _DECLINED)
        if all(cell is None for row in executed.result.rows for cell in row):
            return _decline(run, "The result is empty, which from this model usually means a wrong query.")
        warnings = [SMALL_MODEL_NOTE, *(issue.warning for issue in issues)]
        run.state.proposals = [ProposedResult(executed, warnings=warnings)]
        return Reply("answered")


def _decline(run: AgentRun, reason: str) -> Reply:
    run.state.steps.append(Step(kind="check", text=reason))
    return Reply("declined", _DECLINED)


def _selects_only_constants(tree: exp.Expr) -> bool:
    outputs = tree.selects if isinstance(tree, exp.Query) else []
    return not any(output.find(exp.Column, exp.Star, exp.AggFunc) for output in outputs)
