"""Reads the Spider, CSpider, SParC and BIRD benchmarks in their published formats."""

import re
from functools import cache
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError

from agent_core.common.errors import ConfigError
from agent_core.common.text import CJK
from agent_core.common.yaml_file import describe_errors
from agent_core.evaluation.suites.case import Case, Thread, read_text

_STRING = r"""'[^']*'|"[^"]*\""""
_SPLIT_OPERATOR = re.compile(rf"({_STRING})|([!<>]) +=")


class _Turn(BaseModel):
    question: str = Field("", validation_alias=AliasChoices("question", "utterance"))
    sql: str = Field("", validation_alias=AliasChoices("query", "SQL"))
    evidence: str = ""
    difficulty: str = ""


class _Entry(_Turn):
    database: str = Field(validation_alias=AliasChoices("db_id", "database_id"), pattern=r"^\w[\w .-]*$")
    interaction: list[_Turn] = []


def read_json(path: Path, databases: Path | None) -> list[Thread]:
    try:
        entries = TypeAdapter(list[_Entry]).validate_json(read_text(path))
    except ValidationError as error:
        mistake = describe_errors(error).partition("\n")[0]
        raise ConfigError(f"{path} isn't in the format of Spider, SParC or BIRD: {mistake}") from error
    roots = [databases] if databases else [path.parent]
    folders = [
        root / name for root in roots for name in ("", "database", f"{path.stem}_databases", "dev_databases")
    ]
    locate = cache(lambda name: _database(name, folders))
    threads = []
    for number, entry in enumerate(entries):
        turns = entry.interaction or [entry]
        if not all(turn.question and turn.sql for turn in turns):
            raise ConfigError(f"{path}: entry {number} needs a `question`, and its `query` or `SQL`.")
        turn_numbers = range(1, len(turns) + 1) if entry.interaction else [0]
        threads.append(
            tuple(
                _case(number, turn_number, turn, locate(entry.database))
                for turn_number, turn in zip(turn_numbers, turns, strict=True)
            )
        )
    return threads


def _case(number: int, turn_number: int, turn: _Turn, database: Path) -> Case:
    """Builds a case. `turn_number` is 0 for a question that isn't part of a conversation."""
    sql = _SPLIT_OPERATOR.sub(lambda match: match[1] or f"{match[2]}=", turn.sql)  # SParC writes `! =`
    tags = [turn.difficulty, f"turn {turn_number}" if turn_number else ""]
    if CJK.search(turn.question):  # CSpider translates values that its databases hold in English
        tags.append("with text values" if re.search(_STRING, sql) else "without text values")
    return Case(
        f"{number}.{turn_number}" if turn_number else str(number),
        f"{turn.question}\nHint: {turn.evidence}" if turn.evidence.strip() else turn.question,
        gold=(sql,),
        tags=tuple(filter(None, tags)),
        database=database,
    )


def _database(name: str, folders: list[Path]) -> Path:
    for folder in folders:
        if (path := folder / name / f"{name}.sqlite").is_file():
            return path.resolve()
    raise ConfigError(f"There is no {name}/{name}.sqlite under {folders[0]}. Pass its folder as --databases.")
