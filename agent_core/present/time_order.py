"""Puts periods in the order of time, however they are written."""

import re
from contextlib import suppress
from datetime import datetime

from agent_core.types.format import Format, as_moment
from agent_core.types.result import Value

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_POSITIONS = {
    spelling: position
    for cycle in (_MONTHS, _WEEKDAYS)
    for position, name in enumerate(cycle, 1)
    for spelling in (name, name[:3])
}
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_YEAR = r"(19|20)\d\d"
_YEAR_AND_MONTH = re.compile(r"^((?:19|20)\d\d)(\d\d)$")
_NAME = "|".join(_POSITIONS)
_PERIOD = re.compile(
    rf"{_YEAR}([-/ ]?(\d\d|[QWH]\d\d?)([-/]\d\d)?)?|([QH]\d|{_NAME})[-/ ,]+{_YEAR}", re.IGNORECASE
)
_PART = re.compile(rf"(FY|[QWH])? ?\d.*|({_NAME})\b.*", re.IGNORECASE)
_COARSEST_FIRST = ("%Y", "%y", "%q", "%m", "%B", "%b", "%W", "%j", "%d", "%w", "%A", "%a", "%H")
_Key = tuple[float, ...]


def is_period_text(text: str, *, is_named: bool) -> bool:
    """Whether the text is a period. `Q1` or `March` alone is one only in a column that is named for a period."""
    return bool(_PERIOD.fullmatch(text.strip()) or (is_named and _PART.fullmatch(text.strip())))


def coarsest_first(columns: list[int], formats: list[Format]) -> list[int]:
    """Returns the time columns with the year before the month, and so on."""

    def fineness(index: int) -> float:
        form = formats[index]
        if form.kind != "period":  # a date, which only an hour is finer than
            return {"year": 0, "quarter": 2, "month": 3}.get(form.kind, _COARSEST_FIRST.index("%d"))
        return min((n for n, code in enumerate(_COARSEST_FIRST) if code in form.pattern), default=0)

    return sorted(columns, key=fineness)


def in_time_order(rows: list[list[Value]], columns: list[int], formats: list[Format]) -> list[list[Value]]:
    """Sorts the rows by their time columns, but keeps a cycle that starts midway, such as October to March."""

    def key(row: list[Value]) -> list[_Key]:
        return [_sort_key(row[index], formats[index].pattern) for index in columns]

    periods = list(dict.fromkeys(tuple(key(row)) for row in rows))
    first = formats[columns[0]]
    is_cycle = first.kind == "period" and all(period[0] < (1000,) for period in periods)
    if is_cycle and "%y" not in first.pattern.lower() and len(periods) > 2:
        start = periods.index(min(periods))
        if periods[start:] + periods[:start] == sorted(periods):
            positions = {period: position for position, period in enumerate(periods)}
            return sorted(rows, key=lambda row: positions[tuple(key(row))])
    return sorted(rows, key=key)


def parse_moment(value: Value, pattern: str) -> datetime | None:
    """Returns the value as a datetime, if it is one or is written in this `strftime` pattern."""
    # `strptime` reads a weekday or a week, but gives no date for it.
    if not (moment := as_moment(value)) and re.fullmatch(r"([^%]|%[YymdbBHIMSp])+", pattern):
        with suppress(ValueError, re.error):
            return datetime.strptime(str(value), pattern)
    return moment


def period_numbers(value: Value) -> tuple[int, ...]:
    """Returns the numbers in a period's label, year first: `Q3 2025` gives 2025 and 3, as does `March 2025`."""
    text = _YEAR_AND_MONTH.sub(r"\1-\2", str(value).lower().removesuffix(".0"))
    tokens = _TOKEN.findall(text)
    years = [int(token) for token in tokens if len(token) == 4 and token.isdecimal()]
    names = [_POSITIONS[token] for token in tokens if token in _POSITIONS]
    others = [int(token) for token in tokens if len(token) != 4 and token.isdecimal()]
    return (*years, *names, *others)


def _sort_key(value: Value, pattern: str) -> _Key:
    if value in ("infinity", "-infinity"):
        return (float(str(value)),)
    if moment := parse_moment(value, pattern):
        year = (
            () if "%y" not in pattern.lower() and "%" in pattern and moment.year == 1900 else (moment.year,)
        )
        return (*year, *moment.timetuple()[1:6], moment.microsecond)
    return period_numbers(value)
