"""Finds the two amounts that a clause compares."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.dates import NO_YEAR, Span
from agent_core.checks.sentence.evidence import TIME, Cell, Evidence, Grid
from agent_core.checks.sentence.groups import groups, period_of, rest
from agent_core.checks.sentence.scope import (
    TIMES,
    Amount,
    Scope,
    average,
    combinations,
    named_measures,
    number_scope,
    override,
    scope_of,
    select,
    subject_scope,
    total,
    without,
)

_MOST_PERIODS = 12
"""A month with no year is sought in only so many of the latest years."""


@dataclass(frozen=True)
class Pair:
    subject: Amount
    baseline: Amount
    is_ordered: bool = True
    """False where nothing says which of the two is the baseline."""

    @property
    def difference(self) -> float:
        return self.subject.value - self.baseline.value

    @property
    def ratio(self) -> float:
        return self.subject.value / self.baseline.value if self.baseline.value else math.nan

    def goes(self, direction: int) -> bool:
        return not direction or not self.is_ordered or self.difference * direction > 0


def pairs(clause: Clause, scope: Scope, cells: Sequence[Cell], grid: Grid, evidence: Evidence) -> list[Pair]:
    """Returns what the clause may be comparing, for one measure. A baseline that it names is the only one."""
    if cells[0].measure.format.mixed:
        return []
    if baseline := scope_of(clause.baseline, grid):
        return list(_named(clause, scope, baseline, cells, grid))
    if found := list(_with_the_others(clause, scope, cells, grid)):
        return found
    quoted = list(_quoted(clause, cells, grid))
    if quoted and any(phrase.is_baseline and phrase.numbers for phrase in clause.phrases):
        return quoted
    return [
        *quoted,
        *(() if clause.baseline else _implied(clause, scope, cells, grid)),
        *_across_columns(clause, scope, cells, grid),
        *_across_queries(cells, grid, evidence),
    ]


def _pair(subject: Sequence[Cell], baseline: Sequence[Cell], *, is_ordered: bool = True) -> Iterator[Pair]:
    one, other = total(subject), total(baseline)
    if one and other and list(subject) != list(baseline):
        yield Pair(one, other, is_ordered)


def _named(
    clause: Clause, scope: Scope, baseline: Scope, cells: Sequence[Cell], grid: Grid
) -> Iterator[Pair]:
    is_joint = clause.has(cues.TOTAL)
    for subject in [scope, *combinations(scope)] if is_joint else combinations(scope):
        for other in [baseline] if is_joint else combinations(baseline):
            own, theirs = select(cells, subject, grid), select(cells, override(subject, other), grid)
            if set(other) <= set(TIMES) and not set(subject) & set(TIMES):  # as in “up 5% since March”
                own = (by_period(own) or [[]])[-1]
            elif not set(other) & set(subject) and not set(other) <= set(TIMES):
                continue
            yield from _pair(own, theirs)


def _with_the_others(clause: Clause, scope: Scope, cells: Sequence[Cell], grid: Grid) -> Iterator[Pair]:
    """Yields the subject against the average, or against the rest."""
    words = clause.baseline_words
    for subject in combinations(scope) if scope else ():
        if not (own := total(select(cells, subject, grid))):
            continue
        others = list(rest(clause, cells, grid)) if cues.REST.search(words) else []
        if cues.ON_AVERAGE.search(words):
            found = [average(each) for each in others or [list(cells)]]
        elif clause.has(cues.TOTAL):
            found = [total(each) for each in others]
        else:
            nearest = min if clause.comparison < 0 else max
            found = [total([nearest(each, key=lambda cell: cell.value)]) for each in others if each]
        yield from (Pair(own, other) for other in found if other)


def _quoted(clause: Clause, cells: Sequence[Cell], grid: Grid) -> Iterator[Pair]:
    """Yields pairs among the cells that the sentence quotes, as in “fell 20%, from 1,000 to 800”."""
    quoted: dict[Cell, bool] = {}
    has_own_subject = bool(scope_of(clause.subject, grid))
    for each in dict.fromkeys([*clause.before, *clause.sentence]):
        for number in each.numbers:
            if number.unit != "times" and not number.is_bound:
                found = [
                    cell
                    for cell in select(cells, number_scope(number, each, grid), grid)
                    if number.fits(cell.value * (100 if cell.measure.format.kind == "fraction" else 1))
                ]
                is_baseline = each is clause and each.phrase_at(number.start).is_baseline
                quoted |= dict.fromkeys(found[:3], is_baseline)
    subject = select(cells, subject_scope(clause, grid), grid)
    for one, other in permutations(quoted, 2):
        if has_own_subject and one not in subject:
            continue
        if any(quoted.values()):
            if quoted[other] and not quoted[one] and not (clause.trend and period_of(one) < period_of(other)):
                yield from _pair([one], [other])
        elif period_of(one) != period_of(other):
            if period_of(one) > period_of(other) or not clause.trend:
                yield from _pair([one], [other], is_ordered=one in subject or bool(clause.trend))
        elif not clause.trend and (one in subject or not clause.comparison):
            yield from _pair([one], [other])


def by_period(cells: Sequence[Cell]) -> list[list[Cell]]:
    found: dict[Span, list[Cell]] = {}
    for cell in cells:
        if TIME in cell.keys:
            found.setdefault(period_of(cell), []).append(cell)
    return [found[span] for span in sorted(found)]


def steps(cells: Sequence[Cell]) -> list[Pair]:
    """Returns each period against the one before it."""
    return [pair for earlier, later in pairwise(by_period(cells)) for pair in _pair(later, earlier)]


def _implied(clause: Clause, scope: Scope, cells: Sequence[Cell], grid: Grid) -> Iterator[Pair]:
    """Yields the comparisons that need no baseline named: with the period before, or with the next in rank."""
    for subject in combinations(scope):
        if TIME in grid.dimensions:
            yield from _over_time(clause, subject, cells, grid)
    if clause.trend:
        return
    named = scope_of([key for each in (*clause.before, clause) for key in each.keys], grid)
    for dimension, keys in named.items():
        own = scope.get(dimension, [])
        for one, other in permutations(own if len(own) > 1 else keys[-3:], 2):
            if one in own:
                both = (select(cells, scope | {dimension: [key]}, grid) for key in (one, other))
                yield from _pair(*both, is_ordered=len(own) == 1)
    ranked = sorted(cells, key=lambda cell: -cell.value)
    if len(ranked) > 1 and len(grid.dimensions) == 1:
        if clause.has(cues.HIGHEST) and clause.has(cues.LOWEST):
            yield from _pair(ranked[:1], ranked[-1:])
        elif select(ranked[:1], scope, grid):
            yield from _pair(ranked[:1], ranked[1:2])


def _over_time(clause: Clause, subject: Scope, cells: Sequence[Cell], grid: Grid) -> Iterator[Pair]:
    line = select(cells, without(subject, *TIMES), grid)
    own = select(line, subject, grid)
    periods = by_period(own)
    if not periods:
        return
    is_yearly = clause.has(cues.YEAR_ON_YEAR)
    if TIME in subject:
        currents = periods[-_MOST_PERIODS:]
    else:
        currents = [own] if set(subject) & set(TIMES) else periods[-1:] if is_yearly else []
    for current in currents:
        yield from _pair(current, _preceding(current, line, is_yearly=is_yearly))
    if TIME in subject or is_yearly or len(periods) < 2:
        return
    yield from _pair(periods[-1], periods[0])
    is_turn = clause.trend and any(each.trend == -clause.trend for each in clause.sentence)
    if is_turn or any(map(clause.has, (cues.LATER, cues.HIGHEST, cues.ALWAYS))):
        yield from steps(own)[-1:] if clause.numbers and not clause.has(cues.HIGHEST) else steps(own)


def _preceding(current: Sequence[Cell], line: Sequence[Cell], *, is_yearly: bool) -> list[Cell]:
    """Returns the cells of as many periods just before the current ones, or of the same periods a year before."""
    spans = {period_of(cell) for cell in current}
    first = min(spans)
    if is_yearly and first.start.year > NO_YEAR:
        wanted = {span.in_year(span.start.year - 1) for span in spans}
    else:
        wanted = set(sorted(span for span in set(map(period_of, line)) if span < first)[-len(spans) :])
    return [cell for cell in line if period_of(cell) in wanted] if len(wanted) == len(spans) else []


def _across_columns(clause: Clause, scope: Scope, cells: Sequence[Cell], grid: Grid) -> Iterator[Pair]:
    """Yields the subject against another column of its rows, such as a budget or the year before."""
    measure = cells[0].measure
    named = named_measures(clause.baseline_words, grid)
    for others in grid.series:
        other = others[0].measure
        is_alike = other.format.unit == measure.format.unit and not (other.is_change or measure.is_change)
        is_ordered = other.is_earlier or (other.index in named and measure.index not in named)
        is_only_choice = TIME not in grid.dimensions and not named and not measure.is_earlier
        if others is not cells and (is_ordered or (is_alike and is_only_choice)):
            for own in groups(clause, scope, cells, grid):
                rows = {cell.row for cell in own}
                yield from _pair(own, [cell for cell in others if cell.row in rows], is_ordered=is_ordered)


def _across_queries(cells: Sequence[Cell], grid: Grid, evidence: Evidence) -> Iterator[Pair]:
    """Yields a one-row result against another's, the later period being the subject."""
    if len(grid.rows) != 1:
        return
    for other in evidence.grids:
        own, theirs = grid.literals.window, other.literals.window
        is_ordered = bool(own and theirs and own != theirs)
        if other is not grid and not (own and theirs and own < theirs):
            for cell in other.scalars:
                yield from _pair(cells, [cell], is_ordered=is_ordered)
