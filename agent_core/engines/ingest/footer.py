"""Removes the notes under a table, such as its source, the time of its export or its closing balance."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agent_core.engines.ingest.cells import Cells
from agent_core.engines.ingest.column import TextColumn, is_missing

_FOOTER_WITHIN = 30
_WORD = re.compile(r"[^\W\d_]{2}|^\W{3,}$")  # or a ruled line
_NOTE = re.compile(r"^[*†#©(\[]|^\W+$|: |：|:$|(?<=\w) \w+ \w+\.$|^\d+ (rows?|records?)\b")
_AMOUNT = re.compile(r"\W*\d[\d,.' ]*\W*")


@dataclass(frozen=True)
class _Row:
    rowid: int
    cells: Cells
    filled: dict[TextColumn, str]

    @property
    def number(self) -> int:
        return self.cells.row_number(self.rowid)

    @property
    def first(self) -> tuple[TextColumn, str]:
        return next(iter(self.filled.items()))

    @property
    def amounts(self) -> dict[TextColumn, str]:
        return {column: value for column, value in self.filled.items() if _AMOUNT.fullmatch(value)}


def remove_footer(
    cells: Cells, columns: Sequence[TextColumn], totals: Collection[int] | None = None
) -> tuple[list[int], list[int]]:
    """Deletes the notes that end the table. Returns their numbers, and that of a kept row that may be one.

    Until `totals` gives the numbers of the rows of totals, it stops at a row with an amount, which may be one.
    """
    rows = _last_rows(cells, columns) if len(columns) > 1 else []
    size = next((n for n, row in enumerate(rows[:-1]) if not _is_sparse(row, len(columns))), len(rows) - 1)
    notes: list[int] = []
    for position, row in enumerate(rows[:size]):
        (column, label), records = row.first, rows[size:]
        is_set_off = row.number - records[0].number > size - position
        is_misplaced = _is_misplaced(column, label, records[0])
        if row.amounts:
            is_suspect = label.endswith(":") or (is_misplaced and not re.search(r"\d", label))
            is_note = (
                totals is not None
                and is_suspect
                and (_is_derived(row, records[0], totals) or (is_set_off and label.endswith(":")))
            )
        else:
            is_suspect = bool(_NOTE.search(label))
            is_note = is_misplaced or is_set_off or (is_suspect and not _is_usual(column, label, records))
        if not is_note:
            return cells.delete(notes), [row.number] if is_suspect else []
        notes.append(row.rowid)
    return cells.delete(notes), []


def _last_rows(cells: Cells, columns: Sequence[TextColumn]) -> list[_Row]:
    """Returns the table's last rows, from the bottom up."""
    names = ", ".join(column.cell for column in columns)
    last = cells.db.execute(f"SELECT rowid, {names} FROM cells ORDER BY rowid DESC LIMIT {_FOOTER_WITHIN}")
    return [
        _Row(rowid, cells, {column: value for column, value in zip(columns, values, strict=True) if value})
        for rowid, *values in last.fetchall()
    ]


def _is_sparse(row: _Row, width: int) -> bool:
    label, count = row.first[1], len(row.filled)
    return bool(_WORD.search(label)) and (label.endswith(":") or width > count <= max(width // 2, 2))


def _is_misplaced(column: TextColumn, label: str, last_record: _Row) -> bool:
    """Returns whether the label is the first text in a column of numbers or dates."""
    has_words = rf"rowid <= {last_record.rowid} AND regexp_matches({column.cell}, '\pL{{2}}')"
    return (
        not is_missing(label)
        and not column.first_match(has_words)
        and column.mostly(rf"regexp_matches({column.cell}, '\d')")
    )


def _is_derived(row: _Row, last_record: _Row, totals: Collection[int]) -> bool:
    """Returns whether its amounts are the last balance or the number of rows, or stand between two totals."""
    records = str(row.cells.one("SELECT count(*) FROM cells WHERE rowid <= ?", last_record.rowid)[0])
    is_between_totals = any(last_record.number < each < row.number < max(totals) for each in totals)
    return is_between_totals or all(
        value in (last_record.filled.get(column), records) for column, value in row.amounts.items()
    )


def _is_usual(column: TextColumn, label: str, records: list[_Row]) -> bool:
    """Returns whether records are marked as this label is, as `#general` and `Bug: no sound` are."""

    def mark(text: str) -> str:
        found = _NOTE.search(text)
        return re.sub(r"[\w ]", "", found[0]) if found else text

    return any(mark(each.filled.get(column, " ")) == mark(label) for each in records)
