"""Checks what a clause says of direction: that something rose or fell, is more or less, or ranks highest."""

import re
from collections.abc import Iterator, Sequence

from agent_core.checks.sentence.clauses import Clause, Phrase
from agent_core.checks.sentence.evidence import TIME, Cell, Evidence, Grid
from agent_core.checks.sentence.groups import is_group_size, period_of
from agent_core.checks.sentence.mentions import Key
from agent_core.checks.sentence.pairs import pairs, steps
from agent_core.checks.sentence.scope import (
    TIMES,
    WIDER_TIME,
    Scope,
    combinations,
    override,
    scope_of,
    select,
    series_in,
    subject_scope,
    without,
)

from agent_core.checks.sentence import cues

_CHINESE_PLACES = "一二三四五六七八九十"


def wrong_direction(clause: Clause, evidence: Evidence) -> str | None:
    """Returns why the results contradict the clause. A claim that no result bears on passes."""
    if not clause.is_assertion:
        return None
    grids = [grid for grid in evidence.grids if not (grid.source.is_earlier and evidence.has_run_a_query)]
    for check, reason in ((_movements, "goes the other way"), (_ranks, "ranks them otherwise")):
        verdicts = [verdict for grid in grids for verdict in check(clause, grid, evidence)]
        if verdicts and not any(verdicts):
            return f"The result doesn't bear out “{clause.text}”: it {reason}."
    return None


def _movements(clause: Clause, grid: Grid, evidence: Evidence) -> Iterator[bool]:
    """Yields, for each measure, whether it moved or compares as the clause says."""
    direction = clause.trend or clause.comparison
    has_baseline = any(phrase.is_baseline for phrase in clause.phrases)
    counts_rows = any(
        number.may_be_count
        and re.match(r" (of|out|[a-z]+s\b|straight|consecutive)| ?[个家]", clause.text_after(number))
        and number.value <= len(grid.rows)
        for number in clause.numbers
    )
    if not direction or counts_rows or not (clause.trend or has_baseline) or _is_ranked_change(clause):
        return
    scope = subject_scope(clause, grid)
    named = series_in(clause, grid)
    for cells in grid.series:
        if cells[0].measure.is_change and clause.trend:
            if scope or len(cells) == 1:
                yield from (cell.value * direction > 0 for cell in select(cells, scope, grid))
        elif any(cells is each for each in named):
            if (
                clause.has(cues.ALWAYS)
                and clause.trend
                and not clause.baseline
                and not clause.has(cues.EXCEPTION)
            ):
                yield all(pair.goes(direction) for pair in steps(select(cells, scope, grid)))
                continue
            found = [
                pairs(clause, each, cells, grid, evidence)
                for each in ([scope] if clause.has(cues.TOTAL) else combinations(scope))
            ]
            agree = all if scope_of(clause.baseline, grid) else any
            if any(found):
                yield all(agree(pair.goes(direction) for pair in each) for each in found if each)
            elif (
                clause.trend
                and TIME in grid.dimensions
                and any(phrase.is_baseline and phrase.numbers for phrase in clause.phrases)
            ):
                yield False


def _is_ranked_change(clause: Clause) -> bool:
    """Whether it ranks changes, as “the biggest drop” does, and not levels, as “rose to a peak” does."""
    words = (
        re.sub(r"(?i)(\bto\b|[至到]).*", "", clause.words)
        if not re.search(r"est \w+ (was|came)", clause.words)
        else clause.words
    )
    is_about_change = clause.trend or re.search("growth|增速", words)
    return bool(
        is_about_change and (cues.HIGHEST.search(words) or cues.LOWEST.search(words) or "最快" in words)
    )


def _ranks(clause: Clause, grid: Grid, evidence: Evidence) -> Iterator[bool]:
    """Yields, for each measure, whether every rank that the clause gives is right."""
    if any(each.has(cues.EXCEPTION) for each in (*clause.before, clause)):
        return
    for cells in _ranked_series(clause, grid):
        verdicts = [
            verdict
            for phrase in clause.phrases
            if (verdict := _rank(phrase, clause, cells, grid)) is not None
        ]
        if verdicts:
            yield all(verdicts)


def _ranked_series(clause: Clause, grid: Grid) -> list[list[Cell]]:
    named = series_in(clause, grid)
    if not _is_ranked_change(clause):
        return named
    found = [cells for cells in grid.series if cells[0].measure.is_change]
    for cells in named:
        lines = [
            [cell for cell in cells if cell.keys.get(column) == label]
            for column, labels in grid.labels.items()
            for label in labels
            if len(labels) <= 100
        ] or [cells]
        moves = [
            pair
            for line in lines
            for pair in steps(line)
            if pair.baseline.value and not cells[0].measure.is_change
        ]
        for is_relative in (True, False):
            last = [
                (pair.subject.cells[0], pair.difference / (abs(pair.baseline.value) if is_relative else 1))
                for pair in moves
            ]
            found.append([Cell(value, cell.row, cell.measure, cell.keys) for cell, value in last])
    return [cells for cells in found if cells]


