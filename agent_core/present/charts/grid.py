"""Pivots rows into an axis and series, with nothing left out but rows that have no date."""

import math
from collections import defaultdict
from dataclasses import dataclass

from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import Axis, Series, amount
from agent_core.present.charts.periods import moment_name
from agent_core.present.charts.timeline import timeline
from agent_core.present.messages import Messages
from agent_core.present.time_order import in_time_order
from agent_core.types.chart import ChartSpec
from agent_core.types.format import Format, as_moment
from agent_core.types.result import Value

_MOST_NUMBERS_FILLED = 60


@dataclass(frozen=True)
class Grid:
    """The axis, and each measure's series. Without a second grouping, a measure has one, named for it."""

    axis: Axis
    measures: dict[int, Series]


def partial_labels(table: Columns, spec: ChartSpec, headings: list[str]) -> dict[str, set[str]]:
    """Returns the labels of the incomplete periods of each series."""
    if not spec.x or not any(table.partial.get(index) for index in spec.y):
        return {}
    axis, points = _axis(table, spec, "")
    names, found = _series_names(table, spec), defaultdict(set)
    for index in spec.y:
        for row, point in zip(table.rows, points, strict=True):
            if id(row) in table.partial.get(index, ()):
                found[names[_key(row, spec.series)] or headings[index]].add(axis.labels[point])
    return found


def pivot(table: Columns, spec: ChartSpec, headings: list[str]) -> Grid:
    """Returns the rows as a grid. Over time, each row must have its date."""
    if not spec.x:
        values = [amount(table.formats[index], table.rows[0][index]) for index in spec.y]
        return Grid(Axis([headings[index] for index in spec.y]), {spec.y[0]: {headings[spec.y[0]]: values}})
    axis, points = _axis(table, spec, " ".join(headings[index] for index in spec.x))
    names = _series_names(table, spec)
    measures: dict[int, Series] = {}
    for index in spec.y:
        cells: dict[str, dict[int, float]] = {key: {} for key in names}
        for row, point in zip(table.rows, points, strict=True):
            cells[_key(row, spec.series)][point] = amount(table.formats[index], row[index])
        fills = spec.over_time and spec.empty_is_zero and table.formats[index].additive
        measures[index] = {
            names[key] or headings[index]: _values(found, len(axis.labels), fills=fills)
            for key, found in cells.items()
        }
    return Grid(axis, measures)


def unique(names: list[str]) -> list[str]:
    """Numbers the names that read the same, so that each keeps its place."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, number = name, 1
        while candidate in taken:
            number += 1
            candidate = f"{name} ({number})"
        taken[candidate] = None
    return list(taken)


def label(table: Columns, row: list[Value], columns: list[int], say: Messages) -> str:
    """Returns the name that these columns give a row."""
    separator = " " if all(table.formats[index].role == "time" for index in columns) else ", "
    return separator.join(_cell(row[index], table.formats[index], say) for index in columns)


def _cell(value: Value, form: Format, say: Messages) -> str:
    if form.kind in ("quarter", "month", "day") and (moment := as_moment(value)):
        return moment_name(moment, form.kind, say.language)
    return (form.show(value).strip() if value is not None else "") or say("chart.blank")


def _axis(table: Columns, spec: ChartSpec, heading: str) -> tuple[Axis, list[int]]:
    """Returns the axis, and each row's point on it."""
    if spec.over_time:
        cells = [[row[index] for index in spec.x] for row in table.rows]
        return timeline(cells, [table.formats[index] for index in spec.x], heading)
    if spec.kind != "pie" and table.is_numbered(spec.x):
        form, numbers = table.formats[spec.x[0]], table.amounts(spec.x[0])
        shown = dict(zip(numbers, (form.show(row[spec.x[0]]) for row in table.rows), strict=True))
        positions = _evenly_spaced(sorted(shown))
        labels = [shown.get(number) or form.show(number) for number in positions]
        point_of = {number: point for point, number in enumerate(positions)}
        return Axis(labels, positions, title=heading), [point_of[number] for number in numbers]
    first_rows = {_key(row, spec.x): row for row in table.rows}
    points = {key: point for point, key in enumerate(first_rows)}
    labels = [label(table, row, spec.x, Messages(spec.language)) for row in first_rows.values()]
    return Axis(labels), [points[_key(row, spec.x)] for row in table.rows]


def _evenly_spaced(numbers: list[float]) -> list[float]:
    """Adds the missing steps of a short run of whole numbers, such as the empty bins of a histogram."""
    if len(numbers) < 3 or not all(number.is_integer() for number in numbers):
        return numbers
    first, last = int(numbers[0]), int(numbers[-1])
    step = math.gcd(*(int(number) - first for number in numbers))
    if (last - first) // step >= min(_MOST_NUMBERS_FILLED, 2 * len(numbers)):
        return numbers
    return [float(number) for number in range(first, last + 1, step)]


def _series_names(table: Columns, spec: ChartSpec) -> dict[str, str]:
    """Returns each series' name by its key: periods and numbers in order, others as they first appear."""
    if not spec.series:
        return {_key([], []): ""}
    rows = list({_key(row, spec.series): row for row in table.rows}.values())
    first = spec.series[0]
    if all(table.formats[index].role == "time" for index in spec.series):
        rows = in_time_order(rows, spec.series, table.formats)
    elif table.is_number(first):
        rows.sort(key=lambda row: table.formats[first].amount(row[first]) or 0)
    names = unique([label(table, row, spec.series, Messages(spec.language)) for row in rows])
    return {_key(row, spec.series): name for row, name in zip(rows, names, strict=True)}


def _values(found: dict[int, float], count: int, *, fills: bool) -> list[float]:
    """Zeros go only between a series' own first and last row: a forecast isn't zero before it starts."""
    span = range(min(found), max(found)) if fills else range(0)
    return [found.get(point, 0.0 if point in span else math.nan) for point in range(count)]


def _key(row: list[Value], columns: list[int]) -> str:
    return repr([row[index] for index in columns])
