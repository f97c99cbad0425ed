"""Decides whether a number counts a result's rows, or is the threshold by which they were counted."""

import re
from collections.abc import Iterator, Sequence

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import Cell, Grid
from agent_core.checks.sentence.groups import groups, is_group_size
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.pairs import steps
from agent_core.checks.sentence.scope import (
    TIMES,
    average,
    named_measures,
    rows_with,
    scope_of,
    select,
    series_in,
    subject_scope,
)
from agent_core.checks.sentence.wording import Wording
from agent_core.language.words import keywords


def is_count(number: Number, clause: Clause, grid: Grid) -> bool:
    if not number.may_be_count or _names_a_measure(number, clause, grid):
        return False
    if is_group_size(number, clause):
        return number.value <= len(grid.rows) or number.value in grid.literals.numbers
    is_rounded = number.hedge != "exact"
    return any(
        number.fits(count) if is_rounded else number.value == count for count in _counts(number, clause, grid)
    )


def is_threshold(number: Number, clause: Clause, grid: Grid) -> bool:
    """Whether it is a bound that the cells spoken of keep to, as in “4 stores sold over 500” or “all are under 9”."""
    if not number.is_bound:
        return False
    counts = (each for each in clause.numbers if each is not number and not each.is_bound)
    if any(each.value in set(_matching(each, clause, grid)) for each in counts):
        return True
    is_change = Wording(number, clause).is_surely_change
    return not is_change and any(_keeps_to(number, clause, cells, grid) for cells in series_in(clause, grid))


def _keeps_to(bound: Number, clause: Clause, cells: list[Cell], grid: Grid) -> bool:
    if bound.unit == "percent" and cells[0].measure.format.unit not in ("percent", "share"):
        return False
    scope, meeting = subject_scope(clause, grid), {cell for cell in cells if _meets(cell, bound)}
    if re.search(r"\bonly\b|唯一|只有", clause.words, re.IGNORECASE) and scope:
        return set(select(cells, scope, grid)) <= meeting
    is_of_rest = clause.has(cues.REST)
    is_of_all = not is_of_rest and not clause.subject and (clause.has(cues.EVERY) or clause.has(cues.NONE))
    if not (scope or is_of_all or is_of_rest):
        return False
    for group in [cells] if is_of_all else filter(None, groups(clause, scope, cells, grid)):
        if not meeting & set(group) if clause.has(cues.NONE) else meeting >= set(group):
            return True
    return False


def _names_a_measure(number: Number, clause: Clause, grid: Grid) -> bool:
    """Whether it is “3 orders” where orders are a column of numbers, and not what the rows are."""
    noun = re.match(r" ?([^\W\d]+)", clause.text_after(number))
    is_pronoun = re.search(r"\b(these|those|top|other) $", clause.text_before(number), re.IGNORECASE)
    if is_pronoun or not noun or not named_measures(noun[1], grid):
        return False
    measured = {each.index for each in grid.measures}
    columns = [name for index, name in enumerate(grid.source.result.columns) if index not in measured]
    return not set(keywords(noun[1])) & set(keywords(" ".join(columns)))


def _counts(number: Number, clause: Clause, grid: Grid) -> Iterator[int]:
    """Yields the counts of rows that the number may be, going by the words around it."""
    before, after = clause.text_before(number), clause.text_after(number)
    sizes = _sizes(number, clause, grid)
    if cues.REST.search(before[-14:]) or cues.REST.match(after.lstrip()) or after.startswith(" more"):
        yield from (size - taken for size in sizes for taken in _spoken_of(number, clause, grid))
        return
    matching = list(_matching(number, clause, grid))
    headings = keywords(" ".join(grid.source.result.columns))
    is_subset = re.match(r" [a-z]+s\b", after) and set(keywords(after)[:1]).isdisjoint(headings)
    if re.search(r"\ball (the )?$", before, re.IGNORECASE) and not is_subset:
        yield from sizes & set(matching) if matching else sizes
        return
    yield from matching
    is_whole = cues.OUT_OF.search(before) or re.match(" ?个[^ #]{0,3}中", after)
    labels = clause.keys if re.match(r" of (the )?#", after) else clause.subject
    if is_whole or not (matching or scope_of(labels, grid)):
        yield from sizes
    if not matching:
        yield from _labelled(clause, grid)
    if re.search(r"\b(these|those|the) $|这 ?$", before, re.IGNORECASE):
        yield from _spoken_of(number, clause, grid)


