"""Finds the columns of a result that hold figures, for the sentence and the chart alike."""

import re

from agent_core.common.text import name_words
from agent_core.types.format import Format
from agent_core.types.result import Result

_RANK = re.compile(r"(^| )(rank|ranking|rnk|rn|row number|position|place)$|排名")


def measure_columns(result: Result, formats: list[Format]) -> list[int]:
    """One that only numbers the rows, as a rank does, is left out unless there is no other."""
    found = [index for index, form in enumerate(formats) if form.role == "measure"]
    return [index for index in found if not _is_rank(result, index, formats[index])] or found


def _is_rank(result: Result, index: int, form: Format) -> bool:
    if _RANK.search(" ".join(name_words(result.columns[index]))):
        return True
    if form.additive or form.kind not in ("number", "count") or len(result.rows) < 3:
        return False
    cells = result.column(index)
    is_counting = all(each in (place, cells[place - 2]) for place, each in enumerate(cells, 1))
    return cells[0] == 1 != cells[-1] and is_counting
