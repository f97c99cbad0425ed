"""Draws the title, the subtitle and legends. Each function returns where the space below it starts."""

from agent_core.present.charts.data import ChartData
from agent_core.present.charts.drawing.canvas import Box, Canvas
from agent_core.present.charts.drawing.style import FAINT, MARGIN, RIGHT, SMALL, TITLE, Colour
from agent_core.present.charts.drawing.text import fit_all, widest, width, wrap

_ROOM = RIGHT - MARGIN
_KEY = 26
_GAP = 24


def draw_header(canvas: Canvas, data: ChartData) -> float:
    top = float(MARGIN)
    for line in wrap(data.title, TITLE, _ROOM, 2):
        top = canvas.text((MARGIN, top + TITLE.height / 2), line, TITLE).bottom + 4
    for line in _subtitle_lines(data.subtitle):
        top = canvas.text((MARGIN, top + SMALL.height / 2), line, SMALL, FAINT).bottom + 3
    return top + 18


def draw_legend(canvas: Canvas, names: list[str], colours: list[Colour], top: float) -> float:
    """Lists the series in rows. One series needs no legend."""
    if len(names) < 2:
        return top
    is_crowded = len(names) > 4 and widest(names, SMALL) * len(names) > 2 * _ROOM
    left = float(MARGIN)
    for name, colour in zip(
        fit_all(names, SMALL, _ROOM / (3 if is_crowded else 2) - _KEY - _GAP), colours, strict=True
    ):
        if left + _KEY + width(name, SMALL) > RIGHT:
            left, top = MARGIN, top + 30
        canvas.rectangle(Box(left, top + 4, left + 18, top + 22), colour)
        left = canvas.text((left + _KEY, top + 13), name, SMALL).right + _GAP
    return top + 40


def _subtitle_lines(subtitle: str) -> list[str]:
    """Breaks between phrases where it can. Each has its own lines, so a long filter never pushes out a caveat."""
    lines: list[str] = []
    for phrase in filter(None, subtitle.split(" · ")):
        if lines and width(joined := f"{lines[-1]} · {phrase[:200]}", SMALL) <= _ROOM:
            lines[-1] = joined
        else:
            lines += wrap(phrase, SMALL, _ROOM, 1 if len(lines) > 3 else 2)
    return lines
