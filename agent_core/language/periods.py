"""Finds the calendar periods that a question names.

Rolling periods such as “the last 3 months” are ambiguous, so they are not parsed.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any, Protocol

from agent_core.language.calendar import FISCAL_WORDS, MONTHS, Calendar

_MONTH = "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)])
_YEAR, _ISO = r"((?:19|20)\d\d)", r"(\d{4}-\d\d-\d\d)"
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "一": 1, "二": 2, "三": 3, "四": 4}
_OFFSETS = {"this": 0, "current": 0, "last": -1, "previous": -1, "本": 0, "这个": 0, "上": -1, "上个": -1}
_MONTHS_PER_UNIT = {"year": 12, "quarter": 3, "month": 1, "季度": 3, "月": 1, "y": 12, "q": 3, "m": 1}
_DAY = timedelta(1)
_FISCAL = r"(?:fiscal|financial)"
_FISCAL_YEAR = rf"(?:fy ?|{_FISCAL} (?:year )?)((?:19|20)?\d\d)(?!/)"
_BARE_YEARS = re.compile(rf"((since|after|before|from|the year) )*{_YEAR}( (to|through) {_YEAR}| ?年)?")
_ORDINARY = Calendar()
ROLLING = re.compile(
    r"\b(last|past) (\w+ (hour|day|week|month|quarter|year)s\b(?! of \d))|\bpast (day|week|month|quarter|year)\b"
    r"|(最近|过去)\w{1,3}?(天|周|个月|年)"
)
"""Periods that end now, and so have no fixed days."""


@dataclass(frozen=True)
class Period:
    """A half-open range of days. A missing bound leaves that side unlimited."""

    start: date | None
    end: date | None
    """Exclusive: the day after the last day."""


@dataclass(frozen=True)
class Mention:
    """A period found in a text, with its position."""

    at: slice
    period: Period
    relative: bool
    """Whether the period depends on today's date, as “last month” does."""
    certain: bool = True
    """False if the team may mean other days by these words. `period` is then only the ordinary reading."""


