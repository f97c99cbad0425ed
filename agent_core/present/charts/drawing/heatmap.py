"""Draws a grid whose cells are darker for larger values. A cell with no value is left white."""

import math

from agent_core.present.charts.data import MOST_NAMES_ACROSS, ChartData
from agent_core.present.charts.drawing.canvas import Box, Canvas
from agent_core.present.charts.drawing.numbers import short_text, value_text
from agent_core.present.charts.drawing.plot import draw_axis
from agent_core.present.charts.drawing.style import (
    BOTTOM,
    CELL,
    COLOURS,
    FAINT,
    INK,
    MARGIN,
    NEGATIVE,
    RIGHT,
    SMALL,
    WHITE,
    Colour,
    Font,
    tint,
)
from agent_core.present.charts.drawing.text import fit_all, widest, width, wrap

_KEY_HEIGHT = 44
_FOOT = 112


def draw_heatmap(canvas: Canvas, data: ChartData, top: float) -> None:
    (panel,) = data.panels
    down, across, cells = list(panel.series), data.labels, list(panel.series.values())
    if not data.axis.positions and len(down) <= MOST_NAMES_ACROSS:
        down, across, cells = across, down, [list(row) for row in zip(*cells, strict=True)]
    left = MARGIN + min(190 if len(across) > 6 else 300, widest(down, SMALL)) + 12
    cell_width = (RIGHT - left) / len(across)
    xs = [left + (number + 0.5) * cell_width for number in range(len(across))]
    if not data.axis.positions:
        top = _draw_headings(canvas, across, xs, cell_width, top)
    height = min(52, (BOTTOM - (_FOOT if data.axis.positions else _KEY_HEIGHT) - top) / len(down))
    font = Font(min(SMALL.size, int(height) - 4))
    low, high = min(panel.values, default=0), max(panel.values, default=0)
    texts = _cell_texts(data, cell_width - 10) if height >= CELL.height else {}
    gap = 2 if cell_width > 14 else 1
    for number, (name, values) in enumerate(zip(fit_all(down, font, left - 12 - MARGIN), cells, strict=True)):
        y = top + (number + 0.5) * height
        canvas.text((left - 12, y), name, font, align="right")
        for point, (x, value) in enumerate(zip(xs, values, strict=True)):
            if not math.isnan(value):
                colour, strength = _shade(value, low, high)
                box = Box(x - cell_width / 2, y - height / 2, x + cell_width / 2 - gap, y + height / 2 - 2)
                is_partial = point in data.partial
                canvas.rectangle(
                    box, tint(FAINT, strength / 2 + 0.05) if is_partial else tint(colour, strength)
                )
                ink = WHITE if strength > 0.65 and not is_partial else INK
                canvas.text((x - 1, y), texts.get(value, ""), CELL, ink, "centre")
    bottom = top + len(down) * height
    if data.axis.positions:
        bottom = draw_axis(canvas, data, xs, bottom - 2, has_marks=len(xs) > 14)
    if not texts:
        _draw_key(canvas, data, low, high, bottom + 30)


def _shade(value: float, low: float, high: float) -> tuple[Colour, float]:
    """Returns a value's colour and its strength. Where there are negative values, zero is the palest."""
    share = abs(value) / max(-low, high) if low < 0 else (value - low) / (high - low) if high > low else 0.3
    return NEGATIVE if value < 0 else COLOURS[0], 0.1 + 0.9 * share


def _cell_texts(data: ChartData, room: float) -> dict[float, str]:
    """Returns each value's text, as fully as fits every cell, or nothing."""
    (panel,) = data.panels
    values, form = set(panel.values), panel.form
    largest = max(map(abs, values), default=0)
    for digits in (0, 3, 2) if room > 20 else ():
        texts = {}
        for value in sorted(values, key=abs, reverse=True):
            text = (
                short_text(value, form, data.language, digits)
                if digits
                else value_text(value, form, data.language, largest)
            )
            if width(text, CELL) > room:
                break
            texts[value] = text
        else:
            return texts
    return {}


def _draw_headings(canvas: Canvas, names: list[str], xs: list[float], room: float, top: float) -> float:
    """Writes the columns' names above them: level if they fit on two lines, and otherwise upright."""
    wrapped = [wrap(name, CELL, room - 8, 2) for name in names]
    if any("…" in line for lines in wrapped for line in lines) and room < 150:
        names = fit_all(names, CELL, 150)
        bottom = top + widest(names, CELL) + 2
        for name, x in zip(names, xs, strict=True):
            canvas.upright_text((x, bottom), name, CELL, INK)
        return bottom + 8
    bottom = top + max(map(len, wrapped)) * CELL.height
    for lines, x in zip(wrapped, xs, strict=True):
        for number, line in enumerate(reversed(lines)):
            canvas.text((x, bottom - (number + 0.5) * CELL.height), line, CELL, align="centre")
    return bottom + 8


def _draw_key(canvas: Canvas, data: ChartData, low: float, high: float, y: float) -> None:
    lowest, highest = (value_text(value, data.panels[0].form, data.language, high) for value in (low, high))
    right = canvas.text((RIGHT, y), highest, SMALL, FAINT, "right").left - 10
    steps, size = 12, 20
    left = right - steps * size
    for step in range(steps):
        colour = tint(*_shade(low + (high - low) * step / (steps - 1), low, high))
        canvas.rectangle(Box(left + step * size, y - 9, left + (step + 1) * size, y + 9), colour)
    canvas.text((left - 10, y), lowest, SMALL, FAINT, "right")
