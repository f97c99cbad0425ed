"""Reads a measure's daily sums: which days are missing, and what the calendar alone would change."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import groupby
from math import log
from statistics import fmean

from agent_core.analysis.sums import Sums
from agent_core.language.earlier_periods import Days

_PATTERN_DAYS = 12 * 7
_SURPRISING = 8
"""A run of empty days is a gap if its chance is under e to the minus this: about 1 in 3,000."""
_LONGEST_HOLIDAY = 3


class DailySums:
    """A measure by day, with its weekly pattern."""

    def __init__(self, sums: Mapping[date, Sums], pattern_ends: date) -> None:
        """The pattern comes from the weeks of data before `pattern_ends`."""
        self._sums = {day: each for day, each in sums.items() if each.records}
        self.first, self.last = min(self._sums, default=date.max), max(self._sums, default=date.min)
        end = min(pattern_ends, self.last + timedelta(1))
        seen = Days(max(self.first, end - timedelta(_PATTERN_DAYS)), end).each if self._sums else []
        self._by_weekday = [[self._on(day) for day in seen if day.weekday() == n] for n in range(7)]
        self.has_pattern = all(self._by_weekday) and sum(day in self._sums for day in seen) * 2 >= len(seen)
        self._usual = [_usual_amount(each) if self.has_pattern else 1 for each in self._by_weekday]

    def total(self, days: Days) -> Sums:
        return sum(map(self._on, days.each), Sums())

    def calendar_weight(self, days: list[date]) -> float:
        """Returns what these days usually hold, going by their weekdays alone."""
        return sum(self._usual[day.weekday()] for day in days)

    def empty_runs(self, days: Days) -> list[list[date]]:
        """Returns the runs of days that have no rows, where that can't be chance. Usual days off are passed over."""
        if not self.has_pattern:
            return []
        open_days = [day for day in days.each if self._usual[day.weekday()]]
        runs = (
            list(run) for is_empty, run in groupby(open_days, lambda day: day not in self._sums) if is_empty
        )
        # In a period that is low throughout, an empty day is no surprise.
        usual = self.calendar_weight([day for day in open_days if day in self._sums])
        level = min(self.total(days).records / usual, 1) if usual else 1
        return [run for run in runs if sum(self._surprise(day, level) for day in run) >= _SURPRISING]

    def is_holiday(self, run: list[date]) -> bool:
        """Whether a short run was also empty, within the data, on the same dates or weekdays a year before."""
        earlier = [[day - timedelta(back) for day in run] for back in (364, 365, 366)]
        return len(run) <= _LONGEST_HOLIDAY and any(
            all(day > self.first and day not in self._sums for day in each) for each in earlier
        )

    def _on(self, day: date) -> Sums:
        return self._sums.get(day, Sums())

    def _surprise(self, day: date, level: float) -> float:
        """Returns minus the log of the chance that such a weekday has no rows, at this share of its usual level."""
        rows = [each.records for each in self._by_weekday[day.weekday()]]
        return level * (-log(rows.count(0) / len(rows)) if 0 in rows else fmean(rows))


def _usual_amount(days: list[Sums]) -> float:
    """Returns a weekday's mean number of rows, leaving out the odd empty day."""
    rows = [each.records for each in days]
    filled = [each for each in rows if each]
    return fmean(filled if len(filled) * 4 >= len(rows) * 3 else rows)
