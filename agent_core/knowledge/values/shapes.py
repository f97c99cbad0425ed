"""Describes how a column's text is written, without giving any of it away."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

_VALUES_READ = 200
_LONGEST_SHAPE = 30
_LEAST_SHARE = 0.8
_DATE_FIELDS = {"yyyy": "%Y", "MM": "%m", "dd": "%d"}
_DATE_FORMATS = [
    separator.join(fields)
    for separator in ("-", "/", ".", "")
    for fields in (("yyyy", "MM", "dd"), ("dd", "MM", "yyyy"), ("MM", "dd", "yyyy"), ("yyyy", "MM"))
]
_TIME_OF_DAY = re.compile(r"([ T])\d\d:\d\d(:\d\d)?")


def shape_of(values: Sequence[str]) -> str:
    """Returns a date format such as `yyyy/MM/dd`, or a mask such as `AAA-99999`.

    It is empty where the values differ too much. In a mask, `A` and `a` are letters, `9` is a digit, and
    `+` means one or more.
    """
    values = [value for value in values[:: max(1, len(values) // _VALUES_READ)] if value]
    if not values:
        return ""
    masks = ["".join(map(_mask, value[:100])) for value in values]
    if (mask := _dominant_mask(masks)) and (date_format := _date_format(mask, values, masks)):
        return date_format
    return mask or _dominant_mask([re.sub(r"([a9])\1*|(A)A+", r"\1\2+", mask) for mask in masks])


def _mask(character: str) -> str:
    if character.isdigit():
        return "9"
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return character if character in " -_/.,:@#()$%" else "?"


def _dominant_mask(masks: list[str]) -> str:
    mask, count = Counter(masks).most_common(1)[0]
    return mask if count >= len(masks) * _LEAST_SHARE and len(mask) <= _LONGEST_SHAPE else ""


def _date_format(mask: str, values: list[str], masks: list[str]) -> str:
    """Returns the date format if exactly one fits: 01/02/2025 alone could be in January or February."""
    texts = [value for value, each in zip(values, masks, strict=True) if each == mask]
    fitting = [
        pattern
        for pattern in _DATE_FORMATS
        if mask.startswith(re.sub(r"\w", "9", pattern))
        and (len(mask) == len(pattern) or _TIME_OF_DAY.match(texts[0], len(pattern)))
        and all(_is_date(text[: len(pattern)], pattern) for text in texts)
    ]
    if len(fitting) != 1:
        return ""
    if time := _TIME_OF_DAY.match(texts[0], len(fitting[0])):
        return f"{fitting[0]}{time[1]}HH:mm{':ss' if time[2] else ''}{mask[time.end() :]}"
    return fitting[0]


def _is_date(text: str, pattern: str) -> bool:
    try:
        day = datetime.strptime(text, re.sub(r"yyyy|MM|dd", lambda field: _DATE_FIELDS[field[0]], pattern))
    except ValueError:
        return False
    return 1900 <= day.year <= 2100
