"""What the explanation of a change found, for programs to read."""

from typing import Literal

from pydantic import BaseModel

Pattern = Literal["concentrated", "broad", "noise", "incomplete"]
"""Some segments moved; everything moved alike; it is an ordinary wobble or the calendar; or days are missing."""

Premise = Literal["fell", "rose"]
"""What a question takes for granted."""

Effect = Literal["count", "size", "mix", "rate"]


class Driver(BaseModel):
    """A segment that moved differently from the rest."""

    where: dict[str, str | None]
    """For each dimension, its value."""
    effect: Effect
    """What moved most: a total's count or size, or a ratio's mix or rate."""
