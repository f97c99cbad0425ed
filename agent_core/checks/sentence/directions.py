"""Checks what a clause says of direction: that something rose or fell, is more or less, or ranks highest."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import TIME, Cell, Evidence, Grid
from agent_core.checks.sentence.pairs import pairs, steps
from agent_core.checks.sentence.ranks import is_ranked_change, rank_verdicts
from agent_core.checks.sentence.scope import combinations, judged, scope_of, select, subject_scope

_COUNTED_NOUN = re.compile(r" (of|out|[a-z]+s\b|straight|consecutive)| ?[个家]")


def wrong_direction(clause: Clause, evidence: Evidence) -> str | None:
    """Returns why the results don't bear out the clause. One measure of one result that does is enough."""
    if not clause.is_assertion or any(each.has(cues.EXCEPTION) for each in (*clause.before, clause)):
        return None
    if clause.trend and _has_nothing_to_compare(clause, evidence):
        return f"No query shows a change, so “{clause.text}” has nothing behind it."
    grids = [grid for grid in evidence.grids if not (grid.source.is_earlier and evidence.has_run_a_query)]
    moves = [verdict for grid in grids for verdict in _move_verdicts(clause, grid, evidence)]
    ranks = [verdict for grid in grids for verdict in rank_verdicts(clause, grid)]
    for verdicts, reason in ((moves, "goes the other way"), (ranks, "ranks them otherwise")):
        if verdicts and not any(verdicts):
            return f"The result doesn't bear out “{clause.text}”: it {reason}."
    return None


def _has_nothing_to_compare(clause: Clause, evidence: Evidence) -> bool:
    """Whether something is said to have moved, when there is no result, or only one figure for it."""
    if not evidence.grids:
        verb = cues.RISE.search(clause.words) or cues.FALL.search(clause.words)
        is_stated = not any(each.has(cues.NEGATION) or each.has(cues.DEFINITION) for each in clause.sentence)
        return bool(is_stated and verb and not any(verb[0] in text for text in evidence.quotable))
    grid, *others = evidence.grids
    has_history = any(each.is_change or each.is_earlier or each.period for each in grid.measures)
    is_to_a_level = len(clause.numbers) == 1 and re.search(r"\bto #|[至到] ?#", clause.words)
    return bool(is_to_a_level) and not others and len(grid.rows) == 1 and not has_history


def _move_verdicts(clause: Clause, grid: Grid, evidence: Evidence) -> Iterator[bool]:
    """Yields, for each measure, whether it moved or compares as the clause says."""
    direction = clause.trend or clause.comparison
    is_comparing = clause.trend or any(phrase.is_baseline for phrase in clause.phrases)
    if not direction or not is_comparing or _counts_rows(clause, grid) or is_ranked_change(clause):
        return
    scope, named = subject_scope(clause, grid), judged(clause, grid)
    for cells in grid.series:
        if cells[0].measure.is_change and clause.trend:
            if scope or len(cells) == 1:
                yield from (cell.value * direction > 0 for cell in select(cells, scope, grid))
        elif any(cells is each for each in named):
            is_read_rightly = clause.polarity_of(cells[0].measure) != -clause.polarity
            yield from (is_read_rightly and each for each in _compare(clause, cells, grid, evidence))


def _counts_rows(clause: Clause, grid: Grid) -> bool:
    """Whether it says how many rows moved, which is checked as a number."""
    return any(
        number.may_be_count
        and number.value <= len(grid.rows)
        and _COUNTED_NOUN.match(clause.text_after(number))
        for number in clause.numbers
    )


def _compare(clause: Clause, cells: list[Cell], grid: Grid, evidence: Evidence) -> Iterator[bool]:
    direction, scope = clause.trend or clause.comparison, subject_scope(clause, grid)
    if clause.trend and clause.has(cues.ALWAYS):
        moves = steps(select(cells, scope, grid))
        if not clause.baseline:
            yield all(pair.goes(direction) for pair in moves)
            return
        since = set(select(cells, scope_of(clause.baseline, grid), grid))
        later = dropwhile(lambda pair: since.isdisjoint(pair.baseline.cells), moves)
        if not clause.subject and not all(pair.goes(direction) for pair in later):
            yield False
            return
    subjects = [scope] if clause.has(cues.TOTAL) else combinations(scope)
    found = list(filter(None, (pairs(clause, each, cells, grid, evidence) for each in subjects)))
    agree = all if scope_of(clause.baseline, grid) else any
    if found:
        yield all(agree(pair.goes(direction) for pair in each) for each in found)
    elif clause.trend and TIME in grid.dimensions and "#" in clause.baseline_words:
        yield False  # what it moved from is no earlier figure
