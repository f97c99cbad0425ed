"""Chooses the chart that fits a result. A spec only names columns: no model's code ever runs."""

from dataclasses import dataclass
from functools import cached_property

from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import Axis
from agent_core.present.charts.timeline import timeline
from agent_core.types.answer import Part
from agent_core.types.chart import ChartKind, ChartSpec, ChartWish
from agent_core.types.format import detail_rows
from agent_core.types.result import has_duplicates

MOST_BARS = 25
MOST_LINES = 6
_MOST_HEATMAP_PERIODS = 31
_MOST_LABELS = 3


@dataclass(frozen=True)
class Choice:
    """A chart, if any suits. `reason` is the key in `words` of why it isn't the kind that was wished for."""

    spec: ChartSpec | None
    reason: str = ""


def choose_chart(
    part: Part, wish: ChartWish = "auto", wanted: list[str] | None = None, *, keeps_every_group: bool = True
) -> Choice:
    """Returns the chart that suits the part and the wish. `wanted` names the result columns to draw."""
    if wish == "none" or not part.result:
        return Choice(None)
    table = Columns(detail_rows(part.result, part.formats), part.formats)
    measures = [
        index for index, form in enumerate(part.formats) if form.role == "measure" and table.amounts(index)
    ]
    labels = [index for index, form in enumerate(part.formats) if form.role != "measure"]
    comparable = [index for index in measures if not part.formats[index].mixed]
    if not comparable:
        return Choice(None, "mixed" if measures else "no measure")
    names = [name.lower() for name in part.result.columns]
    chosen = [names.index(name.lower()) for name in dict.fromkeys(wanted or ()) if name.lower() in names]
    if len(table.rows) < 2:
        return _one_row(table, [index for index in chosen if index in comparable] or comparable, wish)
    if (
        not labels
        and len(comparable) > 1
        and wish != "scatter"
        and not has_duplicates(table.rows, comparable[:1])
    ):
        is_axis = table.direction(comparable[0]) == 1 or wish != "auto"
        labels, comparable = (comparable[:1], comparable[1:]) if is_axis else (labels, comparable)
    comparable = [index for index in chosen if index in comparable] or comparable
    named = [index for index in chosen if index in labels]
    if named and not has_duplicates(table.rows, named):
        labels = named
    is_whole = keeps_every_group and not (part.is_limited or part.result.truncated)
    return _Chooser(table, labels, comparable, is_whole, part.is_limited).choose(wish)


def _one_row(table: Columns, measures: list[int], wish: ChartWish) -> Choice:
    """A single row is drawn only on request, with a bar for each of its measures."""
    alike = [index for index in measures if table.unit(index) == table.unit(measures[0])]
    if wish == "auto" or len(alike) < 2:
        return Choice(None, "one row")
    reasons = {"bar": "", "pie": "not additive", "line": "no order", "scatter": "one row"}
    return Choice(ChartSpec(kind="bar", x=[], y=alike), reasons.get(wish, "one grouping"))


