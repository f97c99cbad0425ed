"""Draws lines, and labels their ends and their peak."""

import math
from itertools import groupby, pairwise

from agent_core.present.charts.data import ChartData, Panel, present
from agent_core.present.charts.drawing.canvas import Box, Canvas, Point, text_box
from agent_core.present.charts.drawing.numbers import SHORT_TICKS_FROM, short_text, value_text
from agent_core.present.charts.drawing.plot import Plot, draw_axis, draw_plots, spread
from agent_core.present.charts.drawing.style import RIGHT, SMALL_STRONG, WHITE, Colour
from agent_core.present.charts.drawing.text import widest
from agent_core.present.charts.periods import point_name
from agent_core.present.messages import Messages

_FONT = SMALL_STRONG
_WIDEST_END = 220
_MOST_DOTS = 32
_CROWDED = 0.08  # of the scale, which is a little more than one label's height
_Path = list[Point]


def draw_line(canvas: Canvas, data: ChartData, top: float) -> None:
    # Where they fit, names at the lines' ends read better than a legend.
    named = [_end_texts(data, panel, with_names=len(panel.series) > 1) for panel in data.panels]
    is_named = len(data.panels) == 1 and all(named[0]) and widest(named[0], _FONT) <= _WIDEST_END
    ends = named if is_named else [_end_texts(data, panel, with_names=False) for panel in data.panels]
    right = RIGHT - max(widest(texts, _FONT) for texts in ends) - 12
    plots = draw_plots(
        canvas, data, top, [each.values for each in data.panels], right, has_legend=not is_named
    )
    xs = spread(data.axis.positions, plots[0].box.left + 12, right - 2)
    draw_axis(canvas, data, xs, plots[-1].box.bottom, has_marks=True)
    for plot, texts in zip(plots, ends, strict=True):
        paths = []
        for (name, values), colour in reversed(
            list(zip(plot.panel.series.items(), plot.colours, strict=True))
        ):
            points = [(x, plot.y(value)) for x, value in zip(xs, values, strict=True)]
            paths += _draw_series(canvas, points, colour, data.partial_in(name))
        _label_ends(canvas, plot, texts)
        _label_points(canvas, data, plot, xs, paths)


def _end_texts(data: ChartData, panel: Panel, *, with_names: bool) -> list[str]:
    """Returns the label of each line that reaches the last point, and "" for the others or if they would crowd.

    An incomplete period's figure is marked as such on a lone line, and left off the others.
    """
    if _are_ends_crowded(panel, len(data.panels)):
        return [""] * len(panel.series)
    texts = []
    for name, values in panel.series.items():
        text = _text(data, panel, values[-1])
        if text and len(values) - 1 in data.partial_in(name):
            marked = Messages(data.language)("chart.partial_value", value=text)
            texts.append(name if with_names else marked if len(panel.series) == 1 else "")
        else:
            texts.append(f"{name} {text}" if with_names and text else text)
    return texts


def _are_ends_crowded(panel: Panel, panel_count: int) -> bool:
    """Whether three lines end so close together that their labels would drift from their points."""
    ends = sorted(present([values[-1] for values in panel.series.values()]))
    span = max([0, *panel.values]) - min([0, *panel.values])
    return any(high - low < span * _CROWDED * panel_count for low, high in zip(ends, ends[2:], strict=False))


def _text(data: ChartData, panel: Panel, value: float) -> str:
    """Shortens a value wherever the scale's ticks are short."""
    largest = max(map(abs, panel.values), default=0)
    if largest >= SHORT_TICKS_FROM and abs(value) >= 1000:
        return short_text(value, panel.form, data.language)
    return value_text(value, panel.form, data.language, largest)


def _draw_series(canvas: Canvas, points: _Path, colour: Colour, partial: list[int]) -> list[_Path]:
    """Draws a line that breaks at each gap, and is dashed to an incomplete period. Returns its stretches."""
    stretches = _stretches(points)
    solid = _stretches([each for point, each in enumerate(points) if point not in partial])
    steps = (each for point in partial for each in _stretches(points[max(0, point - 1) : point + 2]))
    dashes = [dash for step in steps if len(step) > 1 for dash in _dashes(step[0], step[1])]
    is_dense = len(points) > 120
    canvas.lines([*solid, *dashes], 2.4 if is_dense else 4, colour)
    for path in solid:
        for each in path if len(points) <= _MOST_DOTS or len(path) == 1 else []:
            canvas.dot(each, 3 if is_dense else 5, colour)
    if stretches:
        canvas.dot(stretches[-1][-1], 6, colour)
    for point in partial:
        if not math.isnan(points[point][1]):
            canvas.dot(points[point], 8, colour)
            canvas.dot(points[point], 5, WHITE)
    return stretches


