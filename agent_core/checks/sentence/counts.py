"""Decides whether a number counts a result's rows, or is the threshold by which they were counted."""

import re
from collections.abc import Iterator, Sequence

from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.evidence import TIME, Cell, Grid
from agent_core.checks.sentence.groups import groups, is_group_size
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.pairs import steps
from agent_core.checks.sentence.scope import (
    TIMES,
    average,
    named_measures,
    row_matches,
    scope_of,
    select,
    series_in,
    subject_scope,
)

from agent_core.checks.sentence import cues
from agent_core.language.words import keywords


def is_count(number: Number, clause: Clause, grid: Grid) -> bool:
    if number.unit == "percent":  # as in “half of the stores have none”
        noun = re.match(r" of (?:the |all |our )?(?:#+ )?(\w+)", clause.text_after(number))
        is_of_rows = noun and not named_measures(noun[1], grid) and not grid.is_cut and grid.rows
        return bool(is_of_rows) and any(
            number.fits(100 * count / len(grid.rows)) for count in _matching(number, clause, grid)
        )
    if not number.may_be_count or _names_a_measure(number, clause, grid):
        return False
    if is_group_size(number, clause):
        return (
            number.value <= len(grid.rows)
            or not grid.is_cut
            and clause.has(cues.SHOWN)
            and _is_limit(number, grid)
        )
    is_rounded = number.hedge != "exact"
    return any(
        number.fits(count) if is_rounded else number.value == count for count in _counts(number, clause, grid)
    )


def is_threshold(number: Number, clause: Clause, grid: Grid) -> bool:
    """Whether it is a bound that the cells spoken of keep to, as in “4 stores sold over 500” or “all are under 9”."""
    if not number.is_bound:
        return False
    if any(
        other.start < number.start and not other.is_bound and _counts_matches(other, clause, grid)
        for other in clause.numbers
    ):
        return True
    scope = subject_scope(clause, grid)
    for cells in series_in(clause, grid):
        chosen = (
            [cells]
            if clause.has(cues.EVERY) and not clause.keys and not clause.has(cues.REST)
            else groups(clause, scope, cells, grid)
        )
        for group in chosen:
            meeting = [cell for cell in group if _meets(cell, number)]
            if clause.has(cues.NONE) and group and not meeting:
                return True
            if (
                group
                and len(meeting) == len(group)
                and (scope or clause.has(cues.EVERY) or clause.has(cues.REST))
            ):
                if number.unit != "percent" or cells[0].measure.format.unit in ("percent", "share"):
                    return not cues.CHANGE_BEFORE.search(
                        clause.text_before(number)
                    ) and not cues.CHANGE_AFTER.match(clause.text_after(number))
    return False


def _counts_matches(number: Number, clause: Clause, grid: Grid) -> bool:
    return number.may_be_count and number.value in _matching(number, clause, grid)


def _is_limit(number: Number, grid: Grid) -> bool:
    return bool(re.search(rf"\blimit {number.value:.0f}\b", grid.source.sql, re.IGNORECASE))


def _names_a_measure(number: Number, clause: Clause, grid: Grid) -> bool:
    """Whether it is “3 orders” where orders are a column of numbers, and not what the rows are."""
    noun = re.match(r" ?([^\W\d]+)", clause.text_after(number))
    if not noun or not named_measures(noun[1], grid):
        return False
    columns = [
        name
        for index, name in enumerate(grid.source.result.columns)
        if all(index != each.index for each in grid.measures)
    ]
    return not set(keywords(noun[1])) & set(keywords(" ".join(columns)))


