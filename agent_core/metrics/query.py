"""A question put in terms of metrics, and the terms that it can use."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, Protocol

from pydantic import BaseModel, Field, PositiveInt
from sqlglot import exp

from agent_core.dialects import Dialect
from agent_core.metrics import facts
from agent_core.types.catalog import Table

Grain = Literal["day", "week", "month", "quarter", "year"]
SPINE = "time_spine"
"""The table of days that cumulative and offset metrics join to."""


class MetricQuery(BaseModel):
    metrics: list[str] = Field(min_length=1)
    by: list[str] = Field(default=[], description="Dimensions to group by.")
    grain: Grain | None = Field(default=None, description="Group by time as well.")
    where: dict[str, list[str]] = Field(default={}, description="For a dimension, the stored values to keep.")
    start: date | None = Field(default=None, description="The period's first day.")
    end: date | None = Field(default=None, description="The day after its last.")
    top: PositiveInt | None = Field(
        default=None, description="Keep this many rows, ranked by the first metric."
    )
    lowest: bool = Field(default=False, description="Rank from the lowest.")


@dataclass(frozen=True)
class MetricTerm:
    name: str
    synonyms: tuple[str, ...]
    description: str
    definition: str = ""
    counts: bool = False
    """Whether “how many” asks for it."""
    dated: bool = False
    """Known to take a period and a grain."""
    totals: bool = True
    """False for an average, an extreme or a ratio."""
    times: tuple[facts.Field, ...] = ()
    """The columns that date it, where they are known."""


@dataclass(frozen=True)
class DimensionTerm:
    name: str
    synonyms: tuple[str, ...]
    description: str
    table: Table
    column: str
    """Empty for one that is an expression."""


class Definitions(Protocol):
    """One origin's terms, as far as an audience may use them."""

    metrics: dict[str, MetricTerm]
    dimensions: dict[str, DimensionTerm]

    def compile(self, query: MetricQuery) -> tuple[exp.Select, Dialect]:
        """The tree and its dialect. It selects the grain, the dimensions and the metrics, in that order."""
