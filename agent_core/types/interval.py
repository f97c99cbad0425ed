"""Intervals as a result holds them: as text in PostgreSQL's style, such as `-3 days -04:00:00`."""

import re
from datetime import timedelta

from agent_core.common.text import pluralize

_DAYS_AND_CLOCK = re.compile(r"(?:([-+]?\d{1,8}) days?)? ?(?:([-+]?)(\d{1,9}):(\d\d):(\d\d(?:\.\d+)?))?")
_ATHENA = re.compile(r"(-?)(\d+) (\d\d:\d\d:\d\d\.\d{3})")
SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}


def interval_text(span: timedelta) -> str:
    """Returns the interval as text. Python's own writes half an hour early as `-1 day, 23:30:00`."""
    sign = "-" if span < timedelta() else ""
    span = abs(span)
    minutes, seconds = divmod(span.seconds, 60)
    clock = f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if span.microseconds:
        clock += f".{span.microseconds:06}".rstrip("0")
    if not span.days:
        return clock
    days = f"{sign}{span.days} {'day' if span.days == 1 else 'days'}"
    return f"{days} {clock}" if span.seconds or span.microseconds else days


def interval_seconds(value: object) -> float | None:
    """Returns an interval's length in seconds. None for other values, and for months, which have no fixed length."""
    if not isinstance(value, str) or not value.strip():
        return None
    if athena := _ATHENA.fullmatch(value):
        value = athena.expand(r"\1\2 days \1\3")
    if not (match := _DAYS_AND_CLOCK.fullmatch(value)):
        return None
    days, sign, hours, minutes, seconds = match.groups("0")
    clock = int(hours) * 3_600 + int(minutes) * 60 + float(seconds)
    return int(days) * 86_400 + (-clock if sign == "-" else clock)


def interval_words(seconds: float) -> str:
    """Returns a length of time in words, such as `-1 hour 30 minutes`. From a minute up, to the nearest second."""
    if abs(seconds) < 60:
        return f"{seconds:.4g} {'second' if abs(seconds) == 1 else 'seconds'}"
    words = []
    left = round(abs(seconds))
    for unit, size in SECONDS_IN.items():
        number, left = divmod(left, size)
        if number:
            words.append(pluralize(number, unit))
    return ("-" if seconds < 0 else "") + " ".join(words)
