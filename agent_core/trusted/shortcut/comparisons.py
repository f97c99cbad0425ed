"""Adds a comparison or a share to a metric query, where the words leave no doubt about the periods."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from agent_core.language.earlier_periods import Days, Shift, shift_between, shift_to_last_year
from agent_core.language.period_wordings import DAY, Clock, Period, span_of_months
from agent_core.metrics.query import GRAIN_STEPS, Grain, MetricQuery, MetricTerm
from agent_core.trusted.shortcut.comparison_words import Request

_LONGEST_YEAR = 366


def with_request(
    query: MetricQuery, request: Request, clock: Clock, *, is_follow_up: bool
) -> MetricQuery | None:
    """Returns the query with what was asked for, or None if that could be meant in more than one way."""
    if request.kind == "share":
        # “The share of revenue from Germany” is that country's row among all of them.
        is_one_value = len(query.where) == 1 and not (query.by or query.grain)
        return query.plain(share=True, by=list(query.where) if is_one_value else query.by)
    if bool(query.start) != bool(query.end) or request.unit in clock.calendar.unclear_units:
        return None
    if query.start == clock.today and query.end == clock.today + DAY:
        return None  # today has no whole day to compare
    if request.kind == "period":
        return _against_period(query, request.period)
    if not request.unit:
        return _against_previous(query, request, clock)
    if request.kind == "last" and not (request.period and (is_follow_up or _is_step(query, request))):
        return None
    return _against_unit(query, cast(Grain, request.unit), request, clock)


def against_previous(query: MetricQuery) -> MetricQuery:
    """Compares with the previous period. A year's is named as such, so that it still holds when split by month."""
    query = query.plain(compare="previous")
    return query if query.grain else _stepped(query, query.shift())


def is_certain(query: MetricQuery, metrics: Iterable[MetricTerm]) -> bool:
    """Returns whether a query's share, whether asked for now or kept from before, has one obvious total."""
    if not query.share:
        return True
    filters_one_of_two = len(query.by) > 1 and not query.where.keys().isdisjoint(query.by)
    is_grouped = query.by or (query.grain and not query.where)
    return bool(is_grouped) and not filters_one_of_two and all(metric.is_additive for metric in metrics)


def _against_previous(query: MetricQuery, request: Request, clock: Clock) -> MetricQuery | None:
    """With no period, groups' growth is over the last twelve whole months, and any other change is this month's."""
    if request.kind == "growth" and not (query.is_dated or query.by):
        return None  # one figure, or a trend?
    if not query.is_dated:
        last_year = span_of_months(clock.today.year, clock.today.month - 12, 12)
        query = _during(query, last_year if request.kind == "growth" else clock.shifted(0, "month"))
    return against_previous(query)


def _against_period(query: MetricQuery, baseline: Period | None) -> MetricQuery | None:
    """The later of the two periods is compared with the earlier, if they are alike and don't overlap."""
    if not (baseline and baseline.start and baseline.end and query.start and query.end):
        return None
    pair = Days(baseline.start, baseline.end), Days(query.start, query.end)
    earlier, days = sorted(pair, key=lambda each: each.start)
    shift = shift_between(days, earlier)
    if shift.back(days) != earlier or earlier.end > days.start:
        return None
    return _stepped(_during(query, days.period), shift)


def _against_unit(query: MetricQuery, unit: Grain, request: Request, clock: Clock) -> MetricQuery | None:
    if query.grain == unit or (query.grain and unit == "year" and request.kind != "last"):
        return query.plain(compare="last_year" if unit == "year" else "previous")
    wants_series = request.kind == "over" and not query.grain and not query.top
    if not query.start and wants_series and unit != "year" and not query.by:
        return query.plain(compare="previous", grain=unit)
    if not query.start:
        query = _during(query, clock.shifted(0, unit))
    assert query.start and query.end
    days, own = Days(query.start, query.end), replace(clock, today=query.start).shifted(0, unit)
    assert own.end
    if unit == "year" and len(days) <= _LONGEST_YEAR:
        return query.plain(compare="last_year")
    if days.start == own.start and (days.end == own.end or days.end == clock.today + DAY < own.end):
        return _stepped(query, GRAIN_STEPS[unit])
    is_longer = days.start == own.start and days.end > own.end
    return query.plain(compare="previous", grain=unit) if wants_series and is_longer else None


def _is_step(query: MetricQuery, request: Request) -> bool:
    """Whether “vs last month” means a month earlier. After a month long past, it may mean the one just ended."""
    last = request.period
    if not (query.start and query.end and last and last.start) or query.start >= last.start:
        return True
    return query.grain == request.unit or (request.unit == "year" and (query.end - query.start).days < 365)


def _stepped(query: MetricQuery, shift: Shift) -> MetricQuery:
    """Returns the plainest way to compare a query's period with the one that step earlier."""
    assert query.start and query.end
    days = Days(query.start, query.end)
    if shift == shift_to_last_year(days):
        return query.plain(compare="last_year")
    previous = query.plain(compare="previous")
    return previous if previous.shift() == shift else query.plain(baseline=shift.back(days).start)


def _during(query: MetricQuery, period: Period) -> MetricQuery:
    return query.model_copy(update=vars(period))
