"""Reads a measure's daily sums: which days are empty, and what the calendar alone would change."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from itertools import groupby
from math import log
from statistics import fmean
from typing import Literal

from agent_core.analysis.sums import Sums, ratio
from agent_core.language.earlier_periods import Days

PATTERN_DAYS = timedelta(weeks=12)
_SURPRISING = 8
"""A run of empty days is a gap if its chance is under e to the minus this: about 1 in 3,000."""
_LONGEST_HOLIDAY = 3
_WEEK = timedelta(7)
_FEWEST_LABELS = 4


class DailySums:
    """A measure by day, with its weekly pattern."""

    def __init__(self, sums: Mapping[date, Sums], pattern_ends: date, read_until: date) -> None:
        """The pattern comes from the weeks of data before `pattern_ends`."""
        self._sums = {day: each for day, each in sums.items() if each.records}
        self._pattern_ends, self.read_until = pattern_ends, read_until
        self.first, self.last = min(self._sums, default=date.max), max(self._sums, default=date.min)
        end = min(pattern_ends, self.last + timedelta(1))
        seen = Days(max(self.first, end - PATTERN_DAYS), end).each if self._sums else []
        self._by_weekday = [
            {day: self._on(day).records for day in seen if day.weekday() == n} for n in range(7)
        ]
        self.has_pattern = all(self._by_weekday) and sum(day in self._sums for day in seen) * 2 >= len(seen)
        self._usual = [_usual_amount(each.values()) if self.has_pattern else 1 for each in self._by_weekday]

    @property
    def grain(self) -> Literal["day", "week", "month"]:
        """What its dates stand for. Where all are firsts or lasts of months, or one weekday, it isn't days."""
        days = self._sums.keys()
        if len(days) > 1 and any(all((day + timedelta(n)).day == 1 for day in days) for n in (0, 1)):
            return "month"
        is_weekly = len(days) >= _FEWEST_LABELS and len({day.weekday() for day in days}) == 1
        return "week" if is_weekly else "day"

    def total(self, days: Days) -> Sums:
        return self.total_of(days.each)

    def total_of(self, days: list[date]) -> Sums:
        return sum(map(self._on, days), Sums())

    def sides(self) -> list["DailySums"]:
        """Returns the days of a ratio's numerator, and those of its denominator."""
        pairs = self._sums.items()
        above = {day: ratio(each.gross**2, each.squares) for day, each in pairs}
        below = {day: ratio(each.denominator**2, each.denominator_squares) for day, each in pairs}
        return [self.like({day: float(rows) for day, rows in side.items()}) for side in (above, below)]

    def like(self, rows: Mapping[date, float]) -> "DailySums":
        """Returns other counts of rows, over the same days."""
        return DailySums({day: Sums(each) for day, each in rows.items()}, self._pattern_ends, self.read_until)

    def calendar_weight(self, days: list[date]) -> float:
        """Returns what these days usually hold, going by their weekdays alone."""
        return sum(self._usual[day.weekday()] for day in days)

    def empty_runs(self, days: Days) -> list[list[date]]:
        """Returns the runs of days that have no rows, where that can't be chance. Usual days off are passed over.

        A run may reach up to a week beyond `days`.
        """
        if not self.has_pattern:
            return []
        start = min(days.start, max(days.start - _WEEK, self.first))
        around = Days(start, min(days.end + _WEEK, self.read_until))
        open_days = [day for day in around.each if self._usual[day.weekday()]]
        runs = (
            list(run) for is_empty, run in groupby(open_days, lambda day: day not in self._sums) if is_empty
        )
        # In a period that is low throughout, an empty day is no surprise.
        usual = self.calendar_weight([day for day in days.each if day in self._sums])
        level = min(self.total(days).records / usual, 1) if usual else 1
        return [
            run
            for run in runs
            if any(day in days for day in run) and level * self._surprise(run) >= _SURPRISING
        ]

    def is_holiday(self, run: list[date]) -> bool:
        """Whether a short run was also empty, within the data, on the same dates or weekdays a year before."""
        earlier = [[day - timedelta(back) for day in run] for back in (364, 365, 366)]
        return len(run) <= _LONGEST_HOLIDAY and any(
            all(day > self.first and day not in self._sums for day in each) for each in earlier
        )

    def _on(self, day: date) -> Sums:
        return self._sums.get(day, Sums())

    def _surprise(self, run: list[date]) -> float:
        """Returns minus the log of the chance that these days have no rows, going by the pattern's other days."""
        own = set(run)
        others = [[rows for day, rows in each.items() if day not in own] or [0] for each in self._by_weekday]
        by_weekday = [-log(each.count(0) / len(each)) if 0 in each else fmean(each) for each in others]
        return sum(by_weekday[day.weekday()] for day in run)


def _usual_amount(rows: Collection[float]) -> float:
    """Returns a weekday's mean number of rows, leaving out the odd empty day."""
    filled = [each for each in rows if each]
    return fmean(filled if len(filled) * 4 >= len(rows) * 3 else rows)
