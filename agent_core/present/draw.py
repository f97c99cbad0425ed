"""Draws a chart as a PNG. Not thread-safe, as matplotlib isn't."""

import io
import math
import unicodedata
import warnings
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from PIL import Image

from agent_core.common.text import CJK, clip
from agent_core.present.chart_data import ChartData
from agent_core.types.format import Format

# Within Teams' limit of 1024 pixels a side.
_WIDTH, _HEIGHT, _DPI = 1000, 560, 110
_CHARACTER_PIXELS = 8.6
_COLOURS = ["#2f6fde", "#e8833a", "#2a9d78", "#c9485b", "#8360c3", "#8c6d4f", "#d36fb1", "#7b8794"]
_INK, _FAINT, _GRID = "#1f2933", "#616e7c", "#e4e7eb"
_CJK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC"),
    *("Hiragino Sans GB", "Microsoft YaHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Arial Unicode MS"),
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a `$` in a label is a dollar
    "font.size": 10,
    "text.color": _INK,
    "axes.edgecolor": _GRID,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": _GRID,
    "xtick.color": _FAINT,
    "ytick.color": _FAINT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
}


def draw(data: ChartData) -> bytes:
    has_cjk = CJK.search("".join((data.title, *data.labels, *data.series)))
    fonts = ["DejaVu Sans", *(cjk_fonts() if has_cjk else ())]
    with matplotlib.rc_context(_STYLE | {"font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        ranking = data.kind == "bar" and not data.over_time
        height = _ranking_height(data) if ranking else _HEIGHT
        figure = Figure(figsize=(_WIDTH / _DPI, height / _DPI), dpi=_DPI)
        canvas = FigureCanvasAgg(figure)
        widest = max(_width(_label(each)) for each in data.labels) if ranking else 7 + len(data.form.suffix)
        left = 30 + _CHARACTER_PIXELS * widest
        legend_rows = math.ceil(len(data.series) / 4) if len(data.series) > 1 else 0
        top = 62 + 24 * legend_rows
        bottom = 62 if data.note else 42
        # Fixed margins: a layout engine would draw everything twice.
        axes = figure.add_axes(
            (left / _WIDTH, bottom / height, (_WIDTH - left - 50) / _WIDTH, 1 - (top + bottom) / height)
        )
        paint = _ranking if ranking else _PAINTERS[data.kind]
        paint(axes, data)
        figure.text(0.02, 1 - 34 / height, _label(data.title, 80), size=13)
        figure.text(0.02, 12 / height, data.note, size=9, color=_FAINT)
        if legend_rows:
            handles: Any = axes.containers or axes.lines
            names = [_label(name, 22) for name in data.series]
            figure.legend(handles, names, loc="upper left", bbox_to_anchor=(0.01, 1 - 40 / height), ncols=4)
        canvas.draw()  # type: ignore[no-untyped-call]
    png = io.BytesIO()
    pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    Image.frombuffer("RGBA", canvas.get_width_height(), pixels).convert("RGB").save(
        png, "PNG", compress_level=1
    )
    return png.getvalue()


@cache
def cjk_fonts() -> list[str]:
    """Returns the best installed font for Chinese, Japanese and Korean, as a list of at most one."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in _CJK_FONTS if name in installed][:1]


def _ranking_height(data: ChartData) -> int:
    row = 12 + 16 * len(data.series)
    return min(1000, max(320, 150 + len(data.labels) * row))


def _line(axes: Axes, data: ChartData) -> None:
    for values, colour in zip(data.series.values(), _COLOURS, strict=False):
        axes.plot(
            data.positions,
            values,
            color=colour,
            linewidth=2,
            marker="o",
            markersize=4 if len(values) <= 40 else 1,
        )
    everything = [value for values in data.series.values() for value in values if not math.isnan(value)]
    if everything and 0 < min(everything) < 0.7 * max(everything):
        axes.set_ylim(0, max(everything) * 1.06)
    _label_axes(axes, data)


def _columns(axes: Axes, data: ChartData) -> None:
    for number, (values, colour) in enumerate(zip(data.series.values(), _COLOURS, strict=False)):
        bars = axes.bar(_side_by_side(data, number), values, 0.75 / len(data.series), color=colour)
        if len(values) * len(data.series) <= 8:
            axes.bar_label(bars, _shown(values, data.form), padding=3, size=9)
    axes.margins(y=0.1)
    _label_axes(axes, data)


def _ranking(axes: Axes, data: ChartData) -> None:
    for number, (values, colour) in enumerate(zip(data.series.values(), _COLOURS, strict=False)):
        bars = axes.barh(_side_by_side(data, number), values, 0.75 / len(data.series), color=colour)
        axes.bar_label(bars, _shown(values, data.form), padding=4, size=9)
    # Plain text, since making ticks takes a third of the time.
    beside = axes.get_yaxis_transform()
    for position, label in zip(data.positions, data.labels, strict=True):
        axes.text(-0.008, position, _label(label), transform=beside, ha="right", va="center")
    axes.set_ylim(len(data.labels) - 0.5, -0.5)
    axes.margins(x=0.18)
    axes.set_axis_off()


def _pie(axes: Axes, data: ChartData) -> None:
    (values,) = data.series.values()
    axes.set_position((0.02, 0.06, 0.5, 0.8))
    slices = axes.pie(
        values, colors=_COLOURS, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"}
    )
    names = []
    for label, value in zip(data.labels, values, strict=True):
        share = "" if data.form.unit in ("share", "percent") else f" ({value / sum(values):.1%})"
        names.append(f"{_label(label, 24)}: {data.form.show(value)}{share}")
    axes.legend(slices[0], names, loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1)


def _scatter(axes: Axes, data: ChartData) -> None:
    (values,) = data.series.values()
    axes.scatter(data.positions, values, s=22, color=_COLOURS[0], alpha=0.6, linewidths=0)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _compact(value, Format(kind="number"))))
    _value_axis(axes, data.form)


_PAINTERS = {"line": _line, "bar": _columns, "pie": _pie, "scatter": _scatter}


def _label_axes(axes: Axes, data: ChartData) -> None:
    """Labels as many points as fit without touching."""
    labels = [_label(label, 20) for label in data.labels]
    span = data.positions[-1] - data.positions[0]
    room = span * (max(map(_width, labels)) + 3) * _CHARACTER_PIXELS / (_WIDTH - 200)
    ticks: dict[float, str] = {}
    for position, label in zip(data.positions, labels, strict=True):
        if not ticks or position - next(reversed(ticks)) >= room:
            ticks[position] = label
    axes.set_xticks(list(ticks), list(ticks.values()))
    _value_axis(axes, data.form)


def _value_axis(axes: Axes, form: Format) -> None:
    is_whole = form.unit in ("plain", "count") and not form.places
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_whole))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _compact(value, form)))
    axes.grid(axis="y")


def _side_by_side(data: ChartData, number: int) -> list[float]:
    shift = (number - (len(data.series) - 1) / 2) * 0.75 / len(data.series)
    return [position + shift for position in data.positions]


def _shown(values: list[float], form: Format) -> list[str]:
    return ["" if math.isnan(value) else form.show(value) for value in values]


def _compact(value: float, form: Format) -> str:
    """Returns a tick's label, such as `$1.5M`."""
    if form.unit == "share":
        return f"{value * 100:g}%"
    if form.unit == "percent":
        return f"{value:g}%"
    sign = "-" if value < 0 else ""
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "K")):
        if abs(value) >= size:
            return f"{sign}{form.symbol}{abs(value) / size:g}{letter}{form.suffix}"
    return f"{sign}{form.symbol}{abs(value):g}{form.suffix}"


def _label(text: str, longest: int = 32) -> str:
    return clip(" ".join(text.split()), longest * 2 // 3 if CJK.search(text) else longest)


def _width(text: str) -> float:
    return sum(map(_character_width, text))


def _character_width(char: str) -> float:
    if unicodedata.east_asian_width(char) in "WF":
        return 1.9
    return 1.25 if char.isupper() else 1
