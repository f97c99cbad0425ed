"""Draws one measure against another, and names the points that stand out."""

import math

from agent_core.present.charts.data import ChartData
from agent_core.present.charts.drawing.canvas import Box, Canvas, Point, text_box
from agent_core.present.charts.drawing.numbers import Scale, tick_texts
from agent_core.present.charts.drawing.plot import Plot, draw_grid
from agent_core.present.charts.drawing.style import (
    CELL,
    COLOURS,
    FAINT,
    GRID,
    MARGIN,
    RIGHT,
    SMALL,
    SMALL_STRONG,
)
from agent_core.present.charts.drawing.text import fit, widest

_HEIGHT = 440
_MOST_NAMED = 12


def draw_scatter(canvas: Canvas, data: ChartData, top: float) -> None:
    (panel,) = data.panels
    across, up = (Scale.of(values, 5, from_zero=False) for values in (data.axis.positions, panel.values))
    texts = tick_texts(up.ticks, panel.form, data.language)
    top = canvas.text(
        (MARGIN, top + 13), fit(panel.title, SMALL_STRONG, RIGHT - MARGIN), SMALL_STRONG, FAINT
    ).bottom
    box = Box(MARGIN + widest(texts, SMALL) + 12, top + 26, RIGHT - 14, top + 26 + _HEIGHT)
    plot = Plot(panel, box, up, COLOURS[:1])

    def x(value: float) -> float:
        return box.left + across.share(value) * (box.right - box.left)

    for tick in across.ticks:
        canvas.rectangle(Box(x(tick) - 1, box.top, x(tick) + 1, box.bottom), GRID)
    draw_grid(canvas, plot, texts)
    for tick, text in zip(
        across.ticks, tick_texts(across.ticks, data.axis.form or panel.form, data.language), strict=True
    ):
        if canvas.is_free(text_box((x(tick), box.bottom + 27), text, SMALL, "centre")):
            canvas.text((x(tick), box.bottom + 27), text, SMALL, FAINT, "centre")
    title = fit(data.axis.title, SMALL_STRONG, RIGHT - MARGIN)
    canvas.text(((box.left + box.right) / 2, box.bottom + 58), title, SMALL_STRONG, FAINT, "centre")

    points = [(x(each), plot.y(value)) for each, value in zip(data.axis.positions, panel.values, strict=True)]
    radius, opacity = (8, 0.85) if len(points) <= 60 else (5, 0.5)
    for point in points:
        canvas.dot(point, radius, COLOURS[0], opacity)
    if data.point_names:
        _name_points(canvas, box, points, data.point_names)


def _name_points(canvas: Canvas, plot: Box, points: list[Point], names: list[str]) -> None:
    """Names those furthest from the middle, each only where no other point is as near to its name."""
    middle = [sum(each) / len(points) for each in zip(*points, strict=True)]
    order = sorted(range(len(points)), key=lambda index: -math.dist(points[index], middle))
    for index in order[: _MOST_NAMED if len(points) <= 60 else 4]:
        (x, y), name = points[index], fit(names[index], CELL, 220)
        half = widest([name], CELL) / 2
        for at in ((x + half + 13, y), (x - half - 13, y), (x, y - 23), (x, y + 23)):
            box = text_box(at, name, CELL, "centre")
            others = (Box(px - 14, py - 7, px + 14, py + 7) for px, py in points if (px, py) != (x, y))
            is_inside = plot.left <= at[0] - half and at[0] + half <= RIGHT and box.bottom <= plot.bottom + 12
            if is_inside and canvas.is_free(box) and not any(map(box.touches, others)):
                canvas.text(at, name, CELL, align="centre")
                break
