"""How the values of one result column are shown."""

import json
import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

from pydantic import BaseModel

from agent_core.types.result import Value, is_number

NULL = "—"

Kind = Literal[
    "text", "id", "number", "money", "percent", "fraction", "year", "quarter", "month", "day", "time"
]

MEASURES: tuple[Kind, ...] = ("number", "money", "percent", "fraction")

PERIODS: tuple[Kind, ...] = ("year", "quarter", "month", "day", "time")

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?")

_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


class Format(BaseModel):
    """Formats the values of one column as text."""

    kind: Kind
    places: int = 0
    symbol: str = ""
    additive: bool = False
    """Whether the column's rows can be added up to a total."""

    def show(self, value: Value) -> str:
        if value is None:
            return NULL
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
        suffix = "%" if self.kind in ("percent", "fraction") else ""
        return f"{'-' if number < 0 else ''}{self.symbol}{digits}{suffix}"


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
