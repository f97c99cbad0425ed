"""Checks the ranks that a clause gives: highest, lowest, third, or next in line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause, Phrase
from agent_core.checks.sentence.evidence import TIME, Cell, Grid
from agent_core.checks.sentence.groups import is_group_size, period_of
from agent_core.checks.sentence.mentions import Key
from agent_core.checks.sentence.pairs import steps
from agent_core.checks.sentence.scope import (
    TIMES,
    WIDER_TIME,
    Scope,
    judged,
    override,
    scope_of,
    select,
    series_in,
    subject_scope,
    without,
)
from agent_core.checks.sentence.wording import Wording

_CHINESE_PLACES = "一二三四五六七八九十"


@dataclass(frozen=True)
class _Claim:
    """What one phrase says of its subject's rank."""

    ends: tuple[int, ...]
    """1 to count from the highest, and -1 from the lowest. Both, where the words allow either."""
    first: int
    last: int
    """The lowest place allowed, unless the subject is a longer list."""
    follows: bool
    """Its places come after those of the labels named before it."""


def rank_verdicts(clause: Clause, grid: Grid) -> Iterator[bool]:
    """Yields, for each measure, whether every rank that the clause gives is right."""
    if not (clause.is_ranking or any(map(clause.has, (cues.RANK, cues.NEXT, cues.SHOWN)))):
        return
    for cells in _changes(clause, grid) if is_ranked_change(clause) else _levels(clause, grid):
        verdicts = [_verdict(phrase, clause, cells, grid) for phrase in clause.phrases]
        if any(verdict is not None for verdict in verdicts):
            yield False not in verdicts and clause.polarity_of(cells[0].measure) != -clause.polarity


def is_ranked_change(clause: Clause) -> bool:
    """Whether it ranks changes, as “the biggest drop” does, and not levels, as “rose to a peak” does."""
    words = re.sub(r"(?i)(\bto\b|[至到]).*", "", clause.words)
    is_about_change = clause.trend or re.search("growth|增速", words)
    return bool(is_about_change and any(cue.search(words) for cue in (cues.HIGHEST, cues.LOWEST, cues.BEST)))


def _levels(clause: Clause, grid: Grid) -> list[list[Cell]]:
    """Returns the measures that may be ranked. In “pays the most, at 900”, the figure says which."""
    named, scope = series_in(clause, grid), subject_scope(clause, grid)
    following = clause.sentence[clause.sentence.index(clause) + 1 :][:1]
    numbers = [
        (number, each)
        for each in (clause, *following)
        for number in each.numbers
        if re.search(r"\b(at|with( just| only)?) $", each.text_before(number))
        and (each is clause or not each.keys)
    ]
    quoted = [
        cells
        for cells in named
        if any(
            Wording(number, each).is_size(cell.value, cell.measure)
            for number, each in numbers
            for cell in select(cells, scope, grid)
        )
    ]
    return quoted or judged(clause, grid)


def _changes(clause: Clause, grid: Grid) -> Iterator[list[Cell]]:
    """Yields each measure's changes from period to period as cells: as shares, and as amounts."""
    yield from (cells for cells in grid.series if cells[0].measure.is_change)
    for cells in series_in(clause, grid):
        lines: dict[object, list[Cell]] = {}
        for cell in cells:
            lines.setdefault(tuple(cell.keys[column] for column in grid.label_columns), []).append(cell)
        moves = [pair for line in lines.values() for pair in steps(line) if pair.baseline.value > 0]
        if moves and not cells[0].measure.is_change:
            yield [replace(pair.subject.cells[0], value=pair.difference) for pair in moves]
            yield [replace(pair.subject.cells[0], value=pair.ratio - 1) for pair in moves]


def _read_claim(phrase: Phrase, clause: Clause, cells: Sequence[Cell], own: Scope) -> _Claim | None:
    words = clause.mentions.masked[phrase.start : phrase.end]
    end = clause.extreme(phrase)
    sizes = [int(number.value) for number in phrase.numbers if is_group_size(number, clause)]
    if sizes and (group := re.search(r"\b(top|bottom) #", words.lower())):
        end = 1 if group[1] == "top" else -1
    places = [_place(match) for match in cues.RANK.finditer(words)]
    is_sequence = set(own) <= set(TIMES) and "followed" not in words  # as in “then March”
    follows = not end and not places and bool(cues.NEXT.search(words)) and not is_sequence
    if not (end or places or follows) or (phrase.numbers and not own):
        return None
    ends: tuple[int, ...]
    if is_ranked_change(clause):
        ends = ((end or 1) * (clause.trend or 1),)
    elif not end:
        is_from_below = _is_ascending(cells) or any(
            each.extreme(each.phrases[0]) < 0 for each in clause.before
        )
        ends = (1, -1) if is_from_below else (1,)
    else:
        ends = (end,)
    return _Claim(ends, min(places, default=1), max([1, *sizes, *places]), follows)


