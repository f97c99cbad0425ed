"""Lays periods along an axis in the order of time, with a point for each period that has no row."""

import calendar
import math
import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from agent_core.common.text import name_words
from agent_core.language.calendar import FISCAL_WORDS, MONTHS, WEEKDAYS
from agent_core.present.charts.data import Axis, Grain
from agent_core.present.time_order import in_time_order, parse_moment, period_numbers
from agent_core.types.format import Format
from agent_core.types.result import Value

_MOST_POINTS = 5000
_GRAINS: dict[Grain, str] = {
    "time": "%[HIM]",
    "day": "%d",
    "month": "%[mbB]",
    "quarter": "%q",
    "year": "%[Yy]",
}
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


def timeline(rows: list[list[Value]], formats: list[Format], heading: str) -> tuple[Axis, list[int]]:
    """Returns the axis and each row's point on it. The rows hold only their time columns, coarsest first."""
    keys = list(map(repr, rows))
    distinct = list(dict(zip(keys, rows, strict=True)).values())
    periods = in_time_order(distinct, list(range(len(formats))), formats)
    labels = [" ".join(map(Format.show, formats, period)) for period in periods]
    moments = [moment for period in periods if (moment := _moment(period, formats))]
    if len(set(moments)) == len(periods):
        axis, points = _dated(labels, moments, formats)
    else:
        axis, points = _numbered(labels, periods, formats, heading)
    positions = axis.positions or [float(point) for point in range(len(axis.labels))]
    point_of = dict(zip(map(repr, periods), points, strict=True))
    return replace(axis, positions=positions), [point_of[key] for key in keys]


def _moment(period: list[Value], formats: list[Format]) -> datetime | None:
    """Returns when a period starts, if it is a date, a date and an hour, or a year, month and day."""
    patterns = [form.pattern for form in formats]
    if patterns == ["%Y", "%m", "%d"]:
        return parse_moment(" ".join(map(Format.show, formats, period)), " ".join(patterns))
    is_dated = not patterns[0] or re.search("%[Yy].*%|%.*%[Yy]", patterns[0])
    moment = parse_moment(period[0], patterns[0]) if is_dated else None
    if moment and patterns[1:] == ["%H"] and str(period[1]).isdecimal():
        return moment.replace(tzinfo=None) + timedelta(hours=int(str(period[1])))
    return moment.replace(tzinfo=None) if moment and len(period) == 1 else None


def _dated(labels: list[str], moments: list[datetime], formats: list[Format]) -> tuple[Axis, list[int]]:
    pattern = " ".join(form.pattern or "%Y-%m-%d" for form in formats) if formats[-1].pattern else ""
    grain = next(
        (each for each, code in _GRAINS.items() if each == formats[-1].kind or re.search(code, pattern)),
        "day",
    )
    if grain == "day" and len(moments) > 2 and all(moment.day == 1 for moment in moments):
        grain = "month"
    first, as_given = moments[0], list(range(len(labels)))
    if len(moments) < 3:
        return Axis(labels, [], moments, grain), as_given
    is_month_end = all(moment.day == calendar.monthrange(moment.year, moment.month)[1] for moment in moments)
    is_monthly = grain != "time" and (is_month_end or all(moment.day == first.day for moment in moments))
    if is_monthly:
        counts = [(moment.year - first.year) * 12 + moment.month - first.month for moment in moments]
        steps = (12, 1) if formats[0].kind == "month" or pattern else (12, 3, 1)
    else:
        counts = [round((moment - first).total_seconds()) for moment in moments]
        steps = (7 * 86_400, 86_400) if grain != "time" else (math.gcd(*counts) or 1,)
    step = next((each for each in steps if all(count % each == 0 for count in counts)), 1)
    if grain == "year" and len({later - earlier for earlier, later in pairwise(counts)}) == 1:
        step = counts[1]  # such as every fifth year
    if step == 7 * 86_400 and grain == "day":
        grain = "week"
    points = [count // step for count in counts]
    if _is_sparse(points[-1] + 1, len(points)) or len(set(points)) < len(points):
        if grain == "time":  # readings, not periods
            return Axis(
                labels, [(moment - first).total_seconds() for moment in moments], moments, grain
            ), as_given
        return Axis(labels, [], moments, grain, skips=True), as_given
    known = dict(zip(points, labels, strict=True))
    moments = [
        _months_after(first, point * step, 31 if is_month_end else first.day)
        if is_monthly
        else first + timedelta(seconds=point * step)
        for point in range(points[-1] + 1)
    ]
    labels = [
        known.get(point) or (moment.strftime(pattern) if pattern else formats[0].show(moment))
        for point, moment in enumerate(moments)
    ]
    return Axis(labels, [], moments, grain), points


def _months_after(start: datetime, months: int, day: int) -> datetime:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return datetime(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))


def _is_sparse(periods: int, with_rows: int) -> bool:
    return periods > max(40, min(_MOST_POINTS, 5 * with_rows), with_rows)


def _numbered(
    labels: list[str], periods: list[list[Value]], formats: list[Format], heading: str
) -> tuple[Axis, list[int]]:
    """Lays out periods that are no dates, such as `2025`, `March` or `2025 Q1`."""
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
    if skips := _is_sparse(len(filled), len(keys)):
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
        return [(number,) for number in range(earlier[0] + 1, min(later[0], earlier[0] + _MOST_POINTS))]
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
