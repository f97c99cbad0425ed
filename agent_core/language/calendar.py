"""The team's calendar: when its year and its week start."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calendar:
    fiscal_start_month: int = 1
    """From 1 for January."""
    first_weekday: int = 0
    """From 0 for Monday."""
