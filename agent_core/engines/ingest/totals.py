"""Finds rows of totals and subtotals by their arithmetic, so that they aren't counted as data.

A sum alone proves little, as 30 follows 10 and 20 in many tables. So it is weighed with what else sets the row
apart. A row that may be either is an error.
"""

from collections.abc import Sequence

import numpy as np

from agent_core.engines.ingest.cells import Cells, LoadError
from agent_core.engines.ingest.column import TextColumn
from agent_core.engines.ingest.row_signs import RowSigns
from agent_core.engines.ingest.sums import Sum, Sums

_POSSIBLE_ODDS = 50
_CERTAIN_ODDS = 1000
_MOST_GROUP_TOTALS = 500


def remove_totals(cells: Cells, columns: Sequence[TextColumn], decimal: str | None) -> list[int]:
    """Deletes the rows of totals from `cells`, and returns their numbers. Raises if a row is uncertain."""
    signs = RowSigns(cells, columns, decimal)
    search = _Search(signs)
    search.run()
    if search.doubts:
        row = min(search.doubts)
        raise LoadError(
            f"row {cells.row_number(int(signs.rowids[row]))} {search.doubts[row]}. "
            "Remove it if it is a total; if it is data, give each row an id."
        )
    rowids = signs.rowids[sorted(search.totals)].tolist()
    if rowids:
        cells.db.execute("DELETE FROM cells WHERE rowid IN (SELECT unnest(?))", [rowids])
    return [cells.row_number(rowid) for rowid in rowids]


class _Search:
    """Sorts rows, by their positions, into `totals` and `doubts`. The others are data."""

    def __init__(self, signs: RowSigns) -> None:
        self._signs = signs
        self._sums = Sums(signs.amounts)
        self.totals: set[int] = set()
        self.doubts: dict[int, str] = {}

    def run(self) -> None:
        """Repeats the search until it finds no more, as a grand total adds up only without the subtotals."""
        before = -1
        while len(self.totals) > before:
            before = len(self.totals)
            self.doubts = {}
            self._find_labelled()
            for gap in self._signs.gaps:
                if gap.mean() < 0.7:
                    self._find_with_gap(self._remaining(gap))
            self._find_unmarked()
        self._doubt_labelled()

    def _find_labelled(self) -> None:
        signs = self._signs
        rows = self._remaining(signs.has_word)
        found = self._sums.among(rows, rounded=True)
        if len(rest := [row for row in rows if row not in found]) <= _MOST_GROUP_TOTALS:
            for row in rest:
                if signs.is_word[row] and (match := self._sums.of_group(row, signs.group_of(row), True)):
                    found[row] = match
        found = self._without_own_key(found)
        are_all_sums = len(found) == len(rows) > 1
        for row, match in found.items():
            is_plainly_labelled = signs.is_word[row] and len(found) * 2 >= signs.is_word[rows].sum()
            is_unlikely = match.rows > 1 and match.odds >= _POSSIBLE_ODDS * len(rows) ** 2
            if are_all_sums or is_plainly_labelled or is_unlikely or signs.has_rare_gap(row, rows):
                self._accept([row])
            elif match.rows > 1 and len(rows) == 1:
                self._doubt([row])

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
            self._accept(list(self._without_own_key(found)))
        elif found := self._without_own_key(found):
            stands_apart = self._signs.is_unlabelled[min(found)] or self._signs.lacks_key(min(found))
            if stands_apart or len(found) > 1 or _odds(found) >= _POSSIBLE_ODDS:
                self._accept(list(found))
            elif not found[min(found)].differing:
                self._doubt(list(found))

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
            if _odds(found) >= _CERTAIN_ODDS and all(each.agreeing > each.differing for each in matches):
                self._accept(list(found))
                return
            if _odds(found) >= _CERTAIN_ODDS or not any(each.differing for each in matches):
                self._doubt(list(found))

    def _doubt_labelled(self) -> None:
        """Doubts the rows that are labelled and laid out as totals, but don't add up."""
        signs = self._signs
        rows = self._remaining(signs.has_word)
        for row in rows[:_MOST_GROUP_TOTALS] + rows[-1:]:
            has_gap = signs.has_rare_gap(row, rows)
            if signs.is_word[row]:
                is_end = row == len(signs.rowids) - 1 or (row == 0 and self._sums.is_largest(row))
                is_suspect = has_gap or (is_end and len(rows) == 1)
            else:
                is_suspect = has_gap and (bool(self.totals) or self._sums.is_largest(row))
            if is_suspect and not signs.has_own_key[row]:
                self.doubts.setdefault(row, "is labelled as a total, but isn't the sum of the other rows")

    def _remaining(self, mask: np.ndarray) -> list[int]:
        return [row for row in np.flatnonzero(mask).tolist() if row not in self.totals]

    def _without_own_key(self, found: dict[int, Sum]) -> dict[int, Sum]:
        return {row: match for row, match in found.items() if not self._signs.has_own_key[row]}

    def _accept(self, rows: list[int]) -> None:
        self.totals.update(rows)
        self._sums.leave_out(rows)

    def _doubt(self, rows: list[int]) -> None:
        self.doubts |= dict.fromkeys(rows, "is the sum of other rows, and may be a total or data")


def _odds(found: dict[int, Sum]) -> float:
    """Returns the odds against all of these sums matching by chance."""
    odds = 1.0
    for match in found.values():
        odds *= max(match.odds, 1)
    return odds