def _rank(phrase: Phrase, clause: Clause, cells: Sequence[Cell], grid: Grid) -> bool | None:
    words = clause.mentions.masked[phrase.start : phrase.end]
    end = bool(cues.HIGHEST.search(words)) - bool(cues.LOWEST.search(words))
    sizes = [int(number.value) for number in phrase.numbers if is_group_size(number, clause)]
    own = scope_of(phrase.keys, grid) or scope_of(clause.subject, grid)
    places = [_place(match) for match in cues.RANK.finditer(words)]
    follows = (
        not end
        and not places
        and bool(cues.NEXT.search(words))
        and bool(set(own) - set(TIMES) or "followed" in words)
    )
    if sizes and re.search(r"(?i)\b(top|bottom) #", words):
        end = -1 if "bottom" in words.lower() else 1
    if not (end or places or follows) or (not own and (phrase.numbers or sizes)):
        return None
    if not end:
        end = -1 if any(each.has(cues.LOWEST) for each in clause.before[-2:]) and follows else 1
    if _is_ranked_change(clause) and clause.trend < 0:
        end = -end
    scope = override(subject_scope(clause, grid), own)
    is_either = (
        bool(cues.JUDGEMENT.search(words))
        and not cells[0].measure.format.additive
        and not _is_ranked_change(clause)
    )
    verdicts = []
    for dimension in [each for each in scope if each != WIDER_TIME] or list(scope):
        keys = scope[dimension]
        first = places[0] if places else 1
        if follows:
            earlier = scope_of([key for each in clause.before for key in each.subject], grid).get(
                dimension, []
            )
            if not earlier or not any(
                each.has(cues.HIGHEST) or each.has(cues.LOWEST) for each in clause.before
            ):
                continue
            first = len({key.text for key in earlier}) + 1
        allowed = range(
            first, max([first + len(keys), *(size + 1 for size in sizes), *(place + 1 for place in places)])
        )
        ends = (
            (end, -end)
            if is_either
            or (not cues.HIGHEST.search(words) and not cues.LOWEST.search(words) and _is_ascending(cells))
            else (end,)
        )
        for each in ends:
            found = [_places(key, dimension, scope, cells, grid, each) for key in keys]
            if all(found):
                is_hidden = (
                    grid.is_cut
                    and _is_ascending(cells) == (each > 0)
                    and len(cells) > 1
                    and _is_sorted(cells)
                    and not any(other.has(cues.SHOWN) for other in clause.sentence)
                )
                verdicts.append(not is_hidden and all(set(held) & set(allowed) for held in found))
    return any(verdicts) if verdicts else None


def _place(match: re.Match[str]) -> int:
    word = next(filter(None, match.groups())).lower()
    if word in cues.PLACES:
        return cues.PLACES.index(word) + 1
    return _CHINESE_PLACES.index(word) + 1 if word in _CHINESE_PLACES else int(word.rstrip("stndrh"))


def _is_ascending(cells: Sequence[Cell]) -> bool:
    return [cell.value for cell in cells] == sorted(cell.value for cell in cells)


def _is_sorted(cells: Sequence[Cell]) -> bool:
    return _is_ascending(cells) or _is_ascending(cells[::-1])


def _places(key: Key, dimension: int, scope: Scope, cells: Sequence[Cell], grid: Grid, end: int) -> range:
    """Returns the places that the key holds along its dimension, counted from one end. A tie holds several."""
    field = select(cells, without(scope, dimension), grid)
    own = select(field, {dimension: [key]}, grid)
    if not own or len(field) == len(own) or own[0].measure.format.mixed:
        return range(0)
    rivals: dict[object, list[Cell]] = {}
    for cell in field:
        rivals.setdefault(_group(cell, dimension, own), []).append(cell)
    is_summed = own[0].measure.format.additive and (
        dimension != TIME or len({period_of(cell) for cell in own}) == 1
    )
    combine = sum if is_summed else max
    values = [combine([cell.value * end for cell in group]) for group in rivals.values()]
    value = combine([cell.value * end for cell in own])
    return range(sum(each > value for each in values) + 1, max(1, sum(each >= value for each in values)) + 1)


def _group(cell: Cell, dimension: int, own: Sequence[Cell]) -> object:
    """Returns the rival that a cell belongs to: its label, its period, or the quarter or year that holds it."""
    if dimension != WIDER_TIME:
        return cell.keys.get(dimension)
    months = len({period_of(each).start.month for each in own})
    start = period_of(cell).start
    return start.year, (start.month - 1) // (months if months in (1, 3, 6) else 12)
