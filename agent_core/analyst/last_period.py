"""Finds the latest period that a result has a row for."""

from datetime import date, timedelta

from agent_core.common.text import name_words
from agent_core.language.calendar import FISCAL_WORDS, Calendar
from agent_core.language.period_wordings import span_of_months
from agent_core.language.periods import Period
from agent_core.present.period_labels import PeriodLabel, label_text, read_label, year_and_part
from agent_core.types.format import Format, as_moment, detail_rows
from agent_core.types.result import Result

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def last_period(result: Result, formats: list[Format], calendar: Calendar) -> Period | None:
    """Returns the latest day, week, month, quarter or year in the rows, fiscal ones included."""
    rows = detail_rows(result, formats)
    times = {index: form for index, form in enumerate(formats) if form.role == "time"}
    pair, found = year_and_part(formats), []
    for index, form in times.items():
        if days := [moment.date() for row in rows if (moment := as_moment(row[index]))]:
            found.append(_last_dated(days, form))
            continue
        columns = pair if pair[:1] == [index] else [index]
        is_fiscal = bool(FISCAL_WORDS.search(" ".join(name_words(result.columns[index]))))
        labels = (
            read_label(text, form.pattern) for text in {label_text(row, columns, formats) for row in rows}
        )
        found += [
            _days_of(label, calendar, is_fiscal=is_fiscal or label.is_fiscal) for label in labels if label
        ]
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


def _days_of(label: PeriodLabel, calendar: Calendar, *, is_fiscal: bool) -> Period | None:
    start, months, _ = label
    if is_fiscal and (months <= 1 or not calendar.has_fiscal_year):
        return None
    if not months:
        return Period(start, start + timedelta(1))
    first = calendar.fiscal_year_start(start.year) if is_fiscal else date(start.year, 1, 1)
    return span_of_months(first.year, first.month + start.month - 1, months)
