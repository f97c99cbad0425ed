"""Finds the earlier period that a period is compared with, like for like."""

from dataclasses import dataclass
from datetime import date, timedelta

from agent_core.language.period_wordings import Period


@dataclass(frozen=True)
class Days:
    """A half-open range of days with both of its bounds."""

    start: date
    end: date

    def __len__(self) -> int:
        return max(0, (self.end - self.start).days)

    def __contains__(self, day: date) -> bool:
        return self.start <= day < self.end

    @property
    def each(self) -> list[date]:
        return [self.start + timedelta(offset) for offset in range(len(self))]

    @property
    def period(self) -> Period:
        return Period(self.start, self.end)


@dataclass(frozen=True)
class Shift:
    """A step back in time, by months or by days."""

    months: int = 0
    days: int = 0

    def back(self, days: Days, times: int = 1) -> Days:
        return Days(self._move(days.start, times), self._move(days.end, times))

    def _move(self, day: date, times: int) -> date:
        """A day that the earlier month lacks becomes that month's end."""
        number = day.year * 12 + day.month - 1 - self.months * times
        first, following = (date(each // 12, each % 12 + 1, 1) for each in (number, number + 1))
        return min(first + timedelta(day.day - 1), following) - timedelta(self.days * times)


def shift_to_previous(days: Days) -> Shift:
    """Returns the step to the period before: a month for a month, and a week for a week or less."""
    if days.start.day == 1 and days.end.day == 1:
        return Shift(months=_months_between(days.start, days.end))
    if len(days) <= 7:
        return Shift(days=7)
    if days.start.day == 1:  # a month, quarter or year to date
        begun = _months_between(days.start, days.end) + 1
        return Shift(months=next((size for size in (1, 3, 12) if begun <= size), begun))
    return Shift(days=len(days))


def shift_to_last_year(days: Days) -> Shift:
    """Returns the step to a year earlier. A week or less keeps its weekdays."""
    return Shift(days=364) if len(days) <= 7 else Shift(months=12)


def shift_between(days: Days, earlier: Days) -> Shift:
    """Returns the step from the start of one period to the start of another."""
    if days.start.day == earlier.start.day == 1:
        return Shift(months=_months_between(earlier.start, days.start))
    return Shift(days=(days.start - earlier.start).days)


def like_for_like(days: Days, shift: Shift, end: date) -> tuple[Days, Days]:
    """Returns the part of a period that lies before `end`, and as many days of the period a step earlier.

    A whole period is compared with a whole period, and whole months with whole months, whatever their lengths.
    """
    begun = Days(days.start, min(days.end, end))
    if begun == days or (shift.months and begun.start.day == begun.end.day == 1):
        return begun, shift.back(begun)
    earlier = shift.back(days)
    length = timedelta(min(len(begun), len(earlier)))
    return Days(days.start, days.start + length), Days(earlier.start, earlier.start + length)


def _months_between(first: date, last: date) -> int:
    return (last.year - first.year) * 12 + last.month - first.month
