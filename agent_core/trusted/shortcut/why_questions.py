"""Reads a question about why a metric changed, on its own or as a follow-up."""

import re
from dataclasses import dataclass
from datetime import date

from agent_core.language.calendar import MONTHS
from agent_core.language.period_wordings import DAY, Clock, Period, span_of_months
from agent_core.language.tokens import to_phrase
from agent_core.metrics.compared_periods import period_of
from agent_core.metrics.query import MetricQuery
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
_BARE_MONTH = re.compile(
    rf"\bin (?P<name>{'|'.join(MONTHS)})\b(?!,? (\d|of|last|this))"
    r"|(?<![年\d])(?<!年 )(?P<number>1[0-2]|[1-9])月(?! ?\d)",
    re.IGNORECASE,
)
_LEVEL = re.compile(r"\b(low|high)(er)?\b", re.IGNORECASE)
_WHOLE = re.compile(r"\b(total|overall|all|whole)\b|总|整体", re.IGNORECASE)


@dataclass(frozen=True)
class WhyQuestion:
    """One metric, its filters and a closed period, with what the asker takes it to have done."""

    query: MetricQuery
    premise: Premise | None = None


async def read_why(
    questions: MetricQuestions, text: str, clock: Clock, earlier: MetricQuery | None, *, follows_why: bool
) -> WhyQuestion | None:
    """Returns what the text asks to have explained, or None if it isn't certainly such a question."""
    today = clock.today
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
            if earlier.where and _WHOLE.search(rest):
                return None  # of the filtered rows, or of all?
            query = _within(_of_answer(earlier, clock), query)
    elif earlier and (earlier.is_dated or movement):
        query = await _narrowed(questions, rest, today, _of_answer(earlier, clock))
    else:
        return None
    if query and query.where and movement and _LEVEL.search(movement[0]):
        # “Why is it so low in Nepal?” may compare places rather than periods.
        is_by_place = earlier and set(earlier.by) & query.where.keys()
        if is_by_place or not query.is_dated:
            return None
    return _as_question(query, today, premise)


async def _read_follow_up(
    questions: MetricQuestions, text: str, today: date, earlier: MetricQuery
) -> WhyQuestion | None:
    """After an explanation, a message of only a value or a period asks for the same again, there."""
    rest, drills = _DRILLS.subn("for", _with_year(text.strip(), today, earlier))
    rest = rest.replace(" with ", " for ") if drills else rest  # as a pair of values is named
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


def _of_answer(query: MetricQuery, clock: Clock) -> MetricQuery:
    """Returns what a bare “why?” is about: the answer's period or, for a series, its last one that is over."""
    total = query.model_copy(
        update={"by": [], "grain": None, "top": None, "lowest": False, "fiscal": None, "share": False}
    )
    if not query.grain:
        return total
    calendar = query.calendar(clock.calendar)
    running = period_of(min(query.end or clock.today, clock.today), query.grain, calendar)
    period = period_of(running.start - DAY, query.grain, calendar)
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
    """Gives a bare month the year that puts it nearest to the thread's period, or to today. It must have begun."""
    last = min(today, earlier.end - DAY) if earlier and earlier.end else today
    first = max(earlier.start or date.min, last - 364 * DAY) if earlier and earlier.end else last

    def dated(match: re.Match[str]) -> str:
        month = int(match["number"] or MONTHS.index(match["name"].lower()) + 1)
        starts = [date(year, month, 1) for year in range(min(last.year + 1, today.year), last.year - 2, -1)]
        begun = [each for each in starts if each <= today]
        year = min(begun, key=lambda each: max((first - each).days, (each - last).days, 0)).year
        return f"{match[0]} {year}" if match["name"] else f"{year}年{match[0]}"

    return _BARE_MONTH.sub(dated, text)
