"""Writes a chart's title and subtitle, which must stand alone when the picture is passed on."""

import re
from dataclasses import replace

from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import Axis, ChartData, present
from agent_core.present.charts.periods import point_name
from agent_core.present.formats import mid_sentence
from agent_core.present.messages import Messages, capitalize
from agent_core.types.answer import Part
from agent_core.types.chart import ChartSpec

_YEAR = re.compile(r"(19|20)\d\d|FY")


def caption(
    data: ChartData, notes: list[str], part: Part, spec: ChartSpec, table: Columns, headings: list[str]
) -> ChartData:
    """Returns the chart with its words. `notes` says what arranging it has left out."""
    say = Messages(spec.language)
    drawn = spec.x + spec.y + spec.series
    shares = [n for n in table.measures if table.formats[n].is_percentage and table.formats[n].additive]
    drawn += shares[:1] if spec.kind == "pie" else []  # a pie shows each row's share
    undrawn = [headings[index] for index in table.measures if index not in drawn]
    phrases = [
        _span(data.axis, say, is_daily=any(table.formats[n].is_single_day for n in spec.x))
        if not _YEAR.search(part.title + part.scope)
        else "",
        part.scope if part.scope.casefold() not in part.title.casefold() else "",
        *notes,
        _cut(part, spec, say),
        say("chart.not_drawn", names=say.join(undrawn)) if undrawn else "",
        *_incomplete(data, part, spec, say),
        *spec.caveats,
    ]
    title = part.title or _title(spec, headings, say)
    return replace(data, title=title, subtitle=" · ".join(filter(None, phrases)))


def _title(spec: ChartSpec, headings: list[str], say: Messages) -> str:
    measures, labels = (
        say.join([mid_sentence(headings[index]) for index in columns])
        for columns in (spec.y, spec.x + spec.series)
    )
    return capitalize(say("title", measures=measures, labels=labels) if labels else measures)


def _span(axis: Axis, say: Messages, *, is_daily: bool) -> str:
    if len(axis.moments) < 3:
        return ""
    first, last = (point_name(axis, point, say.language) for point in (0, -1))
    if axis.grain == "week" and not is_daily:
        last = say("date.week_of", day=last)
    return say("period.short_range", first=first, last=last)


def _cut(part: Part, spec: ChartSpec, say: Messages) -> str:
    """Says that a cap or the query's own LIMIT left rows out, unless the title or the scope does."""
    assert part.result
    count = f"{len(part.result.rows):,}"
    if part.result.truncated:
        return say("chart.truncated", count=count)
    if not part.is_limited or re.search(rf"\b{count}\b", f"{part.title} {part.scope}", re.ASCII):
        return ""
    end = "_top" if spec.is_top else "_bottom" if spec.is_bottom else ""
    return say(f"chart.limited{end}", count=count)


def _incomplete(data: ChartData, part: Part, spec: ChartSpec, say: Messages) -> list[str]:
    """Names the incomplete periods, and says where the data falls short if no point shows it."""
    axis, found, points = data.axis, part.completeness, data.partial
    phrases = [found.shortfall.rstrip(".。")] if found.uncovered or not points else []
    if not points:
        is_unmarked = any(index in found.partial for index in spec.y) and not spec.over_time
        key = "chart.some_partial" if is_unmarked else "chart.unfinished" if found.is_unfinished else ""
        return [*phrases, say(key) if key else ""]
    if len(points) > 1:
        is_both_ends = points == [0, len(axis.labels) - 1]
        return [*phrases, say("chart.both_partial" if is_both_ends else "chart.some_partial")]
    (point,) = points
    name = point_name(axis, point, say.language)
    name = say("date.week_of", day=name) if axis.grain == "week" else name
    drawn = [
        each for panel in data.panels for each, values in panel.series.items() if present([values[point]])
    ]
    cut = [each for each in drawn if point in data.partial_in(each)]
    if 0 < len(cut) < len(drawn) and not spec.series:
        name = say("aside", text=name, aside=say.join(cut))
    return [*phrases, capitalize(say("chart.partial", period=name))]
