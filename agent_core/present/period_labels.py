"""Reads a result's labels for periods, such as `2025`, `2025-03`, `Mar 2025`, `Q1 2025` or `FY2026 Q1`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from agent_core.present.time_order import period_numbers
from agent_core.types.format import Format
from agent_core.types.result import Value

_NUMBERED = re.compile(r"(FY ?)?((?:19|20)\d\d)(?:[-/ ]?([QHM]?)(\d\d?)(?:[-/]?(\d\d))?)?", re.IGNORECASE)
_PART_FIRST = re.compile(r"([QH]\d)[-/ ]+(.+)", re.IGNORECASE)
_MONTH_PATTERNS = ("%b %Y", "%B %Y")
_NOT_A_MONTH = re.compile("%[WUVj]")
_PART_MARKS = {"%m": "M", "%B": "M", "%b": "M", "%q": "Q"}


class PeriodLabel(NamedTuple):
    start: date
    """Its first day, if the year were the calendar's."""
    months: int
    """Its length. 0 for a day."""
    is_fiscal: bool


def read_label(text: str, pattern: str = "") -> PeriodLabel | None:
    """Returns the period that the text names. `pattern` is how the query wrote it, since 2025-09 may be a week."""
    text = _PART_FIRST.sub(r"\2 \1", text)
    for month_pattern in _MONTH_PATTERNS:
        with suppress(ValueError):
            text = f"{datetime.strptime(text, month_pattern):%Y-%m}"
    if _NOT_A_MONTH.search(pattern) or not (match := _NUMBERED.fullmatch(text)):
        return None
    prefix, year, mark, number, day = match.groups()
    months = {"Q": 3, "H": 6}.get((mark or _PART_MARKS.get(pattern, "")).upper(), 1) if number else 12
    try:
        start = date(int(year), (int(number or 1) - 1) * months + 1, int(day or 1))
    except ValueError:
        return None
    return PeriodLabel(start, 0 if day else months, bool(prefix))


def year_and_part(formats: Sequence[Format]) -> list[int]:
    """Returns the columns of a year and its month or quarter, where they have one each. Otherwise none."""
    columns = {form.pattern: index for index, form in enumerate(formats) if form.role == "time"}
    part = next((columns[each] for each in _PART_MARKS if each in columns), None)
    return [columns["%Y"], part] if "%Y" in columns and part is not None else []


def label_text(row: Sequence[Value], columns: Sequence[int], formats: Sequence[Format]) -> str:
    """Returns the text of one time column, or of the two that `year_and_part` gives."""
    first, *rest = (str(row[index]).strip().removesuffix(".0") for index in columns)
    mark = _PART_MARKS.get(formats[columns[-1]].pattern, "")
    rest = [str(numbers[0]) if len(numbers := period_numbers(each)) == 1 else each for each in rest]
    return " ".join([first, *(mark + each.removeprefix(mark) for each in rest)])
