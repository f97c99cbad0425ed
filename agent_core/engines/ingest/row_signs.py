"""Reads from `cells` what tells a total from an ordinary row: its amounts, its gaps, its label and its keys."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent_core.common.text import name_words
from agent_core.engines.ingest import summary_words as words
from agent_core.engines.ingest.cells import Cells
from agent_core.engines.ingest.column import TextColumn
from agent_core.engines.ingest.numbers import NumberReader

_MOST_AMOUNT_COLUMNS = 12
_KEY_HEADING = re.compile(r"\b(id|no|nr|key|code|zip)$|编号$")
_DIGITS = r"\d[\d /.:TZ+-]*"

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
        self._labels = {
            each.cell: self._summary_labels(each, each.cell in amounts)
            for each in columns
            if self._keys.get(each.cell) != each.matches(_DIGITS)
            or gaps[each.cell].any()  # or it has no words
        }
        self.has_word = self._labelled("regexp_matches", words.HAS_TOTAL)
        self.is_word = self._labelled("regexp_full_match", words.IS_TOTAL)
        """The rows with a cell that says only `Total` or the like."""
        self.has_average = self._labelled("regexp_matches", words.HAS_AVERAGE)
        self.is_average = self._labelled("regexp_full_match", words.IS_AVERAGE)
        self.is_statistic = self._labelled("regexp_full_match", words.IS_STATISTIC)

    @cached_property
    def is_unlabelled(self) -> Mask:
        """The rows that hold nothing but amounts, in a table that has other columns."""
        is_empty = " AND ".join(f"{column.cell} IS NULL" for column in self._others)
        return self._fetch(is_empty or "false")

    @cached_property
    def has_own_key(self) -> Mask:
        """The rows with a date or an id that no other row has."""
        tests = [
            f"({shape} AND NOT regexp_matches({cell}, '{words.ANY}') "
            f"AND {cell} IN (SELECT {cell} FROM cells GROUP BY 1 HAVING count(*) = 1))"
            for cell, shape in self._keys.items()
        ]
        return self._rows_where(" OR ".join(tests) or "false")

    def has_rare_gap(self, row: int, suspects: Collection[int]) -> bool:
        """Returns whether the row lacks a value that every row but the suspects has."""
        return any(gap[row] and gap.sum() == gap[list(suspects)].sum() < len(gap) for gap in self.gaps)

    def has_key(self, row: int) -> bool:
        """Returns whether the row has a date or an id, even one that others share."""
        return any(not gap[row] for gap in self._key_gaps)

    def stands_apart(self, row: int) -> bool:
        """Returns whether the row is laid out as no record is: unlabelled, with words for a key, or full of gaps."""
        misfits = " OR ".join(f"NOT {shape}" for shape in self._keys.values()) or "false"
        (has_misfit,) = self._cells.one(f"SELECT {misfits} FROM cells WHERE rowid = ?", int(self.rowids[row]))
        rare_gaps = sum(bool(gap[row]) and gap.mean() <= 0.5 for gap in self.gaps)
        return bool(self.is_unlabelled[row] or has_misfit or rare_gaps > 1)

    def follows_blank_row(self, row: int) -> bool:
        above, own = (self._cells.row_number(int(self.rowids[each])) for each in (max(row - 1, 0), row))
        return own - above > 1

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

    def _summary_labels(self, column: TextColumn, holds_amounts: bool) -> list[str]:
        """Returns the column's texts that hold a summary word. For speed, each distinct text is tested once."""
        cell, is_digits = column.cell, column.matches(_DIGITS)
        where = f"WHERE NOT {is_digits}" if self._keys.get(cell) == is_digits else ""
        if holds_amounts:
            where = f"WHERE {cell} >= 'A'"
        # The aggregate keeps DuckDB from moving the test below the GROUP BY.
        sql = f"SELECT {cell} FROM cells {where} GROUP BY 1 HAVING regexp_matches(any_value({cell}), '{words.ANY}')"
        return [text for (text,) in self._cells.db.execute(sql).fetchall()]

    def _labelled(self, function: str, pattern: str) -> Mask:
        """Returns the rows with a label that matches the pattern."""
        labelled = {cell: texts for cell, texts in self._labels.items() if texts}
        if not labelled:
            return np.zeros(len(self.rowids), dtype=bool)
        tests = [
            f"{cell} IN (FROM unnest(?) AS t(text) WHERE {function}(text, '{pattern}'))" for cell in labelled
        ]
        return self._rows_where(" OR ".join(tests), *labelled.values())

    def _rows_where(self, condition: str, *parameters: object) -> Mask:
        rows = self._cells.db.execute(f"SELECT rowid FROM cells WHERE {condition}", parameters)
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
