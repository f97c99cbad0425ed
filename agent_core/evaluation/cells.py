"""Decides whether two cell values are equal, allowing for type, rounding and float error."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal

from agent_core.types.result import Value

FLOAT_NOISE = 1e-11
NUMBER = re.compile(r"-?\d{1,30}(\.\d+)?")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
_PERIOD = re.compile(r"\d{4}(-\d\d)?")
_MIN_QUOTIENT_PLACES = 2

Normalizer = Callable[[Value], Hashable]


@dataclass(frozen=True)
class Precision:
    """The numeric precision of one of a query's columns."""

    places: int | None = None
    """The decimal places that it rounds to."""
    noise: float = FLOAT_NOISE
    """The relative floating-point error to allow."""
    divides: bool = False
    """Whether it divides. Some engines round a quotient of decimals implicitly."""


@dataclass(frozen=True)
class CellComparator:
    """Normalizes the cells of a gold and a candidate column, and compares them within a tolerance."""

    normalize: Normalizer
    absolute_tolerance: float = 0
    noise: float = 0

    @property
    def is_exact(self) -> bool:
        return not self.noise

    def agrees(self, one: Hashable, other: Hashable) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return one == other or abs(one - other) <= self.absolute_tolerance + self.noise * max(
                abs(one), abs(other), 1
            )
        return one == other


@dataclass(frozen=True)
class Series:
    """A column's values, and what kind they are."""

    values: Sequence[Value]
    kind: str
    places: int | None
    noise: float

    @classmethod
    def of(cls, values: Sequence[Value], precision: Precision) -> "Series":
        present = [value for value in values if value is not None]
        places = precision.places
        if places is None and precision.divides and present and isinstance(present[0], Decimal):
            scale = -int(present[0].as_tuple().exponent)
            places = scale if scale >= _MIN_QUOTIENT_PLACES else None
        return cls(values, _kind(present), places, precision.noise)


def comparator_for(gold: Series, candidate: Series, *, generated: bool) -> CellComparator:
    """Returns the comparator that suits the two columns. `generated` is true for generated data."""
    kinds = {gold.kind, candidate.kind}
    rounds = gold.places is not None or candidate.places is not None
    if "moment" in kinds:
        return CellComparator(_timestamp)
    if "fraction" in kinds or (rounds and kinds <= {"whole", "digits"}):
        return CellComparator(
            _float, _rounding_tolerance(gold, candidate, generated), max(gold.noise, candidate.noise)
        )
    return CellComparator(_number if "whole" in kinds else _text)


def _rounding_tolerance(gold: Series, candidate: Series, generated: bool) -> float:
    """Returns the largest difference between two numbers that rounding alone explains."""
    gold_step, step = (0 if each.places is None else 10.0**-each.places for each in (gold, candidate))
    if generated:  # made-up numbers often land on a half, which float noise sends either way
        return (gold_step + step) / 2
    largest = max((abs(each) for each in map(_float, gold.values) if isinstance(each, float)), default=0)
    if step == gold_step or step > max(gold_step, largest / 10, 0.01):  # 6 for 5.65 is another number
        return 0
    return (gold_step + step) / 2


def _kind(values: Sequence[Value]) -> str:
    if not values:
        return "text"
    if any(isinstance(value, float | Decimal) for value in values):
        return "fraction"
    if any(isinstance(value, int) for value in values):
        return "whole"
    if all(isinstance(value, date) or _TIMESTAMP.fullmatch(str(value)) for value in values):
        return "moment"
    return "digits" if all(NUMBER.fullmatch(str(value)) for value in values) else "text"


def _text(value: Value) -> Hashable:
    return None if value is None else str(value)


def _number(value: Value) -> Hashable:
    if isinstance(value, int | float | Decimal):
        return value
    return Decimal(value) if isinstance(value, str) and NUMBER.fullmatch(value) else _text(value)


def _float(value: Value) -> Hashable:
    number = _number(value)
    return float(number) if isinstance(number, int | float | Decimal) else number


def _timestamp(value: Value) -> Hashable:
    """Parses a value as a naive UTC datetime. A year, month or day stands for its first midnight."""
    if value is None:
        return None
    text = str(value)
    try:
        timestamp = datetime.fromisoformat(f"{text}-01-01"[:10] if _PERIOD.fullmatch(text) else text)
    except ValueError:
        return text
    return timestamp.astimezone(UTC).replace(tzinfo=None) if timestamp.tzinfo else timestamp
