"""Draws a chart with Pillow. Each kind has a module, which lays it out on a `Canvas`."""

from agent_core.present.charts.data import ChartData
from agent_core.present.charts.drawing.bars import draw_bars
from agent_core.present.charts.drawing.canvas import Canvas
from agent_core.present.charts.drawing.columns import draw_columns
from agent_core.present.charts.drawing.header import draw_header
from agent_core.present.charts.drawing.heatmap import draw_heatmap
from agent_core.present.charts.drawing.line import draw_line
from agent_core.present.charts.drawing.pie import draw_pie
from agent_core.present.charts.drawing.scatter import draw_scatter
from agent_core.present.charts.drawing.waterfall import draw_waterfall

_KINDS = {
    "line": draw_line,
    "pie": draw_pie,
    "scatter": draw_scatter,
    "heatmap": draw_heatmap,
    "waterfall": draw_waterfall,
}


def draw(data: ChartData) -> Canvas:
    canvas = Canvas()
    draw_kind = _KINDS.get(data.kind, draw_columns if data.axis.positions else draw_bars)
    draw_kind(canvas, data, draw_header(canvas, data))
    return canvas
