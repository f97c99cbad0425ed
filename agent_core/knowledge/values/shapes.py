"""Describes how a column's text is written, without giving any of it away."""

import re
from collections import Counter
from collections.abc import Sequence

from agent_core.types.date_format import date_formats

_VALUES_READ = 200
_LONGEST_SHAPE = 30
_LEAST_SHARE = 0.8


def shape_of(values: Sequence[str]) -> str:
    """Returns a date format such as `yyyy/MM/dd`, or a mask such as `AAA-99999`.

    It is empty where the values differ too much. In a mask, `A` and `a` are letters, `9` is a digit, and
    `+` means one or more.
    """
    values = [value for value in values[:: max(1, len(values) // _VALUES_READ)] if value]
    if not values:
        return ""
    if len(formats := date_formats(values)) == 1:
        return str(formats[0])
    masks = ["".join(map(_mask, value[:100])) for value in values]
    return _dominant_mask(masks) or _dominant_mask(
        [re.sub(r"([a9])\1*|(A)A+", r"\1\2+", mask) for mask in masks]
    )


def _mask(character: str) -> str:
    if character.isdigit():
        return "9"
    if character.isalpha():
        return "A" if character.isupper() else "a"
    return character if character in " -_/.,:@#()$%" else "?"


def _dominant_mask(masks: list[str]) -> str:
    mask, count = Counter(masks).most_common(1)[0]
    return mask if count >= len(masks) * _LEAST_SHARE and len(mask) <= _LONGEST_SHAPE else ""
