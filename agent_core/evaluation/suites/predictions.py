"""Reads the SQL that another system predicted for a suite's cases."""

import re
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from agent_core.common.errors import ConfigError
from agent_core.evaluation.suites.case import Suite, read_text

_BIRD_SUFFIX = "\t----- bird -----"


def read_predictions(path: Path, suite: Suite) -> dict[str, str]:
    """Returns each case's predicted SQL, by case id. Empty SQL is a refusal."""
    cases = suite.cases
    predictions = _from_json(path) if path.suffix.lower() == ".json" else _from_lines(path, len(cases))
    if isinstance(predictions, list):
        if len(predictions) != len(cases):
            raise ConfigError(
                f"{path} holds {len(predictions):,} predictions, but the suite has {len(cases):,} cases."
            )
        predictions = {case.id: sql for case, sql in zip(cases, predictions, strict=True)}
    if missing := [case.id for case in cases if case.id not in predictions]:
        raise ConfigError(f"{path} has no prediction for case `{missing[0]}`.")
    return {case.id: _strip_database_name(predictions[case.id], case.database) for case in cases}


def _from_json(path: Path) -> list[str] | dict[str, str]:
    try:
        return TypeAdapter[list[str] | dict[str, str]](list[str] | dict[str, str]).validate_json(
            read_text(path)
        )
    except ValidationError as error:
        raise ConfigError(
            f"{path} must be a JSON list of queries, or an object of queries by case id."
        ) from error


def _from_lines(path: Path, expected: int) -> list[str]:
    """Reads one prediction per line.

    Blank lines are refusals if the line count matches `expected`. Otherwise they separate SParC's
    conversations, and are dropped.
    """
    lines = read_text(path).removesuffix("\n").split("\n")
    if len(lines) >= expected and not "".join(lines[expected:]).strip():
        return lines[:expected]
    return [line for line in lines if line.strip()]


def _strip_database_name(prediction: str, database: Path | None) -> str:
    """Removes the database name that Spider's and BIRD's tools append to a prediction."""
    sql = prediction.partition(_BIRD_SUFFIX)[0]
    return (re.sub(rf"\t{re.escape(database.stem)}\s*$", "", sql) if database else sql).strip()
