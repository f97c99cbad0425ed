"""Writes a time zone's rules as SQL, for engines that have no zone database."""

from datetime import date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

Span = tuple[date, date]
"""The first and the last day for which a conversion must be right."""

_DAY_SECONDS = 86_400


def midnight_epoch(day: date, zone: ZoneInfo) -> int:
    """Returns the Unix time at which the day starts in the zone."""
    return int(datetime.combine(day, time(), zone).timestamp())


def offset_at(epoch: int, zone: ZoneInfo) -> int:
    """Returns the zone's offset from UTC at a Unix time, in seconds."""
    offset = datetime.fromtimestamp(epoch, zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def local_seconds(epoch: str, zone: ZoneInfo, span: Span) -> str:
    """Returns SQL for a Unix time plus the zone's offset at that time."""
    changes = _offset_changes(zone, span)
    last = offset_at(changes[-1] if changes else midnight_epoch(span[0], zone), zone)
    if not changes:
        return f"{epoch} {'-' if last < 0 else '+'} {abs(last)}" if last else epoch
    cases = " ".join(f"WHEN {epoch} < {change} THEN {offset_at(change - 1, zone)}" for change in changes)
    return f"{epoch} + CASE {cases} ELSE {last} END"


@lru_cache(100)
def _offset_changes(zone: ZoneInfo, span: Span) -> list[int]:
    """Returns each Unix time within the span at which the zone's clocks change."""
    first, last = (midnight_epoch(day, zone) for day in span)
    changes = []
    for before in range(first, last + _DAY_SECONDS, _DAY_SECONDS):
        after = before + _DAY_SECONDS
        if offset_at(before, zone) == offset_at(after, zone):
            continue
        while after - before > 1:
            middle = (before + after) // 2
            if offset_at(middle, zone) == offset_at(before, zone):
                before = middle
            else:
                after = middle
        changes.append(after)
    return changes
