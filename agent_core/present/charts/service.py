"""Draws charts as PNGs, off the event loop."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from agent_core.present.charts.arrange import chart_data
from agent_core.present.charts.data import Axis, ChartData, Panel
from agent_core.types.answer import Part
from agent_core.types.format import Format

log = logging.getLogger(__name__)

_SAMPLE = ChartData("line", Axis(["a", "b"], [0, 1]), [Panel("c", Format(kind="number"), {"c": [1, 2]})], "d")


class Charts:
    """Draws in one thread. A chart takes a few milliseconds, so more would only contend for the GIL."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "genbi-chart")

    def start(self) -> None:
        """Loads Pillow and the fonts in the background, so that the first chart doesn't wait for them."""
        self._pool.submit(_draw, _SAMPLE)

    async def png(self, part: Part) -> bytes | None:
        """Returns the part's chart, or None if it has none or the drawing fails."""
        if not part.chart:
            return None
        try:
            return await asyncio.wrap_future(self._pool.submit(lambda: _draw(chart_data(part))))
        except Exception:
            log.exception("Couldn't draw the chart")
            return None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _draw(data: ChartData | None) -> bytes | None:
    from agent_core.present.charts.drawing import draw

    return draw(data).png() if data else None
