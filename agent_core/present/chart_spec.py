"""Chooses the chart that fits a result. A spec only names columns: no model's code ever runs."""

import re

from agent_core.common.text import name_words
from agent_core.types.chart import ChartSpec, ChartWish
from agent_core.types.format import MEASURES, PERIODS, Format
from agent_core.types.result import Result

MOST_BARS = 25
MOST_SERIES = 8
_WISHES: dict[ChartWish, str] = {
    "none": r"\b(no|without( a)?) (chart|graph|plot)\b|不要图",
    "pie": r"\b((as|in) (a )?)?pie (chart|graph)\b|\b(as|in) (a )?pie\b|饼图",
    "bar": r"\b((as|in) (a )?)?(bar|column) (chart|graph)\b|\bas (a )?bars?\b|柱状图|条形图",
    "line": r"\b((as|in) (a )?)?line (chart|graph)\b|\bas (a )?lines?\b|折线图",
    "scatter": r"\bscatter( ?plot| chart)?\b|散点图",
}
_TIME_WORDS = {
    "year",
    "yr",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "date",
    "年",
    "年份",
    "月",
    "月份",
    "季度",
}
_PERIOD_TEXT = re.compile(r"(19|20)\d\d([-/ ]?(\d\d|[QWH]\d\d?)([-/]\d\d)?)?")


def wish_in(question: str) -> tuple[ChartWish, str]:
    """Returns the kind of chart that the question asks for, and the question without those words."""
    for wish, pattern in _WISHES.items():
        rest, found = re.subn(pattern, " ", question, flags=re.IGNORECASE)
        if found:
            return wish, rest
    return "auto", question


def choose_chart(result: Result, formats: list[Format], wish: ChartWish = "auto") -> ChartSpec | None:
    """Returns the chart that suits the result and the asker's wish, or None if a table is better."""
    measures = [index for index, form in enumerate(formats) if form.kind in MEASURES]
    labels = [index for index in range(len(formats)) if index not in measures]
    if wish == "none" or len(result.rows) < 2 or not measures:
        return None
    if len(measures) > 1 and (wish == "scatter" or (not labels and _has_duplicates(result, measures[:1]))):
        return ChartSpec(kind="scatter", x=measures[:1], y=measures[1:2])
    if not labels:
        labels, measures = measures[:1], measures[1:]
    if not measures or _has_duplicates(result, labels) or (wish == "auto" and len(labels) > 3):
        return None  # a listing of records, not a summary
    times = [index for index in labels if _is_time(result, formats, index)]
    if len(labels) > len(times) and not _has_duplicates(
        result, [index for index in labels if index not in times]
    ):
        times = []  # each row is a thing with a date, not a point in time
    x, series = _axes(result, formats, labels, times)
    y = _comparable(result, formats, measures)[: 1 if series is not None else 4]
    if wish == "pie" and series is None and _fits_a_pie(result, y[0]):
        return ChartSpec(kind="pie", x=x, y=y[:1])
    points = len({tuple(str(row[index]) for index in x) for row in result.rows})
    if wish == "auto" and not times and points > 4 * MOST_BARS:
        return None
    line = wish == "line" or (bool(times) and points > (MOST_BARS if wish == "bar" else 3))
    return ChartSpec(kind="line" if line else "bar", x=x, y=y, series=series, over_time=bool(times))


def _axes(
    result: Result, formats: list[Format], labels: list[int], times: list[int]
) -> tuple[list[int], int | None]:
    """Returns the columns for the x axis, and the column that splits the series, if any."""
    named = [index for index in labels if index not in times and formats[index].kind != "id"]
    others = (
        named
        if named and not _has_duplicates(result, named + times)
        else [i for i in labels if i not in times]
    )
    if times:
        return times, others[-1] if others and _has_duplicates(result, times) else None
    if len(others) == 2 and all(_has_duplicates(result, [index]) for index in others):
        series = min(reversed(others), key=lambda index: _distinct(result, index))
        cells = _distinct(result, others[0]) * _distinct(result, others[1])
        if _distinct(result, series) <= MOST_SERIES and len(result.rows) * 2 > cells:
            return [index for index in others if index != series], series
    return others, None


def _comparable(result: Result, formats: list[Format], measures: list[int]) -> list[int]:
    """Returns the main measure and those that can share its axis. In a ranking, the main one is the sort key."""

    def size(index: int) -> float:
        return max(map(abs, result.numbers(index)), default=0)

    ranked = [
        index
        for index in measures
        if len(result.rows) > 2 and result.numbers(index) == sorted(result.numbers(index), reverse=True)
    ]
    main = (ranked or [index for index in measures if formats[index].kind == "money"] or measures)[0]
    alike = [
        i
        for i in measures
        if formats[i].kind == formats[main].kind and size(main) / 10 <= size(i) <= size(main) * 10
    ]
    return sorted(alike, key=lambda index: index != main)


def _is_time(result: Result, formats: list[Format], index: int) -> bool:
    values = [str(value) for value in result.column(index) if value is not None]
    if formats[index].kind in PERIODS:
        return True
    if _TIME_WORDS & set(name_words(result.columns[index])):
        return all(value[:1].isdigit() or re.fullmatch(r"Q\d", value) for value in values)
    return formats[index].kind == "text" and bool(values) and all(map(_PERIOD_TEXT.fullmatch, values))


def _fits_a_pie(result: Result, index: int) -> bool:
    values = result.numbers(index)
    return min(values) >= 0 and sum(values) > 0 and not result.truncated


def _distinct(result: Result, index: int) -> int:
    return len(set(map(str, result.column(index))))


def _has_duplicates(result: Result, columns: list[int]) -> bool:
    return len({tuple(str(row[index]) for index in columns) for row in result.rows}) < len(result.rows)
