"""Finds rows whose amounts are the sums of other rows. It knows nothing of labels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

Amounts = NDArray[np.float64]

_NESTED_SUBTOTALS = 64
_MISSES_IN_A_ROW = 200
_LONGEST_BLOCK = 5000
_FLOAT_ERROR = 1e-11
_MOST_ROUNDING = 0.015


@dataclass(frozen=True)
class Sum:
    """How well one row's amounts match the sum of some other rows."""

    rows: int
    agreeing: int
    """The number of columns that add up."""
    differing: int
    odds: float
    """A rough measure of how unlikely a chance match is. It grows with the digits, rows and columns."""


class Sums:
    """A table's amounts, with a row for each of its rows. An empty cell is NaN."""

    def __init__(self, amounts: Amounts) -> None:
        self.amounts = amounts
        self._units = np.array([_unit(column) for column in amounts.T])
        self._filled = np.nan_to_num(amounts, posinf=0, neginf=0)
        self._counted: NDArray[np.bool_] = np.asarray(self._filled.any(axis=1))

    def leave_out(self, rows: Iterable[int]) -> None:
        """Makes these rows count in no later sum."""
        positions = list(rows)
        self._filled[positions] = 0
        self._counted[positions] = False

    def among(self, candidates: Sequence[int], rounded: bool) -> dict[int, Sum]:
        """Returns the candidates that add up the rows above or below them, up to another candidate or the end.

        `rounded` allows for the difference that rounding each row, or the sum, would leave.
        """
        found: dict[int, Sum] = {}
        while rest := [row for row in candidates if row not in found]:
            before = len(found)
            for step in (1, -1):
                found |= self._scan(candidates, found, step, rounded)
            if len(found) == before:
                if len(rest) == 1 and (match := self.of_group(rest[0], self._without(found), rounded)):
                    found[rest[0]] = match
                break
        return found

    def of_group(self, row: int, group: NDArray[np.bool_], rounded: bool) -> Sum | None:
        """Compares a row with the sum of the other rows of a group."""
        others = group & self._counted
        others[row] = False
        return self._compare(row, (others @ self._filled)[None], np.array([others.sum()]), rounded)

    def blocks(self, step: int) -> dict[int, Sum]:
        """Splits the whole table into blocks that each end in their own sum. Returns the sums, or {} if it can't.

        With a `step` of -1, each block starts with its sum. A grand total may stand at either end.
        """
        rows = np.flatnonzero(self._counted)[::step]
        for first in (0, 1):
            found, rest = self._take_blocks(rows[first:])
            spare = [*rows[:first].tolist(), *rest[:2].tolist()]
            if found and not spare:
                return found
            if found and len(spare) == 1 and (match := self.of_group(spare[0], self._without(found), False)):
                return found | {spare[0]: match}
        return {}

    def ends(self) -> list[int]:
        """Returns the first and the last row that hold an amount."""
        rows = np.flatnonzero(self._counted)
        return [int(rows[-1]), int(rows[0])] if len(rows) > 1 else []

    def is_largest(self, row: int) -> bool:
        """Returns whether the row holds the largest amount of some column."""
        sizes = np.abs(self._filled)
        return bool(((sizes[row] == sizes.max(axis=0)) & (sizes[row] > 0)).any())

    def _take_blocks(self, rows: NDArray[np.intp]) -> tuple[dict[int, Sum], NDArray[np.intp]]:
        """Takes blocks that end in their sum off the front of the rows. Returns those sums, and the rows left."""
        found: dict[int, Sum] = {}
        while len(rows) > 1:
            window = self._filled[rows[:_LONGEST_BLOCK]]
            above = window.cumsum(axis=0) - window
            agrees = np.isclose(window, above, rtol=_FLOAT_ERROR, atol=0) & (window != 0)
            ends = np.flatnonzero(agrees.sum(axis=1) * 2 > (window != 0).sum(axis=1))
            # A row that only repeats the first is data if the next one adds up both.
            end = ends[1:2] if ends[:2].tolist() == [1, 2] else ends[:1]
            match = self._compare(rows[end[0]], above[end], end, rounded=False) if len(end) else None
            if not match:
                break
            found[int(rows[end[0]])] = match
            rows = rows[end[0] + 1 :]
        return found, rows

    def _without(self, rows: Iterable[int]) -> NDArray[np.bool_]:
        kept = self._counted.copy()
        kept[list(rows)] = False
        return kept

    def _scan(
        self, candidates: Sequence[int], known: dict[int, Sum], step: int, rounded: bool
    ) -> dict[int, Sum]:
        """Walks the candidates in one direction, and compares each with the runs of rows that end at it."""
        found: dict[int, Sum] = {}
        total, count = np.zeros(len(self._units)), 0
        totals, counts = [total], [count]
        start, misses = 0, 0
        filled, counted = self._filled[::step], self._counted[::step]
        for row in candidates[::step]:
            position = row if step == 1 else len(filled) - 1 - row
            total = total + filled[start:position].sum(axis=0)
            count += int(counted[start:position].sum())
            start = position + 1
            if row not in known:
                runs = total - np.array(totals[:1] + totals[-_NESTED_SUBTOTALS:])
                sizes = count - np.array(counts[:1] + counts[-_NESTED_SUBTOTALS:])
                if match := self._compare(row, runs, sizes, rounded):
                    found[row] = match
                else:
                    total, count = total + filled[position], count + int(counted[position])
                misses = misses + 1 if not match else max(misses - 1, 0)
                if misses > _MISSES_IN_A_ROW:
                    break
            totals.append(total)
            counts.append(count)
        return found

    def _compare(self, row: int, runs: Amounts, sizes: NDArray[np.int_], rounded: bool) -> Sum | None:
        """Returns the match with the run that agrees in the most columns, or None if none agrees in any."""
        own = self._filled[row]
        slack = np.abs(own) * 1e-9
        if rounded:
            rounding = np.maximum(sizes[:, None] * self._units, [_last_place(each) for each in own])
            slack = slack + np.minimum(rounding / 2, np.abs(own) * _MOST_ROUNDING)
        agrees = (np.abs(runs - own) <= slack) & (own != 0) & (sizes[:, None] > 0)
        best = int(agrees.sum(axis=1).argmax())
        agreeing, size = int(agrees[best].sum()), int(sizes[best])
        if not agreeing:
            return None
        steps = (np.abs(own) / np.maximum(self._units, 2 * np.abs(runs[best] - own)))[agrees[best]].max()
        odds = float(steps) * 10 ** (agreeing - 1) * 2 ** (min(size, 6) - 2)
        return Sum(size, agreeing, int((own != 0).sum()) - agreeing, odds)


def is_rounding_of(shown: float, exact: float) -> bool:
    """Returns whether `shown` is `exact`, to as many digits as it has."""
    return abs(shown - exact) <= min(_last_place(shown) / 2, abs(shown) * _MOST_ROUNDING) + abs(shown) * 1e-9


def _last_place(amount: float) -> float:
    """Returns the place of an amount's last digit that isn't 0, such as 0.1 for 2.50 and 100 for 1,400."""
    exponent = Decimal(f"{amount:.12g}").normalize().as_tuple().exponent
    return 10.0**exponent if isinstance(exponent, int) else 0


def _unit(column: Amounts) -> float:
    """Returns the greatest common divisor of a column's first amounts, such as 0.01 or 10."""
    millionths = (round(each * 1e6) for each in column[:_LONGEST_BLOCK].tolist() if abs(each) < 1e30)
    return (math.gcd(*millionths) or 1) / 1e6
