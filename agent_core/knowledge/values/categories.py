"""Tells categories, which a prompt may show, from values that describe one person or thing."""

import re
from collections.abc import Mapping

_FEWEST_ROWS = 5
_FEW_VALUES = 12
_LEAST_SHARE = 0.05
_IDENTIFIER = re.compile(r"\d{4}|\d{3}\D\d{2}")


def categories(counts: Mapping[str, int]) -> list[str]:
    """The values that many rows share, the commonest first. `counts` holds each value's number of rows.

    A customer's name also repeats, on each of their orders. So in a column of many values, a category
    must hold a real share of the rows; and a column whose rows are mostly not in categories has none.
    """
    total = sum(counts.values())
    least = _FEWEST_ROWS if len(counts) <= _FEW_VALUES else max(_FEWEST_ROWS, total * _LEAST_SHARE)
    shared = [value for value, count in counts.items() if count >= least and not _IDENTIFIER.search(value)]
    if sum(counts[value] for value in shared) * 2 < total:
        return []
    return sorted(shared, key=lambda value: (-counts[value], value))
