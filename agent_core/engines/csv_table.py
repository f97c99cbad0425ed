"""Loads a CSV file, as spreadsheets save them, into a table. DuckDB splits it; we find the header and the types."""

import re
from pathlib import Path
from typing import Literal, Self

import duckdb
from pydantic import BaseModel, ValidationError

from agent_core.engines.csv_columns import Ambiguous, typed
from agent_core.errors import ConfigError, Unavailable

_HEADER_WITHIN = 20
_TOTAL = r"(?i)(grand |sub)?totals?:?|summe|gesamt|合计|总计"
_READ = """
CREATE OR REPLACE TEMP TABLE cells AS
SELECT nullif(regexp_replace(COLUMNS(*), '^[\\s\\p{Z}]+|[\\s\\p{Z}]+$', '', 'g'), '')
FROM read_csv(
    $path, encoding = $encoding, header = false, all_varchar = true, null_padding = true, quote = '"', escape = '"',
    comment = '', skip = 0, parallel = false, sample_size = -1, hive_partitioning = false)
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
        _refuse_totals(db, headings)
        columns = [
            f"{typed(db, cell, heading, options.decimal, options.dates)} AS {quoted(heading)}"
            for cell, heading in headings.items()
        ]
    except Ambiguous as error:
        raise Unavailable(f"Can't read `{file.name}`: {error}") from error
    db.execute(f"CREATE TABLE {quoted(name)} AS SELECT {', '.join(columns)} FROM cells ORDER BY rowid")


def quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _read_cells(db: duckdb.DuckDBPyConnection, file: Path, options: CsvOptions) -> None:
    path = re.sub(r"[*?\[]", r"[\g<0>]", str(file))  # or it would be a pattern
    try:
        db.execute(_READ, {"path": path, "encoding": options.encoding})
    except duckdb.InvalidInputException as error:
        if re.search(r"Invalid unicode|not \S+ encoded", str(error)):
            raise Ambiguous(
                f"it isn't {options.encoding} text. Save it as CSV UTF-8, or add ?encoding=latin-1 or "
                "?encoding=utf-16 to the URL."
            ) from error
        raise Ambiguous("its quotes or line ends are uneven. Save it again as CSV.") from error
    db.execute("DELETE FROM cells WHERE rowid IN (SELECT rowid FROM cells WHERE COLUMNS(*) IS NULL)")


def _take_header(db: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """Each column's heading. The header is the first row that is mostly filled; the rows above it are titles."""
    top = db.execute(f"SELECT rowid, * FROM cells ORDER BY rowid LIMIT {_HEADER_WITHIN}").fetchall()
    cells = [column[0] for column in db.description[1:]]
    if not top:
        raise Ambiguous("it is empty.")
    filled = [sum(value is not None for value in row[1:]) for row in top]
    line, *headings = next(row for row, count in zip(top, filled, strict=True) if count > max(filled) / 2)
    db.execute("DELETE FROM cells WHERE rowid <= ?", [line])
    counts = db.execute("SELECT count(COLUMNS(*)) FROM cells").fetchall()[0]
    named: dict[str, str] = {}
    for number, (cell, heading, count) in enumerate(zip(cells, headings, counts, strict=True), 1):
        if heading is None and count:
            raise Ambiguous(
                f"column {number} has values but no heading. Give it one, or put quotes round a value that "
                "holds the separator."
            )
        if heading and heading.lower() in map(str.lower, named.values()):
            raise Ambiguous(f"two columns are headed `{heading}`. Rename one, or add a header row.")
        if heading:
            named[cell] = " ".join(heading.split())
    repeats = " AND ".join(f"{cell} = ?" for cell in named)  # where files were joined, or pages printed
    db.execute(f"DELETE FROM cells WHERE {repeats}", list(filter(None, headings)))
    return named


def _refuse_totals(db: duckdb.DuckDBPyConnection, headings: dict[str, str]) -> None:
    last = db.execute(
        f"SELECT coalesce({', '.join(headings)}) FROM cells ORDER BY rowid DESC LIMIT 1"
    ).fetchone()
    if last and re.fullmatch(_TOTAL, last[0]):
        raise Ambiguous(f"its last row, `{last[0]}`, would be counted as data. Remove that row.")
