"""Reads the days that a query's conditions admit, however the dates are stored and compared."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, tzinfo
from itertools import pairwise

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.language.period_wordings import Period, span_of_months
from agent_core.language.words import stems
from agent_core.present.messages.dates import Grain, period_from, starts_a
from agent_core.present.outline.tree import stored
from agent_core.types.column_type import TypeKind
from agent_core.types.date_format import date_formats

_TIME_WORDS = frozenset(stems("date day dt ds time timestamp ts at on week month quarter year period epoch"))
_NEUTRAL_WORDS = _TIME_WORDS | frozenset(stems("created event start of utc key ms number name"))
_PARTICIPLES = {"sold": "sale", "paid": "payment", "place": "order"}
_TO_DAY = (exp.Date, exp.TsOrDsToDate, exp.StrToDate)
_CONVERSIONS = (
    *_TO_DAY,
    *(exp.Cast, exp.Paren, exp.Nullif, exp.TsOrDsToTimestamp, exp.StrToTime, exp.TimeToUnix),
    exp.FromISO8601Timestamp,
)
_PATTERN_UNITS = {"%Y": "year", "%Y-%m": "month", "%Y-%m-%d": "day", "%m": "month of year", "%s": ""}
_PREFIX_UNITS = {"4": "year", "7": "month", "10": "day"}
_PART_UNITS = {"year": "year", "month": "month of year"}
_GRAINS: dict[str, Grain] = {
    "day": "day",
    "week": "week",
    "month": "month",
    "quarter": "quarter",
    "year": "year",
}
_PLACEHOLDER = date(1900, 1, 1)  # a lower bound that only keeps blanks out
_TEXT_CALLS = (exp.Substring, exp.Replace, exp.RegexpReplace, exp.RegexpExtract)
_SHIFT = re.compile(r"[-+]?\d+ [a-z]|weekday")  # one of SQLite's modifiers
_END_OF_DAY = re.compile(r"[ T]23:59:59(\.9+)?$")


@dataclass
class PeriodFilter:
    """The period that one or more conditions on a column admit together."""

    column: exp.Column
    period: Period
    tests: list[exp.Expr]


def find_period_filters(tests: list[exp.Expr], zone: tzinfo) -> list[PeriodFilter]:
    """Returns a filter for each column that the conditions hold to whole days."""
    filters: dict[tuple[str, str], PeriodFilter] = {}
    for test in tests:
        column, unit = date_unit(test.this) if isinstance(test, exp.Predicate) else (None, "")
        if not column and isinstance(test, exp.GTE | exp.LT):
            column = _parsed_column(test.this)
        with suppress(ValueError, OverflowError):  # a year that `date` can't hold
            if column and (period := _admitted(test, column, unit, zone)):
                each = filters.setdefault((column.table, column.name), PeriodFilter(column, period, []))
                each.period = _overlap(each.period, period)
                each.tests.append(test)
    for each in filters.values():
        _narrow_to_month(each, tests)
    return [each for each in filters.values() if _has_days(each.period)]


def date_unit(node: exp.Expr) -> tuple[exp.Column | None, str]:
    """Returns the column that the expression reads as a time, and the unit that it cuts it to, if any."""
    unit = ""
    while not isinstance(node, exp.Column):
        step = _unit_of(node)
        if step is None or (unit and step not in ("", "day", unit)):
            return None, ""
        unit = unit or step
        node = node.expression if isinstance(node, exp.Extract) else node.this
    return node, unit or _PART_UNITS.get(node.name.lower(), "")


def dates_an_event(name: str, subjects: Iterable[str]) -> bool:
    """Returns whether a time of this name says when the subjects happened, as `ordered_on` does for `orders`."""
    known = {word for subject in subjects for word in stems(subject)}
    return all({word, _PARTICIPLES.get(word)} & known for word in stems(name) if word not in _NEUTRAL_WORDS)


def literal_day(node: exp.Expr, zone: tzinfo) -> tuple[date, Grain] | None:
    """Returns the day or month that starts at a literal, in any format that sorts by time."""
    text = re.sub(rf"[ T]00:00(:00(\.0+)?)?( {re.escape(str(zone))})?$", "", _literal(node))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            return date.fromisoformat(text), "day"
    for form in date_formats([text], is_named_as_time=True):
        if form.sorts_by_time and (day := form.parse(text, zone)) and str(form.write(day, zone)) == text:
            return day, "month" if form.is_monthly else "day"
    return None


def _unit_of(node: exp.Expr) -> str | None:
    """Returns the unit that one call cuts a time to: "" if it only converts, and None if it does anything else."""
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        return _GRAINS.get(node.text("unit").lower())
    if isinstance(node, exp.Year | exp.Month | exp.Extract):
        return _PART_UNITS.get(node.name.lower() if isinstance(node, exp.Extract) else node.key)
    if isinstance(node, exp.TimeToStr):
        return _PATTERN_UNITS.get(node.text("format"))
    if isinstance(node, exp.Substring):
        return _PREFIX_UNITS.get(node.text("length")) if node.text("start") == "1" else None
    if not isinstance(node, _CONVERSIONS) or not node.this:
        return None
    if isinstance(node, exp.Date) and (node.args.get("zone") or node.expressions):  # SQLite's modifiers
        return _GRAINS.get(node.text("zone").removeprefix("start of ")) if not node.expressions else None
    return "day" if isinstance(node, _TO_DAY) or (isinstance(node, exp.Cast) and node.is_type("date")) else ""


def _parsed_column(node: exp.Expr) -> exp.Column | None:
    """Returns the column whose text the expression takes apart to read a time, unless it also shifts that time."""
    columns = set(node.find_all(exp.Column))
    is_shifted = node.find(exp.Interval) or any(
        _SHIFT.match(each.name) for each in node.find_all(exp.Literal)
    )
    return columns.pop() if len(columns) == 1 and node.find(*_TEXT_CALLS) and not is_shifted else None


def _literal(node: exp.Expr) -> str:
    while not isinstance(node, exp.Literal):
        is_conversion = isinstance(node, exp.AtTimeZone | exp.UnixToTime) or _unit_of(node) in ("", "day")
        if not is_conversion:
            return ""
        node = node.this
    return node.name


def _admitted(test: exp.Expr, column: exp.Column, unit: str, zone: tzinfo) -> Period | None:
    def span(node: exp.Expr, *, needs_end: bool = True) -> Period | None:
        return _span(node, column, unit, zone, needs_end)

    if test.args.get("negate"):
        return None
    if isinstance(test, exp.Between):
        low, high = span(test.args["low"], needs_end=False), span(test.args["high"])
        return Period(low.start, high.end) if low and high else None
    if isinstance(test, exp.In):
        spans = sorted(filter(None, map(span, test.expressions)), key=lambda each: each.start or date.min)
        is_unbroken = len(spans) == len(test.expressions) and all(
            a.end == b.start for a, b in pairwise(spans)
        )
        return Period(spans[0].start, spans[-1].end) if spans and is_unbroken else None
    if isinstance(test, exp.Like):
        prefix = re.fullmatch(r"(\d{4})(?:-(\d\d))?-?%", _literal(test.expression))
        if not prefix or unit or not _holds_times(column):
            return None
        return span_of_months(prefix[1], int(prefix[2] or 1), 1 if prefix[2] else 12)
    if not isinstance(test, exp.EQ | exp.GT | exp.GTE | exp.LT | exp.LTE):
        return None
    if not (at := span(test.expression, needs_end=not isinstance(test, exp.GTE | exp.LT))):
        return None
    sides = {"gte": (at.start, None), "gt": (at.end, None), "lt": (None, at.start), "lte": (None, at.end)}
    return Period(*sides.get(test.key, (at.start, at.end)))


def _span(node: exp.Expr, column: exp.Column, unit: str, zone: tzinfo, needs_end: bool) -> Period | None:
    """Returns the days that a literal stands for. Beside a timestamp, a date is only the start of its day."""
    text = _literal(node)
    if text.isdecimal() and not (unit == "year" and len(text) == 4) and not _holds_times(column):
        return None
    if unit == "year" and re.fullmatch(r"(19|20)\d\d", text):
        return period_from(date(int(text), 1, 1), "year")
    if (
        needs_end
        and _END_OF_DAY.search(text)
        and (node.parent and node.parent.key in ("lte", "between", "gt"))
    ):
        return period_from(date.fromisoformat(text[:10]), "day")
    if unit == "month of year" and column.name.lower() != "month":
        return None
    if not (found := literal_day(node, zone)):
        return None
    entry = stored(column)
    is_instant = (entry and entry[1].kind is TypeKind.TIMESTAMP) or (text.isdecimal() and len(text) > 8)
    if needs_end and is_instant and not unit:
        return None
    grain = _GRAINS.get(unit, found[1])
    return period_from(found[0], grain) if starts_a(grain, found[0]) and grain != "week" else None


def _holds_times(column: exp.Column) -> bool:
    entry = stored(column)
    is_known = entry and (entry[1].is_time or entry[1].name in entry[0].partitions)
    return bool(is_known or _TIME_WORDS & set(stems(column.name)))


def _narrow_to_month(year: PeriodFilter, tests: list[exp.Expr]) -> None:
    """Applies a test of the month's number to a filter of one year."""
    start = year.period.start
    if not start or not starts_a("year", start) or year.period != period_from(start, "year"):
        return
    for test in tests:
        column, unit = date_unit(test.this) if isinstance(test, exp.EQ) else (None, "")
        if not column or unit != "month of year" or column.table != year.column.table:
            continue
        names, month = name_words(f"{year.column.name} {column.name}"), _literal(test.expression)
        is_pair = column == year.column or names == ["year", "month"]
        if is_pair and month.isdecimal() and 1 <= int(month) <= 12:
            year.period = span_of_months(start.year, int(month), 1)
            year.tests.append(test)
            return


def _overlap(one: Period, other: Period) -> Period:
    starts = [day for day in (one.start, other.start) if day and day != _PLACEHOLDER]
    return Period(max(starts, default=None), min(filter(None, (one.end, other.end)), default=None))


def _has_days(period: Period) -> bool:
    return period.start < period.end if period.start and period.end else bool(period.start or period.end)
