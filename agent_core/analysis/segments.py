"""A segment of a measure's rows: those with one value of a dimension, or with a value of each of two."""

from dataclasses import dataclass

Condition = tuple[int, str | None]
"""A dimension's position, and its value as text."""

Segment = tuple[Condition, ...]


@dataclass(frozen=True)
class Candidate:
    """A segment that may have moved differently from the rest, in one respect."""

    segment: Segment
    score: float
    """The square of how many standard deviations it moved."""
    threshold: float
    """The score that it needs, given its size and how many were tried."""
    wobble: float
    """The variance of its usual change, beyond chance."""
    departure: float = 0
    """For a sizeable single value, how far the log of its change is from the rest's."""
