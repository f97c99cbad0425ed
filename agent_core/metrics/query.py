"""The types of a metric query, and of the metrics and dimensions that it can name."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, Protocol

from pydantic import BaseModel, Field, PositiveInt
from sqlglot import exp

from agent_core.dialects import Dialect
from agent_core.metrics import binding
from agent_core.types.catalog import Table

Grain = Literal["day", "week", "month", "quarter", "year"]
TIME_SPINE = "time_spine"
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
    """Whether it answers a “how many” question."""
    dated: bool = False
    """Whether it is known to accept a period and a grain."""
    totals: bool = True
    """False for an average, an extreme or a ratio."""
    times: tuple[binding.Field, ...] = ()
    """Its time columns, if they are known."""


@dataclass(frozen=True)
class DimensionTerm:
    name: str
    synonyms: tuple[str, ...]
    description: str
    table: Table
    column: str
    """Empty if the dimension is an expression."""


class Definitions(Protocol):
    """The metrics and dimensions that an audience may use from one origin: the knowledge folder, or dbt."""

    metrics: dict[str, MetricTerm]
    dimensions: dict[str, DimensionTerm]

    def compile(self, query: MetricQuery) -> tuple[exp.Select, Dialect]:
        """Returns the query's tree and dialect. It selects the grain, the dimensions and the metrics, in that order."""
