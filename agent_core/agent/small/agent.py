import re

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.agent.briefing import look_up
from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.agent.models.local import LocalModel
from agent_core.agent.small.chat import chat_for
from agent_core.agent.small.relink import Relinker
from agent_core.agent.small.respell import respell
from agent_core.agent.small.suspicion import suspicions
from agent_core.answer import Progress, Step
from agent_core.errors import QueryFailed, Refused
from agent_core.knowledge.view import Context
from agent_core.knowledge.words import keywords
from agent_core.sql.verbatim import family

# Allowed to write a change, the model shows that one was asked for. The gate would never run it.
_SHAPE = r"(SELECT|UPDATE|DELETE|INSERT|DROP|ALTER) [^;`\n]*;"
_MOST_DOUBT = 99.0
_UNSURE = "I couldn't write a query for that which I trust. Try other words, or ask for a stronger model."
_REFERS_BACK = re.compile(r"\b(that one|the other|rerun|same (but|for|as before)|as above)\b", re.IGNORECASE)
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
        context = await look_up(inquiry)
        chat = await chat_for(inquiry, context)
        inquiry.listener(Progress("Writing a query"))
        draft = await self._model.complete(chat, inquiry.usage, shape=_SHAPE)
        inquiry.steps.append(Step(kind="reasoning", text=f"{draft.doubt:.2f} {draft.text}"))
        if not draft.text.startswith("SELECT"):
            return Reply("declined", "I can only read data, not change it.")
        dialect = family(next(iter(inquiry.view.catalog.sources.values())).dialect)
        try:
            tree = await _mended(draft.text, inquiry, context, dialect)
            executed = await inquiry.execute(tree.sql(dialect))
        except (SqlglotError, Refused, QueryFailed):
            return Reply("declined", _UNSURE)
        known = " ".join(
            [
                *(text for _, text in chat[1:]),
                *(match.value for match in context.values),
                inquiry.view.guidance.stable,
            ]
        )
        reasons = list(suspicions(tree, inquiry.question.text, known, context.values))
        reasons += ["The model hesitated too much."] if draft.doubt > _MOST_DOUBT else []
        inquiry.steps += [Step(kind="check", text=reason) for reason in reasons]
        if reasons or await inquiry.check(executed):
            return Reply("declined", _UNSURE)
        inquiry.finding = Finding(executed)
        return Reply("answered")


async def _mended(sql: str, inquiry: Inquiry, context: Context, dialect: str) -> exp.Expr:
    tree = parse_one(sql, dialect=dialect)
    await respell(tree, inquiry.view, context.values, dialect)
    Relinker(inquiry.view, dialect, set(keywords(inquiry.question.text))).apply(tree)
    return tree


def _question_back(inquiry: Inquiry) -> str | None:
    """The two kinds of unclear question that can be told from their words."""
    text = inquiry.question.text
    if not inquiry.turns and _REFERS_BACK.search(text):
        return "I have no earlier question in this thread. What would you like to know?"
    if vague := _UNMEASURED.match(text):
        return f"{vague[2].capitalize()} by what measure, and over what period?"
    return None
