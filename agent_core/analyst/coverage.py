"""Tells the asker where the data falls short of the period, in the sentence and the `counted` line."""

from contextlib import suppress
from datetime import date, timedelta

from sqlglot.errors import SqlglotError

from agent_core.agent.run import AgentRun, ProposedResult
from agent_core.checks.coverage import Coverage, find_coverage
from agent_core.checks.period_asked import asked_periods
from agent_core.common.errors import Refused
from agent_core.language.periods import Period
from agent_core.sql.analysis import analyse
from agent_core.types.answer import Answer, Language, Part
from agent_core.types.format import as_moment

_GRAIN_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_ENGLISH = {
    "outside": "There is no data for that period.",
    "unfinished": "The latest period isn't over yet.",
    "both": "The data runs only from {first} to {last}.",
    "one day": "The data holds only {last}.",
    "ends": "The data ends on {last}.",
    "starts": "The data starts on {first}.",
}
_CHINESE = {
    "outside": "该时段没有数据。",
    "unfinished": "最近的时段尚未结束。",
    "both": "数据仅涵盖 {first}至 {last}。",
    "one day": "数据仅有 {last}这一天。",
    "ends": "数据截至 {last}。",
    "starts": "数据始于 {first}。",
}


async def measure_coverage(answer: Answer, run: AgentRun) -> list[Coverage | None]:
    """Returns how each part's data falls short of its period, or None where it doesn't."""
    return [
        await _coverage_of(part, proposal, run)
        for part, proposal in zip(answer.parts, run.state.proposals, strict=False)
    ]


def describe_coverage(coverage: Coverage, language: Language) -> str:
    is_chinese = language == "zh"
    words = _CHINESE if is_chinese else _ENGLISH
    keys = []
    if coverage.is_outside:
        keys.append("outside")
    if coverage.is_unfinished:
        keys.append("unfinished")
    if coverage.starts_on and coverage.ends_on:
        keys.append("one day" if coverage.starts_on == coverage.ends_on else "both")
    elif coverage.starts_on or coverage.ends_on:
        keys.append("ends" if coverage.ends_on else "starts")
    first, last = _day(coverage.starts_on, is_chinese), _day(coverage.ends_on, is_chinese)
    return ("" if is_chinese else " ").join(words[key].format(first=first, last=last) for key in keys)


async def _coverage_of(part: Part, proposal: ProposedResult, run: AgentRun) -> Coverage | None:
    question, view = run.context.question, run.context.view
    asked = proposal.period
    for each in asked_periods(question.text, question.today, view) if not asked else ():
        asked = each.allowed if each.is_plain and each.is_exact else asked
    with suppress(SqlglotError, Refused):  # the engine ran what sqlglot can't follow
        tree = analyse(proposal.executed.query, view.catalog)
        return await find_coverage(tree, asked, _last_group(part), question.today, view)
    return None


def _last_group(part: Part) -> Period | None:
    """Returns the latest week, month, quarter or year that the result has a row for."""
    for index, form in enumerate(part.formats):
        cells = part.result.column(index) if part.result else []
        days = [moment.date() for cell in cells if (moment := as_moment(cell) or as_moment(f"{cell}-01"))]
        if not days or max(days).year == date.max.year:
            continue
        last = max(days)
        if (
            last.day == 1
            and all(day.day == 1 for day in days)
            and (form.kind in _GRAIN_MONTHS or len(set(days)) > 1)
        ):
            year, month = divmod(last.year * 12 + last.month - 1 + _GRAIN_MONTHS.get(form.kind, 1), 12)
            return Period(last, date(year, month + 1, 1))
        if len(set(days)) > 2 and len({day.weekday() for day in days}) == 1:
            return Period(last, last + timedelta(7))
    return None


def _day(day: date | None, is_chinese: bool) -> str:
    if not day:
        return ""
    return f"{day.year}年{day.month}月{day.day}日" if is_chinese else f"{day.day} {day:%b %Y}"
