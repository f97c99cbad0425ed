"""Arranges a result into the labels and series that a chart draws."""

import math
import re
from dataclasses import dataclass
from datetime import datetime

from agent_core.present.chart_spec import MOST_BARS, MOST_SERIES
from agent_core.present.formats import heading
from agent_core.types.answer import Part
from agent_core.types.chart import ChartKind, ChartSpec
from agent_core.types.format import Format, as_moment
from agent_core.types.result import Result, Value, is_number

_MOST_SLICES = 8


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
    rows = result.rows
    if spec.over_time:
        dated = [row for row in rows if all(row[index] is not None for index in spec.x)]
        rows = sorted(dated, key=lambda row: [_natural_sort_key(row[index]) for index in spec.x])
    names = [heading(name) for name in result.columns]
    title = f"{', '.join(names[i] for i in spec.y)} by {' and '.join(_axis_names(spec, names))}"
    if spec.kind == "scatter":
        xs, ys = ([_number(row[index]) for row in rows] for index in (spec.x[0], spec.y[0]))
        return ChartData("scatter", title, "", [], xs, {names[spec.y[0]]: ys}, formats[spec.y[0]], False)

    points: dict[str, list[Value]] = {}
    values: dict[str, dict[str, float]] = {}
    for row in rows:
        point = repr([row[index] for index in spec.x])
        points.setdefault(point, [row[index] for index in spec.x])
        for index in spec.y:
            name = names[index] if spec.series is None else formats[spec.series].show(row[spec.series])
            values.setdefault(name, {})[point] = _number(row[index])

    notes = ["The result was cut, so this is only part of it."] if result.truncated else []
    if len(values) > MOST_SERIES:
        notes.append(f"The {MOST_SERIES} largest of {len(values)} series.")
        largest = sorted(
            values, key=lambda name: -sum(abs(v) for v in values[name].values() if not math.isnan(v))
        )
        values = {name: values[name] for name in largest[:MOST_SERIES]}
    most = max(4, MOST_BARS // math.ceil(len(values) / 2))
    if spec.kind == "bar" and not spec.over_time and len(points) > most:
        notes.append(f"The first {most} of {len(points):,}.")
        points = dict(list(points.items())[:most])

    labels = [
        " ".join(formats[i].show(v) for i, v in zip(spec.x, parts, strict=True)) for parts in points.values()
    ]
    series = {name: [each.get(point, math.nan) for point in points] for name, each in values.items()}
    if spec.kind == "pie":
        labels, series = _slices(labels, series)
    moments = [_moment(parts) for parts in points.values()] if spec.kind == "line" and spec.over_time else []
    days = [moment.toordinal() + _day_fraction(moment) for moment in moments if moment]
    positions = days if len(days) == len(labels) else [float(index) for index in range(len(labels))]
    return ChartData(
        spec.kind, title, " ".join(notes), labels, positions, series, formats[spec.y[0]], spec.over_time
    )


def _axis_names(spec: ChartSpec, names: list[str]) -> list[str]:
    shown = [names[index] for index in (*spec.x, spec.series) if index is not None]
    return [name if name.isupper() else name[:1].lower() + name[1:] for name in shown]


def _slices(labels: list[str], series: dict[str, list[float]]) -> tuple[list[str], dict[str, list[float]]]:
    ((name, values),) = series.items()
    slices = sorted(
        (pair for pair in zip(labels, values, strict=True) if pair[1] > 0), key=lambda pair: -pair[1]
    )
    if len(slices) > _MOST_SLICES:
        rest = slices[_MOST_SLICES - 1 :]
        slices = [*slices[: _MOST_SLICES - 1], (f"{len(rest)} others", sum(value for _, value in rest))]
    return [label for label, _ in slices], {name: [value for _, value in slices]}


def _number(value: Value) -> float:
    return float(str(value)) if is_number(value) else math.nan


def _natural_sort_key(value: Value) -> list[str]:
    """Returns a sort key that puts month 10 after month 9."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", str(value))]


def _moment(parts: list[Value]) -> datetime | None:
    first = parts[0] if len(parts) == 1 else None
    return as_moment(first) or as_moment(f"{first}-01") or as_moment(f"{first}-01-01")


def _day_fraction(moment: datetime) -> float:
    return (moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6) / 86_400
