"""Ties a clause's labels and periods to the cells that they pick out of a result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.dates import NO_YEAR, NamedPeriod, Span
from agent_core.checks.sentence.evidence import TIME, Cell, Grid, Measure
from agent_core.checks.sentence.mentions import Key, NamedLabel
from agent_core.checks.sentence.numbers import Number
from agent_core.language.words import keywords

WIDER_TIME = -2
"""The dimension of periods that hold several of a result's own, as a year holds months."""
TIMES = (TIME, WIDER_TIME)

Scope = dict[int, list[Key]]
"""The keys named in each dimension. A cell is in scope if it matches one key of every dimension."""

_MOST_COMBINATIONS = 50
_VERSUS = r" (?:vs\.?|versus|against|to) "
_AGGREGATES = frozenset(keywords("total sum count number average avg pct"))


@dataclass(frozen=True)
class Amount:
    """One cell's value, or the total or average of several."""

    value: float
    cells: Sequence[Cell]

    @property
    def measure(self) -> Measure:
        return self.cells[0].measure


def total(cells: Sequence[Cell]) -> Amount | None:
    """Returns the cells' total, if their column can be added up."""
    if len(cells) == 1 or (cells and cells[0].measure.format.additive):
        return Amount(sum(cell.value for cell in cells), cells)
    return None


def average(cells: Sequence[Cell]) -> Amount | None:
    if cells and not cells[0].measure.format.mixed:
        return Amount(sum(cell.value for cell in cells) / len(cells), cells)
    return None


def scope_of(keys: Iterable[Key], grid: Grid) -> Scope:
    """Sorts the keys by dimension, leaving out those that the result's rows don't hold."""
    scope: Scope = {}
    for key in keys:
        if (dimension := dimension_of(key, grid)) is not None:
            scope.setdefault(dimension, []).append(key)
    return scope


def dimension_of(key: Key, grid: Grid) -> int | None:
    if isinstance(key, NamedLabel):
        return next(
            (column for column, labels in grid.labels.items() if not key.labels.isdisjoint(labels)), None
        )
    held = grid.periods_in(key.span)
    return None if not held else WIDER_TIME if key.span.days > 1.5 * next(iter(held)).days else TIME


def rows_with(keys: Iterable[Key], grid: Grid) -> set[int]:
    """Returns the rows that have any of these labels or periods."""
    wanted = (each for key in keys for each in _held(key, grid))
    return {row for each in wanted for row in grid.row_index.get(each, ())}


def _held(key: Key, grid: Grid) -> Iterable[str | Span]:
    return key.labels if isinstance(key, NamedLabel) else grid.periods_in(key.span)


def select(cells: Iterable[Cell], scope: Scope, grid: Grid) -> list[Cell]:
    for keys in scope.values():
        rows, headed = rows_with(keys, grid), {each for key in keys for each in _held(key, grid)}
        cells = [cell for cell in cells if cell.row in rows or cell.measure.period in headed]
    return list(cells)


def without(scope: Scope, *dimensions: int) -> Scope:
    return {dimension: keys for dimension, keys in scope.items() if dimension not in dimensions}


def override(scope: Scope, newer: Scope) -> Scope:
    """Returns the scope with the newer keys in place. A month with no year stays within the year named before."""
    periods = [key for each in TIMES for key in newer.get(each, []) if isinstance(key, NamedPeriod)]
    if any(key.span.start.year != NO_YEAR for key in periods) or WIDER_TIME in newer:
        scope = without(scope, *TIMES)
    return scope | newer


def combinations(scope: Scope) -> Iterator[Scope]:
    """Yields each way to take one key from every dimension."""
    for keys in islice(product(*scope.values()), _MOST_COMBINATIONS):
        yield {dimension: [key] for dimension, key in zip(scope, keys, strict=True)}


def inherited_scope(clause: Clause, grid: Grid) -> Scope:
    """Returns the subject that earlier clauses hand on, as Spain in “Spain leads, with 4,800”."""
    scope: Scope = {}
    for earlier in clause.before:
        if not earlier.has(cues.EXCEPTION):
            scope = override(scope, scope_of(earlier.subject, grid))
        if earlier.has(cues.REST):
            scope = without(scope, *grid.label_columns)
    return scope


def subject_scope(clause: Clause, grid: Grid) -> Scope:
    own = scope_of(clause.subject, grid)
    scope = override(inherited_scope(clause, grid), own)
    labelled = [rows_with(keys, grid) for dimension, keys in scope.items() if dimension not in TIMES]
    return own if len(labelled) > 1 and not set.intersection(*labelled) else scope


def number_scope(number: Number, clause: Clause, grid: Grid) -> Scope:
    """Returns the keys that a number is attached to. Lists of keys and of numbers pair off in order."""
    phrase = clause.phrase_at(number.start)
    scope = subject_scope(clause, grid)
    before, after = clause.text_before(number), clause.text_after(number)
    if clause.baseline and clause.subject and len(clause.numbers) == 2:  # as in “A beat B, 48 to 46”
        if re.search(r"[§¶],? \(?$", before) and re.match(f"{_VERSUS}#", after):
            return scope
        if re.search(rf"[§¶],? \(?#+{_VERSUS}$", before):
            return override(scope, scope_of(clause.baseline, grid))
    if phrase.is_baseline:
        baseline = scope_of(phrase.keys, grid) or scope_of(clause.baseline, grid)
        compared = TIMES if TIME in grid.dimensions else grid.dimensions
        scope = override(scope, baseline) if baseline else without(scope, *compared)
    scope = override(scope, scope_of(phrase.keys, grid))
    alike = [other for other in phrase.numbers if (other.unit == "percent") == (number.unit == "percent")]
    for dimension, keys in scope.items():
        if len(keys) == len(alike):
            scope[dimension] = [keys[alike.index(number)]]
    return scope


def named_measures(words: str, grid: Grid) -> set[int]:
    """Returns the columns of numbers that the words name best."""
    said = set(keywords(words))
    shared = frozenset.intersection(*(each.words for each in grid.measures)) if grid.measures else frozenset()
    scores = {
        each.index: len(each.words & said) / len(each.words)
        for each in grid.measures
        if (each.words - shared - _AGGREGATES) & said or (each.words and each.words <= said)
    }
    return {index for index, score in scores.items() if score == max(scores.values())}


def series_in(clause: Clause, grid: Grid) -> list[list[Cell]]:
    """Returns the measures that a clause speaks of: those that it names, or else all."""
    named = named_measures(re.sub(r"#+ \w+", "", clause.words), grid) or named_measures(clause.words, grid)
    return [cells for cells in grid.series if not named or any(cell.measure.index in named for cell in cells)]


def judged(clause: Clause, grid: Grid) -> list[list[Cell]]:
    """Returns the measures that a clause compares. If it judges, those known to have a better end come first."""
    named = series_in(clause, grid)
    pool = grid.series if clause.has(cues.SPEED) else named
    return [cells for cells in pool if clause.polarity_of(cells[0].measure)] or named
