"""What to draw. A spec only names columns, so no code from a model ever runs."""

from typing import Literal

from pydantic import BaseModel

ChartKind = Literal["line", "bar", "pie", "scatter"]

ChartWish = Literal["auto", "none", "line", "bar", "pie", "scatter"]


class ChartSpec(BaseModel):
    """A chart's kind, and the positions of the result columns that it plots."""

    kind: ChartKind
    x: list[int]
    """The columns that together label a point."""
    y: list[int]
    series: int | None = None
    over_time: bool = False