def _counts(number: Number, clause: Clause, grid: Grid) -> Iterator[int]:
    before, after = clause.text_before(number), clause.text_after(number)
    sizes = {
        len(grid.rows),
        *(len({keys.get(each) for keys in grid.rows.values()}) for each in grid.dimensions),
    } - ({1} if len(grid.rows) > 1 else set())
    if (
        grid.is_cut
        and not any(
            each.has(cues.SHOWN) or each.has(cues.HIGHEST) or each.has(cues.LOWEST) for each in [clause]
        )
        or (grid.is_cut and re.search(r"\b(of|all|there are) (the )?$", before, re.I))
    ):
        sizes = {len(grid.rows)} if number.hedge == "over" else set()
    if grid.source.total_rows is not None:
        sizes.add(grid.source.total_rows)
    if cues.REST.search(before[-14:]) or cues.REST.match(after.lstrip()) or after.startswith(" more"):
        shown = {len(grid.rows)} if grid.source.total_rows is None else set()
        yield from (size - taken for size in sizes | shown for taken in _spoken_of(number, clause, grid))
        return
    matching = list(_matching(number, clause, grid))
    is_whole = bool(cues.OUT_OF.search(before)) or after.startswith((" 个中", "个中"))
    if not is_whole or not re.search(r"\ball $", before, re.IGNORECASE):
        yield from matching
    scope = subject_scope(clause, grid)
    if (
        is_whole
        and not (matching and re.search(r"\ball $", before, re.IGNORECASE))
        or not (matching or scope_of(clause.subject, grid))
    ):
        yield from sizes
    elif is_whole:
        yield from sizes & set(matching)
    if scope and not matching and not grid.is_cut:
        yield sum(
            all(any(row_matches(key, row, grid) for key in keys) for keys in scope.values())
            for row in grid.rows
        )
    for listed in (each.keys for each in clause.sentence):
        yield from (len(keys) for keys in scope_of(listed, grid).values() if len(keys) > 1 and not matching)
    if re.search(r"\b(these|those|the) $|这 ?$", before, re.IGNORECASE):
        yield from _spoken_of(number, clause, grid)
    if TIME in grid.dimensions or grid.filters.window:
        yield from _lengths(after, grid)


def _lengths(after: str, grid: Grid) -> Iterator[int]:
    """Yields the length of the period that the result covers, in the unit that follows the number."""
    spans = [grid.filters.window] if grid.filters.window else grid.periods
    days = (max(span.end for span in spans) - min(span.start for span in spans)).days if spans else 0
    for unit, size in (
        ("day|天", 1),
        ("week|周", 7),
        ("month|个月", 30.4),
        ("quarter|个季度", 91.3),
        ("year|年", 365.25),
    ):
        if re.match(f"[ -]?(?:{unit})", after) and days:
            yield round(days / size)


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
            yield len({cell.row for cell in cells} if context else grid.rows) - len(
                {cell.row for cell in cells if cell.value}
            )
        elif clause.trend:
            yield from _moving(cells, clause.trend, grid)
        elif clause.comparison and clause.has(cues.ON_AVERAGE) and (mean := average(cells)):
            yield sum((cell.value - mean.value) * clause.comparison > 0 for cell in cells)
        elif (
            clause.comparison
            and (baseline := select(series, scope_of(clause.baseline, grid), grid))
            and len(baseline) == 1
        ):
            yield sum((cell.value - baseline[0].value) * clause.comparison > 0 for cell in cells)
        elif clause.has(cues.NEGATIVE):
            yield sum(cell.value < 0 for cell in cells)
        elif re.search(r"\b(each|tie[ds]?|share)\b|并列|各", clause.words):
            values = [cell.value for cell in cells]
            yield from (sum(map(other.fits, values)) for other in others)
            yield from (values.count(max(values)), values.count(min(values)))
        elif (
            re.search(r"\b(any|some|had|have|with) \w+\W*$", clause.words)
            and any(not cell.value for cell in cells)
            and not others
            and not clause.keys
        ):
            yield sum(bool(cell.value) for cell in cells)


def _moving(cells: Sequence[Cell], direction: int, grid: Grid) -> Iterator[int]:
    """Yields how many periods or labels moved this way, and the longest and the latest run of such periods."""
    if cells[0].measure.is_change:
        yield sum(cell.value * direction > 0 for cell in cells)
        return
    moves = "".join("x" if pair.goes(direction) else " " for pair in steps(cells))
    if moves:
        yield from (
            moves.count("x"),
            max(map(len, moves.split()), default=0),
            len(moves) - len(moves.rstrip("x")),
        )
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
    return (value >= limit if bound.hedge == "over" else value <= limit) and (
        bound.is_inclusive or value != limit
    )
