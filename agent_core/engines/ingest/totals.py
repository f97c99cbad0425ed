"""Finds rows of totals and subtotals by their arithmetic, so that they aren't counted as data.

A sum alone never removes a row: 30 follows 10 and 20 in many tables, and a payment equals its invoices. A label, a
layout or a pattern of sums must set it apart too. A row that may be either is kept with a caveat, or is an error.
"""

from collections.abc import Sequence

import numpy as np

from agent_core.engines.ingest.cells import Cells, LoadError
from agent_core.engines.ingest.column import TextColumn
from agent_core.engines.ingest.row_signs import RowSigns
from agent_core.engines.ingest.statistic_rows import find_statistics
from agent_core.engines.ingest.sums import Sum, Sums

_POSSIBLE_ODDS = 50
_CERTAIN_ODDS = 1000
_MOST_GROUP_TOTALS = 500


def remove_totals(
    cells: Cells, columns: Sequence[TextColumn], decimal: str | None
) -> tuple[list[int], list[int]]:
    """Deletes the summary rows from `cells`. Returns their numbers, and those of kept rows that may be totals."""
    signs = RowSigns(cells, columns, decimal)
    search = _Search(signs)
    search.run()
    if search.errors:
        row = min(search.errors)
        raise LoadError(
            f"row {cells.row_number(int(signs.rowids[row]))} {search.errors[row]}. "
            "Remove it if it is a total; if it is data, give each row an id."
        )
    doubtful = [
        cells.row_number(rowid) for rowid in signs.rowids[sorted(search.doubts - search.totals)].tolist()
    ]
    return cells.delete(signs.rowids[sorted(search.totals)].tolist()), doubtful


