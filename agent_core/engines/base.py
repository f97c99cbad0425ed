"""The interface of engines. Each one implements only connecting, running, cancelling and listing tables."""

import logging
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from agent_core.common.errors import QueryFailed, QueryTooCostly, Unavailable
from agent_core.types.catalog import Source, Table
from agent_core.types.statistics import Statistics

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_LISTING_SECONDS = 300


class QueryRun:
    """One execution of a query: its deadline, its cost, and a way to cancel it from another thread."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.cancelled = threading.Event()
        self.bytes_scanned: int | None = None
        """Updated while the query runs, because a cancelled query is still billed."""
        self.dollars: float | None = None
        self._started = time.monotonic()
        self._cancel: Callable[[], object] | None = None
        self._lock = threading.Lock()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def is_over(self) -> bool:
        return self.cancelled.is_set() or self.elapsed >= self.seconds

    @property
    def milliseconds(self) -> int:
        """The time limit to send to the server. It is never 0, which would mean no limit."""
        return math.ceil(self.seconds * 1000)

    def pause(self) -> None:
        """Waits between polls for a tenth of the elapsed time, so that quick queries return quickly."""
        self.cancelled.wait(min(max(self.elapsed / 10, 0.05), 1))
        if self.is_over:
            raise self.timeout()

    @contextmanager
    def cancellable(self, cancel: Callable[[], object]) -> Iterator[None]:
        """Registers `cancel` as the way to stop the query on the server, until the block ends."""
        self._cancel = cancel
        try:
            if self.is_over:
                raise self.timeout()
            yield
        finally:
            with self._lock:
                self._cancel = None

    def cancel(self) -> None:
        """Cancels the query, and may block. Callers repeat it, as a cancel sent before the query starts is lost."""
        self.cancelled.set()
        with self._lock:
            if self._cancel:
                self._cancel()

    def timeout(self) -> QueryTooCostly:
        return QueryTooCostly(
            f"The query was cancelled after {self.seconds:g} seconds. Narrow it with a filter or a shorter period."
        )

    def failure(self, message: str) -> QueryFailed:
        """Returns the error to raise for an engine's message, or a timeout if the run is already over."""
        return self.timeout() if self.is_over else QueryFailed(message)


@dataclass
class Stream:
    columns: list[str]
    rows: Iterable[Sequence[Any]]
    """Fetched lazily. The caller may stop early."""


class Engine(ABC):
    """A connection to a warehouse. Its methods block, and are called from several threads at once.

    They raise `QueryFailed` for a bad statement and `Unavailable` for a warehouse problem, never a driver's
    error.
    """

    bills_by_scan = False
    timezone = ZoneInfo("UTC")
    """The zone of each session, where the warehouse has such a setting."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def stream(self, sql: str, run: QueryRun) -> AbstractContextManager[Stream]:
        """Runs one statement in the engine's read-only mode. Leaving the block ends it on the server."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """Lists the tables and views, without system tables. Reads no data."""

    def statistics(self, table: Table) -> Statistics:
        """Returns what the warehouse's own catalog knows of the table's data. Reads no data."""
        return Statistics()

    def warnings(self) -> list[str]:
        """Returns warnings about unsafe server settings, for `genbi doctor`."""
        return []

    def close(self) -> None:  # noqa: B027
        """Releases connections."""

    def _read(self, sql: str) -> list[Sequence[Any]]:
        """Runs one of our own queries on the system tables, and returns all of its rows."""
        try:
            with self.stream(sql, QueryRun(_LISTING_SECONDS)) as stream:
                return list(stream.rows)
        except QueryFailed as error:
            raise self._unavailable(
                "didn't list its tables", "Check the URL in `db` and the account's rights.", error
            ) from error

    def _unavailable(self, cause: str, remedy: str, error: object) -> Unavailable:
        """Builds an `Unavailable` error. The driver's message may name hosts and accounts, so it is only logged."""
        log.info("Warehouse %s: %s", self.source.name, error)
        return Unavailable(f"The warehouse `{self.source.name}` {cause}. {remedy}")

    def _warning_if_writable(self, can_write: bool) -> list[str]:
        advice = f"The account of `{self.source.name}` can change tables. Use one that has only SELECT."
        return [advice] if can_write else []

    def _unreachable(self, error: object) -> Unavailable:
        return self._unavailable(
            "can't be reached", "Check that it is running, and its address in `db`.", error
        )


def file_in(url: str) -> Path:
    """Returns the file or folder that `scheme:///path` names. Raises `Unavailable` if it doesn't exist."""
    path = Path(url.partition(":///")[2].partition("?")[0]).expanduser()
    if not path.name or not path.exists():
        raise Unavailable(
            f"The data file `{path.name}` doesn't exist. Check `db`: three slashes precede a relative path, "
            "four an absolute one."
        )
    return path
