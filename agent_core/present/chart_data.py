"""Arranges a result into the labels and series that a chart draws."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from agent_core.common.text import pluralize
from agent_core.present.chart_spec import MOST_BARS, MOST_SERIES
from agent_core.present.formats import heading, mid_sentence
from agent_core.present.time_order import in_time_order
from agent_core.types.answer import Part
from agent_core.types.chart import ChartKind, ChartSpec
from agent_core.types.format import Format, as_moment, detail_rows
from agent_core.types.interval import SECONDS_IN
from agent_core.types.result import Result, Value

_MOST_SLICES = 8
_Series = dict[str, list[float]]


@dataclass(frozen=True)
class ChartData:
    """The labels and series that a chart plots."""

    kind: ChartKind
    title: str
    note: str
    labels: list[str]
    positions: list[float]
    """Along the x axis. In time, a missing period leaves its gap."""
    series: dict[str, list[float]]
    """One value a label; NaN where there is none."""
    form: Format
    over_time: bool


def chart_data(part: Part) -> ChartData | None:
    """Returns what the part's chart plots, if it has one."""
    return arrange(part.chart, part.result, part.formats) if part.chart and part.result else None


def arrange(spec: ChartSpec, result: Result, formats: list[Format]) -> ChartData:
    """Pivots a result into labels and series, keeping only as many as a chart can show."""
    rows = detail_rows(result, formats)
    names = [heading(name) for name in result.columns]
    title = _title(spec, names)
    if spec.kind == "scatter":
        x, y = spec.x[0], spec.y[0]
        xs = [_number(row[x], formats[x]) for row in rows]
        ys = [_number(row[y], formats[y]) for row in rows]
        return ChartData("scatter", title, "", [], xs, {names[y]: ys}, formats[y], False)

    notes = ["The result was cut, so this is only part of it."] if result.truncated else []
    if spec.over_time:
        dated = [row for row in rows if all(row[index] is not None for index in spec.x)]
        if len(dated) < len(rows):
            notes.append(f"Without the {pluralize(len(rows) - len(dated), 'row')} with no date.")
        rows = in_time_order(dated, spec.x, formats)
    points, series = _pivot(spec, rows, formats, names)
    if len(series) > MOST_SERIES:
        notes.append(f"The {MOST_SERIES} largest of {len(series)} series.")
        series = _largest(series, formats[spec.y[0]])
    most = max(4, MOST_BARS // max(1, math.ceil(len(series) / 2)))
    if spec.kind == "bar" and not spec.over_time and len(points) > most:
        notes.append(f"The first {most} of {len(points):,}.")
        points = points[:most]
        series = {name: values[:most] for name, values in series.items()}

    labels = [" ".join(_shown(row, spec.x, formats)) for row in points]
    if spec.kind == "pie":
        labels, series = _slices(labels, series)
    positions = [float(index) for index in range(len(labels))]
    if spec.kind == "line" and spec.over_time and len(spec.x) == 1:
        positions = _days([row[spec.x[0]] for row in points], formats[spec.x[0]]) or positions
    form = formats[spec.y[0]]
    if form.kind == "interval":
        series, form = _in_one_unit(series)
    return ChartData(spec.kind, title, " ".join(notes), labels, positions, series, form, spec.over_time)


def _title(spec: ChartSpec, names: list[str]) -> str:
    measures = ", ".join(names[index] for index in spec.y)
    *first, last = (mid_sentence(names[index]) for index in spec.x + spec.series)
    return f"{measures} by {', '.join(first)} and {last}" if first else f"{measures} by {last}"


def _pivot(
    spec: ChartSpec, rows: list[list[Value]], formats: list[Format], names: list[str]
) -> tuple[list[list[Value]], _Series]:
    """Returns one row for each point of the x axis, and each series' values at those points."""
    points: dict[str, list[Value]] = {}
    titles: dict[str, str] = {}
    values: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        point = repr([row[index] for index in spec.x])
        points.setdefault(point, row)
        for column in spec.y:
            key = repr([column, *(row[index] for index in spec.series)])
            titles.setdefault(key, ", ".join(_shown(row, spec.series, formats)) or names[column])
            values[key][point] = _number(row[column], formats[column])
    series: _Series = {}
    for key, title in titles.items():
        name, number = title, 1
        while name in series:  # two series that read the same must both be drawn
            number += 1
            name = f"{title} ({number})"
        series[name] = [values[key].get(point, math.nan) for point in points]
    return list(points.values()), series


def _largest(series: _Series, form: Format) -> _Series:
    """Returns the series with the largest totals or, where values can't be added up, the largest values."""

    def size(name: str) -> float:
        sizes = [abs(value) for value in series[name] if not math.isnan(value)]
        return sum(sizes) if form.additive else max(sizes, default=0)

    return {name: series[name] for name in sorted(series, key=size, reverse=True)[:MOST_SERIES]}


def _slices(labels: list[str], series: _Series) -> tuple[list[str], _Series]:
    """Returns a pie's slices, largest first, with the smallest added into one."""
    ((name, values),) = series.items()
    slices = [(label, value) for label, value in zip(labels, values, strict=True) if value > 0]
    slices.sort(key=lambda each: each[1], reverse=True)
    if len(slices) > _MOST_SLICES:
        slices, rest = slices[: _MOST_SLICES - 1], slices[_MOST_SLICES - 1 :]
        slices.append((f"{len(rest)} others", sum(value for _, value in rest)))
    return [label for label, _ in slices], {name: [value for _, value in slices]}


def _in_one_unit(series: _Series) -> tuple[_Series, Format]:
    """Converts intervals from seconds to the unit that suits the longest."""
    seconds = [abs(value) for values in series.values() for value in values if not math.isnan(value)]
    longest = max(seconds, default=0)
    unit = next((unit for unit, size in SECONDS_IN.items() if longest >= 2 * size), "second")
    converted = {name: [value / SECONDS_IN[unit] for value in values] for name, values in series.items()}
    return converted, Format(kind="duration", places=1, suffix=f" {unit}s")


def _shown(row: list[Value], columns: list[int], formats: list[Format]) -> list[str]:
    return [formats[index].show(row[index]) for index in columns]


def _number(value: Value, form: Format) -> float:
    amount = form.amount(value)
    return math.nan if amount is None else amount


def _days(values: list[Value], form: Format) -> list[float]:
    """Returns each period's start as a number of days, or nothing unless all of them are dates."""
    days = []
    for value in values:
        moment = as_moment(value) or as_moment(f"{value}-01") or as_moment(f"{value}-01-01")
        if not moment or "%W" in form.pattern or "%V" in form.pattern:  # 2025-10 may be a week
            return []
        days.append((moment.replace(tzinfo=None) - datetime.min) / timedelta(days=1))
    return days
