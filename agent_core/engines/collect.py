"""Reads an engine's stream into a `Result`, within the row and byte limits."""

import json
import math
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from agent_core.engines.base import Engine, QueryRun
from agent_core.settings.limits import Limits
from agent_core.types.interval import interval_text
from agent_core.types.result import Result, Value, to_json_value

_SMALL_CELL_BYTES = 8


def collect(engine: Engine, sql: str, run: QueryRun, limits: Limits) -> Result:
    rows: list[list[Value]] = []
    size, truncated = 0, False
    with engine.stream(sql, run) as stream:
        for raw in stream.rows:
            if run.is_over:
                raise run.timeout()
            row = [_cell(value, limits.cell_characters) for value in raw]
            size += sum(map(_size, row))
            if len(rows) == limits.rows or (rows and size > limits.result_bytes):
                truncated = True
                break
            rows.append(row)
    return Result.model_construct(
        columns=stream.columns,
        rows=rows,
        truncated=truncated,
        seconds=run.elapsed,
        bytes_scanned=run.bytes_scanned,
        dollars=run.dollars,
    )


def _cell(value: Any, max_length: int) -> Value:
    """Converts a driver's value to one of the types that a `Result` holds, and truncates it if it is too long."""
    if isinstance(value, float | Decimal) and not math.isfinite(value):
        return None if math.isnan(value) else str(float(value))
    if value is None or isinstance(value, int | float | Decimal | date):
        return value
    if isinstance(value, timedelta):
        return interval_text(value)
    if type(value).__name__ == "relativedelta":  # how Trino's client gives an interval of years and months
        return f"{value.years * 12 + value.months} months"
    if isinstance(value, list | tuple | dict):
        nested = _nested(value, max_length)
        text = json.dumps(nested, ensure_ascii=False)
        if len(text) <= max_length:
            return nested
    elif isinstance(value, bytes | bytearray | memoryview):
        text = f"0x{value[:max_length].hex()}"
    else:
        text = str(value)
    return text if len(text) <= max_length else f"{text[:max_length]}… (cut)"


def _nested(
    value: list[Any] | tuple[Any, ...] | dict[Any, Any], max_length: int
) -> list[Any] | dict[str, Any]:
    if isinstance(value, dict):
        return {str(key): to_json_value(_cell(item, max_length)) for key, item in value.items()}
    return [to_json_value(_cell(item, max_length)) for item in value[:max_length]]


def _size(value: Value) -> int:
    return (
        len(str(value).encode(errors="replace"))
        if isinstance(value, str | list | dict)
        else _SMALL_CELL_BYTES
    )
