"""Reads a question about why a metric changed, on its own or as a follow-up."""

import re
from dataclasses import dataclass
from datetime import date

from agent_core.language.calendar import MONTHS
from agent_core.language.period_wordings import DAY, Period, span_of_months
from agent_core.language.tokens import to_phrase
from agent_core.metrics.query import MetricQuery
from agent_core.present.messages.dates import GRAIN_MONTHS, period_from
from agent_core.trusted.shortcut.metric_questions import MetricQuestions
from agent_core.types.change import Premise

_FELL = (
    r"(go |gone |went )?down|fall(en)?|fell|drop(ped)?|declined?|decreased?|dip(ped)?|shrink|shrank|low(er)?"
)
_ROSE = r"(go |gone |went )?up|rise|risen|rose|increased?|grow|grown|grew|jump(ed)?|spiked?|high(er)?"
_MOVEMENT = re.compile(
    rf"\b(so |such a |the |a )?(?:(?P<fell>{_FELL})|(?P<rose>{_ROSE})|changed?|moved?)\b( so much)?( of\b)?"
    r"|(?:(?P<fell_zh>下降|下跌|下滑|减少|降低)|(?P<rose_zh>上升|上涨|增长|增加)|变化|变动)了?",
    re.IGNORECASE,
)
_ASKS_WHY = re.compile(
    r"^((so|and|but|ok|okay),? )*((why|how come)(['’]s| (did|does|do|has|have|is|are|was|were))?( there)?"
    r"|what (caused|drove|explains|accounts for|is behind|is driving)|explain(?= the ))\b|为什么|为何|的原因是什么",
    re.IGNORECASE,
)
_DRILLS = re.compile(r"^(drill|dig|zoom|look)( down| deeper)? (into|in on|on)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"^\W*(it|that|this|they)\b(?! (year|quarter|month|week))( happen)?", re.IGNORECASE)
_BARE_MONTH = re.compile(rf"\bin ({'|'.join(MONTHS)})\b(?!,? (\d|of|last|this))", re.IGNORECASE)


@dataclass(frozen=True)
class WhyQuestion:
    """One metric, its filters and a closed period, with what the asker takes it to have done."""

    query: MetricQuery
    premise: Premise | None = None


async def read_why(
    questions: MetricQuestions, text: str, today: date, earlier: MetricQuery | None, *, follows_why: bool
) -> WhyQuestion | None:
    """Returns what the text asks to have explained, or None if it isn't certainly such a question."""
    rest, asks = _ASKS_WHY.subn(" ", text.strip(), count=1)
    if not asks:
        return await _read_follow_up(questions, text, today, earlier) if earlier and follows_why else None
    rest, premise = _with_year(rest, today, earlier), None
    if movement := _MOVEMENT.search(rest):
        premise = _premise(movement)
        before, after = rest[: movement.start()], rest[movement.end() :]
        # In “the drop in revenue”, the measure follows the movement.
        words = after.split()
        names_it_after = words[:1] == ["in"] and not before.strip() and questions.metrics_in(to_phrase(after))
        rest = " ".join(words[1:]) if names_it_after else f"{before} {after}"
    rest = _PRONOUN.sub("", rest)
    if questions.metrics_in(to_phrase(rest)):
        query = await questions.read(rest, today, None) if movement else None
        if query and earlier and earlier.metrics == query.metrics:  # it is about the answer above
            query = _within(_of_answer(earlier, today), query)
    elif earlier and (earlier.is_dated or movement):
        query = await _narrowed(questions, rest, today, _of_answer(earlier, today))
    else:
        return None
    return _as_question(query, today, premise)


async def _read_follow_up(
    questions: MetricQuestions, text: str, today: date, earlier: MetricQuery
) -> WhyQuestion | None:
    """After an explanation, a message of only a value or a period asks for the same again, there."""
    rest, drills = _DRILLS.subn("for", _with_year(text.strip(), today, earlier))
    if questions.metrics_in(to_phrase(rest)):
        return None
    query = await (
        _narrowed(questions, rest, today, earlier) if drills else questions.read(rest, today, earlier)
    )
    return _as_question(query, today) if query != earlier else None


async def _narrowed(
    questions: MetricQuestions, text: str, today: date, query: MetricQuery
) -> MetricQuery | None:
    """Adds the text's filters to the query's, and takes its period if it has one."""
    if not to_phrase(text):
        return query
    stated = await questions.read(f"{query.metrics[0]} {text}", today, None)
    return _within(query, stated) if stated else None


def _within(query: MetricQuery, stated: MetricQuery) -> MetricQuery:
    """Returns what is stated, with the query's filters, and its periods where none is stated."""
    periods = () if stated.is_dated else ("start", "end")
    baseline = () if stated.is_dated or stated.is_comparison else ("compare", "baseline")
    kept = {name: getattr(query, name) for name in (*periods, *baseline)}
    return stated.model_copy(update={"where": query.where | stated.where, **kept})


def _of_answer(query: MetricQuery, today: date) -> MetricQuery:
    """Returns what a bare “why?” is about: the answer's period or, for a series, its last one that is over."""
    total = query.model_copy(
        update={"by": [], "grain": None, "top": None, "lowest": False, "fiscal": None, "share": False}
    )
    if not query.grain:
        return total
    end = min(query.end or today, today)
    if months := GRAIN_MONTHS.get(query.grain):
        period = span_of_months(end.year, (end.month - 1) // months * months + 1 - months, months)
    else:
        period = period_from(end - DAY * (1 if query.grain == "day" else end.weekday() + 7), query.grain)
    return total.model_copy(update={"start": period.start, "end": period.end})


def _as_question(
    query: MetricQuery | None, today: date, premise: Premise | None = None
) -> WhyQuestion | None:
    """With no period, it is about the last whole month."""
    if not query or len(query.metrics) > 1 or query.by or query.grain or query.top or query.share:
        return None
    period = (
        Period(query.start, query.end or today)
        if query.is_dated
        else span_of_months(today.year, today.month - 1, 1)
    )
    if not period.start:
        return None
    return WhyQuestion(query.model_copy(update={"start": period.start, "end": period.end}), premise)


def _premise(movement: re.Match[str]) -> Premise | None:
    if movement["fell"] or movement["fell_zh"]:
        return "fell"
    return "rose" if movement["rose"] or movement["rose_zh"] else None


def _with_year(text: str, today: date, earlier: MetricQuery | None) -> str:
    """Gives a bare month the latest year in which it has begun, or that of the thread's period."""
    last = min(today, earlier.end - DAY) if earlier and earlier.end else today

    def dated(match: re.Match[str]) -> str:
        month = MONTHS.index(match[1].lower()) + 1
        return f"{match[0]} {last.year - (date(last.year, month, 1) > today)}"

    return _BARE_MONTH.sub(dated, text)
