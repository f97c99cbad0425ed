"""Finds the periods that prose names. Unlike a question's, they may lack a year, as “in March” does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from agent_core.language.calendar import MONTHS, Calendar
from agent_core.language.periods import find_periods

NO_YEAR = 4
"""Stands for the year of a period that names none. It is a leap year."""

_NAMES = [name.title() for name in MONTHS]
_CHINESE = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": 4, "final": 4, "上": 1, "下": 2}
_RELATIVE_YEARS = {"this": 0, "last": -1, "今": 0, "去": -1, "前": -2}
_MONTH = "|".join(
    [*_NAMES, *(name.lower() for name in _NAMES if name != "May"), "Sept", *(name[:3] for name in _NAMES)]
)
_YEAR = r"(?:19|20)\d\d"
_YEAR_AFTER = rf"(?:,? (?:of )?(?P<year>{_YEAR}(?!\d)|(?:this|last)(?= year))(?: year)?)?"
_YEAR_BEFORE = rf"(?:(?P<year>{_YEAR}|[今去前]) ?年的? ?)?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_PATTERNS = [
    re.compile(rf"(?<![A-Za-z\d$€£¥])(?<!\d[.,])(?:{pattern})(?![A-Za-z%]|(?<=\d)[.,]?\d)")
    for pattern in (
        rf"(?P<year>{_YEAR})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:[ T]\d\d:\d\d(?::\d\d)?)?",
        rf"(?P<year>{_YEAR})[-/](?P<month>0\d|1[0-2])",
        rf"{_YEAR_BEFORE}(?P<month>1[0-2]|0?[1-9]|十[一二]?"
        rf"|[一二三四五六七八九]) ?月份?(?: ?(?P<day>\d\d?) ?[日号](?:[至到–-](?P<last>\d\d?)[日号])?)?",
        rf"{_YEAR_BEFORE}第?(?P<quarter>[1-4一二三四]) ?季度",
        rf"{_YEAR_BEFORE}(?P<half>[上下])半年",
        rf"(?P<month>{_MONTH})\.? {_DAY} ?(?:[–-]|to) ?(?P<last>[0-3]?\d)(?![\d%]|[.,]\d){_YEAR_AFTER}",
        rf"{_DAY} ?(?:[–-]|to|and) ?(?P<last>[0-3]?\d) (?P<month>{_MONTH}){_YEAR_AFTER}",
        rf"(?P<month>{_MONTH})\.? {_DAY}(?![\d%]|[.,]\d){_YEAR_AFTER}",
        rf"{_DAY}\.? (?:of )?(?P<month>{_MONTH}){_YEAR_AFTER}",
        rf"(?P<month>{_MONTH}){_YEAR_AFTER}",
        rf"(?P<year>{_YEAR})[ 年-]?[Qq](?P<quarter>[1-4])",
        rf"[Qq](?P<quarter>[1-4]){_YEAR_AFTER}",
        rf"(?P<quarter>first|second|third|fourth|final)[ -]quarter{_YEAR_AFTER}",
        rf"H(?P<half>[12]){_YEAR_AFTER}",
        rf"(?P<half>first|second) half(?: of the year)?{_YEAR_AFTER}",
        rf"(?:FY ?)?(?P<year>{_YEAR})(?: ?年)?",
    )
]


@dataclass(frozen=True, order=True)
class Span:
    """A half-open range of days."""

    start: date
    end: date

    @classmethod
    def months(cls, year: int, month: int, count: int = 1) -> "Span":
        after = year * 12 + month - 1 + count
        return cls(date(year, month, 1), date(after // 12, after % 12 + 1, 1))

    @classmethod
    def day(cls, day: date) -> "Span":
        return cls(day, day + timedelta(1))

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    def in_year(self, year: int) -> "Span":
        """Returns the same days of another year."""
        return Span(*(_in_year(day, day.year + year - self.start.year) for day in (self.start, self.end)))

    def aligned(self, other: "Span") -> "Span":
        """Returns this period in the other's year, if either names no year."""
        return self.in_year(other.start.year) if NO_YEAR in (self.start.year, other.start.year) else self

    def contains(self, other: "Span") -> bool:
        own = self.aligned(other)
        return own.start <= other.start and other.end <= own.end

    def overlaps(self, other: "Span") -> bool:
        own = self.aligned(other)
        return own.start < other.end and other.start < own.end


@dataclass(frozen=True)
class NamedPeriod:
    """A period in a text, with its position."""

    start: int
    end: int
    text: str
    span: Span
    relative: bool = False


def named_periods(text: str, today: date, calendar: Calendar) -> list[NamedPeriod]:
    """Returns the periods that the text names, in order."""
    found: list[NamedPeriod] = []
    for period in (*_written(text, today), *_relative(text, today, calendar)):
        if not any(period.start < other.end and other.start < period.end for other in found):
            found.append(period)
    return sorted(found, key=lambda period: period.start)


def as_period(text: str, today: date) -> Span | None:
    """Returns the period that the whole text is, as a cell such as `2025-03` or `Mar` may be."""
    text = text.strip().title() if text.isalpha() else text.strip()
    return next((each.span for each in _written(text, today) if each.text == text), None)


def _written(text: str, today: date) -> Iterator[NamedPeriod]:
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            with suppress(ValueError):  # no such day
                if not text.startswith("May I", match.start()):
                    yield NamedPeriod(*match.span(), match[0], _span(match.groupdict(), today))


def _relative(text: str, today: date, calendar: Calendar) -> Iterator[NamedPeriod]:
    lower = "".join(character.lower()[0] for character in text)
    closed = re.sub("since|after|before", lambda word: " " * len(word[0]), lower)
    for mention in find_periods(closed, today, calendar=calendar):
        start, end = mention.period.start, mention.period.end
        if mention.relative and start and end:
            yield NamedPeriod(mention.at.start, mention.at.stop, text[mention.at], Span(start, end), True)


def _span(parts: dict[str, str | None], today: date) -> Span:
    named = parts.get("year") or str(NO_YEAR)
    year = int(named) if named.isdigit() else today.year + _RELATIVE_YEARS[named]
    if (month := parts.get("month")) and (day := parts.get("day")):
        last = date(year, _index(month), int(parts.get("last") or day))
        return Span(date(year, _index(month), int(day)), last + timedelta(1))
    for name, months in (("month", 1), ("quarter", 3), ("half", 6)):
        if word := parts.get(name):
            return Span.months(year, (_index(word) - 1) * months + 1, months)
    return Span.months(year, 1, 12)


def _index(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word in _CHINESE:
        return _CHINESE.index(word) + 1
    return _ORDINALS.get(word) or [name[:3] for name in _NAMES].index(word[:3].title()) + 1


def _in_year(day: date, year: int) -> date:
    return date(year, day.month, 1) + timedelta(day.day - 1)
