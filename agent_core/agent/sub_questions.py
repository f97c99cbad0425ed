"""Finds the words of a compound question that one part answers, so that it is held to its own period."""

import re

from agent_core.language.calendar import MONTHS
from agent_core.language.words import keywords

_SEPARATOR = re.compile(
    r"(\s*(?:(?:[,;?，；？]\s*)?(?:\b(?:and|plus|then)\b|以及|和|还有)|[;?，；？]|,(?!\d))\s*)", re.IGNORECASE
)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_ENDS_IN_A_PERIOD = re.compile(rf"(\b({_MONTH}|day|week|month|quarter|year)|[\d年月日])$", re.IGNORECASE)
_STARTS_WITH_A_PERIOD = re.compile(rf"({_MONTH}|last|this|[qh]\d)\b|[\d今去本上]", re.IGNORECASE)


def sub_question(question: str, titles: list[str], position: int) -> str:
    """Returns the clause that is most like the part's title. Among equals, clauses and parts pair off in order."""
    clauses = _clauses(question)
    if len(titles) < 2 or len(clauses) < 2:
        return question
    title = set(keywords(titles[position]))
    expected = position if len(clauses) == len(titles) else 0
    best = max(
        range(len(clauses)),
        key=lambda index: (len(title.intersection(keywords(clauses[index]))), index == expected),
    )
    return clauses[best]


def _clauses(question: str) -> list[str]:
    """Splits at commas and conjunctions, but not inside a list of periods such as “2024 and 2025”."""
    first, *rest = _SEPARATOR.split(question)
    clauses = [first]
    for separator, clause in zip(rest[::2], rest[1::2], strict=True):
        is_list = _ENDS_IN_A_PERIOD.search(clauses[-1]) and _STARTS_WITH_A_PERIOD.match(clause)
        if is_list and separator.strip().lower() in ("and", ",", "和"):
            clauses[-1] += separator + clause
        else:
            clauses.append(clause)
    return list(filter(None, clauses))