def _stretches(points: _Path) -> list[_Path]:
    return [list(run) for is_gap, run in groupby(points, lambda point: math.isnan(point[1])) if not is_gap]


def _dashes(start: Point, end: Point) -> list[_Path]:
    steps = 2 * max(1, round(math.dist(start, end) / 16)) + 1
    marks = [
        (start[0] + (end[0] - start[0]) * n / steps, start[1] + (end[1] - start[1]) * n / steps)
        for n in range(steps + 1)
    ]
    return [marks[n : n + 2] for n in range(0, steps, 2)]


def _label_ends(canvas: Canvas, plot: Plot, texts: list[str]) -> None:
    """Writes the last values beside the plot, moved apart where they would touch."""
    lines = zip(plot.panel.series.values(), texts, plot.colours, strict=True)
    ends = sorted((plot.y(values[-1]), text, colour) for values, text, colour in lines if text)
    ys = [y for y, _, _ in ends]
    for index in range(1, len(ys)):
        ys[index] = max(ys[index], ys[index - 1] + _FONT.height)
    lowest = plot.box.bottom
    for y, (_, text, colour) in reversed(list(zip(ys, ends, strict=True))):
        at = plot.box.right + 12, min(y, lowest)
        if at[1] > plot.box.top - _FONT.height and canvas.is_free(text_box(at, text, _FONT)):
            canvas.text(at, text, _FONT, colour)
        lowest = at[1] - _FONT.height - 0.01


def _label_points(canvas: Canvas, data: ChartData, plot: Plot, xs: list[float], paths: list[_Path]) -> None:
    """Labels the peak, the last complete point before the end, and a lone line's start, where there is room."""
    peak = max(plot.panel.values, default=math.nan)
    is_peak_labelled = len(set(plot.panel.values)) == 1
    for (name, values), colour in zip(plot.panel.series.items(), plot.colours, strict=True):
        points = [
            n for n, value in enumerate(values) if not math.isnan(value) and n not in data.partial_in(name)
        ]
        wanted = points[-1:] if len(plot.panel.series) <= 2 or math.isnan(values[-1]) else []
        wanted += points[:1] if len(plot.panel.series) == 1 else []
        if not is_peak_labelled and peak in present(values):
            wanted.insert(0, values.index(peak))
            is_peak_labelled = True
        for point in dict.fromkeys(each for each in wanted if each < len(xs) - 1):
            text = _text(data, plot.panel, values[point])
            if values[point] == peak and len(xs) > 14:  # the axis can't name every point
                text += f" · {point_name(data.axis, point, data.language)[:30]}"
            at = xs[point], plot.y(values[point])
            if _write_near(canvas, plot, at, text, colour, paths) and point not in data.partial:
                canvas.dot(at, 6, colour)


def _write_near(canvas: Canvas, plot: Plot, at: Point, text: str, colour: Colour, paths: list[_Path]) -> bool:
    length = widest([text], _FONT)
    for rise in (-22, 24, -36, 38):
        for shift in (0.5, 0.1, 0.9):
            left = max(plot.box.left, min(at[0] - length * shift, plot.box.right - length))
            box = text_box((left, at[1] + rise), text, _FONT)
            is_inside = plot.box.top - 36 <= box.top and box.bottom <= plot.box.bottom
            if is_inside and canvas.is_free(box) and not any(_crosses(path, box) for path in paths):
                canvas.rectangle(Box(box.left - 3, box.top + 3, box.right + 3, box.bottom - 3), WHITE)
                canvas.text((left, at[1] + rise), text, _FONT, colour)
                return True
    return False


def _crosses(path: _Path, box: Box) -> bool:
    left, right = box.left - 5, box.right + 5
    for (x0, y0), (x1, y1) in pairwise([path[0], *path]):
        if x1 >= left and x0 <= right:
            slope = (y1 - y0) / (x1 - x0) if x1 > x0 else 0
            ys = y0 + slope * (max(x0, left) - x0), y1 - slope * (x1 - min(x1, right))
            if min(ys) < box.bottom + 2 and max(ys) > box.top - 2:
                return True
    return False
