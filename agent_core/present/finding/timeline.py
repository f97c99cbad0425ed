"""Reads a result's time columns as periods of the calendar."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import gcd

from agent_core.common.text import name_words
from agent_core.language.calendar import FISCAL_WORDS, Calendar, units_in
from agent_core.language.period_wordings import Period, span_of_months
from agent_core.present.messages.dates import GRAIN_MONTHS, Grain, period_from, starts_a
from agent_core.present.period_labels import label_text, read_label, year_and_part
from agent_core.present.time_order import period_numbers
from agent_core.types.format import Format, as_moment
from agent_core.types.result import Result

_SORTABLE = re.compile(r"(FY ?)?(19|20)\d\d\b.*")
_GRAINS: dict[int, Grain] = {0: "day", 1: "month", 3: "quarter", 12: "year"}
_CYCLES: dict[str, Grain] = {"%m": "month", "%B": "month", "%b": "month", "%q": "quarter"}
_NUMBERED_PARTS = ("%W", "%U", "%V", "%j")
_YEARS = range(1000, 9000)


@dataclass(frozen=True)
class Timeline:
    """The place in time of each row that has one."""

    columns: list[int]
    grain: Grain | None
    """None for periods that can be put in order but not on the calendar, such as `FY2026 Q1`."""
    starts: dict[int, date]
    """The first day of each row's period, by the row's position. Empty without a grain."""
    order: dict[int, int]
    """A number for each row. With a grain, periods that follow each other have numbers that do."""


def read_timeline(result: Result, formats: list[Format], positions: list[int]) -> Timeline | None:
    """Returns None if there is no time column, or several that aren't a year and its month or quarter."""
    return _timeline(result, formats, _time_columns(formats), positions)


def read_spans(
    result: Result, formats: list[Format], positions: list[int], calendar: Calendar
) -> dict[int, Period]:
    """Returns the days of each row's period, fiscal ones included. Of several times, it takes the latest."""
    times, pair, found = _time_columns(formats), sorted(year_and_part(formats)), []
    if any(formats[index].pattern in _NUMBERED_PARTS for index in times):  # its rows are less than their year
        times = [index for index in times if formats[index].pattern != "%Y" or pair]
    for columns in [pair] if pair == times else [*([index] for index in times if index not in pair), pair]:
        timeline = _timeline(result, formats, columns, positions)
        if timeline and timeline.grain:
            found.append({n: period_from(start, timeline.grain) for n, start in timeline.starts.items()})
        elif timeline:
            is_fiscal = bool(FISCAL_WORDS.search(_name(result, columns)))
            cells, pattern = _cells(result, formats, columns, positions), formats[columns[-1]].pattern
            spans = {n: _days_of(cell, pattern, calendar, is_fiscal=is_fiscal) for n, cell in cells.items()}
            found.append({position: span for position, span in spans.items() if span})
    return max(
        filter(None, found), key=lambda each: max(p.start or date.min for p in each.values()), default={}
    )


def is_cycle(form: Format) -> bool:
    """Whether the column holds months or quarters with no year."""
    return form.kind == "period" and form.pattern in _CYCLES


def _time_columns(formats: list[Format]) -> list[int]:
    return [index for index, form in enumerate(formats) if form.role == "time"]


def _name(result: Result, columns: list[int]) -> str:
    return " ".join(name_words(" ".join(result.columns[index] for index in columns)))


def _days_of(cell: str, pattern: str, calendar: Calendar, *, is_fiscal: bool) -> Period | None:
    """Returns the days of a fiscal period or a half-year."""
    if not (label := read_label(cell, pattern)) or label.months <= 1:
        return None
    if (is_fiscal := is_fiscal or label.is_fiscal) and not calendar.has_fiscal_year:
        return None
    first = calendar.fiscal_year_start(label.start.year) if is_fiscal else date(label.start.year, 1, 1)
    return span_of_months(first.year, first.month + label.start.month - 1, label.months)


