"""Checks a model's reply against the results: its numbers, its directions and its periods."""

import re
from dataclasses import dataclass, field

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause, split_clauses
from agent_core.checks.sentence.counts import is_count, is_threshold
from agent_core.checks.sentence.dates import NamedPeriod
from agent_core.checks.sentence.directions import wrong_direction
from agent_core.checks.sentence.evidence import Evidence, Grid, Source
from agent_core.checks.sentence.figures import Figure
from agent_core.checks.sentence.mentions import find_mentions
from agent_core.checks.sentence.names import unknown_name
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.periods import covers, is_length, wrong_period
from agent_core.checks.sentence.quotations import is_in_query, is_quoted
from agent_core.checks.sentence.scope import dimension_of

__all__ = ["Evidence", "Source", "Verdict", "check_reply"]

_CHOICE = re.compile(r"(?i)\b(top|last|first|past|next) #|#+[ -](day|week|month|year)|(前|最近|过去) ?#")


@dataclass
class Verdict:
    objection: str = ""
    """Why the reply can't be posted. Empty if it can."""
    quoted: list[Source] = field(default_factory=list)
    """The results that its figures come from."""


def check_reply(text: str, evidence: Evidence) -> Verdict:
    """Returns the first thing in the reply that the evidence doesn't bear out, or the results that it rests on.

    It changes nothing outside `evidence`, so calls may run in separate threads.
    """
    quoted = []
    for clause in split_clauses(find_mentions(text, evidence)):
        verdict = _check_clause(clause, evidence)
        if verdict.objection and clause.is_judgement:  # the best may be the lowest
            clause.polarity = -1
            verdict = _check_clause(clause, evidence)
        if verdict.objection:
            return verdict
        quoted += verdict.quoted
    return Verdict(quoted=quoted)


def _check_clause(clause: Clause, evidence: Evidence) -> Verdict:
    if objection := wrong_period(clause, evidence) or unknown_name(clause, evidence):
        return Verdict(objection)
    quoted = []
    for number in clause.numbers:
        if grid := next((grid for grid in evidence.grids if _supports(grid, number, clause, evidence)), None):
            quoted.append(grid.source)
        elif not _is_offered(number, clause) and not is_quoted(number, clause, evidence):
            return Verdict(
                f"{number.text} in “{clause.text}” is neither the result's figure for that, nor computed from it."
            )
    if objection := wrong_direction(clause, evidence):
        return Verdict(objection)
    return Verdict(quoted=quoted + _named_sources(clause, evidence))


def _supports(grid: Grid, number: Number, clause: Clause, evidence: Evidence) -> bool:
    if not _is_about(grid, number, clause, evidence):
        return False
    return (
        Figure(number, clause, grid, evidence).is_supported()
        or is_count(number, clause, grid)
        or is_threshold(number, clause, grid)
        or is_in_query(number, clause, grid)
        or is_length(number, clause, grid, evidence.today)
    )


def _is_about(grid: Grid, number: Number, clause: Clause, evidence: Evidence) -> bool:
    """Whether the result is of the periods and labels that the number is attached to."""
    phrase = clause.phrase_at(number.start)
    opening = [
        key for each in clause.before if not each.numbers and each.is_assertion for key in each.subject
    ]
    keys = phrase.keys or ([] if phrase.is_baseline else clause.subject or opening)
    periods = [key for key in keys if isinstance(key, NamedPeriod)]
    if periods and not any(covers(grid, period, clause, evidence) for period in periods):
        is_compared = phrase.is_baseline and cues.CHANGE_BEFORE.search(clause.text_before(number))
        if not is_compared:
            return False
    labels = [key for key in keys if not isinstance(key, NamedPeriod)]
    is_named = any(
        dimension_of(key, grid) is not None or key.text.lower() in grid.source.sql.lower() for key in labels
    )
    if labels and not is_named and number is clause.numbers[0] and not clause.has(cues.TOTAL):
        return False
    if grid.source.is_earlier and evidence.has_run_a_query:
        is_whole = clause.has(cues.TOTAL) and number is not clause.numbers[0]
        return bool(keys) or phrase.is_baseline or clause.has(cues.EARLIER) or is_whole
    return True


def _is_offered(number: Number, clause: Clause) -> bool:
    """Whether it is a choice put to the asker and no finding, as in “Do you want the top 5?”."""
    if not clause.is_question and not any(each.has(cues.OFFER) for each in (*clause.before, clause)):
        return False
    near = clause.mentions.masked[max(0, number.start - 6) : number.end + 7]
    is_small_choice = number.may_be_count and re.search(r"#+ or (the )?#|# ?还是", near)
    is_criterion = number.is_bound and any(each.has(cues.OFFER) for each in clause.sentence)
    return bool(_CHOICE.search(near) or (clause.is_question and (is_small_choice or is_criterion)))


def _named_sources(clause: Clause, evidence: Evidence) -> list[Source]:
    """Returns the first result that holds each label or period that the clause asserts something of."""
    grids = (
        next((grid for grid in evidence.grids if dimension_of(key, grid) is not None), None)
        for key in clause.keys
    )
    return [grid.source for grid in grids if grid and clause.is_assertion]
