"""Draws a pie as a ring around its total, with each slice's name, value and share beside it."""

from agent_core.present.charts.data import ChartData
from agent_core.present.charts.drawing.canvas import Box, Canvas
from agent_core.present.charts.drawing.numbers import value_text
from agent_core.present.charts.drawing.style import FAINT, LABEL, MARGIN, RIGHT, SMALL, STRONG, TITLE, colours
from agent_core.present.charts.drawing.text import fit, fit_all, widest
from agent_core.present.messages import Messages

_SIZE = 320
_HOLE = 0.6
_ROW = 64


def draw_pie(canvas: Canvas, data: ChartData, top: float) -> None:
    (panel,) = data.panels
    values, total = panel.values, sum(panel.values)
    palette = colours(len(values), has_others=data.has_others)
    is_share = panel.form.is_percentage
    middle = top + max(_SIZE, _ROW * len(values)) / 2
    ring = Box(MARGIN, middle - _SIZE / 2, MARGIN + _SIZE, middle + _SIZE / 2)
    canvas.ring(ring, _HOLE, zip((value / total for value in values), palette, strict=True))
    if not is_share:
        text, centre = value_text(total, panel.form, data.language), MARGIN + _SIZE / 2
        font = TITLE if widest([text], TITLE) < _SIZE * _HOLE - 20 else SMALL
        canvas.text((centre, middle - 12), fit(text, font, _SIZE * _HOLE), font, align="centre")
        canvas.text((centre, middle + 22), Messages(data.language)("chart.total"), SMALL, FAINT, "centre")

    shares = [panel.form.show(value) if is_share else _percent(value / total) for value in values]
    left = ring.right + 66
    names = fit_all(data.labels, LABEL, RIGHT - left - widest(shares, STRONG) - 14)
    for number, (name, value, share, colour) in enumerate(zip(names, values, shares, palette, strict=True)):
        y = middle + (number - len(values) / 2) * _ROW + (_ROW / 2 if is_share else 18)
        canvas.rectangle(Box(left - 30, y - 10, left - 10, y + 10), colour)
        canvas.text((left, y), name, LABEL)
        canvas.text((RIGHT, y), share, STRONG, align="right")
        if not is_share:
            canvas.text(
                (left, y + 26), value_text(value, panel.form, data.language, max(values)), SMALL, FAINT
            )


def _percent(share: float) -> str:
    """A sliver is never shown as nothing, nor the rest as everything."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"