@dataclass(frozen=True)
class _Chooser:
    table: Columns
    labels: list[int]
    measures: list[int]
    is_whole: bool
    is_limited: bool

    def choose(self, wish: ChartWish) -> Choice:
        if len(self.measures) > 1 and (wish == "scatter" or (wish == "auto" and self._is_cloud())):
            return Choice(ChartSpec(kind="scatter", x=self.measures[:1], y=self.measures[1:2]))
        if not self.labels or has_duplicates(self.table.rows, self.labels):
            return Choice(None, "one measure" if wish == "scatter" else "records")
        if wish == "auto" or wish == "none":
            return Choice(None if self._is_listing() else self._as(self._best()))
        if reason := self._obstacle(wish):
            kind = "stacked" if wish == "pie" and self.spec.series and not self._obstacle("stacked") else None
            return Choice(self._as(kind or self._best()), reason)
        return Choice(self._as(wish))

    @cached_property
    def spec(self) -> ChartSpec:
        """The columns' places, which are much the same for every kind."""
        x, series = self.table.split(self.labels)
        is_dated = any(all(row[index] is not None for index in x) for row in self.table.rows)
        over_time = is_dated and self.table.formats[x[0]].role == "time"
        ranked = [index for index in self.measures if self.table.direction(index) == -1]
        if over_time and self.is_limited and not series and self._is_ranking_of_periods(x):
            over_time = False
        y = self.measures if over_time or len(self.table.rows) < 3 else [*ranked[:1], *self.measures]
        return ChartSpec(
            kind="bar",
            x=x,
            y=list(dict.fromkeys(y)),
            series=series,
            over_time=over_time,
            is_whole=self.is_whole,
        )

    def _as(self, kind: ChartKind) -> ChartSpec:
        spec = self.spec.model_copy(update={"kind": kind})
        if kind == "pie":
            spec.y = [next(index for index in spec.y if not self._why_no_parts(index))]
        if kind == "heatmap" and spec.series:
            shares = [index for index in spec.y if self.table.formats[index].unit in ("share", "percent")]
            spec.y = (shares if self._is_cohort() and shares else spec.y)[:1]
            if self._is_cohort():  # each cohort is a row
                spec.x, spec.series = spec.series, spec.x
                spec.over_time = self.table.formats[spec.x[0]].role == "time"
        return spec

    def _best(self) -> ChartKind:
        spec = self.spec
        points, lines = self.table.distinct(spec.x), self.table.distinct(spec.series)
        is_sequence = spec.over_time and points > 3 and not self._skips()
        if not spec.series:
            return "line" if is_sequence or (self._is_numbered() and points > MOST_BARS) else "bar"
        is_grid = lines > MOST_LINES and len(spec.y) == 1 and len(spec.series) == 1
        if self._is_cohort() or (is_grid and (not spec.over_time or points <= _MOST_HEATMAP_PERIODS)):
            return "heatmap"
        if is_sequence:
            return "line"
        if lines * points <= 16 and lines <= 4:
            return "bar"
        if not self._obstacle("stacked"):
            return "stacked"
        return "heatmap" if len(spec.y) == 1 else "bar"

    def _obstacle(self, kind: ChartKind) -> str:
        """Returns why the result can't be drawn as that kind, or "" if it can."""
        spec = self.spec
        is_one_unit = len(spec.y) > 1 and len({self.table.unit(index) for index in spec.y}) == 1
        match kind:
            case "scatter":
                return "one measure"
            case "line" if spec.over_time:
                return "sparse" if self._skips() else ""
            case "line":
                return "" if self._is_numbered() else "no order"
            case "heatmap":
                return "" if spec.series or is_one_unit else "one grouping"
            case "stacked" if spec.series or is_one_unit:
                return next(filter(None, map(self._why_no_parts, spec.y)), "")
            case "stacked":
                return "one grouping"
            case "pie" if spec.series:
                return "two groupings"
            case "pie":
                reasons = [self._why_no_parts(index) for index in spec.y]
                return reasons[0] if all(reasons) else "" if self.is_whole else "not whole"
        return ""

    def _why_no_parts(self, index: int) -> str:
        """Returns why the column's values aren't parts of a whole, or "" if they are."""
        amounts, form = self.table.amounts(index), self.table.formats[index]
        whole = {"share": 1, "percent": 100}.get(form.unit, 0)
        wholes = whole * (self.table.distinct(self.spec.x) if self.spec.series else 1)
        if not (form.additive or (whole and abs(sum(amounts) - wholes) < 0.005 * wholes)):
            return "not additive"
        return "negative" if min(amounts) < 0 or not any(amounts) else ""

    def _is_cloud(self) -> bool:
        """Whether the rows are many pairs of numbers in no order."""
        if not self.labels:
            return True
        is_unranked = not any(map(self.table.direction, self.measures))
        is_named = len(self.labels) == 1 and self.table.formats[self.labels[0]].kind == "text"
        return is_named and is_unranked and len(self.measures) == 2 and len(self.table.rows) > MOST_BARS

    def _is_listing(self) -> bool:
        """Whether the rows are records to look up, rather than figures to compare."""
        if any(self.table.direction(index) == -1 for index in self.measures) and len(self.table.rows) > 2:
            return False
        is_summary = any(self.table.formats[index].role != "id" for index in self.spec.x)
        return len(self.labels) > _MOST_LABELS or not (is_summary or len(self.labels) == 1)

    def _is_cohort(self) -> bool:
        return self.spec.over_time and self.table.is_cohort(self.spec.x, self.spec.series)

    def _is_numbered(self) -> bool:
        return self.table.is_numbered(self.spec.x)

    def _is_ranking_of_periods(self, x: list[int]) -> bool:
        """Whether the rows are, say, the five best days, rather than a run of days."""
        axis, points = self._timeline(x)
        is_run = len(points) == len(axis.labels) and not axis.skips
        return any(map(self.table.direction, self.measures)) and not (is_run and len(points) > 3)

    def _skips(self) -> bool:
        return self._timeline(self.spec.x)[0].skips

    def _timeline(self, x: list[int]) -> tuple[Axis, list[int]]:
        cells = [[row[index] for index in x] for row in self.table.rows]
        return timeline(
            [each for each in cells if None not in each], [self.table.formats[index] for index in x], ""
        )
