"""Generates values for each type of column: ordinary ones, and those around a query's constants."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from agent_core.dialects import get_dialect
from agent_core.evaluation.cells import NUMBER
from agent_core.types.catalog import Column
from agent_core.types.column_type import ColumnType, TypeKind
from agent_core.types.result import Value

Datum = None | int | float | str
"""A generated cell. Dates are ISO text, which both sandboxes read."""

_SAMPLES_USED = 4
_TYPES_READ_AS_TEXT = (TypeKind.UUID, TypeKind.TIME_OF_DAY, TypeKind.JSON, TypeKind.INTERVAL)
_WIDE_INTEGERS = ("BIGINT", "UBIGINT", "BIGSERIAL", "BIGNUM", "INT128", "UINT128")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d:\d\d.*)?")
_PERIOD = re.compile(r"([12]\d{3})(?:-(\d\d)(?:-(\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?)?)?(?!\d)")
_WILDCARD = re.compile(r"%|\.[*+]|\*")
_FLAGS = ({"T", "F"}, {"Y", "N"}, {"t", "f"}, {"yes", "no"}, {"true", "false"})


@dataclass(frozen=True)
class Constant:
    """What a query compares a column with."""

    text: str
    direction: int = 0
    """Whether the values that pass lie above it (1), below it (-1) or at it."""
    is_pattern: bool = False
    any_case: bool = False


class Domain(ABC):
    """The values that can be generated for a column."""

    sql_type: str
    ordinary: Sequence[Datum]

    @abstractmethod
    def nth(self, number: int) -> Datum:
        """Returns the nth of a sequence of distinct values, for when many are needed."""

    @abstractmethod
    def around(self, constant: Constant) -> list[Datum]:
        """Returns values on both sides of the constant. The first is likely to pass the comparison."""


class NumberDomain(Domain):
    """Integers or decimals, which may be stored as text."""

    def __init__(self, sql_type: str, places: int, samples: Sequence[Value]) -> None:
        self.sql_type = sql_type
        self._places = places
        usual = ["1.37", "2.5", "4", "7.81"] if places else ["1", "2", "3", "7"]
        self.ordinary = [self._datum(Decimal(str(each))) for each in (*usual, *samples[:_SAMPLES_USED])]

    def nth(self, number: int) -> Datum:
        return self._datum(Decimal(number + 1))

    def around(self, constant: Constant) -> list[Datum]:
        if not NUMBER.fullmatch(text := constant.text.strip("%")):
            return []
        value, step = Decimal(text), Decimal(10) ** -self._places
        near = [
            value + constant.direction * step,
            value,
            value - step,
            value + step,
            value + constant.direction * 2,
        ]
        return [self._datum(each) for each in near]

    def _datum(self, number: Decimal) -> Datum:
        value = round(float(number), self._places) if self._places else int(number)
        return str(value) if self.sql_type == "TEXT" else value


class DateTimeDomain(Domain):
    """Dates or timestamps, as ISO text."""

    def __init__(self, sql_type: str, separator: str, samples: Sequence[Value]) -> None:
        """`separator` precedes the time of day. A date has none."""
        self.sql_type = sql_type
        self._separator = separator
        self._step = timedelta(seconds=1) if separator else timedelta(days=1)
        self._base = datetime.fromisoformat(str(samples[0])[:10]) if samples else datetime(2024, 1, 15)
        hours = (0, 10, 24, 24 * 35 + 9, 24 * 366, 24 * 500 + 17)
        self.ordinary = [self._datum(self._base + timedelta(hours=each)) for each in hours]

    def nth(self, number: int) -> Datum:
        return self._datum(self._base + timedelta(days=number))

    def around(self, constant: Constant) -> list[Datum]:
        with suppress(ValueError, OverflowError):
            return [
                self._datum(moment)
                for period in self._periods(constant.text)
                for moment in self._edges(*period, constant)
            ]
        return []

    def _edges(self, start: datetime, end: datetime, constant: Constant) -> list[datetime]:
        passing = {1: end, 0: start + (end - start) / 2, -1: start - self._step}[constant.direction]
        last_day = end - timedelta(days=1)
        return [
            passing,
            start,
            start - self._step,
            last_day,
            end - self._step,
            end,
            start - timedelta(days=366),
        ]

    def _periods(self, text: str) -> list[tuple[datetime, datetime]]:
        """Returns the year, month, day or second that the text names. 1 to 31 may be a month or day."""
        if match := _PERIOD.match(text):
            return [_period(*(int(part) for part in match.groups() if part))]
        if not text.isdecimal() or not 0 < int(text) <= 31:
            return []
        month = [_period(self._base.year, int(text))] if int(text) <= 12 else []
        return [*month, _period(self._base.year, 1, int(text))]

    def _datum(self, moment: datetime) -> Datum:
        return moment.isoformat(self._separator, "seconds") if self._separator else moment.date().isoformat()


class TextDomain(Domain):
    """Free text."""

    sql_type = "TEXT"

    def __init__(self, samples: Sequence[Value]) -> None:
        self.ordinary = [*map(str, samples[:_SAMPLES_USED]), "Other", "Zed"]

    def nth(self, number: int) -> Datum:
        return f"Value {number + 1}"

    def around(self, constant: Constant) -> list[Datum]:
        text = constant.text
        values = [text]
        if constant.is_pattern:
            cores = [_matching_text(branch) for branch in text.split("|")]
            values = [each for core in cores for each in (core, f"{core}x", f"X{core}", f"X {core} x")]
        elif constant.direction:
            values = [f"{text}x" if constant.direction > 0 else text[:-1] or "A", text]
        return (
            [*values, values[0].upper(), values[0].lower(), values[0].title()]
            if constant.any_case
            else [*values]
        )


class ChoiceDomain(Domain):
    """A closed set, or a type of which only the sampled values are known."""

    def __init__(self, sql_type: str, values: Sequence[Datum]) -> None:
        self.sql_type = sql_type
        self.ordinary = values or [None]

    def nth(self, number: int) -> Datum:
        return self.ordinary[number % len(self.ordinary)]

    def around(self, constant: Constant) -> list[Datum]:
        return [value for value in self.ordinary if str(value) == constant.text]


def domain_of(column: Column, sampled: Sequence[Value], dialect: str) -> Domain:
    """Returns the column's domain, trusting its sampled values over its declared type.

    SQLite doesn't enforce types, and data lakes often declare everything as text.
    """
    samples = list({str(value): value for value in sampled}.values())
    declared = column.parsed_type
    if declared.kind is TypeKind.ENUM:
        return ChoiceDomain("TEXT", list(declared.parameters) or [str(value) for value in samples])
    if samples and all(isinstance(value, str) for value in samples):
        return _text_domain(samples, column.type if declared.kind in _TYPES_READ_AS_TEXT else "")
    if declared.kind is TypeKind.BOOLEAN or (declared.name, declared.parameters) == ("TINYINT", ("1",)):
        return ChoiceDomain("BOOLEAN" if get_dialect(dialect).has_boolean_type else "INTEGER", [0, 1])
    if declared.kind in (TypeKind.NESTED, TypeKind.JSON, TypeKind.INTERVAL):
        return ChoiceDomain(column.type, [json.dumps(value) for value in samples])
    numbers = [value for value in samples if isinstance(value, int | float | Decimal)]
    if numbers or column.is_number:
        return _number_domain(declared, numbers, dialect)
    if column.is_time:
        dates = [value for value in samples if isinstance(value, date)]
        return (
            DateTimeDomain("DATE", "", dates)
            if declared.kind is TypeKind.DATE
            else DateTimeDomain("TIMESTAMP", " ", dates)
        )
    return TextDomain([])


def _text_domain(samples: Sequence[Value], own_type: str) -> Domain:
    texts = [str(value) for value in samples]
    if own_type or set(texts) in _FLAGS:
        return ChoiceDomain(own_type or "TEXT", texts)
    if all(moments := [_MOMENT.fullmatch(text) for text in texts]):
        with suppress(ValueError):  # MySQL's 0000-00-00
            return DateTimeDomain("TEXT", next((each[1] for each in moments if each and each[1]), ""), texts)
    if all(NUMBER.fullmatch(text) and not re.match(r"0\d", text) for text in texts):
        return NumberDomain("TEXT", 2 if any("." in text for text in texts) else 0, texts)
    return TextDomain(texts)


def _number_domain(declared: ColumnType, samples: Sequence[Value], dialect: str) -> Domain:
    places = 2 if declared.scale is None else min(declared.scale, 6)
    is_decimal = declared.kind is TypeKind.DECIMAL
    fractional = (is_decimal or declared.kind is TypeKind.FLOAT) and places
    if not fractional and all(Decimal(str(value)) % 1 == 0 for value in samples):
        return NumberDomain(
            "BIGINT" if is_decimal or declared.name in _WIDE_INTEGERS else "INTEGER", 0, samples
        )
    exact = is_decimal and get_dialect(dialect).has_exact_decimals
    return NumberDomain(f"DECIMAL(18, {places})" if exact else "DOUBLE", places or 2, samples)


def _period(year: int, *rest: int) -> tuple[datetime, datetime]:
    month, day, hour, minute, second = (*rest, *(1, 1, 0, 0, 0)[len(rest) :])
    start = datetime(year, month, day, hour, minute, second)
    if len(rest) < 2:
        return start, datetime(year + 1, 1, 1) if not rest or month == 12 else datetime(year, month + 1, 1)
    return start, start + (timedelta(days=1) if len(rest) == 2 else timedelta(seconds=1))


def _matching_text(pattern: str) -> str:
    """Returns a short text that a LIKE, GLOB or regular expression is likely to match."""
    text = re.sub(r"\[\^?(.)[^\]]*\]", r"\1", pattern.replace("(?i)", "")).replace(r"\d", "1")
    return re.sub(r"[\\^$()]", "", _WILDCARD.sub("", text))
