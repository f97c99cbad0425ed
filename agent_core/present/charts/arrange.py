"""Turns a part and its spec into what the chart plots and says."""

import math
from dataclasses import replace

from agent_core.present.charts.caption import caption
from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import Axis, ChartData, Panel, amount
from agent_core.present.charts.grid import label, partial_labels, pivot, unique
from agent_core.present.charts.trim import Trimmer
from agent_core.present.formats import heading, mid_sentence
from agent_core.present.meaning.units import TIME_UNITS
from agent_core.present.messages import Messages
from agent_core.types.answer import Part
from agent_core.types.chart import ChartSpec
from agent_core.types.format import Format
from agent_core.types.interval import SECONDS_IN

_MOST_PANELS = 4
_MOST_IN_A_PANEL = 6
_MOST_IN_A_ROW = 20


def chart_data(part: Part) -> ChartData | None:
    """Returns what the part's chart plots, if it has one."""
    if not (part.chart and part.result):
        return None
    say = Messages(part.chart.language)
    table = Columns.of(part)
    headings = unique([part.chart.headings.get(name) or heading(name) for name in part.result.columns])
    if part.chart.kind == "waterfall":
        return _waterfall(part, table, part.chart, headings)
    groups = _panel_columns(table, part.chart)
    spec = part.chart.model_copy(update={"y": [index for group in groups for index in group]})
    if spec.kind == "scatter":
        data, notes = _scatter(table, spec, headings, say)
    else:
        data, notes = _plot(table, spec, headings, groups, say)
    data = replace(
        data,
        panels=[_in_readable_unit(panel, say) for panel in data.panels],
        language=spec.language,
        is_whole=spec.keeps_every_group and not (part.is_limited or part.result.truncated),
    )
    return caption(data, notes, part, spec, table, headings)


def _panel_columns(table: Columns, spec: ChartSpec) -> list[list[int]]:
    """Returns the measures of each panel."""
    if spec.series:
        return [[index] for index in spec.y[:_MOST_PANELS]]
    if not spec.x or spec.kind == "heatmap":
        return [spec.y[:_MOST_IN_A_ROW]]
    groups = table.panels(spec.y) if spec.kind in ("line", "bar") else [spec.y]
    return [group[:_MOST_IN_A_PANEL] for group in groups[:_MOST_PANELS]]


def _plot(
    table: Columns, spec: ChartSpec, headings: list[str], groups: list[list[int]], say: Messages
) -> tuple[ChartData, list[str]]:
    """Returns the chart, and a note for each thing that it leaves out."""
    notes = []
    if spec.over_time and len(dated := table.filled(spec.x)) < len(table.rows):
        notes.append(say("chart.undated"))
        table = replace(table, rows=dated)
    grid = pivot(table, spec, headings)
    trimmer = Trimmer(table, spec, grid.axis, grid.measures, notes)
    grid = trimmer.trim(max(map(len, groups)))
    if grid.axis.skips:
        notes.append(say("chart.skips"))
    panels = [
        Panel(
            say.join([headings[group[0]], *(mid_sentence(headings[index]) for index in group[1:])]),
            max((table.formats[index] for index in group), key=lambda form: form.places),
            {name: values for index in group for name, values in grid.measures.get(index, {}).items()},
        )
        for group in groups
    ]
    data = ChartData(spec.kind, grid.axis, panels, has_others=trimmer.has_others)
    return _with_partial_points(data, partial_labels(table, spec, headings), spec), notes


def _with_partial_points(data: ChartData, labels: dict[str, set[str]], spec: ChartSpec) -> ChartData:
    if not spec.over_time:
        return data
    points = {
        name: [n for n, text in enumerate(data.labels) if text in each] for name, each in labels.items()
    }
    by_series = {name: points.get(name, []) for panel in data.panels for name in panel.series}
    partial = sorted({point for each in points.values() for point in each})
    return replace(data, partial=partial, partial_by_series={} if data.has_others else by_series)


def _waterfall(part: Part, table: Columns, spec: ChartSpec, headings: list[str]) -> ChartData:
    """The series holds the start, each step and the end. The axis has the format of the two ends."""
    (index,) = spec.y
    steps, form = table.amounts(index), table.formats[index]
    is_in_points = table.formats[1].is_percentage
    ends = Format(kind="percent", places=form.places) if is_in_points else form
    labels = [headings[1], *(str(row[0]) for row in table.rows), headings[2]]
    panel = Panel(headings[index], form, {headings[index]: [spec.start, *steps, spec.start + sum(steps)]})
    return ChartData("waterfall", Axis(labels, form=ends), [panel], part.title, part.scope, spec.language)


def _scatter(
    table: Columns, spec: ChartSpec, headings: list[str], say: Messages
) -> tuple[ChartData, list[str]]:
    both, formats = spec.x + spec.y, table.formats
    rows = [row for row in table.rows if not any(math.isnan(amount(formats[n], row[n])) for n in both)]
    notes = [say("chart.unplaced")] if len(rows) < len(table.rows) else []
    table = replace(table, rows=rows)
    across, up = (Panel(headings[n], formats[n], {headings[n]: table.amounts(n)}) for n in both)
    across = _in_readable_unit(across, say)
    labels = [f"{value:.15g}" for value in across.values]
    naming = [index for index, form in enumerate(formats) if form.role in ("label", "time")][:1]
    names = [label(table, row, naming, say) for row in rows] if naming else []
    axis = Axis(labels, across.values, title=across.title, form=across.form)
    return ChartData("scatter", axis, [up], point_names=names), notes


def _in_readable_unit(panel: Panel, say: Messages) -> Panel:
    """Converts intervals from seconds to the unit that suits the longest, and names any other unit of time."""
    if panel.form.measured_in in TIME_UNITS and panel.form.kind != "interval" and not panel.form.suffix:
        suffix = say(f"chart.unit.{panel.form.measured_in.removesuffix('s')}")
        return replace(panel, form=panel.form.model_copy(update={"suffix": suffix}))
    if panel.form.kind != "interval":
        return panel
    longest = max(map(abs, panel.values), default=0)
    unit = next((unit for unit, size in SECONDS_IN.items() if longest >= 2 * size), "second")
    series = {name: [value / SECONDS_IN[unit] for value in values] for name, values in panel.series.items()}
    return Panel(panel.title, Format(kind="duration", places=1, suffix=say(f"chart.unit.{unit}")), series)
