"""The worker process that runs DuckDB. It is started as a script, and imports nothing from genbi.

DuckDB's `memory_limit` and interrupts don't apply inside functions such as repeat() or range(), so one short
query could use all of the bot's memory. In a separate process the kernel caps the memory, and cancelling kills
it.
"""

import os
import pickle
import shutil
import sys
import threading
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import duckdb

_BATCH_ROWS = 500
_MAY_BE_INFINITE = ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE")
_IDLE_SECONDS = 2  # then the file is closed, so that a loader can write to it
_UNITS = {"bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40, "PiB": 2**50}
_SPARE_BYTES = 96 * 2**20
_BYTES_PER_THREAD = 100 * 2**20  # with less memory per thread, a query fails instead of spilling to disk
# Opened read-only, DuckDB would still read any file and let COPY write one.
_LOCKDOWN = """
SET enable_external_access = false;
SET autoinstall_known_extensions = false;
SET autoload_known_extensions = false;
SET allow_community_extensions = false;
SET python_enable_replacements = false;
SET lock_configuration = true;
"""


class Connection:
    """Handles the parent's requests. Each public method is one kind of request."""

    def __init__(self) -> None:
        self._opened: object = None
        self._db: Any = None
        self.cursor: Any = None
        self._dates: list[int] = []
        self.scratch_folders: set[str] = set()

    def open(self, path: str, settings: dict[str, Any], scratch_folder: str) -> None:
        self.scratch_folders.add(scratch_folder)
        wanted = (path, Path(path).stat().st_mtime_ns, settings)
        if wanted != self._opened:
            self.close()
            self._db = duckdb.connect(path, read_only=True)
            for name, value in settings.items():
                self._db.execute(f"SET {name} = {value!r}")
            memory = memory_limit_of(self._db)
            threads = min(os.cpu_count() or 1, memory // _BYTES_PER_THREAD or 1)
            self._db.execute(f"SET threads = {threads}; {_LOCKDOWN}")
            _cap_memory(memory * 5 // 4 + _SPARE_BYTES)
            self._opened = wanted

    def execute(self, sql: str) -> list[str]:
        self.cursor = self._db.cursor()
        is_query = [each.type for each in self.cursor.extract_statements(sql)] == [
            duckdb.StatementType.SELECT
        ]
        shape: Any = self.cursor.sql(sql) if is_query else None  # bound, but not run
        types = [str(each) for each in shape.types] if is_query else []
        # Python would turn a month into 30 days, and an infinite date into the year 9999.
        self._dates = [index for index, name in enumerate(types) if name in _MAY_BE_INFINITE]
        if not self._dates and "INTERVAL" not in types:
            return [column[0] for column in self.cursor.execute(sql).description]
        names = list(shape.columns)
        cells = [f"#{n}::VARCHAR" if name == "INTERVAL" else f"#{n}" for n, name in enumerate(types, 1)]
        infinities = [f"CASE WHEN isinf(#{n + 1}) THEN #{n + 1}::VARCHAR END" for n in self._dates]
        self.cursor.execute(f"SELECT {', '.join(cells + infinities)} FROM ({sql.rstrip().rstrip(';')}\n)")
        return names

    def fetch(self) -> Any:
        rows = self.cursor.fetchmany(_BATCH_ROWS)
        return [self._with_infinities(row) for row in rows] if self._dates else rows

    def _with_infinities(self, row: tuple[Any, ...]) -> list[Any]:
        """Moves the texts that `execute` added at the row's end into the places of their dates."""
        cells = list(row[: -len(self._dates)])
        for index, text in zip(self._dates, row[len(cells) :], strict=True):
            cells[index] = text or cells[index]
        return cells

    def finish(self) -> None:
        if self.cursor:
            self.cursor.close()
        self.cursor = None

    def close(self) -> None:
        self.finish()
        if self._db:
            self._db.close()
        self._db = self._opened = None
        _cap_memory(None)


def memory_limit_of(db: duckdb.DuckDBPyConnection) -> int:
    """Returns the connection's `memory_limit` in bytes."""
    number, unit = db.execute("SELECT current_setting('memory_limit')").fetchall()[0][0].split()
    return int(float(number) * _UNITS[unit])


def _cap_memory(extra_bytes: int | None) -> None:
    """On Linux, limits the process to its current memory plus `extra_bytes`. None lifts the limit."""
    if sys.platform == "linux":
        import resource

        highest = resource.getrlimit(resource.RLIMIT_DATA)[1]
        held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        cap = held + extra_bytes if extra_bytes and highest == resource.RLIM_INFINITY else highest
        resource.setrlimit(resource.RLIMIT_DATA, (cap, highest))


def _listen(requests: SimpleQueue[Any], scratch_folders: set[str]) -> None:
    """Reads requests in its own thread, so that the process exits with its parent even during a query."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    except EOFError:  # the parent was killed, and couldn't remove its copies of the data
        for folder in list(scratch_folders):
            shutil.rmtree(folder, ignore_errors=True)
    finally:
        os._exit(0)


def serve() -> None:
    session, requests = Connection(), SimpleQueue[Any]()
    threading.Thread(target=_listen, args=[requests, session.scratch_folders], daemon=True).start()
    while True:
        try:
            method, *arguments = requests.get(timeout=_IDLE_SECONDS)
        except Empty:
            if not session.cursor:
                session.close()
            continue
        try:
            reply = pickle.dumps(("ok", getattr(session, method)(*arguments)))
        except Exception as error:
            reply = pickle.dumps((type(error).__name__, str(error)))
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
