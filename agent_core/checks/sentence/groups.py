"""Finds the groups of cells that a clause may be adding up: those named, the top few, the rest, or all."""

import re
from collections.abc import Iterator, Sequence

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.dates import NamedPeriod, Span
from agent_core.checks.sentence.evidence import TIME, Cell, Grid
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.scope import TIMES, Scope, combinations, scope_of, select, without

_NO_PERIOD = Span.months(1, 1)
_FROM_THE_END = ("bottom", "last", "latest", "past", "final", "后", "最近")
_IN_ORDER = ("first", "last", "latest", "past", "final", "前", "后", "最近")


def groups(clause: Clause, scope: Scope, cells: Sequence[Cell], grid: Grid) -> Iterator[list[Cell]]:
    """Yields the groups that the clause's subject may be."""
    few = list(_first_few(clause, cells, grid, scope))
    if clause.has(cues.REST):
        yield from rest(clause, cells, grid)
        if not scope_of(clause.subject, grid):
            return
    yield from few
    if few and not scope_of(clause.subject, grid):
        return
    if stretch := _stretch(clause, scope, cells, grid):
        yield stretch
    if not grid.is_cut or clause.has(cues.SHOWN) or set(scope) >= set(grid.dimensions):
        yield select(cells, scope, grid)
    if (clause.has(cues.TOTAL) or cues.REFERS_BACK.match(clause.words)) and not scope_of(
        clause.subject, grid
    ):
        named = scope_of([key for each in (*clause.before, clause) for key in each.keys], grid)
        yield select(cells, named, grid) if named else []
    if clause.has(cues.EVERY):
        yield from (select(cells, each, grid) for each in combinations(scope) if each)


def rest(clause: Clause, cells: Sequence[Cell], grid: Grid) -> Iterator[list[Cell]]:
    """Yields the cells that are left once those already spoken of are taken out."""
    clauses = [*clause.before, clause]
    earlier = [key for key in clause.mentions.keys if key.start < clause.end]
    for keys in ([key for each in clauses for key in each.keys], earlier, clause.keys):
        for dimension, named in scope_of(keys, grid).items():
            taken = set(select(cells, {dimension: named}, grid))
            yield [cell for cell in cells if cell not in taken]
    for each in clauses:
        for few in map(set, _first_few(each, cells, grid, {})):
            yield [cell for cell in cells if cell not in few]


def is_group_size(number: Number, clause: Clause) -> bool:
    """Whether the number sizes a group, as in “the top 3” or “the 3 largest”."""
    after = clause.text_after(number).lstrip(" 个家名位")
    is_ranked = any(cue.match(after) for cue in (cues.HIGHEST, cues.LOWEST, cues.BEST, cues.WORST))
    before = clause.text_before(number)
    return number.may_be_count and bool(
        cues.FIRST_FEW.search(before) or is_ranked or re.search("最.的 ?$", before)
    )


def _first_few(clause: Clause, cells: Sequence[Cell], grid: Grid, scope: Scope) -> Iterator[list[Cell]]:
    periods = {each: keys for each, keys in scope.items() if each in TIMES and len(keys) == 1}
    context = select(cells, periods, grid)
    for number in (number for each in (*clause.before[-1:], clause) for number in each.numbers):
        owner = clause if number in clause.numbers else clause.before[-1]
        if not is_group_size(number, owner):
            continue
        match = cues.FIRST_FEW.search(owner.text_before(number))
        word, size = (match[0].strip().lower() if match else ""), int(number.value)
        orders = [sorted(context, key=lambda cell: -cell.value)]
        if word in _IN_ORDER:
            in_time = sorted(context, key=lambda cell: (period_of(cell), cell.row))
            orders = [in_time, *orders] if not word.isascii() else [in_time]
        is_from_end = word in _FROM_THE_END or owner.extreme(owner.phrase_at(number.start)) < 0
        yield from (order[-size:] if is_from_end else order[:size] for order in orders)


def period_of(cell: Cell) -> Span:
    """Returns the cell's period. Cells with none all get the same early one, so that they can be sorted."""
    span = cell.keys.get(TIME)
    return span if isinstance(span, Span) else _NO_PERIOD


def _stretch(clause: Clause, scope: Scope, cells: Sequence[Cell], grid: Grid) -> list[Cell]:
    """Returns the cells from one named period to another, or since one."""
    spans = [key.span for key in clause.keys if isinstance(key, NamedPeriod)]
    spans = spans or [key.span for each in clause.before for key in each.keys if isinstance(key, NamedPeriod)]
    words = " ".join(each.words for each in (*clause.before, clause))
    is_interrupted = re.search("¶[^¶]*#[^¶]*¶", clause.words)
    is_stretch = spans and TIME in grid.dimensions and cues.PARTLY.search(words)
    if not is_stretch or clause.trend or is_interrupted:
        return []
    is_since = len(spans) == 1 and re.search("since|from|以来|起", words, re.IGNORECASE)
    is_until = len(spans) == 1 and not is_since
    return [
        cell
        for cell in select(cells, without(scope, *TIMES), grid)
        if (is_until or spans[0].aligned(period_of(cell)).start <= period_of(cell).start)
        and (is_since or period_of(cell).end <= spans[-1].aligned(period_of(cell)).end)
    ]
