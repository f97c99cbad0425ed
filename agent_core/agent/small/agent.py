import re

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.agent.briefing import look_up
from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.agent.models.local import LocalModel
from agent_core.agent.small.chat import chat_for, periods_in, values_in
from agent_core.agent.small.relink import Relinker
from agent_core.agent.small.rename import left_out, rename_columns, set_period
from agent_core.agent.small.respell import respell
from agent_core.agent.small.suspicion import suspicions
from agent_core.answer import Progress, Step
from agent_core.errors import QueryFailed, Refused
from agent_core.knowledge.view import Context
from agent_core.knowledge.words import keywords
from agent_core.sql.verbatim import family

# Allowed to write a change, the model shows that one was asked for; the gate would never run it.
# With few commas to spend, it can't list columns for ever.
_SHAPE = r"(SELECT [^,;`\n]*(,[^,;`\n]*){0,7};|UPDATE|DELETE|INSERT|DROP|ALTER)"
_MOST_DOUBT = 7.0
_UNSURE = "I couldn't write a query for that which I trust. Try other words, or ask for a stronger model."
_REFERS_BACK = re.compile(r"\b(that one|the other|rerun|same (but|for|as before)|as above)\b", re.IGNORECASE)
_BUILDS_ON = re.compile(r"^(and|now|only|by|same)\b|\b(instead|them|on each|of those)\b", re.IGNORECASE)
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
        context = await look_up(inquiry)
        chat = await chat_for(inquiry, context)
        inquiry.listener(Progress("Writing a query"))
        draft = await self._model.complete(chat, inquiry.usage, shape=_SHAPE)
        if not draft.text.startswith("SELECT"):
            return Reply("declined", "I can only read data, not change it.")
        inquiry.steps.append(Step(kind="reasoning", text="The model's draft, before mending", sql=draft.text))
        dialect = family(next(iter(inquiry.view.catalog.sources.values())).dialect)
        try:
            tree = await _mended(draft.text, inquiry, context, dialect)
            reasons = _reasons_to_doubt(tree, inquiry, context, chat[-1][1])
            reasons += ["The model hesitated too much."] if draft.doubt > _MOST_DOUBT else []
            inquiry.steps += [Step(kind="check", text=reason) for reason in reasons]
            executed = None if reasons else await inquiry.execute(tree.sql(dialect))
        except (SqlglotError, Refused, QueryFailed):
            executed = None
        if not executed:
            return Reply("declined", _UNSURE)
        # With no text to misspell and no join to get wrong, an empty result is an answer.
        simple = not tree.find(exp.Join, exp.Subquery) and not any(
            each.is_string for each in tree.find_all(exp.Literal)
        )
        if any(doubt.kind != "empty" or not simple for doubt in await inquiry.check(executed)):
            return Reply("declined", _UNSURE)
        inquiry.finding = Finding(executed)
        return Reply("answered")


async def _mended(sql: str, inquiry: Inquiry, context: Context, dialect: str) -> exp.Expr:
    tree, asked = parse_one(sql, dialect=dialect), set(keywords(inquiry.question.text))
    await respell(tree, inquiry.view, values_in(context), dialect)
    rename_columns(tree, inquiry.view, asked, dialect)
    Relinker(inquiry.view, dialect, asked).apply(tree)
    if len(periods := periods_in(inquiry.question.text, inquiry)) == 1:
        set_period(tree, periods[0][1])
    return tree


def _reasons_to_doubt(tree: exp.Expr, inquiry: Inquiry, context: Context, request: str) -> list[str]:
    view, text = inquiry.view, inquiry.question.text
    known = [
        request,
        view.guidance.stable,
        view.guidance.relevant(text),
        inquiry.expertise.metrics.describe(),
    ]
    known += [f"{turn.question} {turn.sql} {turn.first_rows}" for turn in inquiry.turns]
    reasons = list(suspicions(tree, text, " ".join(known), values_in(context)))
    if not (isinstance(tree, exp.Query) and tree.is_star):
        reasons += [
            f"The query leaves out {column.name}." for _, column in left_out(tree, view, set(keywords(text)))
        ]
    if inquiry.turns and inquiry.turns[-1].status in ("declined", "failed") and _BUILDS_ON.search(text):
        reasons.append("It builds on a question that wasn't answered.")
    return reasons


def _not_recorded(inquiry: Inquiry) -> str | None:
    """Asked for a plan that no table holds, the model would pass the actual figure off as one."""
    plan = _PLANS.search(inquiry.question.text)
    names = (
        name
        for table in inquiry.view.catalog
        for name in (table.name, *(each.name for each in table.columns))
    )
    return plan[1].lower() if plan and not any(plan[1].lower() in name.lower() for name in names) else None


def _question_back(inquiry: Inquiry) -> str | None:
    """The two kinds of unclear question that can be told from their words."""
    text = inquiry.question.text
    if not inquiry.turns and _REFERS_BACK.search(text):
        return "I have no earlier question in this thread. What would you like to know?"
    if vague := _UNMEASURED.match(text):
        return f"{vague[2].capitalize()} by what measure, and over what period?"
    return None
