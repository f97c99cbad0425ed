"""The ways to write a period, as tables of patterns and their parsers."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Protocol

from agent_core.language.calendar import MONTHS, Calendar

MONTH = "|".join([*MONTHS, "sept", *(name[:3] for name in MONTHS)])
YEAR, _ISO = r"((?:19|20)\d\d)", r"(\d{4}-\d\d-\d\d)"
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "一": 1, "二": 2, "三": 3, "四": 4}
_OFFSETS = {"this": 0, "current": 0, "last": -1, "previous": -1, "本": 0, "这个": 0, "上": -1, "上个": -1}
_MONTHS_PER_UNIT = {"year": 12, "quarter": 3, "month": 1, "季度": 3, "月": 1, "y": 12, "q": 3, "m": 1}
DAY = timedelta(1)
_FISCAL = r"(?:fiscal|financial)"
_FISCAL_YEAR = rf"(?:fy ?|{_FISCAL} (?:year )?)((?:19|20)?\d\d)(?!/)"


@dataclass(frozen=True)
class Period:
    """A half-open range of days. A missing bound leaves that side unlimited."""

    start: date | None
    end: date | None
    """Exclusive: the day after the last day."""


def span_of_months(year: int | str, month: int, count: int) -> Period:
    first = int(year) * 12 + month - 1
    return Period(*(date(number // 12, number % 12 + 1, 1) for number in (first, first + count)))


def _month(name: str) -> int:
    return [each[:3] for each in MONTHS].index(name[:3]) + 1


def _part_of_year(first_day: date, number: int | str, size: int) -> Period:
    """Returns the numbered quarter or half of the year that starts on `first_day`."""
    index = int(_ORDINALS.get(str(number), number)) - 1
    return span_of_months(first_day.year, first_day.month + index * size, size)


def _days(first: date, last: date) -> Period:
    if last < first:
        raise ValueError("backwards")
    return Period(first, last + DAY)


@dataclass(frozen=True)
class Clock:
    """Works out periods from today's date and the team's calendar."""

    today: date
    calendar: Calendar
    year: int = 0
    """The year that a bare month or quarter belongs to."""

    def shifted(self, offset: int, unit: str, fiscal: bool = False) -> Period:
        """Returns the week, month, quarter or year that is `offset` units from the current one."""
        if unit in ("week", "周"):
            first = self.calendar.week_start(self.today) + timedelta(7 * offset)
            return _days(first, first + 6 * DAY)
        size = _MONTHS_PER_UNIT[unit]
        first_month = self.calendar.fiscal_start_month if fiscal else self.calendar.year_start_month
        elapsed = (self.today.month - first_month) % size
        return span_of_months(self.today.year, self.today.month - elapsed + offset * size, size)

    def to_date(self, unit: str, fiscal: bool = False) -> Period:
        return Period(self.shifted(0, unit, fiscal).start, self.today + DAY)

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
    """Builds a period from a `Clock` and the groups of a regular expression match."""

    def __call__(self, *groups: Any, **_: Any) -> Period: ...


# Each table maps a pattern to its parser, longer forms first.
FISCAL_RELATIVE: dict[str, PeriodParser] = {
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
FISCAL_ABSOLUTE: dict[str, PeriodParser] = {
    rf"(?:{_FISCAL} )?([qh])([1-4]),? (?:of )?{_FISCAL_YEAR}": lambda clock, kind, number, year: _fiscal_part(
        clock, year, kind, number
    ),
    rf"{_FISCAL_YEAR}[ -]?([qh])([1-4])": lambda *groups: _fiscal_part(*groups),
    rf"{_FISCAL} q([1-4]),? (?:of )?{YEAR}": lambda clock, q, year: clock.part(year, q, fiscal=True),
    rf"{_FISCAL_YEAR}|{YEAR} ?财年": lambda clock, a, b: clock.part(a or b, 1, 12, fiscal=True),
}
FISCAL_WITHOUT_A_YEAR: dict[str, PeriodParser] = {
    rf"{_FISCAL} q([1-4])": lambda clock, q: clock.quarter_of_shifted_year(q, "this", fiscal=True),
}
RELATIVE: dict[str, PeriodParser] = {
    r"q([1-4]) (?:of )?(this|last) year": lambda clock, q, offset: clock.quarter_of_shifted_year(q, offset),
    rf"({MONTH}) (?:of )?(this|last) year": lambda clock, m, offset: span_of_months(
        clock.today.year + _OFFSETS[offset], _month(m), 1
    ),
    r"(?:this )?(year|quarter|month)[ -]to[ -]date|([yqm])td": lambda clock, a, b: clock.to_date(a or b),
    r"(this|current|last|previous) calendar year": lambda clock, offset: span_of_months(
        clock.today.year + _OFFSETS[offset], 1, 12
    ),
    # “The last month” may mean 30 days.
    r"(?!(?<=the )last)(this|current|last|previous) (year|quarter|month|week)": lambda clock, offset, unit: (
        clock.shifted(_OFFSETS[offset], unit)
    ),
    r"(本|这个|上个|上)(季度|月|周)": lambda clock, offset, unit: clock.shifted(_OFFSETS[offset], unit),
    r"(前|去|今)年": lambda clock, which: clock.shifted("前去今".index(which) - 2, "year"),
    r"today|今天": lambda clock: _days(clock.today, clock.today),
    r"yesterday|昨天": lambda clock: _days(clock.today - DAY, clock.today - DAY),
}
ABSOLUTE: dict[str, PeriodParser] = {
    rf"between {_ISO} and {_ISO}": lambda _, first, last: _days(_iso(first), _iso(last)),
    rf"(?:from )?{_ISO} (?:to|through) {_ISO}": lambda _, first, last: _days(_iso(first), _iso(last)),
    _ISO: lambda _, day: _days(_iso(day), _iso(day)),
    rf"(?:from )?{YEAR} (?:to|through) {YEAR}": lambda _, a, b: _days(
        date(int(a), 1, 1), date(int(b), 12, 31)
    ),
    rf"q([1-4]),? (?:of )?{YEAR}": lambda clock, q, year: clock.part(year, q),
    rf"(first|second|third|fourth) quarter (?:of )?{YEAR}": lambda clock, q, year: clock.part(year, q),
    rf"{YEAR}[ -]?q([1-4])": lambda clock, year, q: clock.part(year, q),
    rf"{YEAR} ?年 ?第?([1-4一二三四])季度": lambda clock, year, q: clock.part(year, q),
    rf"h([12]) (?:of )?{YEAR}": lambda clock, half, year: clock.part(year, half, 6),
    rf"({MONTH}),? (?:of )?{YEAR}": lambda _, month, year: span_of_months(year, _month(month), 1),
    rf"{YEAR}(?:-(0[1-9]|1[0-2])| ?年 ?(1[0-2]|[1-9]) ?月份?)": lambda _, year, a, b: span_of_months(
        year, int(a or b), 1
    ),
    rf"(?:the year |(?:the )?calendar (?:year )?)?{YEAR}(?: ?年)?": lambda _, year: span_of_months(
        year, 1, 12
    ),
}
WITHIN_A_YEAR: dict[str, PeriodParser] = {
    r"q([1-4])": lambda clock, q: clock.part(clock.year, q),
    rf"({MONTH})": lambda clock, month: span_of_months(clock.year, _month(month), 1),
}


def _fiscal_part(clock: Clock, year: str, kind: str, number: str) -> Period:
    if kind == "h" and int(number) > 2:
        raise ValueError("no such half")
    return clock.part(year, number, 3 if kind == "q" else 6, fiscal=True)
