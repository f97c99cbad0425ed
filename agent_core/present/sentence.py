"""A plain sentence built from the rows, for answers that no model words."""

import re

from agent_core.common.text import CJK, clip
from agent_core.present.formats import heading, show_rows
from agent_core.types.format import MEASURES, Format
from agent_core.types.result import Result, is_number

_LOWEST = re.compile(r"\b(bottom|lowest|fewest|smallest|(?<!at )least)\b|最[低少小]", re.IGNORECASE)
_ENGLISH = {
    "none": "No rows match.",
    "rows": "{count} rows.",
    "cut": "The first {count} rows.",
    "low": "Lowest {measure} of these {count}: {label}, at {value}.",
    "peak": "Highest {measure} of these {count}: {label}, at {value}.",
}
_CHINESE = {
    "none": "没有符合条件的数据。",
    "rows": "共 {count} 行。",
    "cut": "前 {count} 行。",
    "low": "这 {count} 项中，{label} 的 {measure} 最低，为 {value}。",
    "peak": "这 {count} 项中，{label} 的 {measure} 最高，为 {value}。",
}


def plain_sentence(question: str, result: Result, formats: list[Format]) -> str:
    """Returns a sentence about the result: its only row, its highest or lowest row, or its row count."""
    words, count = _CHINESE if CJK.search(question) else _ENGLISH, f"{len(result.rows):,}"
    if not result.rows or result.rows == [[None] * len(formats)]:
        return words["none"]
    if result.truncated:
        return words["cut"].format(count=count)
    if len(result.rows) == 1:
        pairs = list(zip(result.columns, show_rows(result.rows, formats)[0], strict=True))[:6]
        return " · ".join(f"{heading(name)}: {clip(cell, 100)}" for name, cell in pairs)
    measures = [index for index, form in enumerate(formats) if form.kind in MEASURES]
    if len(measures) == 1 and 1 < len(formats) <= 4:
        (index,) = measures
        wants_lowest = bool(_LOWEST.search(question))
        ranked = sorted(
            (row for row in result.rows if is_number(row[index])),
            key=lambda row: float(str(row[index])),
            reverse=not wants_lowest,
        )
        if len(ranked) > 1 and ranked[0][index] != ranked[1][index]:
            cells = show_rows(ranked[:1], formats)[0]
            value, measure = cells.pop(index), heading(result.columns[index])
            measure = measure if measure.isupper() else measure[:1].lower() + measure[1:]
            label = clip(", ".join(cells), 100)
            return words["low" if wants_lowest else "peak"].format(
                count=count, measure=measure, label=label, value=value
            )
    return words["rows"].format(count=count)
