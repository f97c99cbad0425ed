"""What to draw. A spec only names columns, so no code from a model ever runs."""

from typing import Any, Literal

from pydantic import BaseModel, field_validator

ChartKind = Literal["line", "bar", "stacked", "pie", "scatter", "heatmap", "waterfall"]

ChartWish = Literal["auto", "none", "line", "bar", "stacked", "pie", "scatter", "heatmap"]


class ChartSpec(BaseModel):
    """A chart's kind, and the positions of the result columns that it plots."""

    kind: ChartKind
    x: list[int]
    """The columns that together label a point."""
    y: list[int]
    series: list[int] = []
    """The columns that together name a series."""
    over_time: bool = False
    keeps_every_group: bool = True
    """The query drops no group for its figures, as HAVING does."""
    is_top: bool = False
    """The query ranks the rows by the first measure, from the very highest down."""
    is_bottom: bool = False
    empty_is_zero: bool = False
    """A period with no row had nothing to add up, rather than being filtered out."""
    caveats: list[str] = []
    """The answer's warnings, which must go with the picture when it is passed on."""
    headings: dict[str, str] = {}
    """The asker's own word for a column, where its name is in another language."""
    start: float = 0
    """Where a waterfall starts. The result's second and third columns are named for its two ends."""
    language: Literal["en", "zh"] = "en"

    @field_validator("series", mode="before")
    @classmethod
    def _read_one_column(cls, value: Any) -> Any:
        """Older records hold one column, or null."""
        return [value] if isinstance(value, int) else value or []
