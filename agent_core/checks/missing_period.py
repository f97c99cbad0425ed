"""Detects a period that the question names and the SQL doesn't."""

import re
from datetime import date, timedelta

from agent_core.checks.issue import CheckIssue
from agent_core.language.periods import ROLLING, Period, find_periods
from agent_core.language.tokens import normalize

_CLOCK = re.compile(
    r"current_(date|timestamp)|\b(now|today|curdate|getdate)\s*\(|'now'|sysdate", re.IGNORECASE
)
_PART_OF_A_YEAR = re.compile(r"mon|quarter|qtr|week|day|period|%[mdwj]|mm|\bq[1-4]\b|substr", re.IGNORECASE)


def missing_periods(question: str, sql: str, today: date) -> list[CheckIssue]:
    """Returns an issue for each period in the question that the SQL doesn't seem to filter on."""
    text, clock = normalize(question), _CLOCK.search(sql)
    missing = [
        text[mention.at]
        for mention in find_periods(text, today)
        if not (clock and mention.relative) and not _is_in(sql, mention.period, today)
    ]
    if (rolling := ROLLING.search(text)) and not clock and not re.search(r"(19|20)\d\d|(?i:interval)", sql):
        missing.append(rolling[0])
    return [
        CheckIssue(
            "period",
            f"The question names the period “{words}”, and the SQL doesn't.",
            f"This may not be limited to “{words}”.",
        )
        for words in missing
    ]


def _is_in(sql: str, period: Period, today: date) -> bool:
    """Whether the SQL has the period's year and, for part of a year, something that can select that part."""
    if not any(str(year) in sql for year in _years(period)):
        return False
    start, end = period.start, period.end
    if (
        not (start and end)
        or (end - start).days >= 365
        or ((start.month, start.day) == (1, 1) and end > today)
    ):
        return True
    months = (f"{day:%Y[-/]?%m}|{day:%b}" for day in (start, start - timedelta(1)))
    return bool(re.search("|".join(months), sql) or _PART_OF_A_YEAR.search(sql))


def _years(period: Period) -> set[int]:
    days = [period.start, period.end and period.end - timedelta(1)]
    if not all(days):  # an open period's one bound may be written from either side
        days = [day + timedelta(shift) for day in (period.start, period.end) if day for shift in (-1, 0)]
    return {day.year for day in days if day}
