"""The problem that a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CheckIssue:
    """A likely mistake in a query, worded for the model and for the asker."""

    kind: Literal["fan_out", "value", "period", "empty"]
    advice: str
    """For the model, which gets one chance to act on each kind."""
    warning: str = ""
    """For the asker, if the issue remains."""
