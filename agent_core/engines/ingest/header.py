"""Finds a table's header below any titles, and refuses a footnote under its rows."""

import re

from agent_core.engines.ingest.cells import Cells, LoadError
from agent_core.engines.ingest.column import is_missing

_HEADER_WITHIN = 20
_VALUE = re.compile(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d")
_AMOUNT = re.compile(r"\W*\d[\d\W]*")


def take_header(cells: Cells) -> dict[str, str]:
    """Removes the header and any titles above it, and returns each column's heading.

    The header is the first row that is mostly filled.
    """
    top = cells.db.execute(f"SELECT rowid, * FROM cells ORDER BY rowid LIMIT {_HEADER_WITHIN}").fetchall()
    if not top:
        raise LoadError("it is empty.")
    filled = [sum(value is not None for value in row[1:]) for row in top]
    header_index = next(number for number, count in enumerate(filled) if count > max(filled) / 2)
    if _starts_with_headings([row[1:] for row in top[header_index + 1 :]]):
        if filled[header_index] >= filled[header_index + 1]:
            first, second = (cells.row_number(row[0]) for row in top[header_index : header_index + 2])
            raise LoadError(
                f"either row {first} or row {second} could hold the headings. "
                "Remove the title, or correct the text that stands above the numbers."
            )
        header_index += 1
    line, *headings = top[header_index]
    written = list(filter(None, headings))
    if all(each.isdigit() or _VALUE.fullmatch(each) for each in written) or _VALUE.fullmatch(written[0]):
        raise LoadError("its first row holds values. Add a row of headings above it.")
    cells.db.execute("DELETE FROM cells WHERE rowid <= ?", [line])
    counts = cells.db.execute("SELECT count(COLUMNS(*)) FROM cells").fetchall()[0]
    named: dict[str, str] = {}
    for number, (cell, heading, count) in enumerate(zip(cells.names, headings, counts, strict=True), 1):
        if heading is None and count:
            raise LoadError(
                f"column {number} has values but no heading. Give it one, or put quotes round a value that "
                "holds the separator."
            )
        if heading and heading.lower() in map(str.lower, named.values()):
            raise LoadError(f"two columns are headed `{heading}`. Rename one, or add a header row.")
        if heading:
            named[cell] = " ".join(heading.split())
    # Headers repeat in concatenated or paginated files.
    repeats = " AND ".join(f"{cell} = ?" for cell in named)
    cells.db.execute(f"DELETE FROM cells WHERE {repeats}", written)
    return named


def _starts_with_headings(rows: list[tuple[str | None, ...]]) -> bool:
    """Returns whether the first row is all words, and one of them has only numbers or dates below it."""
    if len(rows) < 3 or any(_AMOUNT.fullmatch(cell) for cell in rows[0] if cell):
        return False
    return any(
        heading and not is_missing(heading) and all(cell and _AMOUNT.fullmatch(cell) for cell in below)
        for heading, *below in zip(*rows, strict=True)
    )


def refuse_footnote(cells: Cells, width: int) -> None:
    row = cells.one("FROM cells WHERE rowid = (SELECT max(rowid) FROM cells)")
    last = [value for value in row if value is not None]
    if len(last) == 1 and width > 2 and not last[0].isdigit():
        raise LoadError("its last row holds one value, like a footnote. Remove that row, or fill it in.")
