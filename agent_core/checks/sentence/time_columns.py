"""Reads the period that each row of a result belongs to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise

from agent_core.checks.sentence.dates import NO_YEAR, Span, as_period
from agent_core.common.text import name_words
from agent_core.present.meaning import names
from agent_core.types.format import Format, as_moment, total_rows
from agent_core.types.result import Result, Value


def time_columns(result: Result, formats: Sequence[Format], today: date) -> dict[int, list[Span | None]]:
    """Returns the period of each row, for each column of periods. A month takes its year from a column of years."""
    found: dict[int, list[Span | None]] = {}
    for index, name in enumerate(result.columns):
        values = result.column(index)
        spans = _spans(values, name, formats[index], today)
        unread = {row for row, span in enumerate(spans) if not span and values[row] is not None}
        if any(spans) and unread <= total_rows(formats):
            found[index] = spans
    years = next(
        (spans for spans in found.values() if all(span and span.days >= 365 for span in spans)), None
    )
    if not years:
        return found
    for index, spans in found.items():
        found[index] = [
            span.in_year(year.start.year) if span and year and span.start.year == NO_YEAR else span
            for span, year in zip(spans, years, strict=True)
        ]
    return dict(sorted(found.items(), key=lambda item: item[1] == years))


def _spans(values: list[Value], name: str, form: Format, today: date) -> list[Span | None]:
    days = [
        moment.date() if (moment := as_moment(value)) and 1000 < moment.year < 9000 else None
        for value in values
    ]
    if any(days):
        return _date_spans(days, name, form)
    if form.pattern:
        with suppress(ValueError):
            return [None if value is None else _parsed(str(value), form.pattern) for value in values]
    months = names.months_in(name) if len(name_words(name)) == 1 or form.role != "measure" else 0
    if months and all(str(value).removesuffix(".0").isdecimal() for value in values if value is not None):
        return [None if value is None else _numbered(int(float(str(value))), months) for value in values]
    first = next((value for value in values if value is not None), None)
    if not isinstance(first, str) or not as_period(first, today):
        return [None] * len(values)
    return [as_period(value, today) if isinstance(value, str) else None for value in values]


def _parsed(text: str, pattern: str) -> Span:
    day = datetime.strptime(text, pattern).date()
    has_month = bool(re.search("%[mbB]", pattern))
    span = Span.day(day) if "%d" in pattern else Span.months(day.year, day.month, 1 if has_month else 12)
    return span if "%y" in pattern.lower() else span.in_year(NO_YEAR)


def _numbered(number: int, months: int) -> Span | None:
    """Returns the period that an integer stands for: a year, a month or quarter of no year, or `yyyyMM`."""
    if months == 12:
        return Span.months(number, 1, 12) if 1000 < number < 3000 else None
    year, part = divmod(number, 100)
    if 1 <= part <= 12 // months and (not year or 1000 < year < 3000):
        return Span.months(year or NO_YEAR, (part - 1) * months + 1, months)
    return None


def _date_spans(days: list[date | None], name: str, form: Format) -> list[Span | None]:
    """Returns the period that each date starts, judged by the format or else by the dates' spacing."""
    known = sorted({day for day in days if day})
    months = names.months_in(form.kind)
    if not months and len(known) > 1 and all(day.day == 1 for day in known):
        months = next(size for size in (12, 3, 1) if all((day.month - 1) % size == 0 for day in known))
    if months:
        return [Span.months(day.year, day.month, months) if day else None for day in days]
    is_weekly = "week" in name.lower() and all((later - day).days % 7 == 0 for day, later in pairwise(known))
    return [Span(day, day + timedelta(7 if is_weekly else 1)) if day else None for day in days]
