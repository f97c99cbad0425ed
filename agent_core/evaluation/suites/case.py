"""A suite, whatever format it was read from."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from agent_core.common.errors import ConfigError

Expectation = Literal["answer", "decline", "clarify"]


@dataclass(frozen=True)
class Case:
    """One question, with its accepted SQL or the response that is expected instead."""

    id: str
    question: str
    gold: tuple[str, ...] = ()
    """Each accepted answer."""
    expect: Expectation = "answer"
    ordered: bool | None = None
    today: date | None = None
    roles: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    database: Path | None = None
    """A benchmark's SQLite file. None is the configured warehouse."""


Thread = tuple[Case, ...]
"""Questions that are asked in turn, in one conversation."""


@dataclass(frozen=True)
class Suite:
    """A named set of conversations to evaluate."""

    name: str
    threads: tuple[Thread, ...]

    @property
    def cases(self) -> list[Case]:
        return [case for thread in self.threads for case in thread]


def read_text(path: Path) -> str:
    """Reads a UTF-8 file. Raises `ConfigError` if it can't be read."""
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise ConfigError(f"{path} isn't readable text. Save it as UTF-8.") from error
