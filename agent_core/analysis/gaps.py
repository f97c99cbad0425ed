"""Finds the days that a measure's tables lack, and words them.

The measure's own rows only raise the suspicion: a city that has closed has no rows either.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from agent_core.analysis.days import DailySums
from agent_core.language.earlier_periods import Days
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.dates import date_name, period_name

SLACK = timedelta(6)
"""A period counts as within the data if its first rows come no later than this."""


@dataclass(frozen=True)
class Gap:
    """A run of days with no rows in one table."""

    days: list[date]
    source: str = ""
    """The measure whose table it is, where there are two."""
    starts_on: date | None = None
    """Set if the table has no earlier rows."""
    stops_on: date | None = None
    """Set if it has no later ones, up to today."""


@dataclass(frozen=True)
class Gaps:
    """What the compared periods lack."""

    runs: list[Gap] = field(default_factory=list)
    holidays: list[date] = field(default_factory=list)
    """Days that were empty a year earlier too."""

    def __bool__(self) -> bool:
        return bool(self.runs)

    @property
    def days(self) -> set[date]:
        return {day for each in self.runs for day in each.days}

    def describe(self, say: Messages) -> Iterator[str]:
        for source in dict.fromkeys(each.source for each in self.runs):
            for text in _describe([each for each in self.runs if each.source == source], say):
                yield capitalize(say("why.in_source", source=source, text=text) if source else text)


def may_lack_days(daily: DailySums, periods: Sequence[Days]) -> bool:
    """Whether a measure's own days give cause to read its table's."""
    return any(
        daily.empty_runs(each) or not daily.total(each).records or daily.first > each.start + SLACK
        for each in periods
        if daily.grain == "day"
    )


def find_gaps(tables: Mapping[str, DailySums], periods: Sequence[Days], today: date) -> Gaps:
    """`tables` has each table's rows by day, whatever the measure's filters."""
    found = Gaps()
    for name, daily in tables.items():
        runs = {run[0]: run for each in periods for run in daily.empty_runs(each)}
        earliest = min(periods, key=lambda each: each.start)
        if not daily.has_pattern and earliest.start + SLACK < daily.first < earliest.end:
            runs = {earliest.start: Days(earliest.start, daily.first).each}
        for run in _joined(sorted(runs.values())):
            days = [day for day in run if any(day in each for each in periods)]
            if daily.is_holiday(run):
                found.holidays.extend(day for day in days if day not in found.holidays)
                continue
            starts_on = daily.first if run[0] < daily.first else None
            stops_on = daily.last if run[0] > daily.last and daily.read_until >= today else None
            found.runs.append(Gap(days, name if len(tables) > 1 else "", starts_on, stops_on))
    return found


def _joined(runs: list[list[date]]) -> list[list[date]]:
    """Joins the runs that overlap, as the two periods' do where one gap spans both."""
    joined: list[list[date]] = []
    for run in runs:
        if joined and run[0] <= joined[-1][-1]:
            run = sorted({*joined.pop(), *run})
        joined.append(run)
    return joined


def _describe(gaps: list[Gap], say: Messages) -> Iterator[str]:
    def name(day: date) -> str:
        return date_name(day, "day", say)

    inner = [each.days for each in gaps if not (each.starts_on or each.stops_on)]
    if starts := [each.starts_on for each in gaps if each.starts_on]:
        yield say("why.starts", day=name(starts[0]))
    if len(inner) == 1:
        days = Days(inner[0][0], inner[0][-1] + timedelta(1))
        yield say("why.gap", days=period_name(days.period, say, in_sentence=True))
    elif inner:
        yield say("why.gaps", count=sum(map(len, inner)), first=name(inner[0][0]), last=name(inner[-1][-1]))
    if stops := [each.stops_on for each in gaps if each.stops_on]:
        yield say("why.stalled", day=name(stops[0]))
