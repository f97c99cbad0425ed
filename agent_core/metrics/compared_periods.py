"""Works out which days a comparison sets side by side."""

from datetime import date

from agent_core.common.errors import Refused
from agent_core.dialects.dates import is_shifted
from agent_core.language.calendar import Calendar
from agent_core.language.earlier_periods import Days, like_for_like
from agent_core.language.period_wordings import DAY, Clock, Period
from agent_core.language.periods import starts_late
from agent_core.metrics.query import GRAIN_STEPS, Grain, MetricQuery
from agent_core.present.messages import Messages
from agent_core.present.messages.dates import date_name, period_name
from agent_core.types.comparison import Comparison

EARLIEST_YEAR = 1900


class NothingToCompare(Refused):
    """The period has no whole day of data."""

    def __init__(self, period: Period, last_day: date | None) -> None:
        self.period, self.last_day = period, last_day
        super().__init__(self.describe(Messages()))

    def describe(self, say: Messages) -> str:
        ends = self.last_day and say("compare.data_ends", day=date_name(self.last_day, "day", say))
        return say.sentences([say("compare.nothing", name=period_name(self.period, say)), ends or ""])


def with_end(query: MetricQuery, today: date) -> MetricQuery:
    """Returns the comparison with an end, which is today's if it had none. Raises `Refused` if it makes no sense."""
    query = query.model_copy(update={"end": query.end or today + DAY})
    if not query.start and (query.baseline or not query.grain):
        raise Refused("To compare, give the period's `start` and `end`.")
    if query.baseline and query.start and query.baseline >= query.start:
        raise Refused("`baseline` must be before `start`.")
    shift, step = query.shift(), GRAIN_STEPS[query.grain] if query.grain else None
    if step and (
        shift.months % step.months or shift.days if step.months else shift.months or shift.days % step.days
    ):
        raise Refused(f"The baseline must be a whole number of {query.grain}s earlier.")
    if query.start and query.start.year - shift.months // 12 < EARLIEST_YEAR:
        raise Refused("That period is too long or too early to compare.")
    return query


def compared_periods(
    query: MetricQuery, today: date, held: Period, calendar: Calendar, *, is_monthly: bool = False
) -> Comparison:
    """Returns the days to compare. `held` is the days that have data, and `is_monthly` says it has only months."""
    assert query.end
    shift, whole_until = query.shift(), today.replace(day=1) if is_monthly else today
    end = min(query.end, whole_until, held.end or date.max)
    data_ends = held.end - DAY if held.end and held.end < whole_until else None
    if query.start and end <= query.start:
        raise NothingToCompare(Period(query.start, query.end), data_ends)
    whole = (
        period_of(end - DAY, query.grain, calendar) if query.grain else Days(query.start or end, query.end)
    )
    asked = Days(max(whole.start, query.start or date.min), min(whole.end, query.end))
    days, earlier = like_for_like(asked, shift, end)
    first = shift.back(Days(query.start, query.start)).start if query.start else None
    if query.grain and held.start:
        first = _first_baseline(first, earlier, held.start, period_of(held.start, query.grain, calendar))
    return Comparison(
        Period(query.start, days.end),
        Period(first, earlier.end),
        shift,
        (days, earlier),
        query.grain or "",
        _label(whole.start, query.grain, calendar) if query.grain else "",
        is_cut=days != asked,
        last_day=data_ends,
        running=whole if whole.start == asked.start and today + DAY < whole.end else None,
        has_baseline=earlier.end > (held.start or date.min),
    )


def period_of(day: date, grain: Grain, calendar: Calendar) -> Days:
    """Returns the day, week, month, quarter or year that the day is in."""
    period = Period(day, day + DAY) if grain == "day" else Clock(day, calendar).shifted(0, grain)
    assert period.start and period.end
    return Days(period.start, period.end)


def _first_baseline(first: date | None, latest: Days, data_starts: date, period: Days) -> date | None:
    """Returns where a series' baselines start. The data's first period is none if it starts late in it.

    The latest baseline is always kept, and has a start so that the answer can tell of the late one.
    """
    if not starts_late(period.period, data_starts) or (first or date.min) >= data_starts:
        return first
    return period.end if period.end <= latest.start else first or min(period.start, latest.start)


def _label(start: date, grain: Grain, calendar: Calendar) -> str:
    if grain == "week" or not is_shifted(grain, calendar):
        return str(start)
    quarter = (start.month - calendar.fiscal_start_month) % 12 // 3 + 1
    return f"FY{calendar.fiscal_year_of(start)}" + (f" Q{quarter}" if grain == "quarter" else "")
