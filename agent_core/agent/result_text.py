"""Writes a query's result for a model."""

import json

from agent_core.common.text import clip, pluralize
from agent_core.types.result import Result

_MOST_ROWS = 200
_MOST_CHARACTERS = 8_000


def result_for_model(result: Result) -> str:
    """Returns as many rows as a prompt can afford, and says how many are left out."""
    lines, size = [], 0
    for row in result.model_copy(update={"rows": result.rows[:_MOST_ROWS]}).plain_rows():
        cells = [clip(cell, 200) if isinstance(cell, str) else cell for cell in row]
        line = json.dumps(cells, ensure_ascii=False)
        size += len(line)
        if size > _MOST_CHARACTERS:
            break
        lines.append(line)
    total = f"more than {len(result.rows):,} rows" if result.truncated else pluralize(len(result.rows), "row")
    if len(lines) < len(result.rows):
        total += f"; you see the first {len(lines)}, so claim nothing about the rest"
    return "\n".join([f"Columns: {json.dumps(result.columns, ensure_ascii=False)}", *lines, f"({total})"])
