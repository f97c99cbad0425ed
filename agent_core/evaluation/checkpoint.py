"""Saves a run's finished threads on disk, so that the same command can resume after an interruption."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from agent_core.evaluation.report import CaseResult

_THREAD = TypeAdapter(list[CaseResult])


class Checkpoint:
    """A JSON Lines file with the results of each finished thread."""

    def __init__(self, folder: Path, *inputs: object) -> None:
        """`inputs` is everything that the results depend on. A run with other inputs gets another file."""
        self._path = folder / f"unfinished-{sha256(repr(inputs).encode()).hexdigest()[:16]}.jsonl"

    def finished(self) -> dict[tuple[str, int], list[CaseResult]]:
        """Returns the saved results, by thread id and run number."""
        threads = {}
        for line in self._path.read_bytes().split(b"\n") if self._path.exists() else ():
            with suppress(ValidationError):  # a blank line, or one cut short by the interruption
                results = _THREAD.validate_json(line)
                threads[results[0].thread, results[0].run] = results
        return threads

    def add(self, results: list[CaseResult]) -> None:
        with self._path.open("ab") as file:
            file.write(b"\n" + _THREAD.dump_json(results))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