def _months(year: int | str, month: int, count: int) -> Period:
    first = int(year) * 12 + month - 1
    return Period(*(date(number // 12, number % 12 + 1, 1) for number in (first, first + count)))


def _month(name: str) -> int:
    return [each[:3] for each in MONTHS].index(name[:3]) + 1


def _part_of_year(first_day: date, number: int | str, size: int) -> Period:
    """Returns the numbered quarter or half of the year that starts on `first_day`."""
    index = int(_ORDINALS.get(str(number), number)) - 1
    return _months(first_day.year, first_day.month + index * size, size)


def _days(first: date, last: date) -> Period:
    if last < first:
        raise ValueError("backwards")
    return Period(first, last + _DAY)


@dataclass(frozen=True)
class _Clock:
    """Works out periods from today's date and the team's calendar."""

    today: date
    calendar: Calendar
    year: int = 0
    """The year that a bare month or quarter belongs to."""

    def shifted(self, offset: int, unit: str, fiscal: bool = False) -> Period:
        """Returns the week, month, quarter or year that is `offset` units from the current one."""
        if unit in ("week", "周"):
            first = self.calendar.week_start(self.today) + timedelta(7 * offset)
            return _days(first, first + 6 * _DAY)
        size = _MONTHS_PER_UNIT[unit]
        first_month = self.calendar.fiscal_start_month if fiscal else self.calendar.year_start_month
        elapsed = (self.today.month - first_month) % size
        return _months(self.today.year, self.today.month - elapsed + offset * size, size)

    def to_date(self, unit: str, fiscal: bool = False) -> Period:
        return Period(self.shifted(0, unit, fiscal).start, self.today + _DAY)

    def quarter_of_shifted_year(self, number: str, offset: str, fiscal: bool = False) -> Period:
        first_day = self.shifted(_OFFSETS[offset], "year", fiscal).start
        assert first_day
        return _part_of_year(first_day, number, 3)

    def part(self, year: int | str, number: int | str, size: int = 3, fiscal: bool = False) -> Period:
        """Returns the numbered part, of `size` months, of a year such as 2026 or 26."""
        year = int(year) if int(year) > 99 else 2000 + int(year)
        is_fiscal = fiscal or self.calendar.fiscal_by_default
        first_day = self.calendar.fiscal_year_start(year) if is_fiscal else date(year, 1, 1)
        return _part_of_year(first_day, number, size)


_iso = date.fromisoformat


class PeriodParser(Protocol):
    """Builds a period from a `_Clock` and the groups of a regular expression match."""

    def __call__(self, *groups: Any, **_: Any) -> Period: ...


# Each table maps a pattern to its parser, longer forms first.
_FISCAL_RELATIVE: dict[str, PeriodParser] = {
    rf"(?:{_FISCAL} )?q([1-4]) (?:of )?(this|last) (?:{_FISCAL} year|fy)": lambda clock, q, offset: (
        clock.quarter_of_shifted_year(q, offset, fiscal=True)
    ),
    rf"(?:this )?{_FISCAL} (year|quarter)[ -]to[ -]date|fytd|{_FISCAL} ytd": lambda clock, unit: (
        clock.to_date(unit or "year", fiscal=True)
    ),
    rf"(this|current|last|previous) (?:{_FISCAL} (year|quarter)|fy)": lambda clock, offset, unit: (
        clock.shifted(_OFFSETS[offset], unit or "year", fiscal=True)
    ),
    r"(本|上个|上)财年": lambda clock, offset: clock.shifted(_OFFSETS[offset], "year", fiscal=True),
}
_FISCAL_ABSOLUTE: dict[str, PeriodParser] = {
    rf"(?:{_FISCAL} )?([qh])([1-4]),? (?:of )?{_FISCAL_YEAR}": lambda clock, kind, number, year: _fiscal_part(
        clock, year, kind, number
    ),
    rf"{_FISCAL_YEAR}[ -]?([qh])([1-4])": lambda *groups: _fiscal_part(*groups),
    rf"{_FISCAL} q([1-4]),? (?:of )?{_YEAR}": lambda clock, q, year: clock.part(year, q, fiscal=True),
    rf"{_FISCAL_YEAR}|{_YEAR} ?财年": lambda clock, a, b: clock.part(a or b, 1, 12, fiscal=True),
}
_FISCAL_WITHOUT_A_YEAR: dict[str, PeriodParser] = {
    rf"{_FISCAL} q([1-4])": lambda clock, q: clock.quarter_of_shifted_year(q, "this", fiscal=True),
}
_RELATIVE: dict[str, PeriodParser] = {
    r"q([1-4]) (?:of )?(this|last) year": lambda clock, q, offset: clock.quarter_of_shifted_year(q, offset),
    rf"({_MONTH}) (?:of )?(this|last) year": lambda clock, m, offset: _months(
        clock.today.year + _OFFSETS[offset], _month(m), 1
    ),
    r"(?:this )?(year|quarter|month)[ -]to[ -]date|([yqm])td": lambda clock, a, b: clock.to_date(a or b),
    r"(this|current|last|previous) calendar year": lambda clock, offset: _months(
        clock.today.year + _OFFSETS[offset], 1, 12
    ),
    # “The last month” may mean 30 days.
    r"(?!(?<=the )last)(this|current|last|previous) (year|quarter|month|week)": lambda clock, offset, unit: (
        clock.shifted(_OFFSETS[offset], unit)
    ),
    r"(本|这个|上个|上)(季度|月|周)": lambda clock, offset, unit: clock.shifted(_OFFSETS[offset], unit),
    r"(前|去|今)年": lambda clock, which: clock.shifted("前去今".index(which) - 2, "year"),
    r"today|今天": lambda clock: _days(clock.today, clock.today),
    r"yesterday|昨天": lambda clock: _days(clock.today - _DAY, clock.today - _DAY),
}
_ABSOLUTE: dict[str, PeriodParser] = {
    rf"between {_ISO} and {_ISO}": lambda _, first, last: _days(_iso(first), _iso(last)),
    rf"(?:from )?{_ISO} (?:to|through) {_ISO}": lambda _, first, last: _days(_iso(first), _iso(last)),
    _ISO: lambda _, day: _days(_iso(day), _iso(day)),
    rf"(?:from )?{_YEAR} (?:to|through) {_YEAR}": lambda _, a, b: _days(
        date(int(a), 1, 1), date(int(b), 12, 31)
    ),
    rf"q([1-4]),? (?:of )?{_YEAR}": lambda clock, q, year: clock.part(year, q),
    rf"(first|second|third|fourth) quarter (?:of )?{_YEAR}": lambda clock, q, year: clock.part(year, q),
    rf"{_YEAR}[ -]?q([1-4])": lambda clock, year, q: clock.part(year, q),
    rf"{_YEAR} ?年 ?第?([1-4一二三四])季度": lambda clock, year, q: clock.part(year, q),
    rf"h([12]) (?:of )?{_YEAR}": lambda clock, half, year: clock.part(year, half, 6),
    rf"({_MONTH}),? (?:of )?{_YEAR}": lambda _, month, year: _months(year, _month(month), 1),
    rf"{_YEAR}(?:-(0[1-9]|1[0-2])| ?年 ?(1[0-2]|[1-9]) ?月份?)": lambda _, year, a, b: _months(
        year, int(a or b), 1
    ),
    rf"(?:the year |(?:the )?calendar (?:year )?)?{_YEAR}(?: ?年)?": lambda _, year: _months(year, 1, 12),
}
_WITHIN_A_YEAR: dict[str, PeriodParser] = {
    r"q([1-4])": lambda clock, q: clock.part(clock.year, q),
    rf"({_MONTH})": lambda clock, month: _months(clock.year, _month(month), 1),
}
_OPEN_ENDED: dict[str | None, Callable[[Period], Period]] = {
    None: lambda period: period,
    "since": lambda period: Period(period.start, None),
    "after": lambda period: Period(period.end, None),
    "before": lambda period: Period(None, period.start),
}


def find_periods(
    text: str, today: date, year: int | None = None, calendar: Calendar = _ORDINARY
) -> list[Mention]:
    """Returns the periods that the lower-case `text` mentions, in order.

    A month or quarter with no year counts only when `year`, taken from the thread, is given.
    """
    tables = [_RELATIVE, _ABSOLUTE]
    if calendar.has_fiscal_year:
        tables = [_FISCAL_RELATIVE, _FISCAL_ABSOLUTE, _FISCAL_WITHOUT_A_YEAR, *tables]
    if year:
        tables.append(_WITHIN_A_YEAR)
    clock = _Clock(today, calendar, year or 0)
    found: list[Mention] = []
    for table in tables:
        relative = table is not _ABSOLUTE and table is not _FISCAL_ABSOLUTE
        for pattern, parse in table.items():
            for match in _compiled(pattern).finditer(text):
                if any(match.start() < each.at.stop and each.at.start < match.end() for each in found):
                    continue
                with suppress(ValueError, OverflowError):  # no such day
                    period = _OPEN_ENDED[match[1]](parse(clock, *match.groups()[1:]))
                    certain = _is_certain(match[0], text, calendar)
                    if table is _FISCAL_WITHOUT_A_YEAR:  # this year's, unless that is yet to come
                        certain = not year and (period.start or today) <= today
                    found.append(Mention(slice(*match.span()), period, relative, certain))
    return sorted(found, key=lambda mention: mention.at.start)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9$-])(?:(since|after|before) )?(?:{pattern})(?![a-z0-9-])")


def _fiscal_part(clock: _Clock, year: str, kind: str, number: str) -> Period:
    if kind == "h" and int(number) > 2:
        raise ValueError("no such half")
    return clock.part(year, number, 3 if kind == "q" else 6, fiscal=True)


def _is_certain(words: str, text: str, calendar: Calendar) -> bool:
    """Returns whether the team can only mean by `words`, a part of `text`, what they were parsed as."""
    if FISCAL_WORDS.search(words) or "calendar" in words:
        return True
    if FISCAL_WORDS.search(text):  # as in “2025, by fiscal quarter”
        return False
    # Under a fiscal year, “2025”, “March last year” and a bare “Q1” may each belong to either kind of year.
    if _BARE_YEARS.fullmatch(words) or re.fullmatch(rf"([a-z]+ )?(({_MONTH}) .*year|q[1-4])", words):
        return calendar.is_ordinary("year")
    return calendar.is_certain(words)


def may_build_on(earlier: Period, later: Period) -> bool:
    """Returns whether a follow-up's period may modify the earlier one rather than replace it.

    “Before March” may keep the earlier start, and “2023” after “Q2 2024” may mean Q2 2023.
    """
    if later.start and later.end:
        return bool(
            earlier.start
            and earlier.end
            and (earlier.end - earlier.start).days < 365 <= (later.end - later.start).days
        )
    return bool((later.start and earlier.end) or (later.end and earlier.start))


def describe_period(period: Period) -> str:
    """Returns wording that `find_periods` parses as the same period, whatever today's date is."""
    start, end = period.start, period.end
    if not start or not end:
        return f"since {start}" if start else f"before {end}"
    if period == _months(start.year, 1, 12):
        return f"in {start.year}"
    if period == _months(start.year, start.month, 1):
        return f"in {MONTHS[start.month - 1].title()} {start.year}"
    if start.month % 3 == 1 and period == _months(start.year, start.month, 3):
        return f"in Q{start.month // 3 + 1} {start.year}"
    return f"on {start}" if end - start == _DAY else f"from {start} to {end - _DAY}"
