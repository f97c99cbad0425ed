"""An answer as `genbi ask --jsonl` prints it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent_core import Answer, Part, chart_data, show_rows

_NO_PART: dict[str, Any] = {
    "reading": "",
    "sql": None,
    "trust": None,
    "counted": "",
    "notes": [],
    "columns": [],
    "rows": [],
    "truncated": False,
    "chart": None,
}


def as_json(answer: Answer, charts: Sequence[Path | None] = ()) -> dict[str, Any]:
    """Returns the answer as a JSON object whose top-level keys describe the first part.

    `charts` holds the path of each part's chart.
    """
    parts = [_part(part, chart) for part, chart in zip(answer.parts, charts, strict=True)]
    first = {key: parts[0][key] for key in _NO_PART} if parts else _NO_PART
    return {
        **answer.model_dump(include={"status", "text", "cites", "next_questions", "steps", "seconds"}),
        **(answer.model_dump(include={"pattern", "drivers"}) if answer.pattern else {}),
        **first,
        "notes": first["notes"] + answer.notes,
        "model_calls": answer.usage.model_calls,
        "parts": parts,
    }


def _part(part: Part, chart: Path | None) -> dict[str, Any]:
    result = part.result
    assert result
    return part.model_dump(include={"title", "reading", "sql", "trust", "counted", "notes"}) | {
        "columns": result.columns,
        "rows": result.plain_rows(),
        "truncated": result.truncated,
        "chart": str(chart) if chart else None,
        "shown": show_rows(result.rows, part.formats),
        "drawn": _drawn(part) if chart else None,
    }


def _drawn(part: Part) -> dict[str, Any] | None:
    if not (data := chart_data(part)):
        return None
    return {
        "kind": data.kind,
        "title": data.title,
        "subtitle": data.subtitle,
        "labels": data.labels,
        "series": {
            name: [None if math.isnan(value) else value for value in values]
            for name, values in data.series.items()
        },
    }
