"""Shows each column as an analyst would. A number is scaled only where the SQL shows its unit."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from decimal import Context, Decimal

from agent_core.common.text import name_words
from agent_core.types.format import Format, Kind, as_moment
from agent_core.types.result import Result, Value, is_number

_ID = {"id", "key", "code", "zip", "zipcode", "postcode", "phone", "sku", "no", "number", "isbn", "编号"}
_CALENDAR = {
    "year",
    "yr",
    "quarter",
    "qtr",
    "month",
    "week",
    "day",
    "hour",
    "dow",
    "weekday",
    "年",
    "年份",
    "月",
    "月份",
}
_COUNTING = {
    "count",
    "n",
    "num",
    "number",
    "units",
    "quantity",
    "qty",
    "of",
    "per",
    "days",
    "hours",
    "minutes",
}
_MONEY = re.compile(
    r"\b(revenue|sales|amount|price|cost|spend|spent|profit|salary|aov|gmv|order value)\b|额|价|收入"
)
_PERCENT = re.compile(r"\b(pct|percent|percentage)\b|百分")
_SHARE = re.compile(r"\b(share|rate|growth|margin)\b|率|占比")
_OTHER_CURRENCY = re.compile(r"\b(cents|usd|eur|gbp|jpy|cny|local|currency)\b")
_MOST_EXACT_PLACES = 6
_EXACT = Context(prec=400)


def choose_formats(result: Result, sql: str = "", currency: str = "") -> list[Format]:
    """Returns a format for each column, chosen from its name, its values and the SQL."""
    if any(_OTHER_CURRENCY.search(" ".join(name_words(name))) for name in result.columns):
        currency = ""
    return [
        _choose(name, [value for value in result.column(index) if value is not None], sql, currency)
        for index, name in enumerate(result.columns)
    ]


def show_rows(rows: Sequence[Sequence[Value]], formats: Sequence[Format]) -> list[list[str]]:
    return [[form.show(value) for form, value in zip(formats, row, strict=True)] for row in rows]


def is_money(name: str) -> bool:
    words = name_words(name)
    return bool(_MONEY.search(" ".join(words))) and not _COUNTING & set(words)


def heading(name: str) -> str:
    """Returns a column's heading, as `Total revenue` for `total_revenue`. An expression or phrase is kept."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or (name.isupper() and len(name) <= 4):
        return name
    words = [{"id": "ID", "pct": "%", "aov": "AOV"}.get(word, word) for word in name_words(name)]
    text = re.sub(r"\b([qh]) (\d)\b", lambda match: match[1].upper() + match[2], " ".join(words))
    return text[0].upper() + text[1:]


def _choose(name: str, values: list[Value], sql: str, currency: str) -> Format:
    words = name_words(name)
    if values and all(map(is_number, values)):
        return _number_format(words, [Decimal(str(value)) for value in values], values[0], sql, currency)
    moments = [moment for value in values if (moment := as_moment(value))]
    return Format(kind=_grain(words, moments) if values and len(moments) == len(values) else "text")


def _number_format(
    words: list[str], numbers: list[Decimal], sample: Value, sql: str, currency: str
) -> Format:
    phrase = " ".join(words)
    places = max(max(0, -int(number.normalize(_EXACT).as_tuple().exponent)) for number in numbers)
    is_count = bool(_COUNTING & set(words[:-1])) or bool({"count", "sum", "avg", "total"} & set(words[:1]))
    if not places and words and words[-1] in _ID | _CALENDAR and not is_count:
        return Format(kind="id")
    scaled, small = (
        re.search(r"\b100(\.0*)?\s*\*|\*\s*100\b", sql),
        all(abs(number) <= 1 for number in numbers),
    )
    if (_PERCENT.search(phrase) and not small) or (
        scaled and (_PERCENT.search(phrase) or _SHARE.search(phrase))
    ):
        return Format(kind="percent", places=places if places <= 2 else 1)
    if small and "/" in sql and (_PERCENT.search(phrase) or "share" in words):
        return Format(kind="fraction", places=1)
    exact = places <= (_MOST_EXACT_PLACES if isinstance(sample, Decimal) else 4)
    if is_money(phrase) and not isinstance(sample, int):
        return Format(kind="money", places=max(2, places) if exact else 2, symbol=currency)
    if not exact:
        places = 4 if small or {"lat", "latitude", "lon", "lng", "longitude"} & set(words) else 2
    elif isinstance(sample, Decimal) and places:
        places = max(places, min(2, -int(sample.as_tuple().exponent)))
    return Format(kind="number", places=places)


def _grain(words: list[str], moments: list[datetime]) -> Kind:
    if any(moment.time() != time() for moment in moments):
        return "time"
    if all(moment.day == 1 for moment in moments):
        if (
            {"year", "年", "年份"} & set(words)
            and "month" not in words
            and all(each.month == 1 for each in moments)
        ):
            return "year"
        if {"quarter", "季度"} & set(words) and all(moment.month % 3 == 1 for moment in moments):
            return "quarter"
        if {"month", "月", "月份"} & set(words):
            return "month"
    return "day"
