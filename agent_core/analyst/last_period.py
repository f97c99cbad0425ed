"""Finds the latest period that a result has a row for."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from agent_core.common.text import name_words
from agent_core.language.calendar import FISCAL_WORDS, Calendar
from agent_core.language.period_wordings import span_of_months
from agent_core.language.periods import Period
from agent_core.types.format import Format, as_moment, detail_rows
from agent_core.types.result import Result, Value

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_PART_MARKS = {"%Y": "", "%q": "Q", "%m": "M"}
_NUMBERED = re.compile(r"(FY ?)?((?:19|20)\d\d)(?:[-/ ]?([QHM]?)(\d\d?))?", re.IGNORECASE)
_PART_FIRST = re.compile(r"([QH]\d)[-/ ]+(.+)", re.IGNORECASE)
_MONTH_PATTERNS = ("%b %Y", "%B %Y")


def last_period(result: Result, formats: list[Format], calendar: Calendar) -> Period | None:
    """Returns the latest day, week, month, quarter or year in the rows, fiscal ones included."""
    rows = detail_rows(result, formats)
    times = {index: form for index, form in enumerate(formats) if form.role == "time"}
    # Where a year and its quarter or month have a column each, they are read together.
    parts = {_PART_MARKS[form.pattern]: index for index, form in times.items() if form.pattern in _PART_MARKS}
    found = []
    for index, form in times.items():
        cells = [row[index] for row in rows if row[index] is not None]
        if days := [moment.date() for cell in cells if (moment := as_moment(cell))]:
            found.append(_last_dated(days, form))
            continue
        if re.search("%[WUVj]", form.pattern):  # 2025-09 may be a week
            continue
        if index == parts.get("") and (mark := next((each for each in "MQ" if each in parts), "")):
            cells = [f"{row[index]} {mark}{str(row[parts[mark]]).removeprefix(mark)}" for row in rows]
        is_fiscal = bool(FISCAL_WORDS.search(" ".join(name_words(result.columns[index]))))
        found += [_named_period(cell, calendar, is_fiscal=is_fiscal) for cell in cells]
    return max(filter(None, found), key=lambda period: period.start or date.min, default=None)


def _last_dated(days: list[date], form: Format) -> Period | None:
    """Returns the period that starts on the last of the days. Their spacing tells how long it is."""
    distinct = {day for day in days if day.year < date.max.year}
    if not distinct or form.kind == "time":
        return None
    last = max(distinct)
    if all(day.day == 1 for day in distinct) and (form.kind in _MONTHS_IN or len(distinct) > 1):
        return span_of_months(last.year, last.month, _MONTHS_IN.get(form.kind, 1))
    is_weekly = len(distinct) > 1 and len({day.weekday() for day in distinct}) == 1
    return Period(last, last + timedelta(7 if is_weekly else 1))


def _named_period(cell: Value, calendar: Calendar, *, is_fiscal: bool) -> Period | None:
    """Reads a label such as `2025`, `2025-03`, `Mar 2025`, `Q1 2025` or `FY2026 Q1`."""
    text = _PART_FIRST.sub(r"\2 \1", str(cell).strip().removesuffix(".0"))
    for pattern in _MONTH_PATTERNS:
        with suppress(ValueError):
            text = f"{datetime.strptime(text, pattern):%Y-%m}"
    if not (match := _NUMBERED.fullmatch(text)):
        return None
    prefix, year, mark, number = match.groups()
    months = {"Q": 3, "H": 6}.get(mark.upper(), 1) if number else 12
    offset = (int(number or 1) - 1) * months
    is_fiscal = is_fiscal or bool(prefix)
    if not 0 <= offset < 12 or (is_fiscal and (months == 1 or not calendar.has_fiscal_year)):
        return None
    first = calendar.fiscal_year_start(int(year)) if is_fiscal else date(int(year), 1, 1)
    return span_of_months(first.year, first.month + offset, months)
