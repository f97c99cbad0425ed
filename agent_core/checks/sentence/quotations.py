"""Decides whether a number is quoted from the question, a query's conditions, the team's text or the thread."""

import re
from collections.abc import Iterable

from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import Evidence, Grid
from agent_core.checks.sentence.numbers import Number, find_numbers

from agent_core.checks.sentence import cues
from agent_core.language.words import keywords

_TIME_UNIT = re.compile(r"[ -]?(?:(?:second|minute|hour|day|week|month|quarter|year)s?\b|天|周|个月|年|小时)")
_NEIGHBOURS = 2


def is_quoted(number: Number, clause: Clause, evidence: Evidence) -> bool:
    """Whether the question or a quotable text has this number, said of the same thing."""
    asked = [each for each in find_numbers(evidence.question) if _is_same(number, each)]
    is_repeated = not clause.is_assertion or not clause.mentions.is_english and not clause.keys
    if asked and (is_repeated or number.is_bound or clause.phrase_at(number.start).is_baseline):
        return True
    # A question's “was revenue 5,000?” doesn't make it so.
    is_guess = (
        re.match(r"(?i)\s*(is|was|were|are|did|do|does|has|have)\b", evidence.question)
        and evidence.has_run_a_query
    )
    return _is_in([] if is_guess else [evidence.question], number, clause) or _is_in(
        evidence.quotable, number, clause
    )


def is_in_query(number: Number, clause: Clause, grid: Grid) -> bool:
    """Whether it is a constant of the query's conditions, or part of a heading or of a cell of text."""
    is_condition = number.is_bound or _TIME_UNIT.match(clause.text_after(number)) or clause.has(cues.RANGE)
    constants = grid.filters.numbers | {
        100 * each for each in grid.filters.numbers if number.unit == "percent"
    }
    if number.value in constants and (
        is_condition or _neighbours(clause.mentions.text, number) & set(keywords(grid.source.sql))
    ):
        return True
    result, formats = grid.source.result, grid.source.formats
    digits = f"{number.value:.15g}"
    if (
        number.unit == "plain"
        and any(digits in labels for labels in grid.labels.values())
        and not any(set(keywords(clause.text_after(number))[:1]) & measure.words for measure in grid.measures)
    ):
        return True
    intervals = [
        formats[each.index].show(cell)
        for each in grid.measures
        if each.format.kind == "interval"
        for cell in result.column(each.index)
    ]
    labels = [
        label
        for each in grid.labels.values()
        for label in each
        if len(label.split()) > 2 or len(grid.rows) == 1
    ]
    headings = [name.replace("_", " ") for name in result.columns]
    return _is_in([*headings, *intervals, *labels], number, clause)


def _is_in(texts: Iterable[str], number: Number, clause: Clause) -> bool:
    own = _neighbours(clause.mentions.text, number)
    for text in texts:
        for other in find_numbers(text):
            is_translated = text.isascii() != clause.mentions.is_english and not clause.keys
            if _is_same(number, other) and (
                own & _neighbours(text, other) or is_translated or other.text == text
            ):
                return True
    return False


def _is_same(number: Number, other: Number) -> bool:
    is_percent = (number.unit == "percent", other.unit == "percent")
    if is_percent == (True, False):
        return other.value < 1 and abs(100 * other.value - number.value) < 1e-9
    return is_percent[0] == is_percent[1] and any(value == other.value for value, _ in number.readings)


def _neighbours(text: str, number: Number) -> set[str]:
    """Returns the stems of the nearest words on each side, and the kind of bound that the number is."""
    before = [word for word in keywords(text[max(0, number.start - 60) : number.start]) if not word.isdigit()]
    after = [word for word in keywords(text[number.end : number.end + 60]) if not word.isdigit()]
    return {*before[-_NEIGHBOURS:], *after[:_NEIGHBOURS], *([number.hedge] if number.is_bound else [])}
