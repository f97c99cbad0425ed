"""Turns a part and its spec into what the chart plots and says."""

import math
import re
from dataclasses import replace

from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import Axis, ChartData, Panel, amount
from agent_core.present.charts.grid import label, pivot
from agent_core.present.charts.periods import period_name
from agent_core.present.charts.trim import Trimmer
from agent_core.present.charts.words import listed, say
from agent_core.present.formats import heading, mid_sentence
from agent_core.types.answer import Language, Part
from agent_core.types.chart import ChartSpec
from agent_core.types.format import Format, detail_rows
from agent_core.types.interval import SECONDS_IN

_MOST_PANELS = 4
_MOST_IN_A_PANEL = 8


def chart_data(part: Part) -> ChartData | None:
    """Returns what the part's chart plots, if it has one."""
    if not (part.chart and part.result):
        return None
    spec, language = part.chart, part.chart.language
    table = Columns(detail_rows(part.result, part.formats), part.formats)
    headings = [heading(name) for name in part.result.columns]
    groups = _panel_columns(table, spec)
    spec = spec.model_copy(update={"y": [index for group in groups for index in group]})
    data, notes = (
        _scatter(table, spec, headings) if spec.kind == "scatter" else _plot(table, spec, headings, groups)
    )

    count = len(part.result.rows)
    if part.result.truncated:
        notes.append(say("truncated", language, count=count))
    elif part.is_limited and not re.search(rf"\b{count}\b", f"{part.title} {part.scope}", re.ASCII):
        notes.append(say("limited", language, count=count))
    drawn = spec.x + spec.y + spec.series
    if left := [
        headings[n] for n, form in enumerate(part.formats) if form.role == "measure" and n not in drawn
    ]:
        notes.append(say("not drawn", language, names=listed(left, language)))
    if part.last_period_is_partial:
        is_last = bool(spec.over_time and data.axis.positions) and (
            bool(data.axis.moments) or _ends_latest(data)
        )
        period = period_name(data.axis, -1, language) if is_last else ""
        notes.append(say("partial" if is_last else "partial unnamed", language, period=period))
        data = replace(data, ends_partial=is_last)
    scope = part.scope if part.scope.casefold() not in part.title.casefold() else ""
    return replace(
        data,
        title=part.title or data.title,
        subtitle=" · ".join(filter(None, [scope, *notes])),
        panels=[_in_readable_unit(panel, language) for panel in data.panels],
        language=language,
        is_whole=spec.is_whole and not (part.is_limited or part.result.truncated),
    )


def _ends_latest(data: ChartData) -> bool:
    """Whether the axis names its years. On a cycle such as the months alone, the latest may be anywhere."""
    return bool(re.search(r"(19|20)\d\d|FY", data.labels[-1]))


def _panel_columns(table: Columns, spec: ChartSpec) -> list[list[int]]:
    """Returns the measures of each panel."""
    if spec.series:
        return [[index] for index in spec.y[:_MOST_PANELS]]
    groups = table.panels(spec.y) if spec.x and spec.kind in ("line", "bar") else [spec.y]
    return [group[: _MOST_IN_A_PANEL if spec.x else 20] for group in groups[:_MOST_PANELS]]


def _plot(
    table: Columns, spec: ChartSpec, headings: list[str], groups: list[list[int]]
) -> tuple[ChartData, list[str]]:
    language, notes = spec.language, []
    if spec.over_time:
        dated = [row for row in table.rows if all(row[index] is not None for index in spec.x)]
        notes += [say("undated", language)] if len(dated) < len(table.rows) else []
        table = replace(table, rows=dated)
    grid = pivot(table, spec, headings)
    trimmer = Trimmer(table, spec, grid.axis, grid.measures, notes)
    grid = trimmer.trim(max(map(len, groups)))
    notes += [say("skips", language)] if grid.axis.skips else []
    panels = [
        Panel(
            _names(headings, group, language),
            max((table.formats[index] for index in group), key=lambda form: form.places),
            {name: values for index in group for name, values in grid.measures.get(index, {}).items()},
        )
        for group in groups
    ]
    title = _names(headings, spec.y, language)
    if spec.x:
        by = listed([mid_sentence(headings[index]) for index in spec.x + spec.series], language)
        title = say("by", language, measures=title, groups=by)
    return ChartData(spec.kind, title, "", grid.axis, panels, has_others=trimmer.has_others), notes


def _scatter(table: Columns, spec: ChartSpec, headings: list[str]) -> tuple[ChartData, list[str]]:
    x, y, formats = spec.x[0], spec.y[0], table.formats
    rows = [
        row for row in table.rows if not math.isnan(amount(formats[x], row[x]) + amount(formats[y], row[y]))
    ]
    notes = [say("unplaced", spec.language)] if len(rows) < len(table.rows) else []
    across, up = (
        Panel(headings[n], formats[n], {headings[n]: replace(table, rows=rows).amounts(n)}) for n in (x, y)
    )
    across = _in_readable_unit(across, spec.language)
    axis = Axis(
        [f"{value:.15g}" for value in across.values], across.values, title=across.title, form=across.form
    )
    naming = [index for index, form in enumerate(formats) if form.role in ("label", "time")][:1]
    names = [label(table, row, naming, spec) for row in rows] if naming else []
    title = say("against", spec.language, y=headings[y], x=mid_sentence(headings[x]))
    return ChartData("scatter", title, "", axis, [up], point_names=names), notes


def _names(headings: list[str], columns: list[int], language: Language) -> str:
    first, *rest = (headings[index] for index in columns)
    return listed([first, *map(mid_sentence, rest)], language)


def _in_readable_unit(panel: Panel, language: Language) -> Panel:
    """Converts intervals from seconds to the unit that suits the longest."""
    if panel.form.kind != "interval":
        return panel
    longest = max(map(abs, panel.values), default=0)
    unit = next((unit for unit, size in SECONDS_IN.items() if longest >= 2 * size), "second")
    series = {name: [value / SECONDS_IN[unit] for value in values] for name, values in panel.series.items()}
    return Panel(panel.title, Format(kind="duration", places=1, suffix=say(unit, language)), series)
