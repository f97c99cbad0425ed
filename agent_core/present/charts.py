"""Draws charts as PNGs, off the event loop."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.connection import wait

from agent_core.present.chart_data import ChartData, chart_data
from agent_core.types.answer import Part
from agent_core.types.format import Format

log = logging.getLogger(__name__)

_DRAWING_SECONDS = 120  # with the wait for a free worker
_SAMPLE = ChartData("line", "genbi", "", ["a", "b"], [0, 1], {"c": [1, 2]}, Format(kind="number"), False)


class Charts:
    """Draws in one thread until `start` gives it processes, which a server needs: drawing holds the GIL."""

    def __init__(self) -> None:
        self._pool: Executor = ThreadPoolExecutor(1, "genbi-chart")

    def start(self) -> None:
        workers = min(4, os.cpu_count() or 1)
        self._pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _init_worker)
        for _ in range(workers):
            self._pool.submit(_draw, _SAMPLE)

    async def png(self, part: Part) -> bytes | None:
        """Returns the part's chart, or None if it has none or the drawing fails."""
        if not part.chart:
            return None
        try:
            data = await asyncio.to_thread(chart_data, part)
            return await asyncio.wait_for(self._in_pool(data), _DRAWING_SECONDS) if data else None
        except Exception:
            log.exception("Couldn't draw the chart")
            return None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    async def _in_pool(self, data: ChartData) -> bytes:
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(_draw, data))
        except BrokenExecutor:
            if pool is self._pool:
                self.start()
            return await asyncio.wrap_future(self._pool.submit(_draw, data))


def _draw(data: ChartData) -> bytes:
    from agent_core.present.draw import draw

    return draw(data)


def _init_worker() -> None:
    """Makes a worker exit with its parent, even a killed one, and leave Ctrl-C to the parent."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            os._exit(0)

    os.nice(10)  # a chart can wait; an acknowledgement can't
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