def _verdict(phrase: Phrase, clause: Clause, cells: Sequence[Cell], grid: Grid) -> bool | None:
    """Whether the phrase's rank holds along some dimension of its subject. None if it gives no rank."""
    own = scope_of(phrase.keys, grid) or scope_of(clause.subject, grid)
    if not (claim := _read_claim(phrase, clause, cells, own)):
        return None
    scope, verdicts = override(subject_scope(clause, grid), own), []
    if len(scope) > 1 and claim.first == 1 and not claim.follows and len(claim.ends) == 1:
        # One row, named by its labels and its figure: “the largest is a $90 damage claim from Apex”.
        best = max(cells, key=lambda cell: cell.value * claim.ends[0])
        is_quoted = any(Wording(each, clause).is_size(best.value, best.measure) for each in phrase.numbers)
        if is_quoted and select([best], scope, grid):
            return not _is_cut_off(claim.ends[0], clause, cells, grid)
        if not clause.before and re.match(r"\s*the \w+est (is|was) an? #", clause.words, re.IGNORECASE):
            return False  # its labels describe the row, and don't narrow the field
    for dimension in list(without(scope, WIDER_TIME) or scope):
        first = _next_place(clause, dimension, grid) if claim.follows else claim.first
        if not first:
            continue
        allowed = set(range(first, max(first + len(scope[dimension]), claim.last + 1)))
        for end in claim.ends:
            held = [_places(key, dimension, scope, cells, grid, end) for key in scope[dimension]]
            if all(held):
                is_right = all(allowed.intersection(places) for places in held)
                verdicts.append(is_right and not _is_cut_off(end, clause, cells, grid))
    return any(verdicts) if verdicts else None


def _next_place(clause: Clause, dimension: int, grid: Grid) -> int | None:
    """Returns the place after those of the labels that the sentence has ranked so far."""
    earlier = scope_of([key for each in clause.before for key in each.subject], grid).get(dimension)
    is_ranking = any(each.is_ranking for each in clause.before)
    return len({key.text for key in earlier}) + 1 if earlier and is_ranking else None


def _is_cut_off(end: int, clause: Clause, cells: Sequence[Cell], grid: Grid) -> bool:
    """Whether a limit hides this end of the ranking: the last of the top 5 is not the lowest."""
    is_towards_end = _is_ascending(cells if end > 0 else cells[::-1]) and cells[0].value != cells[-1].value
    is_of_those_shown = any(each.has(cues.SHOWN) for each in clause.sentence)
    return grid.is_cut and is_towards_end and not is_of_those_shown


def _place(match: re.Match[str]) -> int:
    word = next(filter(None, match.groups())).lower()
    if word in cues.PLACES:
        return cues.PLACES.index(word) + 1
    return _CHINESE_PLACES.index(word) + 1 if word in _CHINESE_PLACES else int(word.rstrip("stndrh"))


def _is_ascending(cells: Sequence[Cell]) -> bool:
    return [cell.value for cell in cells] == sorted(cell.value for cell in cells)


def _places(key: Key, dimension: int, scope: Scope, cells: Sequence[Cell], grid: Grid, end: int) -> range:
    """Returns the places that the key holds along its dimension, counted from one end. A tie holds several."""
    field = select(cells, without(scope, dimension), grid)
    own = select(field, {dimension: [key]}, grid)
    if not own or len(field) == len(own) or own[0].measure.format.mixed:
        return range(0)
    periods = {period_of(cell) for cell in own}
    months = len({span.start.month for span in periods})
    rivals: dict[object, list[float]] = {}
    for cell in field:
        rival = cell.row if grid.has_namesakes else _rival(cell, dimension, months)
        rivals.setdefault(rival, []).append(cell.value * end)
    adds_up = own[0].measure.format.additive and not grid.has_namesakes
    combine = sum if adds_up and (dimension != TIME or len(periods) == 1) else max
    values = [combine(group) for group in rivals.values()]
    value = combine([cell.value * end for cell in own])
    return range(sum(each > value for each in values) + 1, max(1, sum(each >= value for each in values)) + 1)


def _rival(cell: Cell, dimension: int, months: int) -> object:
    """Returns what a cell is ranked under: its label, its period, or the stretch of `months` that holds it."""
    if dimension != WIDER_TIME:
        return cell.keys.get(dimension)
    start = period_of(cell).start
    return start.year, (start.month - 1) // (months if months in (1, 3, 6) else 12)
