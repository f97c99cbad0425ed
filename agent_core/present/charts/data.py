"""What a chart plots: plain labels and numbers, with nothing left to decide but the layout."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from agent_core.types.answer import Language
from agent_core.types.chart import ChartKind
from agent_core.types.format import Format
from agent_core.types.result import Value

MOST_POINTS = 5000
MOST_NAMES_ACROSS = 10
"""How many named columns a heatmap has room for."""

Grain = Literal["year", "quarter", "month", "week", "day", "time"]
Series = dict[str, list[float]]
"""Each series has one value for each label, and NaN where there is none."""


@dataclass(frozen=True)
class Axis:
    """The points that the series share."""

    labels: list[str]
    """As the table shows them."""
    positions: list[float] = field(default_factory=list)
    """Where each lies from left to right. Categories have none."""
    moments: list[datetime] = field(default_factory=list)
    """When each period starts, where all are on the calendar."""
    grain: Grain = "day"
    title: str = ""
    """Says what the labels are, where they are bare numbers."""
    form: Format | None = None
    """That of the positions, where they are a measure."""
    skips: bool = False
    """Periods with no rows are left out, as they are most of the span."""


@dataclass(frozen=True)
class Panel:
    """The series that share one scale."""

    title: str
    form: Format
    series: Series

    @property
    def values(self) -> list[float]:
        return [value for values in self.series.values() for value in present(values)]


@dataclass(frozen=True)
class ChartData:
    """Everything that appears on one chart."""

    kind: ChartKind
    axis: Axis
    panels: list[Panel]
    title: str = ""
    subtitle: str = ""
    """The period and filters, then whatever the chart leaves out."""
    language: Language = "en"
    is_whole: bool = True
    """No row is missing, so the parts may be totalled."""
    partial: list[int] = field(default_factory=list)
    """The points whose periods are incomplete, in any series."""
    partial_by_series: dict[str, list[int]] = field(default_factory=dict)
    has_others: bool = False
    """The last slice or stacked series adds up the smallest ones."""
    point_names: list[str] = field(default_factory=list)
    """What each point of a scatter plot is."""

    def partial_in(self, series: str) -> list[int]:
        return self.partial_by_series.get(series, self.partial)

    @property
    def labels(self) -> list[str]:
        return self.axis.labels

    @property
    def series(self) -> Series:
        """Those of all panels. A name that several have is prefixed with its panel's title."""
        names = [name for panel in self.panels for name in panel.series]
        return {
            f"{panel.title}: {name}" if names.count(name) > 1 else name: values
            for panel in self.panels
            for name, values in panel.series.items()
        }

    @property
    def texts(self) -> list[str]:
        """All that may be written on the chart, apart from digits and dates."""
        texts = [self.title, self.subtitle, self.axis.title, *self.labels, *self.point_names]
        for panel in self.panels:
            texts += [panel.title, panel.form.symbol + panel.form.suffix, *panel.series]
        return texts


def is_sparse(periods: int, with_rows: int) -> bool:
    """Whether so few of the periods have rows that an axis should leave the others out."""
    return periods > max(40, min(MOST_POINTS, 5 * with_rows), with_rows)


def present(values: list[float]) -> list[float]:
    return [value for value in values if not math.isnan(value)]


def amount(form: Format, value: Value) -> float:
    """Returns the cell's number, or NaN if it has none that can be drawn."""
    number = form.amount(value)
    return number if number is not None and math.isfinite(number) else math.nan
