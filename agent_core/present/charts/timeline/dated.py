"""Lays out periods that are dates, stepping by whatever their spacing shows."""

import calendar
import math
import re
from datetime import datetime, timedelta
from itertools import pairwise

from agent_core.present.charts.data import Axis, Grain, is_sparse
from agent_core.present.time_order import parse_moment
from agent_core.types.format import Format
from agent_core.types.result import Value

_DAY = 86_400
_WEEK = 7 * _DAY
_GRAINS: dict[Grain, str] = {
    "time": "%[HIM]",
    "day": "%d",
    "month": "%[mbB]",
    "quarter": "%q",
    "year": "%[Yy]",
}


def start_of(period: list[Value], formats: list[Format]) -> datetime | None:
    """Returns when a period starts, if it is a date, a date and an hour, or a year, month and day."""
    patterns = [form.pattern for form in formats]
    if patterns == ["%Y", "%m", "%d"]:
        return parse_moment(" ".join(map(Format.show, formats, period)), " ".join(patterns))
    is_dated = not patterns[0] or re.search("%[Yy].*%|%.*%[Yy]", patterns[0])
    moment = parse_moment(period[0], patterns[0]) if is_dated else None
    if moment and patterns[1:] == ["%H"] and str(period[1]).isdecimal():
        return moment.replace(tzinfo=None) + timedelta(hours=int(str(period[1])))
    return moment.replace(tzinfo=None) if moment and len(period) == 1 else None


def dated_axis(labels: list[str], moments: list[datetime], formats: list[Format]) -> tuple[Axis, list[int]]:
    """Returns the axis, and each period's point on it."""
    pattern = " ".join(form.pattern or "%Y-%m-%d" for form in formats) if formats[-1].pattern else ""
    grain = _grain(moments, formats[-1], pattern)
    first, as_given = moments[0], list(range(len(labels)))
    if len(moments) < 3:
        return Axis(labels, [], moments, grain), as_given
    seconds = [round((moment - first).total_seconds()) for moment in moments]
    day = _day_of_each_month(moments) if grain != "time" else None
    counts = (
        [(each.year - first.year) * 12 + each.month - first.month for each in moments] if day else seconds
    )
    step = _months_a_step(counts, grain, formats[0]) if day else _seconds_a_step(counts, grain)
    points = [count // step for count in counts]
    if is_sparse(points[-1] + 1, len(points)) or len(set(points)) < len(points):
        if grain == "time":  # readings, not periods
            return Axis(labels, list(map(float, seconds)), moments, grain), as_given
        return Axis(labels, [], moments, grain, skips=True), as_given
    known = dict(zip(points, labels, strict=True))
    moments = [
        _months_after(first, point * step, day) if day else first + timedelta(seconds=point * step)
        for point in range(points[-1] + 1)
    ]
    labels = [
        known.get(point) or (moment.strftime(pattern) if pattern else formats[0].show(moment))
        for point, moment in enumerate(moments)
    ]
    return Axis(labels, [], moments, "week" if grain == "day" and step == _WEEK else grain), points


def _grain(moments: list[datetime], form: Format, pattern: str) -> Grain:
    if form.is_single_day and form.kind == "day":
        return "day"
    for grain, code in _GRAINS.items():
        if grain == form.kind or re.search(code, pattern):
            is_monthly = grain == "day" and len(moments) > 2 and all(moment.day == 1 for moment in moments)
            return "month" if is_monthly else grain
    return "day"


def _day_of_each_month(moments: list[datetime]) -> int | None:
    """Returns the day of the month that all fall on, if they do. 31 stands for the last."""
    if all(moment.day == calendar.monthrange(moment.year, moment.month)[1] for moment in moments):
        return 31
    return moments[0].day if all(moment.day == moments[0].day for moment in moments) else None


def _months_a_step(counts: list[int], grain: Grain, form: Format) -> int:
    if grain == "year" and len({later - earlier for earlier, later in pairwise(counts)}) == 1:
        return counts[1]  # such as every fifth year
    steps = (12, 1) if form.kind == "month" or form.pattern else (12, 3, 1)
    return next(step for step in steps if math.gcd(*counts) % step == 0)


def _seconds_a_step(counts: list[int], grain: Grain) -> int:
    if grain == "time":
        return math.gcd(*counts) or 1
    return _WEEK if math.gcd(*counts) % _WEEK == 0 else _DAY


def _months_after(start: datetime, months: int, day: int) -> datetime:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return datetime(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))
