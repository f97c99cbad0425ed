"""Lays out periods that are numbers or names, such as `2025`, `March` or `2025 Q1`."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from agent_core.common.text import name_words
from agent_core.language.calendar import FISCAL_WORDS, MONTHS, WEEKDAYS
from agent_core.present.charts.data import MOST_POINTS, Axis, Grain, is_sparse
from agent_core.present.time_order import period_numbers
from agent_core.types.format import Format
from agent_core.types.result import Value

_PIECE = re.compile(r"(?P<year>\d{4})|(?P<number>\d+)|(?P<name>[A-Za-z]{3,})")


@dataclass(frozen=True)
class _Cycle:
    """A numbered part of a year, a week or a day."""

    code: str
    label: str
    first: int
    last: int
    names: tuple[str, ...] = ()
    grain: Grain | None = None


_CYCLES = (
    _Cycle("%q", r"(?<![a-z])q ?\d", 1, 4, grain="quarter"),
    _Cycle("%[WVU]", r"(?<![a-z])w(eek|k)? ?\d", 1, 52),
    _Cycle("%[Aa]", "|".join(rf"\b{name[:3]}" for name in WEEKDAYS), 1, 7, WEEKDAYS),
    _Cycle("%H", r"\d:00", 0, 23),
    _Cycle(
        "%[mBb]", r"^\d{4}[-/]?\d\d$|" + "|".join(rf"\b{name[:3]}" for name in MONTHS), 1, 12, MONTHS, "month"
    ),
)


def numbered_axis(
    labels: list[str], periods: list[list[Value]], formats: list[Format], heading: str
) -> tuple[Axis, list[int]]:
    """Returns the axis, and each period's point on it."""
    title = heading if all(label.isdecimal() and len(label) < 4 for label in labels) else ""
    as_given = list(range(len(labels)))
    keys = [tuple(n for cell in period for n in period_numbers(cell)) for period in periods]
    codes = " ".join(form.pattern for form in formats)
    cycle = next(
        (each for each in _CYCLES if re.search(each.code, codes) or re.search(each.label, labels[0], re.I)),
        None,
    )
    has_year = all(key and 1000 <= key[0] <= 9999 for key in keys)
    lengths = {len(key) for key in keys}
    if len(set(keys)) < len(keys) or not (lengths == {1} or (lengths == {2} and has_year and cycle)):
        return Axis(labels, title=title), as_given
    filled = keys[:1]
    is_even = len({later[-1] - earlier[-1] for earlier, later in pairwise(keys)}) == 1
    is_bucketed = is_even and not (cycle and (cycle.names or cycle.grain) and keys[0][-1] != keys[-1][-1])
    for key in keys[1:]:
        filled += [key] if is_bucketed or len(keys) < 3 else [*_between(filled[-1], key, cycle), key]
    if skips := is_sparse(len(filled), len(keys)):
        filled = keys
    known = dict(zip(keys, labels, strict=True))
    labels = [known.get(key) or _relabel(labels[0], key, cycle) for key in filled]
    axis = Axis(labels, title=title, skips=skips)
    is_fiscal = FISCAL_WORDS.search(f"{' '.join(name_words(heading))} {labels[0]}")
    if lengths == {2} and cycle and cycle.grain and not is_fiscal:
        months = 12 // cycle.last
        if all(cycle.first <= number <= cycle.last for _, number in filled):
            moments = [datetime(year, (number - 1) * months + 1, 1) for year, number in filled]
            axis = replace(axis, moments=moments, grain=cycle.grain)
    point_of = {key: point for point, key in enumerate(filled)}
    return axis, [point_of[key] for key in keys]


def _between(earlier: tuple[int, ...], later: tuple[int, ...], cycle: _Cycle | None) -> list[tuple[int, ...]]:
    """Returns the periods after one and before another, but never more than can be drawn."""
    if len(earlier) == 2 and cycle:
        numbers = range(cycle.first, cycle.last + 1)
        every = ((year, number) for year in range(earlier[0], later[0] + 1) for number in numbers)
        return [key for key in every if earlier < key < later]
    if earlier < later:
        return [(number,) for number in range(earlier[0] + 1, min(later[0], earlier[0] + MOST_POINTS))]
    wrapped = [*range(earlier[0] + 1, cycle.last + 1), *range(cycle.first, later[0])] if cycle else []
    return [(number,) for number in wrapped]


def _relabel(model: str, key: tuple[int, ...], cycle: _Cycle | None) -> str:
    """Writes a period as `model` writes another."""

    def rewrite(piece: re.Match[str]) -> str:
        if piece["year"]:
            return str(key[0])
        if piece["number"]:
            return str(key[-1]).zfill(len(piece[0]) if len(key) == 2 or piece[0].startswith("0") else 1)
        if cycle and any(name.startswith(piece[0].lower()) for name in cycle.names):
            return cycle.names[(key[-1] - 1) % cycle.last].title()[: 3 if len(piece[0]) == 3 else None]
        return piece[0]

    return _PIECE.sub(rewrite, model)