def _sizes(number: Number, clause: Clause, grid: Grid) -> set[int]:
    """Returns how many rows or labels there are. Rows that a limit cut count only as those shown."""
    known = set() if grid.source.total_rows is None else {grid.source.total_rows}
    is_of_those_shown = clause.is_ranking or clause.has(cues.SHOWN) or clause.has(cues.REST)
    is_of_all = re.search(r"(?i)\b(of|all|there are) (the )?$|共有? ?$", clause.text_before(number))
    if grid.is_cut and number.hedge != "over" and (is_of_all or not is_of_those_shown):
        return known
    distinct = {len({keys.get(each) for keys in grid.rows.values()}) for each in grid.dimensions}
    return known | {len(grid.rows)} | (distinct - {1})


def _labelled(clause: Clause, grid: Grid) -> Iterator[int]:
    """Yields how many rows have the clause's labels, and how many labels the sentence lists."""
    for scope in (subject_scope(clause, grid), scope_of(clause.keys, grid)):
        if scope and not grid.is_cut:
            yield len(set.intersection(*(rows_with(keys, grid) for keys in scope.values())))
    for each in clause.sentence:
        yield from (len(keys) for keys in scope_of(each.keys, grid).values() if len(keys) > 1)


def _spoken_of(number: Number, clause: Clause, grid: Grid) -> Iterator[int]:
    """Yields how many rows the reply may already have dealt with, by name or by count."""
    earlier = [key for key in clause.mentions.keys if key.start < number.start]
    for keys in scope_of(earlier, grid).values():
        yield len({key.text.lower() for key in keys})
    if not earlier:
        yield 1
    for each in (*clause.before, clause):
        yield from (
            int(other.value)
            for other in each.numbers
            if other.start < number.start
            and other.may_be_count
            and other.value < len(grid.rows)
            and is_count(other, each, grid)
        )


def _matching(number: Number, clause: Clause, grid: Grid) -> Iterator[int]:
    """Yields how many rows meet the condition that the clause states, for each measure. Nothing if it states none."""
    scope = subject_scope(clause, grid)
    context = {each: keys for each, keys in scope.items() if each in TIMES or len(grid.dimensions) > 1}
    others = [
        other
        for other in clause.numbers
        if other is not number
        and not (other.may_be_count and not other.is_bound and cues.OUT_OF.search(clause.text_before(other)))
    ]
    bounds = [other for other in others if other.is_bound]
    for series in series_in(clause, grid):
        cells = select(series, context, grid)
        cells = series if len(cells) <= 1 else cells
        if bounds:
            yield sum(all(_meets(cell, bound) for bound in bounds) for cell in cells)
        elif clause.has(cues.NONE) or any(other.value == 0 for other in others):
            rows = {cell.row for cell in cells} if context else set(grid.rows)
            yield len(rows - {cell.row for cell in cells if cell.value})
        elif clause.trend:
            yield from _moving(cells, clause.trend, grid)
        elif clause.comparison and clause.has(cues.ON_AVERAGE) and (mean := average(cells)):
            yield sum((cell.value - mean.value) * clause.comparison > 0 for cell in cells)
        elif (
            clause.comparison and len(baseline := select(series, scope_of(clause.baseline, grid), grid)) == 1
        ):
            yield sum((cell.value - baseline[0].value) * clause.comparison > 0 for cell in cells)
        elif clause.has(cues.NEGATIVE):
            yield sum(cell.value < 0 for cell in cells)
        elif re.search(r"\b(each|tie[ds]?|share)\b|并列|各", clause.words):
            values = [cell.value for cell in cells]
            yield from (sum(map(other.fits, values)) for other in others)
            yield from (values.count(max(values)), values.count(min(values)))


def _moving(cells: Sequence[Cell], direction: int, grid: Grid) -> Iterator[int]:
    """Yields how many periods or labels moved this way, and the longest and the latest run of such periods."""
    if cells[0].measure.is_change:
        yield sum(cell.value * direction > 0 for cell in cells)
        return
    moves = "".join("x" if pair.goes(direction) else " " for pair in steps(cells))
    runs = moves.split(" ")
    yield from (moves.count("x"), max(map(len, runs)), len(runs[-1])) if moves else ()
    for column, labels in grid.labels.items():
        lines = (
            steps([cell for cell in cells if cell.keys[column] == label])
            for label in labels
            if len(labels) <= 100
        )
        yield sum(sum(pair.difference for pair in line) * direction > 0 for line in lines)


def _meets(cell: Cell, bound: Number) -> bool:
    value = cell.value * (100 if bound.unit == "percent" and cell.measure.format.unit == "share" else 1)
    limit = bound.value * (bound.sign or 1)
    return bound.is_inclusive if value == limit else (value > limit) == (bound.hedge == "over")
