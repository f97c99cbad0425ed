"""Draws upright bars along time or a numbered axis, side by side or stacked."""

import math
from itertools import pairwise

from agent_core.present.charts.data import ChartData, Panel, present
from agent_core.present.charts.drawing.canvas import Box, Canvas, Point, text_box
from agent_core.present.charts.drawing.numbers import short_text, value_text
from agent_core.present.charts.drawing.plot import Plot, draw_axis, draw_plots, spread
from agent_core.present.charts.drawing.style import (
    CELL,
    NEGATIVE,
    RIGHT,
    SMALL_STRONG,
    WHITE,
    Colour,
    Font,
    tint,
)
from agent_core.present.charts.drawing.text import width

_WIDEST_BAR = 130
_MOST_LABELLED = 31


def draw_columns(canvas: Canvas, data: ChartData, top: float) -> None:
    is_stacked = data.kind == "stacked"
    extents = [_with_label_room(present(totals(each)) if is_stacked else each.values) for each in data.panels]
    plots = draw_plots(canvas, data, top, extents, RIGHT)
    count = len(data.labels)
    slot = (RIGHT - plots[0].box.left) / count
    xs = spread(list(range(count)), plots[0].box.left + slot / 2, RIGHT - slot / 2)
    draw_axis(canvas, data, xs, plots[-1].box.bottom, has_marks=count > 14)
    for plot in plots:
        tips = (_stack if is_stacked else _side_by_side)(canvas, data, plot, xs, slot)
        _label_tips(canvas, data, plot, sorted(tips))


def totals(panel: Panel) -> list[float]:
    """Returns the height of each stack, or NaN where it has no parts."""
    stacks = (present(list(values)) for values in zip(*panel.series.values(), strict=True))
    return [sum(parts) if parts else math.nan for parts in stacks]


def bar_colour(data: ChartData, value: float, colour: Colour) -> Colour:
    """Where there is only one series, its negative bars have a colour of their own."""
    return NEGATIVE if value < 0 and len(data.panels) == len(data.panels[0].series) == 1 else colour


def _with_label_room(values: list[float]) -> list[float]:
    """A negative bar's label hangs below it, so the scale must reach further."""
    low, high = min([0, *values]), max([0, *values])
    return [*values, low - 0.1 * (high - low)] if low < 0 else values


def _side_by_side(canvas: Canvas, data: ChartData, plot: Plot, xs: list[float], slot: float) -> list[Point]:
    """Returns each bar's x and value."""
    count = len(plot.panel.series)
    thickness = min(_WIDEST_BAR, slot * 0.76 / count)
    tips = []
    for number, ((name, values), colour) in enumerate(
        zip(plot.panel.series.items(), plot.colours, strict=True)
    ):
        for point, value in enumerate(values):
            if not math.isnan(value):
                left = xs[point] + (number - count / 2) * thickness
                box = Box(left, plot.y(value), left + thickness - (2 if thickness > 8 else 0), plot.y(0))
                if value:
                    fill = bar_colour(data, value, colour)
                    _draw_bar(canvas, box, fill, is_partial=point in data.partial_in(name))
                tips.append((left + thickness / 2, value))
    return tips


def _stack(canvas: Canvas, data: ChartData, plot: Plot, xs: list[float], slot: float) -> list[Point]:
    """Returns each stack's x and total, if it is a whole."""
    half = min(_WIDEST_BAR, slot * 0.76) / 2
    heights = [0.0] * len(xs)
    for values, colour in zip(plot.panel.series.values(), plot.colours, strict=True):
        for point, value in enumerate(values):
            if value > 0:
                box = Box(
                    xs[point] - half,
                    plot.y(heights[point] + value),
                    xs[point] + half,
                    plot.y(heights[point]) - 1,
                )
                is_partial = point in data.partial
                _draw_bar(canvas, box, colour, is_partial=is_partial)
                if not is_partial and half > 30:
                    label_inside(canvas, box, short_text(value, plot.panel.form, data.language))
                heights[point] += value
    return [
        each for each in zip(xs, totals(plot.panel), strict=True) if data.is_whole and not math.isnan(each[1])
    ]


def label_inside(canvas: Canvas, box: Box, text: str) -> None:
    """Writes on a part of a stack, if it has room."""
    if width(text, CELL) + 10 <= box.right - box.left and CELL.height + 2 <= box.bottom - box.top:
        canvas.text(((box.left + box.right) / 2, (box.top + box.bottom) / 2), text, CELL, WHITE, "centre")


def _draw_bar(canvas: Canvas, box: Box, colour: Colour, *, is_partial: bool) -> None:
    """An unfinished period's bar is pale, with an outline."""
    top, bottom = sorted((box.top, box.bottom))
    canvas.rectangle(box, colour)
    if is_partial:
        edge = 2 if min(box.right - box.left, bottom - top) > 8 else 0
        canvas.rectangle(Box(box.left + edge, top + edge, box.right - edge, bottom - edge), tint(colour, 0.3))


def _label_tips(canvas: Canvas, data: ChartData, plot: Plot, tips: list[Point]) -> None:
    """Labels every bar, as fully as fits. Failing that, only the highest."""
    form, language = plot.panel.form, data.language
    largest = max((abs(value) for _, value in tips), default=0)
    texts = [value_text(value, form, language, largest) for _, value in tips]
    choices: list[tuple[list[str], Font]] = []
    if len(tips) <= _MOST_LABELLED:
        shorter = ([short_text(value, form, language, digits) for _, value in tips] for digits in (3, 2))
        choices = [(texts, SMALL_STRONG), *((each, CELL) for each in (texts, *shorter))]

    spacing = min((later[0] - earlier[0] for earlier, later in pairwise(tips)), default=math.inf)

    def fits(texts: list[str], font: Font) -> bool:
        boxes = [text_box((x, 0), text, font, "centre") for (x, _), text in zip(tips, texts, strict=True)]
        # A label may overhang its bar into the gap, but not as far as the next bar.
        is_narrow = all(box.right - box.left <= 1.15 * spacing for box in boxes)
        return is_narrow and not any(one.touches(other, 6) for one, other in pairwise(boxes))

    peak = max(range(len(tips)), key=lambda index: tips[index][1], default=0)
    fallback = [text if index == peak and tips[index][1] > 0 else "" for index, text in enumerate(texts)]
    texts, font = next((each for each in choices if fits(*each)), (fallback, SMALL_STRONG))
    for (x, value), text in zip(tips, texts, strict=True):
        at = x, plot.y(value) + (17 if value < 0 else -16)
        box = text_box(at, text, font, "centre")
        if text and not any(box.touches(other) for _, other in canvas.written):
            canvas.rectangle(Box(box.left - 2, box.top + 3, box.right + 2, box.bottom - 3), WHITE)
            canvas.text(at, text, font, align="centre")
