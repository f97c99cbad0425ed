"""Removes the notes under a table, such as its source, the time of its export or its closing balance."""

import re
from collections.abc import Sequence

from agent_core.engines.ingest.cells import Cells
from agent_core.engines.ingest.column import TextColumn, is_missing

_FOOTER_WITHIN = 30
_WORD = re.compile(r"[^\W\d_]{2}|^\W{3,}$")  # or a ruled line
_NOTE = re.compile(r"^[*†#©(\[]|^\W+$|: |：|:$|\w \w+ \w+\.$|^\d+ (rows?|records?)\b")
_AMOUNT = re.compile(r"\W*\d[\d,.' ]*\W*")


def remove_footer(cells: Cells, columns: Sequence[TextColumn], *, with_amounts: bool) -> list[int]:
    """Deletes the notes that end the table, and returns their numbers.

    Without `with_amounts`, it stops at a row that holds one, which may yet prove to be a total.
    """
    names = ", ".join(column.cell for column in columns)
    last = cells.db.execute(
        f"SELECT rowid, {names} FROM cells ORDER BY rowid DESC LIMIT {_FOOTER_WITHIN}"
    ).fetchall()
    sparse = []
    for rowid, *values in last[:-1] if len(columns) > 1 else ():
        filled = [(column, value) for column, value in zip(columns, values, strict=True) if value]
        is_sparse = len(filled) < len(columns) and len(filled) <= max(len(columns) // 2, 2)
        if not _WORD.search(filled[0][1]) or not (is_sparse or filled[0][1].endswith(":")):
            break
        sparse.append((rowid, filled))
    notes: list[int] = []
    for rowid, filled in sparse:
        (column, label), above = filled[0], last[len(sparse)][0]
        has_amount = any(_AMOUNT.fullmatch(value) for _, value in filled)
        is_set_off = cells.row_number(rowid) - cells.row_number(above) > len(sparse) - len(notes)
        is_misplaced = (
            not is_missing(label)
            and not column.first_match(rf"rowid <= {above} AND regexp_matches({column.cell}, '\pL{{2}}')")
            and column.mostly(rf"regexp_matches({column.cell}, '\d')")
        )
        if has_amount:
            is_note = with_amounts and (is_misplaced or label.endswith(":"))
        else:
            is_note = is_misplaced or is_set_off or bool(_NOTE.search(label))
        if not is_note:
            break
        notes.append(rowid)
    return cells.delete(notes)
