"""Tells categories, which a prompt may show, from values that describe one person or thing."""

import re
from collections.abc import Collection, Mapping
from functools import cache

_FEWEST_ROWS = 5
_FEW_VALUES = 12
_MOST_KINDS = 300
_LEAST_SHARE = 0.05
# Four digits or more, unless they are a year that stands alone: `FY2025` is a category, a date of birth isn't.
_IDENTIFIER = re.compile(r"(?<!\d)(?!20\d\d(?![-/.]?\d))\d{4}|\d{3}\D\d{2}|\d\D\d\d?\D\d{4}")
_CODE = re.compile(r"[A-Z]{2,3}")
_PERSONAL = re.compile(
    r"""
      [^\W\d_a-z][^\W\d_A-Z]+(-\w+)? (,?\ [\w'’.-]+){0,2} ,?\ (?=[^\W\d_a-z])(?![A-Z]+$)[^\W\d_][\w'’-]+  # a full name
    | [王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭][\u4e00-\u9fff]{1,2}
    | \d{1,5}[a-z]?,?\ \S+\ \S.* | .*[^\W\d]{7,}\.?\ \d{1,4}[a-z]?(,.*)? | .*,\ \d.*                     # an address
    """,
    re.VERBOSE,
)


def categories(counts: Mapping[str, int], *, is_kind: bool = False) -> list[str]:
    """Returns the values that many rows share, the commonest first. `counts` holds each value's rows.

    A customer's name also repeats, on each of their orders. So values that read as names or addresses are
    never categories, and in a column of many values a category must hold a real share of the rows. Neither
    test applies to countries, short codes, or a column that `is_kind`, such as a status or a department.
    """
    total = sum(counts.values())
    is_kind = is_kind or _mostly(
        [value.casefold() in _countries() or _CODE.fullmatch(value) for value in counts]
    )
    if not is_kind and _mostly([_PERSONAL.fullmatch(value[:100]) for value in counts]):
        return []
    is_few = len(counts) <= (_MOST_KINDS if is_kind else _FEW_VALUES)
    least = _FEWEST_ROWS if is_few else max(_FEWEST_ROWS, total * _LEAST_SHARE)
    shared = [value for value, count in counts.items() if count >= least and not _IDENTIFIER.search(value)]
    if sum(counts[value] for value in shared) * 2 < total:
        return []
    return sorted(shared, key=lambda value: (-counts[value], value))


def _mostly(tests: Collection[object]) -> bool:
    return sum(map(bool, tests)) > len(tests) * 0.6


@cache
def _countries() -> set[str]:
    import pytz

    return {name.casefold() for name in pytz.country_names.values()}
