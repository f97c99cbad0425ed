"""What one result column means, and how its values are shown."""

import json
import re
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

from pydantic import BaseModel

from agent_core.types.interval import interval_seconds, interval_words
from agent_core.types.result import Result, Value, is_number

NULL = "—"

Role = Literal["measure", "label", "time", "id"]

Unit = Literal["money", "share", "percent", "count", "duration", "plain"]
"""A `share` is of 1, so 0.12 is shown as 12%. A `percent` is of 100, so 12 is."""

_MeasureKind = Literal["number", "count", "money", "percent", "fraction", "duration", "interval"]
_TimeKind = Literal["year", "quarter", "month", "day", "time", "period"]
Kind = Literal["text", "id"] | _MeasureKind | _TimeKind
"""A `duration` is a number, and an `interval` is an engine's own type.

A `period` is a time that isn't a date, such as the month 3 or the text `2025-Q1`. It is shown as stored.
"""

_UNITS: dict[Kind, Unit] = {
    "number": "plain",
    "count": "count",
    "money": "money",
    "percent": "percent",
    "fraction": "share",
    "duration": "duration",
    "interval": "duration",
}

MEASURES: tuple[Kind, ...] = tuple(_UNITS)

PERIODS: tuple[Kind, ...] = ("year", "quarter", "month", "day", "time")

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?")

_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


class Format(BaseModel):
    """The meaning of one result column. Tables, charts, sentences and checks all read it."""

    kind: Kind
    places: int = 0
    symbol: str = ""
    suffix: str = ""
    """A declared unit of time, such as ` days`, or what a change in a rate has in place of `%`."""
    signed: bool = False
    """It holds changes, so a rise is shown with a plus."""
    measured_in: str = ""
    """The currency or unit of its numbers where that is known, such as `€` or `hours`, whether shown or not."""
    additive: bool = False
    """Whether the column's rows can be added up to a total. Leave out `total_rows(formats)` first."""
    is_level: bool = False
    """It adds up within one period, but isn't known to over time, as a headcount doesn't."""
    sums_snapshots: bool = False
    """Each of its figures may add up the snapshots of several dates."""
    counts_unlike_things: bool = False
    """Each row counts something else, such as orders in one and customers in the next."""
    totals: list[int] = []
    """The positions of the rows that total other rows over this column, as those of a ROLLUP do."""

    mixed: bool = False
    """Its rows are in different units or currencies, so they can't be compared."""
    is_group: bool = False
    """It holds numbers that name the groups, as `rating` does in a count of reviews by rating."""
    pattern: str = ""
    """How a `period` is written, in `strftime`'s codes, where that is known."""
    year_starts: date | None = None
    """For months or quarters with no year: the first day of the twelve months in which they lie."""
    is_single_day: bool = False
    """Each date stands for that day alone, even if all are Mondays or the first of a month."""

    @property
    def role(self) -> Role:
        if self.kind in MEASURES:
            return "label" if self.is_group else "measure"
        if self.kind in PERIODS or self.kind == "period":
            return "time"
        return "id" if self.kind == "id" else "label"

    @property
    def unit(self) -> Unit:
        return _UNITS.get(self.kind, "plain")

    @property
    def is_percentage(self) -> bool:
        return self.unit in ("share", "percent")

    def amount(self, value: Value) -> float | None:
        """Returns the cell's number as stored, or an interval's seconds. None if it holds neither."""
        if is_number(value):
            return float(str(value))
        return interval_seconds(value) if self.kind == "interval" else None

    def show(self, value: Value) -> str:
        if value is None:
            return NULL
        if self.kind == "interval" and (seconds := self.amount(value)) is not None:
            return interval_words(seconds)
        if self.kind in MEASURES and is_number(value):
            return self._number(Decimal(str(value)))
        if self.kind in PERIODS and (moment := as_moment(value)):
            return _period(moment, self.kind)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False)
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

    def _number(self, number: Decimal) -> str:
        if self.kind == "fraction":
            number *= 100
        rounded = number.quantize(Decimal(1).scaleb(-self.places), context=_WIDE)
        # A small number must not pass for zero.
        digits = f"{rounded.copy_abs():,f}" if rounded or not number else f"{float(abs(number)):.2g}"
        suffix = self.suffix or ("%" if self.kind in ("percent", "fraction") else "")
        sign = "-" if number < 0 else "+" if number and self.signed else ""
        return f"{sign}{self.symbol}{digits}{suffix}"


def total_rows(formats: Sequence[Format]) -> set[int]:
    """Returns the positions of the rows that are totals or subtotals of other rows."""
    return {position for form in formats for position in form.totals}


def detail_rows(result: Result, formats: Sequence[Format]) -> list[list[Value]]:
    """Returns the result's rows without its totals and subtotals."""
    totals = total_rows(formats)
    return [row for position, row in enumerate(result.rows) if position not in totals]


def as_moment(value: Value) -> datetime | None:
    """Returns the value as a datetime, or None. ISO text counts too, as SQLite has no date type."""
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    try:
        return (
            datetime.fromisoformat(value) if isinstance(value, str) and _ISO_DATE.fullmatch(value) else None
        )
    except ValueError:
        return None


def _period(moment: datetime, kind: Kind) -> str:
    if kind == "quarter":
        return f"{moment.year} Q{(moment.month + 2) // 3}"
    return moment.isoformat(" ", "seconds")[: {"year": 4, "month": 7, "day": 10}.get(kind)]