class _Search:
    """Sorts rows, by their positions, into `totals`, `doubts` and `errors`. The others are data."""

    def __init__(self, signs: RowSigns) -> None:
        self._signs = signs
        self._sums = Sums(signs.amounts)
        self.totals: set[int] = set()
        self.doubts: set[int] = set()
        self.errors: dict[int, str] = {}

    def run(self) -> None:
        """Repeats the search until it finds no more, as a grand total adds up only without the subtotals."""
        statistics, possible_statistics = find_statistics(self._signs)
        self._accept(statistics)
        before = -1
        while len(self.totals) > before:
            before = len(self.totals)
            self.doubts, self.errors = set(possible_statistics), {}
            self._find_labelled()
            for gap in self._signs.gaps:
                if gap.mean() < 0.7:
                    self._find_with_gap(self._remaining(gap))
            self._find_unmarked()
        self._judge_other_labelled()

    def _find_labelled(self) -> None:
        signs = self._signs
        rows = self._remaining(signs.has_word)
        found = self._sums.among(rows, rounded=True)
        if len(rest := [row for row in rows if row not in found]) <= _MOST_GROUP_TOTALS:
            for row in rest:
                if signs.is_word[row] and (match := self._sums.of_group(row, signs.group_of(row), True)):
                    found[row] = match
        # A row of totals may hold a count or the report's date where others have their key.
        found = {
            row: match
            for row, match in found.items()
            if not signs.has_own_key[row] or (signs.is_word[row] and match.odds >= _CERTAIN_ODDS)
        }
        has_several = any(match.rows > 1 for match in found.values())
        are_all_sums = has_several and len(found) == len(rows) > 1
        is_mostly_sums = len(found) * 2 >= signs.is_word[rows].sum()
        for row, match in found.items():
            is_plainly_labelled = (
                signs.is_word[row] and is_mostly_sums and (has_several or self._is_last(row))
            )
            is_unlikely = match.rows > 1 and match.odds >= _POSSIBLE_ODDS * len(rows) ** 2
            if are_all_sums or is_plainly_labelled or is_unlikely or self._has_rare_gap(row, rows):
                self._accept([row])
            elif match.rows > 1 and len(rows) == 1:
                self.doubts.add(row)

    def _find_with_gap(self, rows: list[int]) -> None:
        """Judges the rows that lack one column. Where few of them are sums, the gap is ordinary."""
        found = {
            row: match
            for row, match in self._sums.among(rows, rounded=len(rows) == 1).items()
            if match.agreeing >= match.differing
        }
        several = [match for match in found.values() if match.rows > 1]
        if not several:
            return
        if len(found) < 0.6 * len(rows):
            least = _CERTAIN_ODDS * len(rows) ** 2
            found = {row: match for row, match in found.items() if match.rows > 2 and match.odds >= least}
            for row in self._without_own_key(found):
                if self._signs.stands_apart(row):
                    self._accept([row])
                else:
                    self.doubts.add(row)
        elif found := self._without_own_key(found):
            if self._signs.stands_apart(min(found)) or len(several) > 1 or _odds(found) >= _CERTAIN_ODDS:
                self._accept(list(found))
            elif _odds(found) >= _POSSIBLE_ODDS or not found[min(found)].differing:
                self.doubts.update(found)

    def _find_unmarked(self) -> None:
        """Judges rows that look like any other: blocks that end or start with their sum, and the table's ends."""
        everything = np.ones(len(self._signs.rowids), dtype=bool)
        options = [self._sums.blocks(1), self._sums.blocks(-1)]
        for row in self._sums.ends():
            if match := self._sums.of_group(row, everything, rounded=False):
                options.append({row: match})
        for found in sorted(options, key=_odds, reverse=True):
            matches = found.values()
            if (
                sum((match.rows - 1) * match.agreeing for match in matches) < 2
                or _odds(found) < _POSSIBLE_ODDS
            ):
                continue
            if self._without_own_key(found) != found or not self._signs.has_new_label(min(found)):
                continue
            is_certain = _odds(found) >= _CERTAIN_ODDS and all(
                each.agreeing > each.differing for each in matches
            )
            if not is_certain or any(map(self._signs.has_key, found)):
                if _odds(found) >= _CERTAIN_ODDS or not any(each.differing for each in matches):
                    self.doubts.update(found)
            elif sum(match.rows > 1 for match in matches) > 1:
                self._accept(list(found))
                return
            else:
                self.errors |= dict.fromkeys(found, "is the sum of other rows, and may be a total or data")

    def _judge_other_labelled(self) -> None:
        """Judges the rows that are labelled as totals but don't add up, as those of a filtered export don't."""
        signs = self._signs
        rows = self._remaining(signs.has_word & ~signs.has_own_key) if signs.has_word.any() else []
        # Where most rows with such a label are totals, the label means that.
        is_proven = signs.is_word[list(self.totals)].sum() > signs.is_word[rows].sum()
        for row in rows[:_MOST_GROUP_TOTALS] + rows[-1:]:
            has_gap = self._has_rare_gap(row, rows)
            if signs.is_word[row]:
                is_end = self._is_last(row) or (row == 0 and self._sums.is_largest(row))
                is_total = is_proven or (has_gap and signs.stands_apart(row))
                is_suspect = has_gap or (is_end and len(rows) == 1)
            else:
                is_suspect = has_gap and (bool(self.totals) or self._sums.is_largest(row))
                is_total = is_suspect and signs.stands_apart(row)
            if is_total:
                self.totals.add(row)
                self.errors.pop(row, None)
            elif is_suspect:
                self.errors.setdefault(row, "is labelled as a total, but isn't the sum of the other rows")

    def _is_last(self, row: int) -> bool:
        return all(later in self.totals for later in range(row + 1, len(self._signs.rowids)))

    def _has_rare_gap(self, row: int, suspects: list[int]) -> bool:
        return self._signs.has_rare_gap(row, self.totals.union(suspects))

    def _remaining(self, mask: np.ndarray) -> list[int]:
        return [row for row in np.flatnonzero(mask).tolist() if row not in self.totals]

    def _without_own_key(self, found: dict[int, Sum]) -> dict[int, Sum]:
        return {row: match for row, match in found.items() if not self._signs.has_own_key[row]}

    def _accept(self, rows: list[int]) -> None:
        self.totals.update(rows)
        self._sums.leave_out(rows)


def _odds(found: dict[int, Sum]) -> float:
    """Returns the odds against all of these sums matching by chance."""
    odds = 1.0
    for match in found.values():
        odds *= max(match.odds, 1)
    return odds
