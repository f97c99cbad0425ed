"""Writes a chart's title and subtitle, which must stand alone when the picture is passed on."""

import re
from dataclasses import replace

from agent_core.present.charts.columns import Columns
from agent_core.present.charts.data import Axis, ChartData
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
    undrawn = [headings[index] for index in table.measures if index not in drawn]
    partial = _partial_points(data.axis, part, spec)
    phrases = [
        _span(data.axis, say) if not _YEAR.search(part.title + part.scope) else "",
        part.scope if part.scope.casefold() not in part.title.casefold() else "",
        *notes,
        _cut(part, spec, say),
        say("chart.not_drawn", names=say.join(undrawn)) if undrawn else "",
        *_incomplete(data.axis, partial, part, say),
    ]
    title = part.title or _title(spec, headings, say)
    return replace(data, title=title, subtitle=" · ".join(filter(None, phrases)), partial=partial)


def _title(spec: ChartSpec, headings: list[str], say: Messages) -> str:
    measures, labels = (
        say.join([mid_sentence(headings[index]) for index in columns])
        for columns in (spec.y, spec.x + spec.series)
    )
    return capitalize(say("title", measures=measures, labels=labels) if labels else measures)


def _span(axis: Axis, say: Messages) -> str:
    if len(axis.moments) < 3:
        return ""
    first, last = (point_name(axis, point, say.language) for point in (0, -1))
    return say("period.short_range", first=first, last=last)


def _cut(part: Part, spec: ChartSpec, say: Messages) -> str:
    """Says that a cap or the query's own LIMIT left rows out, unless the title or the scope does."""
    assert part.result
    count = f"{len(part.result.rows):,}"
    if part.result.truncated:
        return say("chart.truncated", count=count)
    if not part.is_limited or re.search(rf"\b{count}\b", f"{part.title} {part.scope}", re.ASCII):
        return ""
    return say("chart.limited_top" if spec.is_top else "chart.limited", count=count)


def _partial_points(axis: Axis, part: Part, spec: ChartSpec) -> list[int]:
    """Returns the points whose periods the rows cover only in part."""
    if not spec.over_time:
        return []
    starts = [moment.date() for moment in axis.moments[:2]]
    starts_late = bool(spec.first_day and len(starts) == 2 and starts[0] < spec.first_day < starts[1])
    # On a cycle, such as the months with no year, the latest period may be anywhere.
    ends_early = part.last_period_is_partial and bool(axis.moments or _YEAR.search(axis.labels[-1]))
    return sorted(
        {point for point, is_cut in ((0, starts_late), (len(axis.labels) - 1, ends_early)) if is_cut}
    )


def _incomplete(axis: Axis, partial: list[int], part: Part, say: Messages) -> list[str]:
    if len(partial) > 1:
        return [say("chart.both_partial")]
    names = [point_name(axis, point, say.language) for point in partial]
    names = [say("date.week_of", day=name) if axis.grain == "week" else name for name in names]
    phrases = [capitalize(say("chart.partial", period=name)) for name in names]
    is_unmarked = part.last_period_is_partial and len(axis.labels) - 1 not in partial
    return [*phrases, say("chart.latest_partial")] if is_unmarked else phrases
