"""Writes days and periods as people do: `5 Dec 2025`, `December 2026`, `2026年12月`."""

from datetime import date
from typing import Literal

from agent_core.language.calendar import MONTHS
from agent_core.language.earlier_periods import Shift
from agent_core.language.period_wordings import DAY, Period, span_of_months
from agent_core.present.messages import Messages

Grain = Literal["day", "week", "month", "quarter", "year"]

GRAIN_MONTHS: dict[Grain, int] = {"year": 12, "quarter": 3, "month": 1}
_GRAIN_DAYS: dict[Grain, int] = {"week": 7, "day": 1}


def period_from(start: date, grain: Grain) -> Period:
    """Returns the day, week, month, quarter or year that starts on this day."""
    if grain in GRAIN_MONTHS:
        return span_of_months(start.year, start.month, GRAIN_MONTHS[grain])
    return Period(start, start + DAY * (7 if grain == "week" else 1))


def starts_a(grain: Grain, day: date) -> bool:
    """Returns whether a calendar month, quarter or year starts on this day. Any day may start a day or a week."""
    return grain not in GRAIN_MONTHS or (day.day == 1 and (day.month - 1) % GRAIN_MONTHS[grain] == 0)


def date_name(start: date, grain: Grain, say: Messages, *, with_year: bool = True) -> str:
    """Returns the name of the period that starts on this day."""
    month = MONTHS[start.month - 1].title()
    name = say(
        f"date.{grain}",
        year=start.year,
        quarter=(start.month + 2) // 3,
        month=start.month,
        month_name=month,
        short_month=month[:3],
        day=start.day,
    )
    if with_year and grain != "year":
        name = say("date.with_year", date=name, year=start.year)
    name = name if say.language == "en" else name.replace(" ", "")
    return say("date.week_of", day=name) if grain == "week" else name


def period_name(period: Period, say: Messages, *, in_sentence: bool = False) -> str:
    """Returns the period in its shortest exact words. In a sentence it has a preposition, as in `in 2026`."""
    start, end = period.start, period.end
    bounds = [day for day in (start, end) if day]
    grain: Grain = next((each for each in GRAIN_MONTHS if all(starts_a(each, day) for day in bounds)), "day")
    if start and period == period_from(start, grain):
        name = date_name(start, grain, say)
        return during(name, grain, say) if in_sentence else name
    grain = "month" if grain == "quarter" else grain
    if start and end:
        last = end - DAY
        first_name = date_name(start, grain, say, with_year=start.year != last.year or say.language != "en")
        key = "period.range" if in_sentence else "period.short_range"
        return say(key, first=first_name, last=date_name(last, grain, say))
    if start:
        return say("period.since", first=date_name(start, grain, say))
    return say("period.before", last=date_name(end, grain, say)) if end else ""


def to_date_name(period: Period, today: date, say: Messages, *, is_running: bool = False) -> str:
    """Returns `so far in 2026` for this year, month or quarter up to today, and "" for any other period.

    A period that `is_running` ends later, but has no figures yet for those days.
    """
    grains: tuple[Grain, ...] = ("year", "month", "quarter")
    for grain in grains:
        if period.start and starts_a(grain, period.start):
            end = period_from(period.start, grain).end or date.max
            is_to_date = period.end == today + DAY or (is_running and period.end == end)
            if is_to_date and period.start <= today < end - DAY:
                return say("period.so_far", name=date_name(period.start, grain, say))
    return ""


def shift_name(shift: Shift, say: Messages) -> str:
    """Returns a step back in time, as in `a year earlier`."""
    steps = shift.months or shift.days
    sizes = GRAIN_MONTHS if shift.months else _GRAIN_DAYS
    unit, count = next((unit, steps // size) for unit, size in sizes.items() if steps % size == 0)
    return say(
        "compare.earlier" if count == 1 else "compare.earlier_by", count=count, unit=say(f"unit.{unit}")
    )


def during(name: str, grain: Grain | None, say: Messages) -> str:
    """Returns a period's name with its preposition."""
    return say("period.on" if grain == "day" else "period.in", name=name)
