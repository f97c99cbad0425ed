"""Cuts a grid down to what can be read on a phone, and says what was cut."""

import math
from dataclasses import dataclass, field, replace

from agent_core.present.charts.choice import MOST_BARS, MOST_LINES
from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import MOST_NAMES_ACROSS, Axis, Series, present
from agent_core.present.charts.grid import Grid, unique
from agent_core.present.messages import Messages
from agent_core.types.chart import ChartSpec

_HEAD = 15
_MOST_SLICES = 7
_MOST_GRID_ROWS = 24
_MOST_GRID_PERIODS = 60
_MOST_COLUMNS = 400


@dataclass
class Trimmer:
    """Holds a grid as it is cut, with a note for each cut."""

    table: Columns
    spec: ChartSpec
    axis: Axis
    measures: dict[int, Series]
    notes: list[str] = field(default_factory=list)
    has_others: bool = False

    def trim(self, bars_a_point: int) -> Grid:
        """`bars_a_point` is how many measures share the fullest panel."""
        if self.spec.series:
            self._trim_series()
            bars_a_point = len(self._main)
        bars_a_point = bars_a_point if self.spec.kind == "bar" else 1
        if self.spec.kind == "pie":
            self._slice()
        elif not self.axis.positions:
            self._trim_categories(bars_a_point)
        elif self.spec.kind != "line":
            most = _MOST_GRID_PERIODS if self.spec.kind == "heatmap" else _MOST_COLUMNS // bars_a_point
            points = list(range(len(self.axis.labels)))
            key, kept = ("latest", points[-most:]) if self.spec.over_time else ("first", points[:most])
            self._keep_points(kept, key)
        return Grid(self.axis, self.measures)

    @property
    def _main(self) -> Series:
        return self.measures[self.spec.y[0]]

    def _size(self, values: list[float]) -> float:
        """Returns the values' total or, where they can't be added up, the largest."""
        if self.table.formats[self.spec.y[0]].additive:
            return sum(present(values)) if present(values) else -math.inf
        return max(present(values), default=-math.inf)

    def _trim_series(self) -> None:
        names = list(self._main)
        form = self.table.formats[self.spec.series[0]]
        largest = sorted(names, key=lambda name: self._size([*map(abs, self._main[name])]), reverse=True)
        most = _MOST_GRID_ROWS if self.spec.kind == "heatmap" else MOST_LINES
        is_ordered = form.role == "time" or self.table.is_number(self.spec.series[0])
        is_stacked = self.spec.kind == "stacked"
        if len(names) <= most + (2 if self.spec.kind != "heatmap" else 0):
            kept = names if is_ordered else largest
        elif form.role == "time" and not is_stacked:
            kept = names[-most:]
            self._note("latest", most, len(names))
        else:
            kept = [name for name in names if name in largest[:most]] if is_ordered else largest[:most]
            self.has_others = is_stacked
            if not is_stacked:
                self._note("largest", most, len(names))
        others = unique([*kept, self._say("others", count=len(names) - len(kept))])[-1]
        for index, series in self.measures.items():
            self.measures[index] = {name: series[name] for name in kept}
            if self.has_others:
                rest = zip(*(values for name, values in series.items() if name not in kept), strict=True)
                self.measures[index][others] = [_total(list(values)) for values in rest]

    def _trim_categories(self, bars_a_point: int) -> None:
        """Keeps the query's order if it is a ranking or may mean something. Otherwise the largest come first."""
        labels, points = self.axis.labels, list(range(len(self.axis.labels)))
        most = MOST_BARS if bars_a_point == 1 else 20 // bars_a_point
        if self.spec.kind == "heatmap":
            most = _MOST_GRID_ROWS if len(self._main) <= MOST_NAMES_ACROSS else MOST_NAMES_ACROSS
        direction = 0 if self.spec.series or not self.spec.x else self.table.direction(self.spec.y[0])
        is_alphabetical = labels in (sorted(labels), sorted(labels, key=str.casefold))
        has_own_order = any(each[:1].isdigit() or len(each) == 1 for each in labels)
        is_arbitrary = bool(self.spec.x) and (is_alphabetical or bool(self.spec.series)) and not has_own_order
        if not direction and (len(points) > most or is_arbitrary):
            sizes = [self._size(list(values)) for values in zip(*self._main.values(), strict=True)]
            points.sort(key=sizes.__getitem__, reverse=True)
        if len(points) > most:  # a row with no value is neither top nor bottom
            points.sort(key=lambda point: all(math.isnan(values[point]) for values in self._main.values()))
            points = points[: min(most, _HEAD)]
        self._keep_points(points, "bottom" if direction == 1 else "top")

    def _slice(self) -> None:
        """Puts the largest slices first, unless they are in order already, and adds the smallest into one."""
        ((name, values),) = self._main.items()
        slices = [each for each in zip(self.axis.labels, values, strict=True) if not math.isnan(each[1])]
        if len(slices) < len(self.table.rows):
            self.notes.append(self._say("unplaced"))
        self.has_others = len(slices) > _MOST_SLICES + 1
        if self.has_others or not self.axis.positions:
            slices.sort(key=lambda each: each[1], reverse=True)
        if self.has_others:
            slices, rest = slices[:_MOST_SLICES], slices[_MOST_SLICES:]
            slices.append((self._say("others", count=len(rest)), sum(value for _, value in rest)))
        self.axis = Axis([label for label, _ in slices])
        self.measures = {self.spec.y[0]: {name: [value for _, value in slices]}}

    def _keep_points(self, points: list[int], note: str) -> None:
        axis = self.axis
        if len(points) < len(axis.labels):
            self._note(note, len(points), len(axis.labels))
        self.axis = replace(
            axis,
            labels=[axis.labels[point] for point in points],
            positions=[axis.positions[point] for point in points if axis.positions],
            moments=[axis.moments[point] for point in points if axis.moments],
        )
        self.measures = {
            index: {name: [values[point] for point in points] for name, values in series.items()}
            for index, series in self.measures.items()
        }

    def _note(self, key: str, shown: int, count: int) -> None:
        self.notes.append(self._say(key, shown=shown, count=count))

    def _say(self, key: str, **numbers: int) -> str:
        fields = {name: f"{number:,}" for name, number in numbers.items()}
        return Messages(self.spec.language)(f"chart.{key}", **fields)


def _total(values: list[float]) -> float:
    return sum(present(values)) if present(values) else math.nan
