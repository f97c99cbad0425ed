"""Finds the calendar periods that a question names.

Rolling periods such as “the last 3 months” are ambiguous, so they are not parsed.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Protocol

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH = "|".join([*_MONTHS, "sept", *(name[:3] for name in _MONTHS)])
_YEAR, _ISO = r"((?:19|20)\d\d)", r"(\d{4}-\d\d-\d\d)"
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "一": 1, "二": 2, "三": 3, "四": 4}
_OFFSETS = {"this": 0, "current": 0, "last": -1, "previous": -1, "本": 0, "这个": 0, "上": -1, "上个": -1}
_MONTHS_PER_UNIT = {"year": 12, "quarter": 3, "month": 1, "季度": 3, "月": 1, "y": 12, "q": 3, "m": 1}
_DAY = timedelta(1)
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


def _months(year: int | str, month: int, count: int) -> Period:
    first = int(year) * 12 + month - 1
    return Period(*(date(number // 12, number % 12 + 1, 1) for number in (first, first + count)))


def _month(name: str) -> int:
    return [each[:3] for each in _MONTHS].index(name[:3]) + 1


def _quarter(year: int | str, number: str) -> Period:
    return _months(year, 3 * int(_ORDINALS.get(number, number)) - 2, 3)


def _days(first: date, last: date) -> Period:
    if last < first:
        raise ValueError("backwards")
    return Period(first, last + _DAY)


def _offset_period(today: date, offset: int, unit: str) -> Period:
    """Returns the week, month, quarter or year that is `offset` units from the current one."""
    if unit in ("week", "周"):
        monday = today + timedelta(7 * offset - today.weekday())
        return _days(monday, monday + 6 * _DAY)
    size = _MONTHS_PER_UNIT[unit]
    return _months(today.year, (today.month - 1) // size * size + 1 + offset * size, size)


_iso = date.fromisoformat


class PeriodParser(Protocol):
    """Builds a period from the groups of a regular expression match."""

    def __call__(self, *groups: Any, **_: Any) -> Period: ...


# Each table maps a pattern to its parser, longer forms first. Relative parsers also get today's date.
_RELATIVE: dict[str, PeriodParser] = {
    r"q([1-4]) (?:of )?(this|last) year": lambda today, q, offset: _quarter(today.year + _OFFSETS[offset], q),
    rf"({_MONTH}) (?:of )?(this|last) year": lambda today, m, offset: _months(
        today.year + _OFFSETS[offset], _month(m), 1
    ),
    r"(?:this )?(year|quarter|month)[ -]to[ -]date|([yqm])td": lambda today, *unit: Period(
        _offset_period(today, 0, unit[0] or unit[1]).start, today + _DAY
    ),
    # “The last month” may mean 30 days.
    r"(?!(?<=the )last)(this|current|last|previous) (year|quarter|month|week)": lambda today, offset, unit: (
        _offset_period(today, _OFFSETS[offset], unit)
    ),
    r"(本|这个|上个|上)(季度|月|周)": lambda today, offset, unit: _offset_period(
        today, _OFFSETS[offset], unit
    ),
    r"(前|去|今)年": lambda today, which: _offset_period(today, "前去今".index(which) - 2, "year"),
    r"today|今天": lambda today: _days(today, today),
    r"yesterday|昨天": lambda today: _days(today - _DAY, today - _DAY),
}
_ABSOLUTE: dict[str, PeriodParser] = {
    rf"between {_ISO} and {_ISO}": lambda first, last: _days(_iso(first), _iso(last)),
    rf"(?:from )?{_ISO} (?:to|through) {_ISO}": lambda first, last: _days(_iso(first), _iso(last)),
    _ISO: lambda day: _days(_iso(day), _iso(day)),
    rf"(?:from )?{_YEAR} (?:to|through) {_YEAR}": lambda a, b: _days(
        date(int(a), 1, 1), date(int(b), 12, 31)
    ),
    rf"q([1-4]),? (?:of )?{_YEAR}": lambda q, year: _quarter(year, q),
    rf"(first|second|third|fourth) quarter (?:of )?{_YEAR}": lambda q, year: _quarter(year, q),
    rf"{_YEAR}[ -]?q([1-4])": _quarter,
    rf"{_YEAR} ?年 ?第?([1-4一二三四])季度": _quarter,
    rf"h([12]) (?:of )?{_YEAR}": lambda half, year: _months(year, 6 * int(half) - 5, 6),
    rf"({_MONTH}),? (?:of )?{_YEAR}": lambda month, year: _months(year, _month(month), 1),
    rf"{_YEAR}(?:-(0[1-9]|1[0-2])| ?年 ?(1[0-2]|[1-9]) ?月份?)": lambda year, a, b: _months(
        year, int(a or b), 1
    ),
    rf"(?:the (?:calendar )?year )?{_YEAR}(?: ?年)?": lambda year: _months(year, 1, 12),
}
_WITHIN_A_YEAR: dict[str, PeriodParser] = {
    r"q([1-4])": _quarter,
    rf"({_MONTH})": lambda year, month: _months(year, _month(month), 1),
}
_OPEN_ENDED: dict[str | None, Callable[[Period], Period]] = {
    None: lambda period: period,
    "since": lambda period: Period(period.start, None),
    "after": lambda period: Period(period.end, None),
    "before": lambda period: Period(None, period.start),
}


def find_periods(text: str, today: date, year: int | None = None) -> list[Mention]:
    """Returns the periods that the lower-case `text` mentions, in order.

    A month or quarter with no year counts only when `year`, taken from the thread, is given.
    """
    tables: list[tuple[dict[str, PeriodParser], list[object]]] = [
        (_RELATIVE, [today]),
        (_ABSOLUTE, []),
    ]
    if year:
        tables.append((_WITHIN_A_YEAR, [year]))
    found: list[Mention] = []
    for table, leading_args in tables:
        for pattern, parse in table.items():
            for match in re.finditer(
                rf"(?<![a-z0-9$-])(?:(since|after|before) )?(?:{pattern})(?![a-z0-9-])", text
            ):
                if not any(match.start() < each.at.stop and each.at.start < match.end() for each in found):
                    with suppress(ValueError, OverflowError):  # no such day
                        period = _OPEN_ENDED[match[1]](parse(*leading_args, *match.groups()[1:]))
                        found.append(Mention(slice(*match.span()), period, table is not _ABSOLUTE))
    return sorted(found, key=lambda mention: mention.at.start)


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
        return f"in {_MONTHS[start.month - 1].title()} {start.year}"
    if start.month % 3 == 1 and period == _months(start.year, start.month, 3):
        return f"in Q{start.month // 3 + 1} {start.year}"
    return f"on {start}" if end - start == _DAY else f"from {start} to {end - _DAY}"
