"""Names the points of an axis as people write them, and offers ticks from the finest to the coarsest."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from agent_core.language.calendar import MONTHS, WEEKDAYS
from agent_core.present.charts.data import Axis, Grain
from agent_core.types.answer import Language

_MOST_TICKS = 24
_STRIDES = (1, 2, 3, 4, 5, 6, 7, 10, 12, 14, 20, 25, 50, 100, 200, 500, 1000, 2000)
# For each grain: the period within a larger one, and that larger one.
_WORDING: dict[Language, dict[Grain, tuple[str, str]]] = {
    "en": {
        "year": ("{year}", ""),
        "quarter": ("Q{quarter}", "{year}"),
        "month": ("{name}", "{year}"),
        "day": ("{day} {name}", "{year}"),
        "time": ("{clock}", "{day} {name}"),
    },
    "zh": {
        "year": ("{year}年", ""),
        "quarter": ("{quarter}季度", "{year}年"),
        "month": ("{month}月", "{year}年"),
        "day": ("{month}月{day}日", "{year}年"),
        "time": ("{clock}", "{month}月{day}日"),
    },
}


class Tick(NamedTuple):
    point: int
    text: str
    under: str = ""
    """The larger period, such as the year, where it changes."""


def point_name(axis: Axis, point: int, language: Language) -> str:
    """Returns a point's name in full, such as `Mar 2025`."""
    if not axis.moments:
        return f"{axis.title} {axis.labels[point]}".strip()
    return moment_name(axis.moments[point], axis.grain, language)


def moment_name(moment: datetime, grain: Grain, language: Language) -> str:
    part, whole = _words(moment, grain, language)
    return whole + part if language == "zh" else f"{part} {whole}".strip()


def tick_choices(axis: Axis, language: Language) -> Iterator[list[Tick]]:
    """Yields ever fewer ticks. The first that fits is drawn."""
    points = range(len(axis.labels))
    evenly = [points[::stride] for stride in _STRIDES if len(points) <= _MOST_TICKS * stride]
    if not axis.moments:
        short = [label[:3] if label.lower() in (*MONTHS, *WEEKDAYS) else label for label in axis.labels]
        yield from ([Tick(point, short[point]) for point in chosen] for chosen in evenly)
        return
    if len(points) <= _MOST_TICKS:
        yield _ticks(axis, points, axis.grain, language)
    is_short = len(points) <= _MOST_TICKS and axis.grain in ("week", "day")
    for chosen, grain in () if axis.skips or is_short else _round_periods(axis):
        if 1 < len(chosen) <= _MOST_TICKS:
            yield _ticks(axis, chosen, grain, language)
            if len(chosen) > 2 and chosen[1] - chosen[0] < 0.8 * (chosen[2] - chosen[1]):  # it starts midway
                yield _ticks(axis, chosen[1:], grain, language)
    yield from (_ticks(axis, chosen, axis.grain, language) for chosen in evenly)


def _round_periods(axis: Axis) -> Iterator[tuple[list[int], Grain]]:
    """Yields the first point of every day, month or year, then of every second one, and so on."""

    def starts(numbers: list[int], stride: int) -> list[int]:
        changes = enumerate(pairwise([-1, *numbers]))
        return [point for point, (last, number) in changes if number != last and number % stride == 0]

    days = (axis.moments[-1] - axis.moments[0]).days
    if axis.grain == "time" and 3 < days <= 80:
        numbers = [moment.toordinal() for moment in axis.moments]
        yield from ((starts(numbers, stride), "day") for stride in (1, 2, 7, 14))
    if days > 80 and axis.grain != "year":
        numbers = [moment.year * 12 + moment.month - 1 for moment in axis.moments]
        grain: Grain = "quarter" if axis.grain == "quarter" else "month"
        yield from ((starts(numbers, stride), grain) for stride in (1, 2, 3, 6))
    if days > 700:
        numbers = [moment.year for moment in axis.moments]
        yield from ((starts(numbers, stride), "year") for stride in (1, 2, 5, 10, 20, 50))


def _ticks(axis: Axis, points: Sequence[int], grain: Grain, language: Language) -> list[Tick]:
    ticks, last = [], ""
    for point in points:
        part, whole = _words(axis.moments[point], grain, language)
        ticks.append(Tick(point, part, "" if whole == last else whole))
        last = whole
    return ticks


def _words(moment: datetime, grain: Grain, language: Language) -> tuple[str, str]:
    values = {
        "year": moment.year,
        "quarter": (moment.month + 2) // 3,
        "month": moment.month,
        "name": MONTHS[moment.month - 1][:3].title(),
        "day": moment.day,
        "clock": f"{moment:%H:%M:%S}".removesuffix(":00"),
    }
    part, whole = _WORDING[language]["day" if grain == "week" else grain]
    return part.format(**values), whole.format(**values)
