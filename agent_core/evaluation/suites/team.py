"""Reads a team's own cases from YAML, CSV or its verified queries."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from difflib import get_close_matches
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from agent_core.common.errors import ConfigError
from agent_core.common.section import Names, Section
from agent_core.common.yaml_file import YamlFile, describe_errors
from agent_core.evaluation.suites.case import Case, Expectation, Suite, Thread, read_text

_ACCEPTED_ANSWER = re.compile(r"sql[ _]?\d*")
_DELIMITERS = ",;\t|"


def _normalize_question(text: object) -> object:
    """Normalizes spaces and accents, so that pasted text gets the same case id."""
    return " ".join(unicodedata.normalize("NFC", text).split()) if isinstance(text, str) else text


class _CaseEntry(Section):
    id: str = ""
    question: Annotated[str, StringConstraints(min_length=1), BeforeValidator(_normalize_question)]
    sql: Names = []
    expect: Annotated[Expectation, BeforeValidator(lambda word: str(word or "answer").lower())] = "answer"
    thread: str = ""
    ordered: bool | None = None
    today: date | None = None
    role: str = ""
    tags: Names = []
    notes: str = ""

    @field_validator("today", mode="before")
    @classmethod
    def _is_unambiguous(cls, day: object) -> object:
        if day and not re.match(r"\d{4}-\d\d-\d\d", str(day)):
            raise ValueError(f"write `{day}` as YYYY-MM-DD")
        return day

    @model_validator(mode="after")
    def _has_something_to_check(self) -> Self:
        if self.expect == "answer" and not any(sql.strip() for sql in self.sql):
            raise ValueError("give the right `sql`, or `expect: decline`")
        return self


class _File(Section):
    cases: list[_CaseEntry] = []


def read_yaml(path: Path) -> list[Thread]:
    file = YamlFile.read(path)
    if not isinstance(file.data, list):
        return _threads(file.parse(_File).cases)
    try:
        return _threads(TypeAdapter(list[_CaseEntry]).validate_python(file.data))
    except ValidationError as error:
        raise ConfigError(describe_errors(error, file)) from error


def read_csv(path: Path) -> list[Thread]:
    text = read_text(path)
    for delimiter in _DELIMITERS:
        rows = _rows(path, text, delimiter)
        for number, (_, cells) in enumerate(rows):
            if "question" in (header := [cell.lower() for cell in cells]):
                _reject_misspelt_columns(path, header)
                written = [_from_row(f"{path}:{line}", header, row) for line, row in rows[number + 1 :]]
                return _threads(written)
    raise ConfigError(f"{path} needs a header row with the columns `question` and `sql`.")


def verified_suite(queries: Iterable[tuple[str, str]]) -> Suite:
    """Builds a suite from question and SQL pairs. A repeated question has several accepted answers."""
    answers = defaultdict(list)
    for question, sql in queries:
        answers[question].append(sql)
    if not answers:
        raise ConfigError("There are no verified queries yet. Verify some, or name a suite: genbi eval FILE.")
    return Suite(
        "verified", tuple(_threads([_CaseEntry(question=each, sql=sql) for each, sql in answers.items()]))
    )


def _rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Returns each non-blank row with its line number."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    stripped = ([cell.strip() for cell in row] for row in reader)
    try:
        return [(reader.line_num, cells) for cells in stripped if any(cells)]
    except csv.Error as error:
        raise ConfigError(f"{path}:{reader.line_num}: {error}") from error


def _reject_misspelt_columns(path: Path, header: list[str]) -> None:
    """Raises for a near miss such as `roles`, which would silently drop the case's role.

    Other unknown columns are allowed, since a sheet may have its own.
    """
    for name in header:
        known = name in _CaseEntry.model_fields or _ACCEPTED_ANSWER.fullmatch(name)
        if not known and (meant := get_close_matches(name, _CaseEntry.model_fields, 1, cutoff=0.8)):
            raise ConfigError(f"{path}: the column `{name}` is unknown. Did you mean `{meant[0]}`?")


def _from_row(where: str, header: list[str], row: list[str]) -> _CaseEntry:
    if any(row[len(header) :]):
        raise ConfigError(f"{where}: the row has more cells than the header. Put its SQL in double quotes.")
    cells = [(name, cell) for name, cell in zip(header, row, strict=False) if name and cell]
    fields: dict[str, Any] = {name: cell for name, cell in cells if name in _CaseEntry.model_fields}
    fields["sql"] = [cell for name, cell in cells if _ACCEPTED_ANSWER.fullmatch(name)]
    fields["tags"] = [tag.strip() for tag in fields.get("tags", "").split(",") if tag.strip()]
    try:
        return _CaseEntry.model_validate(fields)
    except ValidationError as error:
        raise ConfigError(f"{where}: {describe_errors(error)}") from error


def _threads(written: Sequence[_CaseEntry]) -> list[Thread]:
    threads: dict[str | int, list[Case]] = defaultdict(list)
    for number, each in enumerate(written):
        turns = threads[each.thread or number]
        # The id depends on content, not position, so that it still matches a baseline after cases are added.
        identity = [
            each.role,
            str(each.today),
            *(turn.question for turn in turns),
            each.question,
            each.thread,
        ]
        turns.append(
            Case(
                each.id or sha256("\n".join(identity).encode()).hexdigest()[:8],
                each.question,
                gold=tuple(each.sql),
                expect=each.expect,
                ordered=each.ordered,
                today=each.today,
                roles=(each.role,) if each.role else (),
                tags=tuple(each.tags),
            )
        )
    return [tuple(turns) for turns in threads.values()]
