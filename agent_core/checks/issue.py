from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CheckIssue:
    kind: Literal["fan_out", "value", "period", "empty"]
    advice: str
    """For the model, which gets one chance to act on each kind."""
    warning: str = ""
    """For the asker, if the doubt remains."""
