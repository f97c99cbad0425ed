"""Weighs the segments that moved: whether each matters, whether it is seasonal, and which rows are its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_core.analysis.aspects import Aspect
from agent_core.analysis.drivers import Cells
from agent_core.analysis.screening import Screening
from agent_core.analysis.segments import Segment
from agent_core.analysis.sums import Sums, ratio

_LEAST_EFFECT = 0.005
"""As a share of the whole."""
_LEAST_MIX_EFFECT = 0.02
_LEAST_GAP = 4
"""Between a segment's rate and the rest's, in standard deviations."""
_LIKE_LAST_YEAR = 3
"""In standard deviations."""


@dataclass(frozen=True)
class Share:
    """The rows of a driver that no earlier driver holds."""

    counts: tuple[float, float]
    """Before and after."""
    losses: tuple[float, float]
    """The size of its negative values alone, before and after."""
    overlaps: list[int]
    """The positions of the earlier drivers that hold some of its rows."""


def by_weight(drivers: Sequence[Segment], cells: Cells, *, is_ratio: bool) -> list[Segment]:
    """Returns the drivers with the one that moves the whole the most first. One within another goes before it."""

    def weight(segment: Segment) -> float:
        (before, rest_before), (after, rest_after) = (_split(segment, cells, period) for period in (1, 0))
        if not is_ratio:
            return float(abs(after.total - before.total))
        return abs(
            _rate(after + rest_after) - _rate(before + rest_before) - _rate(rest_after) + _rate(rest_before)
        )

    def holds(segment: Segment) -> int:
        return sum(bool((cells.members(each) <= cells.members(segment)).all()) for each in drivers)

    return sorted(drivers, key=lambda each: (holds(each), -weight(each)))


def share_out(drivers: Sequence[Segment], cells: Cells) -> list[Share]:
    shares, taken = [], 0.0
    is_compared = (cells.in_period(0) + cells.in_period(1)).records > 0
    for index, segment in enumerate(drivers):
        members = cells.members(segment) * is_compared
        own = members * (1 - taken)
        before, after = (cells.in_period(period).pooled(own) for period in (1, 0))
        overlaps = [n for n in range(index) if members @ cells.members(drivers[n])]
        counts = float(before.records), float(after.records)
        shares.append(Share(counts, (float(before.losses), float(after.losses)), overlaps))
        taken = taken + own
    return shares


def is_material(segment: Segment, aspect: Aspect, cells: Cells, *, is_ratio: bool) -> bool:
    """Whether the segment's departure from the rest moves the whole noticeably."""
    (before, rest_before), (after, rest_after) = (_split(segment, cells, period) for period in (1, 0))
    whole = before + rest_before
    if not is_ratio:
        growth = ratio(rest_after.gross, rest_before.gross)
        return bool(abs(after.total - before.total * growth) >= _LEAST_EFFECT * whole.gross)
    level = ratio(whole.gross, whole.denominator)
    share = ratio(after.denominator, (after + rest_after).denominator)
    if aspect.name != "mix":
        departure = _rate(after) - _rate(before) - (_rate(rest_after) - _rate(rest_before))
        return bool(abs(share * departure) >= _LEAST_EFFECT * level)
    own, rest = before + after, rest_before + rest_after
    gap = _rate(own) - _rate(rest)
    if gap**2 < _LEAST_GAP**2 * (own.rate_variance + rest.rate_variance):
        return False  # a segment whose rate is like the rest's can't move the whole by its share
    return bool(
        abs((share - ratio(before.denominator, whole.denominator)) * gap) >= _LEAST_MIX_EFFECT * level
    )


def moved_likewise(segment: Segment, screening: Screening, cells: Cells) -> bool:
    """Whether the segment left the rest in the same way a year earlier. Those are the cells' periods 3 and 2."""
    changes, variance = [], 0.0
    for period in (0, 2):
        pairs = zip(_split(segment, cells, period + 1), _split(segment, cells, period), strict=True)
        own, rest = (screening.aspect.split(before, after) for before, after in pairs)
        changes.append(own.change - rest.change)
        variance += screening.dispersion * (own.variance(own.after) + rest.variance(rest.after))
    variance += 2 * next(each.wobble for each in screening.candidates if each.segment == segment)
    now, then = changes
    return bool(abs(now - then) < min(_LIKE_LAST_YEAR * variance**0.5, abs(now) / 3))


def _split(segment: Segment, cells: Cells, period: int) -> tuple[Sums, Sums]:
    """Returns the sums of the segment, and of the rest."""
    members, sums = cells.members(segment), cells.in_period(period)
    return sums.pooled(members), sums.pooled(1 - members)


def _rate(sums: Sums) -> float:
    return float(ratio(sums.total, sums.denominator))
