"""Reads off a query's conditions the periods and the numbers that it filters on."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.checks.sentence.dates import NO_YEAR, Span, as_period
from agent_core.language.words import stems

_DATE = re.compile(r"((?:19|20)\d\d)(?:[-/]?(\d\d)(?:[-/]?(\d\d))?)?(?:[-/]?%|[ T].*)?")
_CLOCK = re.compile(r"current_(date|timestamp)|\b(now|today|curdate|getdate)\s*\(|'now'|sysdate", re.I)
_PARTS = {1: re.compile(r"month|'%m'|'mm'", re.I), 3: re.compile(r"quarter|qtr", re.I)}
_MIRRORED: dict[type, type] = {exp.GTE: exp.LTE, exp.GT: exp.LT, exp.LTE: exp.GTE, exp.LT: exp.GT}


@dataclass
class Filters:
    """The edges of the periods that a query selects, and the other constants of its conditions."""

    starts: set[date] = field(default_factory=set)
    ends: set[date] = field(default_factory=set)
    """Exclusive: each is the day after a last day."""
    numbers: dict[float, set[str]] = field(default_factory=dict)
    """Each constant, with the stemmed names of the columns that it is compared with."""
    is_computed: bool = False
    """Some edge is worked out by the engine, as from its clock, and so isn't known here."""
    has_clock: bool = False

    @property
    def window(self) -> Span | None:
        """The one period that the query selects, if there is just one."""
        if len(self.starts) == len(self.ends) == 1:
            return Span(min(self.starts), min(self.ends))
        return None

    def starts_with(self, span: Span) -> bool:
        return any(span.aligned(Span.day(day)).start == day for day in self.starts)

    def ends_with(self, span: Span) -> bool:
        lasts = (Span(date.fromordinal(day.toordinal() - 1), day) for day in self.ends)
        return any(span.aligned(last).end == last.end for last in lasts)

    def selects(self, span: Span, today: date) -> bool:
        """Whether the query selects this whole period, or as much of it as has passed."""
        if not self.starts_with(span):
            return False
        is_current = span.contains(Span.day(today))
        return self.ends_with(span) or (is_current and (not self.ends or max(self.ends) >= today))


def read_filters(sql: str, dialect: str | None, today: date) -> Filters:
    has_clock = bool(_CLOCK.search(sql))
    filters = Filters(is_computed=has_clock, has_clock=has_clock)
    try:
        tree = parse_one(sql, dialect=dialect)
    except SqlglotError:
        return Filters(is_computed=True)
    parts: list[tuple[Span, type]] = []
    for literal in tree.find_all(exp.Literal):
        test = literal.find_ancestor(exp.Predicate, exp.Select)
        if not isinstance(test, exp.Predicate):
            continue
        if digits := re.match(r"\d+(?:\.\d+)?(?![\d/-])", literal.name):
            names = (word for column in test.find_all(exp.Column) for word in stems(column.name))
            filters.numbers.setdefault(float(digits[0]), set()).update(names)
        if span := _period(literal, today):
            span = _truncated(span, test)
            filters.is_computed |= bool(test.find(exp.Interval, exp.DateAdd, exp.DateSub))
            _add(filters, span, _operator(literal, test))
        elif span := _part_of_a_year(literal, test):
            parts.append((span, _operator(literal, test)))
        elif isinstance(literal.parent, exp.Interval):
            filters.is_computed = True
    if parts:  # as in `year = 2025 AND month = 3`
        years = {day.year for day in filters.starts} or {NO_YEAR}
        whole, filters.starts, filters.ends = Filters(filters.starts, filters.ends), set(), set()
        for span, operator in parts:
            for year in years:
                _add(filters, span.in_year(year), operator)
        filters.starts, filters.ends = filters.starts or whole.starts, filters.ends or whole.ends
    filters.is_computed |= any(_is_latest(test) for test in tree.find_all(exp.Predicate))
    return filters


def _is_latest(test: exp.Expr) -> bool:
    """Whether a condition compares with the data's own last date."""
    return any(
        re.search(r"date|day|month|year|time|_(at|on)\b", each.sql(), re.I) for each in test.find_all(exp.Max)
    )


def _period(literal: exp.Literal, today: date) -> Span | None:
    if not (match := _DATE.fullmatch(literal.name)):
        return as_period(literal.name, today) if literal.is_string else None
    year, month, day = (int(part or 0) for part in match.groups())
    call = literal.parent
    if isinstance(call, exp.DateFromParts):
        month, day = (int(part.name) if part.is_int else 0 for part in (call.args["month"], call.args["day"]))
    with suppress(ValueError):
        if day:
            return Span.day(date(year, month, day))
        return Span.months(year, month) if month else Span.months(year, 1, 12)
    return None


def _truncated(span: Span, test: exp.Expr) -> Span:
    """Returns the whole month, quarter or year, where a truncated date is compared with its first day."""
    call = test.this.find(exp.DateTrunc, exp.TimestampTrunc) if isinstance(test.this, exp.Expr) else None
    months = {"month": 1, "quarter": 3, "year": 12}.get(call.text("unit").lower()) if call else None
    if not months and re.search(r"month\W*$", test.this.sql(), re.I) and span.start.day == 1:
        months = 1 if (span.end - span.start).days == 1 else None
    return Span.months(span.start.year, span.start.month, months) if months else span


def _part_of_a_year(literal: exp.Literal, test: exp.Expr) -> Span | None:
    for months, pattern in _PARTS.items():
        is_in_range = literal.name.isdecimal() and 1 <= int(literal.name) <= 12 // months
        if is_in_range and literal.parent is test and pattern.search(test.this.sql()):
            return Span.months(NO_YEAR, (int(literal.name) - 1) * months + 1, months)
    return None


def _operator(literal: exp.Expr, test: exp.Expr) -> type:
    """Returns the comparison as if the literal stood on its right."""
    side = literal
    while side.parent is not None and side.parent is not test:
        side = side.parent
    if isinstance(test, exp.Between):
        return exp.GTE if side.arg_key == "low" else exp.LTE
    return _MIRRORED.get(type(test), type(test)) if side.arg_key == "this" else type(test)


def _add(filters: Filters, span: Span, operator: type) -> None:
    if operator is exp.GT:
        filters.starts.add(span.end)
    elif operator is exp.LT:
        filters.ends.add(span.start)
    elif operator is not exp.NEQ:
        if operator is not exp.LTE:
            filters.starts.add(span.start)
        if operator is not exp.GTE:
            filters.ends.add(span.end)
