"""Reads off a query's literals the periods that it selects, and the numbers that a reply may quote."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from agent_core.checks.period_filters import admitted
from agent_core.checks.sentence.dates import NO_YEAR, Span, as_period
from agent_core.language.periods import Period
from agent_core.present.meaning import names, units
from agent_core.present.meaning.dates import extraction, read_date

_DATE = re.compile(r"((?:19|20)\d\d)(?:[-/]?(\d\d)(?:[-/]?(\d\d))?)?(?:[-/]?%|[ T].*)?")
_CLOCK = re.compile(r"current_(date|timestamp)|\b(now|today|curdate|getdate)\s*\(|'now'|sysdate", re.I)
_LATEST = re.compile(r"[<>=].*\bmax\([^)]*(date|day|month|year|time|_at\b|_on\b)", re.I | re.S)


@dataclass
class Literals:
    starts: set[date] = field(default_factory=set)
    ends: set[date] = field(default_factory=set)
    """Exclusive: each is the day after a last day."""
    numbers: set[float] = field(default_factory=set)
    intervals: set[float] = field(default_factory=set)
    """In seconds."""
    currencies: set[units.Unit] = field(default_factory=set)
    is_computed: bool = False
    """Some edge is worked out by the engine, as from its clock, and so isn't known here."""

    @property
    def window(self) -> Span | None:
        """The one period that the query selects, if there is just one."""
        return Span(min(self.starts), min(self.ends)) if len(self.starts) == len(self.ends) == 1 else None

    def spans(self, today: date) -> list[Span]:
        """Returns the stretches from any start to any later end, or to today if there is none."""
        return [Span(start, end) for start in self.starts for end in self.ends or [today] if start < end]

    def starts_with(self, span: Span) -> bool:
        return any(span.aligned(Span.day(day)).start == day for day in self.starts)

    def ends_with(self, span: Span) -> bool:
        return any(span.aligned(Span.day(day - timedelta(1))).end == day for day in self.ends)

    def selects(self, span: Span, today: date) -> bool:
        """Whether the query selects this whole period, or as much of it as has passed."""
        is_current = span.contains(Span.day(today)) and not any(span.start < end < today for end in self.ends)
        return self.starts_with(span) and (is_current or self.ends_with(span))


def read_literals(sql: str, dialect: str | None, today: date) -> Literals:
    try:
        tree = parse_one(sql or "SELECT 1", dialect=dialect)
    except SqlglotError:
        return Literals(is_computed=True)
    found = Literals(is_computed=bool(_CLOCK.search(sql) or _LATEST.search(sql)))
    periods = [
        each for test in tree.find_all(exp.Predicate) for each in admitted(test, partial(_days, today))
    ]
    found.starts = _in_years({each.start for each in periods if each.start}, periods)
    found.ends = _in_years({each.end for each in periods if each.end}, periods)
    for literal in tree.find_all(exp.Literal):
        named, is_filter = units.unit_named(literal.name), isinstance(literal.parent, exp.EQ)
        if named and named.measures == "money" and is_filter and literal.find_ancestor(exp.Where):
            found.currencies.add(named)
        digits = re.fullmatch(r"-?(\d+(?:\.\d+)?)( [a-z]+)?", literal.name, re.I)
        if digits and not isinstance(literal.parent, exp.Ordered | exp.Group | exp.Round):
            found.numbers.add(float(digits[1]))
            unit = units.unit_named(digits[2] or (literal.parent or literal).text("unit"))
            found.intervals |= {float(digits[1]) * unit.size} if unit and unit.size else set()
            is_shift = isinstance(literal.parent, exp.Add | exp.Sub) and literal.parent.find(exp.Cast)
            found.is_computed |= bool(unit or is_shift) and bool(literal.find_ancestor(exp.Predicate))
    return found


def _in_years(edges: set[date], periods: list[Period]) -> set[date]:
    """Puts the edges of months and quarters in the years that are selected, as for `year = 2025 AND month = 3`."""
    years = {each.start.year for each in periods if each.start} - {NO_YEAR} or {NO_YEAR}
    parts = [day for day in edges if day.year <= NO_YEAR + 1]
    return {day.replace(year=day.year - NO_YEAR + year) for day in parts for year in years} or edges


def _days(today: date, bound: exp.Expr) -> Period | None:
    """Returns the days that one side of a comparison stands for, given what the other side takes from a date."""
    literal, test = bound.find(exp.Literal), bound.parent
    if not literal or not test or bound.find(exp.Column):
        return None
    subject = test.expression if bound.arg_key == "this" else test.this
    months, span = _months_in(subject), None
    with suppress(ValueError, OverflowError):  # no such day
        if isinstance(literal.parent, exp.DateFromParts):
            span = Span.day(date(*(int(each.name) for each in literal.parent.iter_expressions())))
        elif match := _DATE.fullmatch(literal.name):
            year, month, day = (int(part or 0) for part in match.groups())
            if day > 1 or (day and not months):
                span = Span.day(date(year, month, day))
            else:
                span = Span.months(year, month or 1, (months if day else 1) if month else 12)
        elif literal.name.isdecimal():
            span = (
                Span.months(NO_YEAR, (int(literal.name) - 1) * months + 1, months)
                if months in (1, 3)
                else None
            )
        else:
            span = as_period(literal.name, today)
    return Period(span.start, span.end) if span else None


def _months_in(subject: exp.Expr) -> int:
    """Returns the length of the months, quarters or years that the expression gives, or else 0."""
    subject = subject.this if isinstance(subject, exp.Cast) else subject
    part, whole = extraction(subject), read_date(subject)
    return names.months_in(part[0] if part else whole.pattern if whole else subject.name)
