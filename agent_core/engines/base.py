"""What every engine offers. An engine states only how to connect, run, cancel and describe."""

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

from agent_core.common.errors import QueryFailed, QueryTooCostly, Unavailable
from agent_core.types.catalog import Source, Table

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_LISTING_SECONDS = 300


class QueryRun:
    """One execution: its deadline, its cost, and the means to cancel it from another thread."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.cancelled = threading.Event()
        self.bytes_scanned: int | None = None
        """So far, as a query that is cancelled is still billed."""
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
        """The time limit for the server. Never 0, which would mean none."""
        return math.ceil(self.seconds * 1000)

    def pause(self) -> None:
        """Wait between two polls: a tenth of the time so far, so that a quick query isn't kept waiting."""
        self.cancelled.wait(min(max(self.elapsed / 10, 0.05), 1))
        if self.is_over:
            raise self.timeout()

    @contextmanager
    def cancellable(self, cancel: Callable[[], object]) -> Iterator[None]:
        """Within the block, and never after it, `cancel` is how the server is told to stop."""
        self._cancel = cancel
        try:
            if self.is_over:
                raise self.timeout()
            yield
        finally:
            with self._lock:
                self._cancel = None

    def cancel(self) -> None:
        """May block, and may be called again: a cancel that arrives before the query starts is lost."""
        self.cancelled.set()
        with self._lock:
            if self._cancel:
                self._cancel()

    def timeout(self) -> QueryTooCostly:
        return QueryTooCostly(
            f"The query was cancelled after {self.seconds:g} seconds. Narrow it with a filter or a shorter period."
        )

    def failure(self, message: str) -> QueryFailed:
        """The error to raise for an engine's complaint."""
        return self.timeout() if self.is_over else QueryFailed(message)


@dataclass
class Stream:
    columns: list[str]
    rows: Iterable[Sequence[Any]]
    """Fetched as they are read. The reader may stop early."""


class Engine(ABC):
    """Methods block, and are called from several threads at once.

    They raise `QueryFailed` for a statement's fault and `Unavailable` for the warehouse's, never a driver's error.
    """

    bills_by_scan = False

    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def stream(self, sql: str, run: QueryRun) -> AbstractContextManager[Stream]:
        """Run one statement in the engine's own read-only mode. Leaving the block ends it on the server."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The user's tables and views, with no system tables. Reads no data."""

    def warnings(self) -> list[str]:
        """Unsafe settings on the server's side, for `genbi doctor`."""
        return []

    def close(self) -> None:  # noqa: B027
        """Release connections."""

    def _read(self, sql: str) -> list[Sequence[Any]]:
        """Every row of one of our own queries on the system tables."""
        try:
            with self.stream(sql, QueryRun(_LISTING_SECONDS)) as stream:
                return list(stream.rows)
        except QueryFailed as error:
            raise self._unavailable(
                "didn't list its tables", "Check the URL in `db` and the account's rights.", error
            ) from error

    def _unavailable(self, cause: str, remedy: str, error: object) -> Unavailable:
        """The driver's own words may name hosts and accounts, so they go only to the log."""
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
    """The existing file or folder that `scheme:///path` names."""
    path = Path(url.partition(":///")[2].partition("?")[0]).expanduser()
    if not path.name or not path.exists():
        raise Unavailable(
            f"The data file `{path.name}` doesn't exist. Check `db`: three slashes precede a relative path, "
            "four an absolute one."
        )
    return path
