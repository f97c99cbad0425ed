"""Temporary folders for copies of data. They are removed even if their process is killed."""

import shutil
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

_PREFIX = "genbi-scratch-"


class ScratchFolder:
    """A temporary folder with a lock file beside it.

    The system releases the lock when the owner dies, and the next `ScratchFolder` removes unlocked folders.
    """

    def __init__(self) -> None:
        root = Path(tempfile.gettempdir())
        _remove_abandoned(root)
        self.path = root / f"{_PREFIX}{uuid4().hex}"
        lock = _lock_of(self.path)
        lock.acquire()
        self.path.mkdir(mode=0o700)
        self.remove = weakref.finalize(self, _remove, self.path, lock)


def _remove_abandoned(root: Path) -> None:
    for folder in {path.with_suffix("") for path in root.glob(f"{_PREFIX}*")}:
        with suppress(OSError):  # in use, or another user's
            if folder.exists() or _is_old(folder.with_suffix(".lock")):
                lock = _lock_of(folder)
                lock.acquire(blocking=False)
                _remove(folder, lock)


def _is_old(lock_file: Path) -> bool:
    """Returns whether the lock file is over a minute old. A newer one may belong to a process that is starting."""
    return time.time() - lock_file.stat().st_mtime > 60


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), mode=0o600, thread_local=False)


def _remove(folder: Path, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