def _timeline(
    result: Result, formats: list[Format], columns: list[int], positions: list[int]
) -> Timeline | None:
    cells = _cells(result, formats, columns, positions)
    if not cells:
        return None
    form, name = formats[columns[-1]], _name(result, columns)
    is_week_number = form.kind == "period" and "week" in units_in(name)
    read = {} if FISCAL_WORDS.search(name) or is_week_number else _read_all(set(cells.values()), form)
    if read:
        grain = next(iter(read.values()))[1]
        if grain == "day" and (not form.is_single_day or "week" in units_in(name)):
            grain = _grain({day for day, _ in read.values()}, name)
        starts = {position: read[cell][0] for position, cell in cells.items()}
        return Timeline(columns, grain, starts, {n: _number(day, grain) for n, day in starts.items()})
    if not all(_SORTABLE.fullmatch(cell) for cell in set(cells.values())):
        return None
    in_order = sorted(set(cells.values()), key=lambda cell: [int(each) for each in re.findall(r"\d+", cell)])
    numbers = {cell: number for number, cell in enumerate(in_order)}
    return Timeline(columns, None, {}, {position: numbers[cell] for position, cell in cells.items()})


def _cells(result: Result, formats: list[Format], columns: list[int], positions: list[int]) -> dict[int, str]:
    """Returns each row's time as one text. Rows with no time are left out."""
    rows = {n: result.rows[n] for n in positions if all(result.rows[n][each] is not None for each in columns)}
    pair = year_and_part(formats)
    if len(columns) != 1 and (not pair or sorted(pair) != columns):
        return {}
    return {position: label_text(row, pair or columns, formats) for position, row in rows.items()}


def _read_all(cells: set[str], form: Format) -> dict[str, tuple[date, Grain]]:
    """Returns the period of each cell, or nothing unless all are periods of one length."""
    read = {}
    for cell in cells:
        if not (period := _read(cell, form)):
            return {}
        read[cell] = period
    return read if len({grain for _, grain in read.values()}) == 1 else {}


def _read(cell: str, form: Format) -> tuple[date, Grain] | None:
    if moment := as_moment(cell):
        grain: Grain = next((each for each in GRAIN_MONTHS if each == form.kind), "day")
        return (moment.date(), grain) if form.kind != "time" and moment.year in _YEARS else None
    if form.year_starts and is_cycle(form) and len(numbers := period_numbers(cell)) == 1:
        return _in_year(numbers[0], _CYCLES[form.pattern], form.year_starts)
    label = read_label(cell, form.pattern)
    return (
        (label.start, _GRAINS[label.months])
        if label and label.months in _GRAINS and not label.is_fiscal
        else None
    )


def _in_year(number: int, grain: Grain, first: date) -> tuple[date, Grain] | None:
    """Returns the month or quarter of this number among the twelve months from `first`."""
    months = GRAIN_MONTHS[grain]
    if not 1 <= number * months <= 12 or not starts_a(grain, first):
        return None
    month = (number - 1) * months + 1
    return date(first.year + (month < first.month), month, 1), grain


def _grain(days: set[date], name: str) -> Grain:
    """Returns what plain dates stand for, going by the column's name and by their spacing."""
    is_weekly = len({day.weekday() for day in days}) == 1
    if is_weekly and "week" in units_in(name):
        return "week"
    if len(days) < 3 or "day" in units_in(name):
        return "day"
    if all(day.day == 1 for day in days):
        step = gcd(*(_number(b, "month") - _number(a, "month") for a, b in pairwise(sorted(days))))
        fitting = (each for each, size in GRAIN_MONTHS.items() if step % size == 0)
        return next(each for each in fitting if all(starts_a(each, day) for day in days))
    return "week" if is_weekly else "day"


def _number(day: date, grain: Grain) -> int:
    if grain in GRAIN_MONTHS:
        return (day.year * 12 + day.month - 1) // GRAIN_MONTHS[grain]
    return day.toordinal() // (7 if grain == "week" else 1)
