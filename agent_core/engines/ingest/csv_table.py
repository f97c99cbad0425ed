"""Loads a CSV file, as spreadsheets save them, into a table. We detect its layout and types, and DuckDB reads it."""

import csv
import re
from collections import Counter, deque
from itertools import chain, islice
from pathlib import Path
from typing import Literal, Self

import duckdb
from pydantic import BaseModel, ValidationError

from agent_core.common.errors import ConfigError, UnreadableFile
from agent_core.dialects import get_dialect
from agent_core.engines.ingest.csv_columns import CsvError, is_missing, typed_expression
from agent_core.types.result import is_number

_DIALECT = get_dialect("duckdb")
_SAMPLE_LINES = 200
_HEADER_WITHIN = 20
_VALUE = re.compile(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d")
_AMOUNT = re.compile(r"\W*\d[\d\W]*")
_TOTAL = r"(?i)((grand |sub[- ]?)?totals?|(zwischen)?summe|gesamt|[合总小]计)( ?\(.*\))?:?"
# The comma comes last, as it is the likeliest to stand in every row by chance.
_SEPARATORS = "\t;|,"
_READ = """
CREATE OR REPLACE TEMP TABLE cells AS
SELECT nullif(regexp_replace(COLUMNS(*), '^[\\s\\p{Z}]+|[\\s\\p{Z}]+$', '', 'g'), '')
FROM read_csv(
    $path, encoding = $encoding, delim = $separator, columns = $columns, quote = '"', escape = '"', header = false,
    auto_detect = false, null_padding = true, parallel = false, hive_partitioning = false)
"""


class CsvOptions(BaseModel):
    encoding: Literal["utf-8", "utf-16", "latin-1"] = "utf-8"
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None

    @classmethod
    def read(cls, source: str, options: dict[str, str]) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            mistake = error.errors()[0]
            raise ConfigError(f"`{mistake['loc'][0]}` in the URL of `{source}`: {mistake['msg']}.") from error


def load_csv(db: duckdb.DuckDBPyConnection, name: str, file: Path, options: CsvOptions) -> None:
    try:
        _read_cells(db, file, options)
        headings = _take_header(db)
        _refuse_footer(db, headings)
        _refuse_subtotals(db, headings)
        columns = [
            f"{typed_expression(db, cell, heading, options.decimal, options.dates)} AS {_DIALECT.quote(heading)}"
            for cell, heading in headings.items()
        ]
        db.execute(
            f"CREATE TABLE {_DIALECT.quote(name)} AS SELECT {', '.join(columns)} FROM cells ORDER BY rowid"
        )
        _refuse_unlabeled_total(db, _DIALECT.quote(name))
    except CsvError as error:
        raise UnreadableFile(f"Can't read `{file.name}`: {error}") from error


def _read_cells(db: duckdb.DuckDBPyConnection, file: Path, options: CsvOptions) -> None:
    path = re.sub(r"[*?\[]", r"[\g<0>]", str(file))  # escapes glob characters
    try:
        separator, width = _layout(file, options.encoding)
        _refuse_open_quote(file, options.encoding, separator)
        # One extra column reveals rows that are too long.
        columns = {f"cell{number}": "VARCHAR" for number in range(width + 1)}
        db.execute(
            _READ, {"path": path, "encoding": options.encoding, "separator": separator, "columns": columns}
        )
    except (duckdb.InvalidInputException, UnicodeError, csv.Error) as error:
        if isinstance(error, UnicodeError) or re.search(r"Invalid unicode|not \S+ encoded", str(error)):
            raise CsvError(
                f"it isn't {options.encoding} text. Save it as CSV UTF-8, or add ?encoding=latin-1 or "
                "?encoding=utf-16 to the URL."
            ) from error
        raise CsvError("its quotes, line ends or row lengths are uneven. Save it again as CSV.") from error
    db.execute("DELETE FROM cells WHERE rowid IN (SELECT rowid FROM cells WHERE COLUMNS(*) IS NULL)")


def _layout(file: Path, encoding: str) -> tuple[str, int]:
    """Returns the separator that gives the most rows the same width, and the greatest width.

    A title row would mislead DuckDB's own detection.
    """
    with file.open(encoding=encoding, newline="") as text:
        lines = list(islice(text, _SAMPLE_LINES))
    widths = {
        each: [len(row) for row in csv.reader(lines, delimiter=each) if len(row) > 1] for each in _SEPARATORS
    }
    separator = max(widths, key=lambda each: max(Counter(widths[each]).values(), default=0))
    return separator, max(widths[separator], default=1)


def _refuse_open_quote(file: Path, encoding: str, separator: str) -> None:
    """Raises if a quote is never closed. DuckDB would silently drop the rest of the file."""
    with file.open(encoding=encoding, newline="") as text:
        last = deque(csv.reader(chain(text, ["end"]), delimiter=separator), maxlen=1)
    if last[0] != ["end"]:
        raise CsvError("a value opens a quote that never closes. Close it, or save the file again as CSV.")


def _take_header(db: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """Removes the header and any titles above it, and returns each column's heading.

    The header is the first row that is mostly filled.
    """
    top = db.execute(f"SELECT rowid, * FROM cells ORDER BY rowid LIMIT {_HEADER_WITHIN}").fetchall()
    cells = [column[0] for column in db.description[1:]]
    if not top:
        raise CsvError("it is empty.")
    filled = [sum(value is not None for value in row[1:]) for row in top]
    header_index = next(number for number, count in enumerate(filled) if count > max(filled) / 2)
    if _starts_with_headings([row[1:] for row in top[header_index + 1 :]]):
        if filled[header_index] >= filled[header_index + 1]:
            raise CsvError(
                f"either row {top[header_index][0] + 1} or row {top[header_index + 1][0] + 1} could hold the headings. "
                "Remove the title, or correct the text that stands above the numbers."
            )
        header_index += 1
    line, *headings = top[header_index]
    written = list(filter(None, headings))
    if all(each.isdigit() or _VALUE.fullmatch(each) for each in written) or _VALUE.fullmatch(written[0]):
        raise CsvError("its first row holds values. Add a row of headings above it.")
    db.execute("DELETE FROM cells WHERE rowid <= ?", [line])
    counts = db.execute("SELECT count(COLUMNS(*)) FROM cells").fetchall()[0]
    named: dict[str, str] = {}
    for number, (cell, heading, count) in enumerate(zip(cells, headings, counts, strict=True), 1):
        if heading is None and count:
            raise CsvError(
                f"column {number} has values but no heading. Give it one, or put quotes round a value that "
                "holds the separator."
            )
        if heading and heading.lower() in map(str.lower, named.values()):
            raise CsvError(f"two columns are headed `{heading}`. Rename one, or add a header row.")
        if heading:
            named[cell] = " ".join(heading.split())
    # Headers repeat in concatenated or paginated files.
    repeats = " AND ".join(f"{cell} = ?" for cell in named)
    db.execute(f"DELETE FROM cells WHERE {repeats}", written)
    return named


def _starts_with_headings(rows: list[tuple[str | None, ...]]) -> bool:
    """Returns whether the first row is all words, and one of them has only numbers or dates below it."""
    if len(rows) < 3 or any(_AMOUNT.fullmatch(cell) for cell in rows[0] if cell):
        return False
    return any(
        heading and not is_missing(heading) and all(cell and _AMOUNT.fullmatch(cell) for cell in below)
        for heading, *below in zip(*rows, strict=True)
    )


def _refuse_footer(db: duckdb.DuckDBPyConnection, headings: dict[str, str]) -> None:
    rows = db.execute("SELECT * FROM cells ORDER BY rowid DESC LIMIT 1").fetchall()
    last = [value for row in rows for value in row if value is not None]
    if last and re.fullmatch(_TOTAL, last[0]):
        raise CsvError(f"its last row, `{last[0]}`, would be counted as data. Remove that row.")
    if len(last) == 1 and len(headings) > 2 and not last[0].isdigit():
        raise CsvError("its last row holds one value, like a footnote. Remove that row, or fill it in.")


def _refuse_subtotals(db: duckdb.DuckDBPyConnection, headings: dict[str, str]) -> None:
    """Raises for a subtotal row. It must have empty cells to count as one, since Total may be a name."""
    label, gaps = f"coalesce({', '.join(headings)})", " OR ".join(f"{cell} IS NULL" for cell in headings)
    sql = f"SELECT rowid + 1, {label} FROM cells WHERE regexp_full_match({label}, ?) AND ({gaps}) LIMIT 1"
    if found := db.execute(sql, [_TOTAL]).fetchone():
        raise CsvError(f"row {found[0]}, `{found[1]}`, would be counted as data. Remove such rows.")


def _refuse_unlabeled_total(db: duckdb.DuckDBPyConnection, table: str) -> None:
    """Raises if the last row is an unlabeled sum of the rows above, as AutoSum leaves."""
    last = db.execute(f"FROM {table} ORDER BY rowid DESC LIMIT 1").fetchone() or ()
    names = [column[0] for column in db.description]
    filled = {name: value for name, value in zip(names, last, strict=False) if value is not None}
    if names[0] in filled or not all(map(is_number, filled.values())):
        return
    for name, value in filled.items():
        total, count = db.execute(
            f"SELECT sum({_DIALECT.quote(name)}), count({_DIALECT.quote(name)}) FROM {table}"
        ).fetchall()[0]
        if value and count > 2 and total == 2 * value:
            raise CsvError(
                f"its last row is the sum of `{name}`, and would be counted as data. Remove that row."
            )
