"""The frame that lines and columns share: panels one above another, over one axis."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent_core.present.charts.data import ChartData, Panel
from agent_core.present.charts.drawing.canvas import Box, Canvas, text_box
from agent_core.present.charts.drawing.header import draw_legend
from agent_core.present.charts.drawing.numbers import Scale, tick_texts
from agent_core.present.charts.drawing.style import (
    BOTTOM,
    FAINT,
    GREY,
    GRID,
    MARGIN,
    RIGHT,
    SMALL,
    STRONG,
    Colour,
    colours,
)
from agent_core.present.charts.drawing.text import fit, widest
from agent_core.present.charts.periods import tick_choices

_AXIS_HEIGHT = 66
_HEADROOM = 34
"""Above a plot, for its peak's label."""


@dataclass(frozen=True)
class Plot:
    """One panel's place in the picture."""

    panel: Panel
    box: Box
    scale: Scale
    colours: list[Colour]

    def y(self, value: float) -> float:
        return self.box.bottom - self.scale.share(value) * (self.box.bottom - self.box.top)


def panel_colours(data: ChartData) -> list[list[Colour]]:
    """Series of one name have one colour in every panel, and each measure has its own."""
    names = list(dict.fromkeys(name for panel in data.panels for name in panel.series))
    chosen = dict(zip(names, colours(len(names), has_others=data.has_others), strict=True))
    return [[chosen[name] for name in panel.series] for panel in data.panels]


def shares_series(data: ChartData) -> bool:
    """Whether one legend serves every panel."""
    return all(list(panel.series) == list(data.panels[0].series) for panel in data.panels)


def draw_plots(
    canvas: Canvas,
    data: ChartData,
    top: float,
    extents: list[list[float]],
    right: float,
    *,
    has_legend: bool = True,
) -> list[Plot]:
    """Draws each panel's title, legend and grid. `extents` holds the values that each scale must reach."""
    count, palettes = len(data.panels), panel_colours(data)
    if has_legend and shares_series(data):
        top = draw_legend(canvas, list(data.panels[0].series), palettes[0], top)
    most_ticks = {1: 5, 2: 4}.get(count, 2)
    scales = [Scale.of(values, most_ticks, from_zero=data.kind != "line") for values in extents]
    texts = [
        tick_texts(scale.ticks, each.form, data.language)
        for scale, each in zip(scales, data.panels, strict=True)
    ]
    left = MARGIN + max(widest(each, SMALL) for each in texts) + 12
    plots = []
    for number, (panel, scale, palette) in enumerate(zip(data.panels, scales, palettes, strict=True)):
        bottom = top + min({1: 420, 2: 290}.get(count, 240), (BOTTOM - _AXIS_HEIGHT - top) / (count - number))
        if has_legend and len(panel.series) > 1 and not shares_series(data):
            top = draw_legend(canvas, list(panel.series), palette, top) - 10
        elif count > 1:
            top = canvas.text((MARGIN, top + 14), fit(panel.title, STRONG, RIGHT - MARGIN), STRONG).bottom
        plot = Plot(panel, Box(left, min(top + _HEADROOM, bottom - 30), right, bottom), scale, palette)
        draw_grid(canvas, plot, texts[number])
        plots.append(plot)
        top = bottom + 30
    return plots


def draw_grid(canvas: Canvas, plot: Plot, texts: list[str]) -> None:
    for tick, text in zip(plot.scale.ticks, texts, strict=True):
        y = plot.y(tick)
        canvas.rectangle(Box(plot.box.left, y - 1, plot.box.right, y + 1), GRID if tick else GREY)
        at = plot.box.left - 12, y
        if canvas.is_free(text_box(at, text, SMALL, "right")):
            canvas.text(at, text, SMALL, FAINT, "right")


def spread(positions: list[float], left: float, right: float) -> list[float]:
    """Returns each position's x, with the first at `left` and the last at `right`."""
    first, span = positions[0], positions[-1] - positions[0]
    return [left + (right - left) * ((position - first) / span if span else 0.5) for position in positions]


def draw_axis(
    canvas: Canvas, data: ChartData, xs: list[float], top: float, *, has_marks: bool = False
) -> float:
    """Labels as many points as fit without touching. Returns where the space below starts."""

    def boxes(texts: Iterator[tuple[int, str]]) -> list[Box]:
        return [text_box((xs[point], 0), text, SMALL, "centre") for point, text in texts if text]

    for choice in tick_choices(data.axis, data.language):
        ticks = [tick._replace(text=fit(tick.text, SMALL, 220)) for tick in choice]
        rows = (
            boxes((tick.point, tick.text) for tick in ticks),
            boxes((tick.point, tick.under) for tick in ticks),
        )
        gap = 7 if len(ticks) == len(xs) else 18
        if not any(one.touches(other, gap) for row in rows for one, other in pairwise(row)):
            break
    bottom = top
    for point, text, under in ticks:
        if has_marks:
            canvas.rectangle(Box(xs[point] - 1, top, xs[point] + 1, top + 8), GREY)
        bottom = max(bottom, canvas.text((xs[point], top + 27), text, SMALL, FAINT, "centre").bottom)
        if under:
            bottom = canvas.text((xs[point], top + 53), under, SMALL, FAINT, "centre").bottom
    if data.axis.title:
        title = fit(data.axis.title, SMALL, RIGHT - MARGIN)
        bottom = canvas.text(((xs[0] + xs[-1]) / 2, bottom + 15), title, SMALL, FAINT, "centre").bottom
    return bottom
