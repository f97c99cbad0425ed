"""Compares the period of a query with the days that its data covers."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from agent_core.checks.period_filters import TimeColumn, TimeFilter, grouped_time_columns, time_filters
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.periods import Period, hull
from agent_core.types.catalog import Table

_DAY = timedelta(1)
_LATE_START = timedelta(7)  # a year whose first sale is on 3 January is still whole
_RECHECK_SECONDS = 60


@dataclass(frozen=True)
class Gap:
    """One table's data starts after the period does, or ends before it."""

    table: Table
    starts_on: date | None = None
    ends_on: date | None = None
    """Both are None where the column's values may not be shown."""


@dataclass(frozen=True)
class Coverage:
    """The ways in which the data falls short of a period."""

    gaps: tuple[Gap, ...] = ()
    is_unfinished: bool = False
    """The period runs past today."""
    is_outside: bool = False
    """The data has no day in the period."""
    cuts_last_group: bool = False
    """Today, the data's end or the query's own falls within the latest period of the rows."""
    tables: frozenset[str] = frozenset()
    """The keys of the tables that were compared with a period."""
    names_tables: bool = False
    """The answer compares several tables, so a gap must say whose it is."""
    first_day: date | None = None
    """When the data starts, if the rows are grouped by its time."""


async def find_coverage(
    tree: exp.Expr, asked: Period | None, last_group: Period | None, today: date, view: KnowledgeView
) -> Coverage:
    """`asked` stands in where the SQL's bounds aren't plain dates. `last_group` is the latest period in the rows."""
    filters = await time_filters(tree, view)
    grouped = await grouped_time_columns(tree, view) if last_group else []
    filtered = [each.time for each in filters]
    periods = {time: _period_of(time, filters, view) or asked for time in filtered}
    periods = {time: period for time, period in periods.items() if period}
    # Two columns of one table, such as a start and an end, don't make a period of the data.
    tables = [time.table.key for time in periods]
    periods = {time: period for time, period in periods.items() if tables.count(time.table.key) == 1}
    times = [*periods, *(time for time in grouped if time.table.key not in {*tables})]
    found = await asyncio.gather(
        *(
            _coverage(time, periods.get(time), last_group if time in grouped else None, today, view)
            for time in times
        )
    )
    return Coverage(
        tuple({gap.table.key: gap for each in found for gap in each.gaps}.values()),
        any(each.is_unfinished for each in found),
        bool(found) and all(each.is_outside for each in found),
        any(each.cuts_last_group for each in found),
        frozenset(time.table.key for time in times),
        first_day=max((each.first_day for each in found if each.first_day), default=None),
    )


def _period_of(time: TimeColumn, filters: list[TimeFilter], view: KnowledgeView) -> Period | None:
    """Returns the days that the column's filters span, if their bounds are plain dates."""
    own = [each for each in filters if each.time == time]
    own = [each for each in own if each.is_overall] or own
    written = [period for each in own if (period := each.written_period(view.timezone))]
    if len(written) < len(own):
        return None
    period = hull(written)
    return Period(period.start, None) if period.end and period.end.year == date.max.year else period


async def _coverage(
    time: TimeColumn, period: Period | None, group: Period | None, today: date, view: KnowledgeView
) -> Coverage:
    period = period or Period(None, group.end if group else None)
    for fresh_seconds in (None, _RECHECK_SECONDS):  # rows may have been loaded since
        held = None
        with suppress(TimeoutError):
            async with asyncio.timeout(view.wait_seconds):
                held = await view.profiles.covered_days(time.table, time.column, fresh_seconds)
        coverage = _compare(time, period, group, held or Period(None, None), today, view)
        if not coverage.gaps:
            break
    return coverage


def _compare(
    time: TimeColumn, period: Period, group: Period | None, held: Period, today: date, view: KnowledgeView
) -> Coverage:
    start, end = period.start or date.min, period.end or date.max
    held_start, held_end = held.start or date.min, held.end or date.max
    is_outside = start >= held_end or end <= held_start
    # A single day is unfinished while it lasts. A longer period that stops at today was asked "to date".
    is_unfinished = bool(period.end) and start <= today and (end > today + _DAY or start == today)
    is_cut = False
    if group and group.start and group.end:
        is_unfinished |= group.start <= today < min(group.end, end) and (group.end <= end or not period.end)
        is_cut = group.start <= today < group.end or min(end, held_end) < group.end
    # Rows that lie well ahead are a plan or a schedule, which needn't wait for the period to end.
    is_planned = bool(held.end) and held_end > today + _DAY and not _is_this_month(held_end, today)
    if is_planned:
        is_cut = bool(group and group.end and min(end, held_end) < group.end)
    is_unfinished = is_unfinished and not is_outside and not is_planned
    ends_early = start >= held_end or held_end < min(end, today + _DAY if is_unfinished else today)
    starts_late = end <= held_start or (
        bool(period.start) and not is_outside and held_start - start >= min(_LATE_START, (end - start) / 4)
    )
    gaps: tuple[Gap, ...] = ()
    if starts_late or ends_early:
        gap = Gap(time.table, held_start if starts_late else None, held_end - _DAY if ends_early else None)
        gaps = (gap if view.profiles.may_show_dates(time.table, time.column) else Gap(time.table),)
    first_day = held.start if group and view.profiles.may_show_dates(time.table, time.column) else None
    return Coverage(gaps, is_unfinished, is_outside, is_cut, first_day=first_day)


def _is_this_month(end: date, today: date) -> bool:
    """Whether data that ends before `end` holds the current month and no more, as a monthly table may."""
    return end.day == 1 and (end - _DAY).replace(day=1) == today.replace(day=1)
