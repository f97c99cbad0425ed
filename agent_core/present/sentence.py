"""A plain sentence built from the rows, for answers that no model words."""

import re

from agent_core.common.text import CJK, clip
from agent_core.present.formats import heading, mid_sentence, show_rows
from agent_core.types.format import Format, detail_rows
from agent_core.types.result import Result, has_duplicates

_MOST_CELLS = 6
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
    words = _CHINESE if CJK.search(question) else _ENGLISH
    count = f"{len(result.rows):,}"
    if not result.rows or result.rows == [[None] * len(formats)]:
        return words["none"]
    if result.truncated:
        return words["cut"].format(count=count)
    if len(result.rows) == 1:
        pairs = list(zip(result.columns, show_rows(result.rows, formats)[0], strict=True))
        return " · ".join(f"{heading(name)}: {clip(cell, 100)}" for name, cell in pairs[:_MOST_CELLS])
    wants_lowest = bool(_LOWEST.search(question))
    if extreme := _extreme(result, formats, wants_lowest):
        return words["low" if wants_lowest else "peak"].format(**extreme)
    return words["rows"].format(count=count)


def _extreme(result: Result, formats: list[Format], wants_lowest: bool) -> dict[str, str] | None:
    """Returns the words for the one highest or lowest row, if the result has one measure that can be ranked."""
    measures = [index for index, form in enumerate(formats) if form.role == "measure"]
    if len(measures) != 1 or not 1 < len(formats) <= 4:
        return None
    (index,) = measures
    form, rows = formats[index], detail_rows(result, formats)
    amounts = [(form.amount(row[index]), row) for row in rows if row[index] is not None]
    ranked = [(amount, row) for amount, row in amounts if amount is not None]
    ranked.sort(key=lambda each: each[0], reverse=not wants_lowest)
    has_infinity = len(ranked) < len(amounts)
    if form.mixed or has_infinity or len(ranked) < 2 or ranked[0][0] == ranked[1][0]:
        return None
    best = ranked[0][1]
    if has_duplicates(rows, [each for each in range(len(formats)) if each != index]):
        return None  # a label must name one row, and a total may be hiding among its namesakes
    cells = show_rows([best], formats)[0]
    value = cells.pop(index)
    return {
        "count": f"{len(rows):,}",
        "measure": mid_sentence(heading(result.columns[index])),
        "label": clip(", ".join(cells), 100),
        "value": value,
    }
