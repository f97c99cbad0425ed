"""Reads from `cells` what tells a total from an ordinary row: its amounts, its gaps, its label and its keys."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent_core.common.text import name_words
from agent_core.engines.ingest.cells import Cells
from agent_core.engines.ingest.column import TextColumn
from agent_core.engines.ingest.numbers import NumberReader

_MOST_AMOUNT_COLUMNS = 12
_KEY_HEADING = re.compile(r"\b(id|no|nr|key|code|zip)$|编号$")
_DIGITS = r"\d[\d /.:TZ+-]*"
# A label only supports the arithmetic: a total in another language is found without it.
_WORDS = r"(sub-?)?tota+l(s|es?|i|t)?|(zwischen|gesamt)?summe|(ins)?gesamt(ergebnis)?|sum+a?"
_OTHER_SCRIPTS = "[合总總小][计計]|합계|소계|итого|всего"
_HAS_WORD = rf"(?i)\b({_WORDS})\b|{_OTHER_SCRIPTS}"
_IS_WORD = rf"(?i)(grand |sub |sous-)?({_WORDS}|{_OTHER_SCRIPTS})( g[eé]n[eé]ral| geral)?( ?\(.*\))?:?"

Mask = NDArray[np.bool_]


class RowSigns:
    """Arrays with one entry for each row of `cells`, in order."""

    def __init__(self, cells: Cells, columns: Sequence[TextColumn], decimal: str | None) -> None:
        self._cells = cells
        amounts = _amount_columns(columns, decimal)
        self._others = [column for column in columns if column.cell not in amounts]
        # Dates, ids and codes. A total has none of its own.
        self._keys = {each.cell: shape for each in self._others if (shape := _key_shape(each))}
        self.rowids = self._fetch("rowid")
        self.amounts = np.empty((len(self.rowids), len(amounts)))
        for index, sql in enumerate(amounts.values()):
            self.amounts[:, index] = self._fetch(f"coalesce({sql}, 'nan'::DOUBLE)")
        gaps = {each.cell: self._fetch(f"({self._is_filled(each)}) IS NOT TRUE") for each in self._others}
        self._key_gaps = [gaps[cell] for cell in self._keys]
        self.gaps: list[Mask] = [gap for gap in (*gaps.values(), *np.isnan(self.amounts).T) if gap.any()]
        """For each column with gaps, the rows that lack a value of the column's kind."""
        self.has_word: Mask = self._any_cell(f"regexp_matches({{}}, '{_HAS_WORD}')")

    @cached_property
    def is_word(self) -> Mask:
        """The rows with a cell that says only `Total` or the like."""
        return self._any_cell(f"regexp_full_match({{}}, '{_IS_WORD}')")

    @cached_property
    def is_unlabelled(self) -> Mask:
        """The rows that hold nothing but amounts, in a table that has other columns."""
        is_empty = " AND ".join(f"{column.cell} IS NULL" for column in self._others)
        return self._fetch(is_empty or "false")

    @cached_property
    def has_own_key(self) -> Mask:
        """The rows with a date or an id that no other row has."""
        tests = [
            f"({shape} AND NOT regexp_matches({cell}, '{_HAS_WORD}') "
            f"AND {cell} IN (SELECT {cell} FROM cells GROUP BY 1 HAVING count(*) = 1))"
            for cell, shape in self._keys.items()
        ]
        return self._rows_where(" OR ".join(tests) or "false")

    def has_rare_gap(self, row: int, suspects: Collection[int]) -> bool:
        """Returns whether the row lacks a value that every row but the suspects has."""
        return any(gap[row] and gap.sum() == gap[list(suspects)].sum() < len(gap) for gap in self.gaps)

    def lacks_key(self, row: int) -> bool:
        """Returns whether the row alone lacks a date or an id."""
        return any(gap[row] and gap.sum() == 1 for gap in self._key_gaps)

    def has_new_label(self, row: int) -> bool:
        """Returns whether one of the row's labels stands in no other row."""
        return any((codes == codes[row]).sum() == 1 for codes in self._codes)

    def group_of(self, row: int) -> Mask:
        """Returns the rows that share this one's labels, apart from its gaps and its word for a total."""
        group = ~self.has_word
        for codes in self._codes:
            if (same := (codes == codes[row]) & group).any() and codes[row]:
                group = same
        return group

    @cached_property
    def _codes(self) -> list[NDArray[Any]]:
        """For each column that holds no amounts, a hash of each cell. An empty cell is 0."""
        return [self._fetch(f"if({each.cell} IS NULL, 0, hash({each.cell}))") for each in self._others]

    def _is_filled(self, column: TextColumn) -> str:
        return self._keys.get(column.cell, f"{column.cell} IS NOT NULL")

    def _any_cell(self, test: str) -> Mask:
        """Returns the rows with a cell that passes the test. For speed, it runs once on each distinct text."""
        found = np.zeros(len(self.rowids), dtype=bool)
        for column in self._others:
            cell, is_digits = column.cell, column.matches(_DIGITS)
            where = f"WHERE NOT {is_digits}" if self._keys.get(cell) == is_digits else ""
            # The aggregate keeps DuckDB from moving the test below the GROUP BY.
            passes = test.format(f"any_value({cell})")
            texts = f"SELECT {cell} FROM cells {where} GROUP BY 1 HAVING {passes}"
            if self._cells.one(f"{texts} LIMIT 1"):
                found |= self._rows_where(f"{cell} IN ({texts})")
        return found

    def _rows_where(self, condition: str) -> Mask:
        rows = self._cells.db.execute(f"SELECT rowid FROM cells WHERE {condition}")
        return np.isin(self.rowids, rows.fetchnumpy()["rowid"])

    def _fetch(self, sql: str) -> NDArray[Any]:
        return np.asarray(self._cells.db.execute(f"SELECT {sql} AS value FROM cells").fetchnumpy()["value"])


def _amount_columns(columns: Sequence[TextColumn], decimal: str | None) -> dict[str, str]:
    """Returns the SQL for the numbers of each column that could be added up. Ids and years can't."""
    amounts = {}
    for column in columns:
        is_key = _KEY_HEADING.search(" ".join(name_words(column.heading)))
        if not is_key and (sql := NumberReader(column, decimal).approximate()):
            amounts[column.cell] = sql
    for cell, sql in list(amounts.items()):
        (is_year_or_counter,) = columns[0].cells.one(
            f"SELECT bool_and(n = round(n)) AND (min(n) >= 1900 AND max(n) <= 2100 "
            f"OR count(n) > 2 AND list(n) = range(min(n)::BIGINT, min(n)::BIGINT + count(n))) "
            f"FROM (SELECT {sql} AS n FROM sampled) WHERE abs(n) < 1e15"
        )
        if is_year_or_counter and len(amounts) > 1:
            del amounts[cell]
    return dict(list(amounts.items())[-_MOST_AMOUNT_COLUMNS:])


def _key_shape(column: TextColumn) -> str | None:
    """Returns the SQL condition that a cell looks like the column's dates, ids or codes, if it holds such."""
    shapes = (column.matches(_DIGITS), f"regexp_matches({column.cell}, '[0-9]')")
    return next(filter(column.mostly, shapes), None)
