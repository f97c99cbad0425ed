"""Chooses the chart that fits a result. A spec only names columns: no model's code ever runs."""

import re

from agent_core.present.time_order import coarsest_first
from agent_core.types.chart import ChartSpec, ChartWish
from agent_core.types.format import Format, detail_rows
from agent_core.types.result import Result, Value, has_duplicates

MOST_BARS = 25
MOST_SERIES = 8
_MOST_MEASURES = 4
_Rows = list[list[Value]]
_WISHES: dict[ChartWish, str] = {
    "none": r"\b(no|without( a)?) (chart|graph|plot)\b|不要图",
    "pie": r"\b((as|in) (a )?)?pie (chart|graph)\b|\b(as|in) (a )?pie\b|饼图",
    "bar": r"\b((as|in) (a )?)?(bar|column) (chart|graph)\b|\bas (a )?bars?\b|柱状图|条形图",
    "line": r"\b((as|in) (a )?)?line (chart|graph)\b|\bas (a )?lines?\b|折线图",
    "scatter": r"\bscatter( ?plot| chart)?\b|散点图",
}


def wish_in(question: str) -> tuple[ChartWish, str]:
    """Returns the kind of chart that the question asks for, and the question without those words."""
    for wish, pattern in _WISHES.items():
        rest, found = re.subn(pattern, " ", question, flags=re.IGNORECASE)
        if found:
            return wish, rest
    return "auto", question


def choose_chart(result: Result, formats: list[Format], wish: ChartWish = "auto") -> ChartSpec | None:
    """Returns the chart that suits the result and the asker's wish, or None if a table is better."""
    rows = detail_rows(result, formats)
    labels = [index for index, form in enumerate(formats) if form.role != "measure"]
    measures = [
        index
        for index, form in enumerate(formats)
        if form.role == "measure" and not form.mixed and _amounts(rows, formats, index)
    ]
    if wish == "none" or len(rows) < 2 or not measures:
        return None
    if len(measures) > 1 and (wish == "scatter" or (not labels and has_duplicates(rows, measures[:1]))):
        return ChartSpec(kind="scatter", x=measures[:1], y=measures[1:2])
    if not labels:
        labels, measures = measures[:1], measures[1:]
    if not measures or has_duplicates(rows, labels) or (wish == "auto" and len(labels) > 3):
        return None  # a listing of records, not a summary
    times = _time_axis(rows, formats, labels)
    x, series = _axes(rows, formats, labels, times)
    y = _comparable(rows, formats, measures)[: 1 if series else _MOST_MEASURES]
    if wish == "pie" and not series and not result.truncated and _are_parts(rows, formats, y[0]):
        return ChartSpec(kind="pie", x=x, y=y[:1])
    points = _distinct(rows, x)
    if wish == "auto" and not times and points > 4 * MOST_BARS:
        return None
    most_columns = MOST_BARS if wish == "bar" else 3
    is_line = wish == "line" or (bool(times) and points > most_columns)
    return ChartSpec(kind="line" if is_line else "bar", x=x, y=y, series=series, over_time=bool(times))


def _time_axis(rows: _Rows, formats: list[Format], labels: list[int]) -> list[int]:
    """Returns the columns that place a row in time. There are none if each row is a thing with a date."""
    times = [index for index in labels if formats[index].role == "time"]
    others = [index for index in labels if index not in times]
    if others and not has_duplicates(rows, others):
        return []
    return coarsest_first(times, formats)


def _axes(
    rows: _Rows, formats: list[Format], labels: list[int], times: list[int]
) -> tuple[list[int], list[int]]:
    """Returns the columns of the x axis, and those that split the series. Together they tell all rows apart."""
    others = [index for index in labels if index not in times]
    named = [index for index in others if formats[index].role != "id"]
    if named and not has_duplicates(rows, named + times):
        others = named
    if times:
        if not has_duplicates(rows, times):
            return times, []
        varying = [index for index in others if _distinct(rows, [index]) > 1]
        return times, varying
    if len(others) == 2 and all(has_duplicates(rows, [index]) for index in others):
        first, second = (_distinct(rows, [index]) for index in others)
        is_dense = len(rows) * 2 > first * second
        if is_dense and min(first, second) <= MOST_SERIES:
            return (others[:1], others[1:]) if second <= first else (others[1:], others[:1])
    return others, []


def _comparable(rows: _Rows, formats: list[Format], measures: list[int]) -> list[int]:
    """Returns the main measure and those that can share its axis. In a ranking, the main one is the sort key."""
    amounts = {index: _amounts(rows, formats, index) for index in measures}
    sizes = {index: max(map(abs, amounts[index])) for index in measures}
    ranked = [
        index
        for index in measures
        if len(rows) > 2 and amounts[index] == sorted(amounts[index], reverse=True)
    ]
    money = [index for index in measures if formats[index].unit == "money"]
    main = (ranked or money or measures)[0]
    alike = [
        index
        for index in measures
        if index != main
        and _axis_unit(formats[index]) == _axis_unit(formats[main])
        and sizes[main] / 10 <= sizes[index] <= sizes[main] * 10
    ]
    return [main, *alike]


def _axis_unit(form: Format) -> tuple[str, str, str]:
    return "number" if form.kind == "count" else form.kind, form.symbol, form.suffix


def _are_parts(rows: _Rows, formats: list[Format], index: int) -> bool:
    """Whether the column's values are parts of a whole, as the slices of a pie must be."""
    amounts = _amounts(rows, formats, index)
    return formats[index].additive and min(amounts) >= 0 and sum(amounts) > 0


def _amounts(rows: _Rows, formats: list[Format], index: int) -> list[float]:
    amounts = (formats[index].amount(row[index]) for row in rows)
    return [amount for amount in amounts if amount is not None]


def _distinct(rows: _Rows, columns: list[int]) -> int:
    return len({repr([row[index] for index in columns]) for row in rows})
