"""Draws level bars, one row a category, with a panel beside each other for each unit."""

import math
from dataclasses import dataclass

from agent_core.present.charts.data import ChartData, Panel, present
from agent_core.present.charts.drawing.canvas import Box, Canvas
from agent_core.present.charts.drawing.columns import bar_colour, label_inside, totals
from agent_core.present.charts.drawing.header import draw_legend
from agent_core.present.charts.drawing.numbers import short_text, value_text
from agent_core.present.charts.drawing.plot import panel_colours
from agent_core.present.charts.drawing.style import (
    BOTTOM,
    FAINT,
    GREY,
    LABEL,
    MARGIN,
    RIGHT,
    SMALL_STRONG,
    Colour,
    Font,
)
from agent_core.present.charts.drawing.text import fit_all, widest, wrap
from agent_core.types.format import NULL

_PANEL_GAP = 20
_NAME_HEIGHT = 30


@dataclass(frozen=True)
class _Rows:
    """Where the bars go: each row's middle, and how thick one bar is."""

    middles: list[float]
    thickness: float
    font: Font


def draw_bars(canvas: Canvas, data: ChartData, top: float) -> None:
    palettes = panel_colours(data)
    most = max(len(panel.series) for panel in data.panels)
    if most > 1:
        pairs = zip(data.panels, palettes, strict=True)
        keys = {
            name: colour
            for panel, palette in pairs
            for name, colour in zip(panel.series, palette, strict=True)
        }
        top = draw_legend(canvas, list(keys), list(keys.values()), top)
    bars = 1 if data.kind == "stacked" else most
    count = len(data.panels)
    name_room = {1: 300, 2: 240}.get(count, 170)
    titles_height = 0 if count == 1 else 58
    room = (BOTTOM - top - titles_height) / len(data.labels)
    # Long names go above their bars, where they have the whole width.
    is_above = widest(data.labels, LABEL) > name_room and room >= _NAME_HEIGHT + 24 * bars + 10
    font = Font(min(LABEL.size, int(room / bars) - 4))
    names = fit_all(data.labels, font, RIGHT - MARGIN if is_above else name_room)
    left = MARGIN if is_above else MARGIN + widest(names, font) + 14
    panel_width = (RIGHT - left + _PANEL_GAP) / count
    lefts = [left + number * panel_width for number in range(count)]
    if count > 1:
        top = _draw_titles(canvas, data, lefts, panel_width - _PANEL_GAP, top)

    above = _NAME_HEIGHT if is_above else 0
    height = min(room, above + (26 * bars + 14 if is_above or bars > 1 else 56 if len(names) <= 6 else 46))
    thickness = (
        min(38, (height - above) * 0.74) if bars == 1 else max(font.height, (height - above - 14) / bars)
    )
    middles = [top + number * height + above + thickness * bars / 2 for number in range(len(names))]
    rows = _Rows(middles, thickness, Font(min(SMALL_STRONG.size, font.size), bold=bars == 1))
    for name, middle in zip(names, middles, strict=True):
        if is_above:
            canvas.text((MARGIN, middle - thickness * bars / 2 - 16), name, font)
        else:
            canvas.text((left - 14, middle), name, font, align="right")
    for panel, palette, start in zip(data.panels, palettes, lefts, strict=True):
        draw_panel = _draw_stacks if data.kind == "stacked" else _draw_groups
        draw_panel(canvas, data, panel, palette, rows, start, start + panel_width - _PANEL_GAP)


def _draw_titles(canvas: Canvas, data: ChartData, lefts: list[float], room: float, top: float) -> float:
    titles = [wrap(panel.title, SMALL_STRONG, room, 2) for panel in data.panels]
    bottom = top + max(map(len, titles)) * SMALL_STRONG.height
    for lines, left in zip(titles, lefts, strict=True):
        for number, line in enumerate(reversed(lines)):
            canvas.text((left, bottom - (number + 0.5) * SMALL_STRONG.height), line, SMALL_STRONG, FAINT)
    return bottom + 6


def _texts(data: ChartData, panel: Panel, values: list[float], font: Font, room: float) -> list[str]:
    """Returns the values as fully as leaves the bars half the room."""
    largest = max(map(abs, present(values)), default=0)
    texts = [value_text(value, panel.form, data.language, largest) or NULL for value in values]
    if widest(texts, font) > room / 2:
        texts = [short_text(value, panel.form, data.language) or NULL for value in values]
    return fit_all(texts, font, room - 12)


def _draw_groups(
    canvas: Canvas,
    data: ChartData,
    panel: Panel,
    palette: list[Colour],
    rows: _Rows,
    left: float,
    right: float,
) -> None:
    """Each value is written to the right of its bar or, if it is negative, of the zero line."""
    values = [value for series in panel.series.values() for value in series]
    texts = _texts(data, panel, values, rows.font, right - left)
    low, high = min([0, *panel.values]), max([0, *panel.values])
    scale = (right - left - widest(texts, rows.font) - 10) / (high - low or 1)
    zero, count = left - low * scale, len(panel.series)
    if low < 0:
        reach = rows.thickness * count / 2 + 2
        for middle in rows.middles:
            canvas.rectangle(Box(zero - 1, middle - reach, zero + 1, middle + reach), GREY)
    for index, (value, text) in enumerate(zip(values, texts, strict=True)):
        number, point = divmod(index, len(rows.middles))
        top = rows.middles[point] + (number - count / 2) * rows.thickness
        length = 0 if math.isnan(value) else value * scale
        if length:
            box = Box(zero, top, zero + length, top + rows.thickness - (2 if count > 1 else 0))
            canvas.rectangle(box, bar_colour(data, value, palette[number]))
        canvas.text((zero + max(length, 0) + 8, top + rows.thickness / 2), text, rows.font)


def _draw_stacks(
    canvas: Canvas,
    data: ChartData,
    panel: Panel,
    palette: list[Colour],
    rows: _Rows,
    left: float,
    right: float,
) -> None:
    sums = totals(panel)
    texts = _texts(data, panel, sums, rows.font, right - left) if data.is_whole else [""] * len(sums)
    scale = (right - left - widest(texts, rows.font) - 10) / (max(present(sums), default=0) or 1)
    for point, middle in enumerate(rows.middles):
        start = left
        for values, colour in zip(panel.series.values(), palette, strict=True):
            if values[point] > 0:
                end = start + values[point] * scale
                box = Box(
                    start, middle - rows.thickness / 2, max(start, end - 1), middle + rows.thickness / 2
                )
                canvas.rectangle(box, colour)
                label_inside(canvas, box, short_text(values[point], panel.form, data.language))
                start = end
        canvas.text((start + 8, middle), texts[point], rows.font)
