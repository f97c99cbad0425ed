"""Compares the period of a query with the days that its data covers."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from agent_core.checks.period_filters import TimeColumn, grouped_time_columns, time_filters
from agent_core.knowledge.profiles.profile import DateRange
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.periods import Period

_DAY = timedelta(1)
_LATE_START = timedelta(7)  # a year whose first sale is on 3 January is still whole
_RECHECK_SECONDS = 60


@dataclass(frozen=True)
class Coverage:
    """The ways in which the data falls short of a period."""

    starts_on: date | None = None
    ends_on: date | None = None
    is_unfinished: bool = False
    """The period runs past today."""
    is_outside: bool = False
    """The data has no day in the period."""


async def find_coverage(
    tree: exp.Expr, asked: Period | None, last_group: Period | None, today: date, view: KnowledgeView
) -> Coverage | None:
    """Returns None if the data covers the period, or if the query has none.

    `asked` stands in where the SQL's bounds aren't plain dates. `last_group` is the latest period that the
    result has a row for.
    """
    filters = await time_filters(tree, view)
    times = list(dict.fromkeys(each.time for each in filters))
    period = None
    if filters:
        written = [period for each in filters if (period := each.written_period(view.timezone))]
        period = (
            max(written, key=lambda each: each.end or date.max) if len(written) == len(filters) else asked
        )
    elif last_group:
        times, period = await grouped_time_columns(tree, view), Period(None, last_group.end)
    # Two columns of one table, such as a start and an end, don't make a period of the data.
    if not period or not times or len({time.table.key for time in times}) < len(times):
        return None
    if period.end is None and last_group:
        period = Period(period.start, last_group.end)
    found = await asyncio.gather(*(_coverage(time, period, today, view) for time in times))
    gaps = [each for each in found if each != Coverage()]
    if not gaps:
        return None
    return Coverage(
        max((each.starts_on for each in gaps if each.starts_on), default=None),
        min((each.ends_on for each in gaps if each.ends_on), default=None),
        any(each.is_unfinished for each in gaps),
        all(each.is_outside for each in found),
    )


async def _coverage(time: TimeColumn, period: Period, today: date, view: KnowledgeView) -> Coverage:
    dates = await _date_range(time, view, None)
    if (coverage := _compare(period, dates, today)) and (coverage.starts_on or coverage.ends_on):
        dates = await _date_range(time, view, _RECHECK_SECONDS)  # rows may have been loaded since
    return _compare(period, dates, today)


async def _date_range(time: TimeColumn, view: KnowledgeView, fresh_seconds: float | None) -> DateRange | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(view.wait_seconds):
            return await view.profiles.date_range(time.table, time.column, fresh_seconds)
    return None


def _compare(period: Period, dates: DateRange | None, today: date) -> Coverage:
    start, end = period.start, period.end
    # A single day is unfinished while it lasts. A longer period that stops at today was asked "to date".
    is_unfinished = bool(end and (start or date.min) <= today and (end > today + _DAY or start == today))
    if not dates or not dates.first or not dates.last:
        return Coverage(is_unfinished=is_unfinished)
    data_end = _end_of_data(dates.first, dates.last)
    if start and start >= data_end:
        return Coverage(ends_on=dates.last, is_outside=True)
    if end and end <= dates.first:
        return Coverage(starts_on=dates.first, is_outside=True)
    is_unfinished = is_unfinished and dates.last <= today  # rows in the future are a plan or a schedule
    ends_early = data_end < min(end or date.max, today) or (is_unfinished and data_end <= today)
    starts_late = start and dates.first - start >= min(_LATE_START, ((end or date.max) - start) / 4)
    return Coverage(dates.first if starts_late else None, dates.last if ends_early else None, is_unfinished)


def _end_of_data(first: date, last: date) -> date:
    """Returns the day after the data. A column of first days holds whole months or years."""
    if first == last or first.day != 1 or last.day != 1:
        return last + _DAY if last < date.max else last
    if first.month == last.month == 1 and last.year - first.year > 1:
        return last.replace(year=last.year + 1)
    return (last + timedelta(31)).replace(day=1)
