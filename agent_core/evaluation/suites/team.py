"""A team's own cases: YAML, CSV, or the queries that it has verified."""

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
from agent_core.common.yaml_file import YamlFile, describe
from agent_core.evaluation.suites.case import Case, Expectation, Suite, Thread, read_text

_ACCEPTED_ANSWER = re.compile(r"sql[ _]?\d*")
_DELIMITERS = ",;\t|"


def _tidy(text: object) -> object:
    """Pasted text brings no-break spaces and split accents, which would make it another case."""
    return " ".join(unicodedata.normalize("NFC", text).split()) if isinstance(text, str) else text


class _Written(Section):
    id: str = ""
    question: Annotated[str, StringConstraints(min_length=1), BeforeValidator(_tidy)]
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
    cases: list[_Written] = []


def read_yaml(path: Path) -> list[Thread]:
    file = YamlFile.read(path)
    if not isinstance(file.data, list):
        return _threads(file.parse(_File).cases)
    try:
        return _threads(TypeAdapter(list[_Written]).validate_python(file.data))
    except ValidationError as error:
        raise ConfigError(describe(error, file)) from error


def read_csv(path: Path) -> list[Thread]:
    text = read_text(path)
    for delimiter in _DELIMITERS:
        rows = _rows(path, text, delimiter)
        for number, (_, cells) in enumerate(rows):
            if "question" in (header := [cell.lower() for cell in cells]):
                _refuse_misspelt(path, header)
                written = [_from_row(f"{path}:{line}", header, row) for line, row in rows[number + 1 :]]
                return _threads(written)
    raise ConfigError(f"{path} needs a header row with the columns `question` and `sql`.")


def verified_suite(queries: Iterable[tuple[str, str]]) -> Suite:
    """From pairs of question and SQL. A question verified twice has two accepted answers."""
    answers = defaultdict(list)
    for question, sql in queries:
        answers[question].append(sql)
    if not answers:
        raise ConfigError("There are no verified queries yet. Verify some, or name a suite: genbi eval FILE.")
    return Suite(
        "verified", tuple(_threads([_Written(question=each, sql=sql) for each, sql in answers.items()]))
    )


def _rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Each row that isn't blank, with its line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise ConfigError(f"{path}:{reader.line_num}: {error}") from error


def _refuse_misspelt(path: Path, header: list[str]) -> None:
    """A sheet may have columns of its own, but `roles` must not pass for a case with no role."""
    for name in header:
        known = name in _Written.model_fields or _ACCEPTED_ANSWER.fullmatch(name)
        if not known and (meant := get_close_matches(name, _Written.model_fields, 1, cutoff=0.8)):
            raise ConfigError(f"{path}: the column `{name}` is unknown. Did you mean `{meant[0]}`?")


def _from_row(where: str, header: list[str], row: list[str]) -> _Written:
    if any(row[len(header) :]):
        raise ConfigError(f"{where}: the row has more cells than the header. Put its SQL in double quotes.")
    cells = [(name, cell) for name, cell in zip(header, row, strict=False) if name and cell]
    fields: dict[str, Any] = {name: cell for name, cell in cells if name in _Written.model_fields}
    fields["sql"] = [cell for name, cell in cells if _ACCEPTED_ANSWER.fullmatch(name)]
    fields["tags"] = [tag.strip() for tag in fields.get("tags", "").split(",") if tag.strip()]
    try:
        return _Written.model_validate(fields)
    except ValidationError as error:
        raise ConfigError(f"{where}: {describe(error)}") from error


def _threads(written: Sequence[_Written]) -> list[Thread]:
    threads: dict[str | int, list[Case]] = defaultdict(list)
    for number, each in enumerate(written):
        turns = threads[each.thread or number]
        # Not its position, so that a baseline still knows the case once others are added.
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
