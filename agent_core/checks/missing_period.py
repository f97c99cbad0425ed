"""A period that the question names and the SQL doesn't."""

import re
from datetime import date, timedelta

from agent_core.checks.doubt import Doubt
from agent_core.shortcut.periods import Period, find_periods
from agent_core.shortcut.tokens import plain

_CLOCK = re.compile(
    r"current_(date|timestamp)|\b(now|today|curdate|getdate)\s*\(|'now'|sysdate", re.IGNORECASE
)
_ROLLING = re.compile(r"\b(last|past) \d+ (day|week|month|quarter|year)s\b|(最近|过去)\d+(天|周|个月|年)")


def missing_periods(question: str, sql: str, today: date) -> list[Doubt]:
    text, clock = plain(question), _CLOCK.search(sql)
    missing = [
        text[mention.at]
        for mention in find_periods(text, today)
        if not (clock and mention.relative) and not any(str(year) in sql for year in _years(mention.period))
    ]
    if (rolling := _ROLLING.search(text)) and not clock and not re.search(r"(19|20)\d\d|(?i:interval)", sql):
        missing.append(rolling[0])
    return [
        Doubt(
            "period",
            f"The question names the period “{words}”, and the SQL doesn't.",
            f"This may not be limited to “{words}”.",
        )
        for words in missing
    ]


def _years(period: Period) -> set[int]:
    days = [period.start, period.end and period.end - timedelta(1)]
    if not all(days):  # an open period's one bound may be written from either side
        days = [day + timedelta(shift) for day in (period.start, period.end) if day for shift in (-1, 0)]
    return {day.year for day in days if day}
