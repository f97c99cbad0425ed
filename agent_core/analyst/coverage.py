"""Tells the asker where the data falls short of the period, in the sentence and the `counted` line."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

from sqlglot.errors import SqlglotError

from agent_core.agent.run import AgentRun, ProposedResult
from agent_core.analyst.last_period import last_period
from agent_core.checks.coverage import Coverage, Gap, find_coverage
from agent_core.checks.period_asked import asked_periods
from agent_core.common.errors import Refused
from agent_core.common.text import name_words
from agent_core.language.periods import Period, hull
from agent_core.sql.analysis import analyse
from agent_core.types.answer import Answer, Language, Part

_WORDS = {
    "en": {
        "outside": "There is no data for that period.",
        "unfinished": "The latest period isn't over yet.",
        "both": "The {table}data runs only from {first} to {last}.",
        "one day": "The {table}data holds only {last}.",
        "ends": "The {table}data ends on {last}.",
        "starts": "The {table}data starts on {first}.",
        "undated": "The {table}data covers only part of that period.",
    },
    "zh": {
        "outside": "该时段没有数据。",
        "unfinished": "最近的时段尚未结束。",
        "both": "{table}数据仅涵盖 {first}至 {last}。",
        "one day": "{table}数据仅有 {last}这一天。",
        "ends": "{table}数据截至 {last}。",
        "starts": "{table}数据始于 {first}。",
        "undated": "{table}数据未涵盖整个时段。",
    },
}


async def measure_coverage(answer: Answer, run: AgentRun) -> list[Coverage | None]:
    """Returns how each part's data falls short of its period, or None where it doesn't.

    Also sets each part's `last_period_is_partial`.
    """
    found = []
    for part, proposal in zip(answer.parts, run.state.proposals, strict=False):
        found.append(coverage := await _coverage_of(part, proposal, run))
        part.last_period_is_partial = coverage.cuts_last_group
    names_tables = len({table for each in found for table in each.tables}) > 1
    return [
        replace(each, names_tables=names_tables)
        if each.gaps or each.is_unfinished or each.first_day
        else None
        for each in found
    ]


def describe_coverage(coverage: Coverage, language: Language) -> str:
    words = _WORDS[language]
    sentences = [words["outside"]] if coverage.is_outside else []
    if coverage.is_unfinished:
        sentences.append(words["unfinished"])
    for gap in coverage.gaps:
        if gap.starts_on or gap.ends_on or not coverage.is_outside:
            table = (
                f"{' '.join(name_words(gap.table.name)) or gap.table.name} " if coverage.names_tables else ""
            )
            first, last = _day(gap.starts_on, language), _day(gap.ends_on, language)
            sentences.append(words[_kind(gap)].format(table=table, first=first, last=last))
    return ("" if language == "zh" else " ").join(sentences)


async def _coverage_of(part: Part, proposal: ProposedResult, run: AgentRun) -> Coverage:
    question, view, result = run.context.question, run.context.view, proposal.executed.result
    last_group = last_period(result, part.formats, view.calendar)
    with suppress(SqlglotError, Refused):  # the engine ran what sqlglot can't follow
        tree = analyse(proposal.executed.query, view.catalog)
        coverage = await find_coverage(
            tree, proposal.period or _asked(run, proposal), last_group, question.today, view
        )
        measures = [index for index, form in enumerate(part.formats) if form.role == "measure"]
        has_figures = any(row[index] for row in result.rows for index in measures)
        return replace(coverage, is_outside=False) if has_figures else coverage
    return Coverage()


def _asked(run: AgentRun, proposal: ProposedResult) -> Period | None:
    """Returns the span of the periods that the question names. A rolling one counts as far as it surely runs."""
    question = run.context.question
    asked = asked_periods(proposal.question or question.text, question.today, run.context.view)
    if not any(each.is_plain for each in asked):
        return None
    return hull(
        [each.allowed if each.is_exact else Period(each.allowed.start, each.required.end) for each in asked]
    )


def _kind(gap: Gap) -> str:
    if gap.starts_on and gap.ends_on:
        return "one day" if gap.starts_on == gap.ends_on else "both"
    if gap.ends_on:
        return "ends"
    return "starts" if gap.starts_on else "undated"


def _day(day: date | None, language: Language) -> str:
    if not day:
        return ""
    return f"{day.year}年{day.month}月{day.day}日" if language == "zh" else f"{day.day} {day:%b %Y}"
