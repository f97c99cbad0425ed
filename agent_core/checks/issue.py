"""The problem that a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CheckIssue:
    """A likely mistake in a query, worded for the model and for the asker."""

    kind: Literal[
        "fan_out",
        "units",
        "unlike_rows",
        "value",
        "period",
        "empty",
        "tie",
        "limit",
        "text_order",
        "division",
        "not_in",
    ]
    advice: str
    """For the model, which gets one chance to act on each kind."""
    warning: str = ""
    """For the asker, if the issue remains."""
    mixed_columns: tuple[int, ...] = ()
    """The result's columns whose rows can't be compared or added up, as their units differ."""

    @property
    def is_fault(self) -> bool:
        """Whether the query needs correcting. Ties and unlike rows are facts, which the asker is only told of."""
        return self.kind not in ("tie", "unlike_rows")
