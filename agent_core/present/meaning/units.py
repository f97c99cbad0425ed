"""The units that a name or a sentence can state: currencies, and units of time, mass, length and volume."""

import re
from dataclasses import dataclass

from agent_core.common.text import name_words
from agent_core.types.result import Result


@dataclass(frozen=True)
class Unit:
    name: str
    measures: str
    size: float | None = None
    """In the base unit of what it measures. A currency has no fixed size."""


_SPELLINGS = {
    Unit("$", "money"): r"\$|usd|dollars?|美元",
    Unit("€", "money"): "€|eur|euros?|欧元",
    Unit("£", "money"): "£|gbp|英镑",
    Unit("¥", "money"): "[¥￥]|jpy|cny|rmb|yen|yuan|日元|人民币",
    Unit("₹", "money"): "₹|inr|rupees?",
    Unit("milliseconds", "time", 0.001): "ms|milliseconds?|毫秒",
    Unit("seconds", "time", 1): "secs?|seconds|秒",
    Unit("minutes", "time", 60): "mins|minutes?|分钟",
    Unit("hours", "time", 3600): "hrs?|hours?|个?小时",
    Unit("days", "time", 86_400): "days?|天",
    Unit("weeks", "time", 604_800): "weeks?|周",
    Unit("months", "time", 2_629_800): "months?|个月",
    Unit("quarters", "time", 7_889_400): "quarters?|个季度",
    Unit("years", "time", 31_557_600): "years?|年",
    Unit("mg", "mass", 1e-6): "mg|milligrams?|毫克",
    Unit("grams", "mass", 0.001): "grams?|克",
    Unit("kg", "mass", 1): "kgs?|kilos?|kilograms?|公斤|千克",
    Unit("lb", "mass", 0.453592): "lbs?|磅",
    Unit("tonnes", "mass", 1000): "tonnes?|tons?|吨",
    Unit("metres", "length", 1): "metres?|meters|米",
    Unit("km", "length", 1000): "km|kilomet(?:re|er)s?|公里",
    Unit("miles", "length", 1609.344): "miles?|英里",
    Unit("ml", "volume", 0.001): "ml|millilit(?:re|er)s?|毫升",
    Unit("litres", "volume", 1): "lit(?:re|er)s?|升",
    Unit("gallons", "volume", 3.78541): "gallons?",
    Unit("kWh", "energy", 1): "kwh|千瓦时",
    Unit("MWh", "energy", 1000): "mwh",
}
TIME_UNITS = ("seconds", "minutes", "hours", "days")
"""Those that a sentence or a chart writes after a figure."""
_UNITS = list(_SPELLINGS)
_AT_START = re.compile(
    f"[ -]?(?:{'|'.join(f'({each})' for each in _SPELLINGS.values())})(?![a-z])", re.IGNORECASE
)


def unit_named(text: str) -> Unit | None:
    """Returns the unit that the text starts with."""
    match = _AT_START.match(text)
    return _UNITS[match.lastindex - 1] if match and match.lastindex else None


def unit_in(name: str) -> str:
    """Returns the one unit that a column's name gives its numbers, as `transit_hours` does. Otherwise "".

    A rate such as `km_per_hour` has none, nor has a name that holds a period, such as `orders_30_days`.
    """
    words = name_words(name)
    found = {
        unit.name
        for before, word in zip(["", *words], words, strict=False)
        if (unit := unit_named(word)) and not before.isdigit()
        if unit.measures != "time" or word.endswith("s")
    }
    return found.pop() if len(found) == 1 and "per" not in words else ""


def differ_by_row(result: Result) -> bool:
    """Whether a column such as `weight_unit` gives the rows different units."""
    for index, name in enumerate(result.columns):
        values = {str(each) for each in result.column(index) if each} if names_a_unit(name) else set()
        if len(values) > 1 and any(map(looks_like_a_unit, values)):
            return True
    return False


def names_a_unit(name: str) -> bool:
    return name_words(name.lower().removesuffix("_of_measure"))[-1:] in (
        ["unit"],
        ["units"],
        ["uom"],
        ["单位"],
    )


def looks_like_a_unit(value: str) -> bool:
    """Whether a stored value is a unit of measure, and not a ward or a department."""
    return bool(re.fullmatch(r"\w{1,5}/\w{1,3}", value) or _AT_START.fullmatch(value))
