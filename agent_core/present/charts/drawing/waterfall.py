"""Draws a waterfall: a level bar for the start, one for each step from it, and one for the end."""

from itertools import accumulate, pairwise

from agent_core.present.charts.data import ChartData
from agent_core.present.charts.drawing.canvas import Box, Canvas
from agent_core.present.charts.drawing.numbers import short_text
from agent_core.present.charts.drawing.style import (
    COLOURS,
    GREY,
    LABEL,
    MARGIN,
    NEGATIVE,
    RIGHT,
    STRONG,
    WHITE,
)
from agent_core.present.charts.drawing.text import fit, widest
from agent_core.types.format import Format

_NAME_HEIGHT = 34
_THICKNESS = 36
_GAP = 16
_SMALLEST_SPAN = 0.2
"""If the steps span less of the level than this, the ends' bars are broken so that the steps can be seen."""


def draw_waterfall(canvas: Canvas, data: ChartData, top: float) -> None:
    (panel,) = data.panels
    start, *steps, end = panel.values
    levels = list(accumulate(steps, initial=start))
    low, high = min(levels), max(levels)
    is_broken = low > 0 and 0 < high - low < _SMALLEST_SPAN * high
    origin = low - (high - low) if is_broken else 0
    low, high = min(low, origin), max(high, origin)
    texts = _texts(data, start, steps, end)
    scale = (RIGHT - MARGIN - widest(texts, STRONG) - 10) / (high - low or 1)
    spans = [(origin, start), *pairwise(levels), (origin, end)]
    colours = [GREY, *(NEGATIVE if step < 0 else COLOURS[0] for step in steps), GREY]
    for index, (name, span, colour, text) in enumerate(zip(data.labels, spans, colours, texts, strict=True)):
        canvas.text((MARGIN, top + _NAME_HEIGHT / 2), fit(name, LABEL, RIGHT - MARGIN), LABEL)
        top += _NAME_HEIGHT
        left, right = sorted(MARGIN + (level - low) * scale for level in span)
        canvas.rectangle(Box(left, top, max(right, left + 2), top + _THICKNESS), colour)
        if is_broken and index in (0, len(spans) - 1):
            canvas.lines(
                [[(left + x + 10, top - 1), (left + x, top + _THICKNESS + 1)] for x in (24, 36)], 5, WHITE
            )
        canvas.text((right + 10, top + _THICKNESS / 2), text, STRONG)
        top += _THICKNESS + _GAP


def _texts(data: ChartData, start: float, steps: list[float], end: float) -> list[str]:
    """Returns each bar's figure, with enough digits for the reader to add them up."""
    assert data.axis.form
    largest = max(abs(start), abs(end))

    def written(value: float, form: Format) -> str:
        if largest >= 1e7:
            return short_text(value, form, data.language, 4)
        return form.model_copy(update={"places": 0} if largest >= 1000 else {}).show(value)

    moves = [("+" if step > 0 else "") + written(step, data.panels[0].form) for step in steps]
    return [written(start, data.axis.form), *moves, written(end, data.axis.form)]
