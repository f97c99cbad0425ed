"""Finds the words of a compound question that one part answers, so that it is held to its own period."""

import re
from datetime import date

from agent_core.language.calendar import MONTHS, Calendar
from agent_core.language.periods import find_periods
from agent_core.language.tokens import normalize
from agent_core.language.words import keywords

_SEPARATOR = re.compile(
    r"(\s*(?:(?:[,;?，；？]\s*)?(?:\b(?:and|plus|then)\b|以及|和|还有)|[;?，；？]|,(?!\d))\s*)", re.IGNORECASE
)
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_ENDS_IN_A_PERIOD = re.compile(rf"(\b({_MONTH}|day|week|month|quarter|year)|[\d年月日])$", re.IGNORECASE)
_STARTS_WITH_A_PERIOD = re.compile(rf"({_MONTH}|last|this|[qh]\d)\b|[\d今去本上]", re.IGNORECASE)
_NEW_QUESTION = re.compile(
    r"[;?；？]|, ?(and|plus|then)\b|，(以及|还有)|\b(and|plus) (how|what|which|who|show|list)\b"
)
_PREPOSITION = re.compile(r"((in|for|during|over|on) )?(the )?|在")


def shares_a_period(question: str, today: date, calendar: Calendar) -> bool:
    """Whether the question's only period holds for all its parts.

    It does if it introduces the question, as in “In 2025, …”, or starts or ends one list: “orders and revenue in May”.
    """
    text = normalize(question).rstrip("？。")
    mentions = find_periods(text, today, today.year, calendar)
    if len(mentions) != 1:
        return False
    before, after = text[: mentions[0].at.start], text[mentions[0].at.stop :]
    is_first = bool(_PREPOSITION.fullmatch(before))
    if is_first and after.startswith((",", ":", "，", "：")):
        return True
    return (is_first or not after) and not _NEW_QUESTION.search(text)


def sub_question(question: str, titles: list[str], position: int) -> str:
    """Returns the clause that is most like the part's title. Among equals, clauses and parts pair off in order."""
    found = clauses(question)
    if len(titles) < 2 or len(found) < 2:
        return question
    title = set(keywords(titles[position]))
    expected = position if len(found) == len(titles) else 0
    best = max(
        range(len(found)),
        key=lambda index: (len(title.intersection(keywords(found[index]))), index == expected),
    )
    return found[best]


def clauses(question: str) -> list[str]:
    """Splits at commas and conjunctions, but not inside a list of periods such as “2024 and 2025”."""
    first, *rest = _SEPARATOR.split(question)
    found = [first]
    for separator, clause in zip(rest[::2], rest[1::2], strict=True):
        is_list = _ENDS_IN_A_PERIOD.search(found[-1]) and _STARTS_WITH_A_PERIOD.match(clause)
        if is_list and separator.strip().lower() in ("and", ",", "和"):
            found[-1] += separator + clause
        else:
            found.append(clause)
    return list(filter(None, found))
