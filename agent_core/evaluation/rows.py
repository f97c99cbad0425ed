"""Decides whether a result holds the gold's rows, ignoring the names and order of its columns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agent_core.evaluation.cells import CellComparator, Precision, Series, comparator_for
from agent_core.types.result import Result, Value


@dataclass(frozen=True)
class TieGroup:
    """Gold rows that tie, and so may come in any order."""

    rows: Sequence[Sequence[Value]]
    taken: int
    """How many of them a result must hold: fewer than all if a LIMIT cuts through the tie."""


@dataclass(frozen=True)
class Expected:
    """The rows that a correct result must hold, in groups of ties."""

    columns: list[str]
    tie_groups: Sequence[TieGroup]
    ordered: bool = False
    may_keep_ties: bool = False
    """A result may hold the whole of a tie that the gold's LIMIT cuts."""

    @classmethod
    def exactly(cls, result: Result, *, ordered: bool) -> "Expected":
        """Expects exactly the result's rows, with no allowance for ties."""
        tie_groups = (
            [TieGroup([row], 1) for row in result.rows]
            if ordered
            else [TieGroup(result.rows, len(result.rows))]
        )
        return cls(result.columns, tie_groups, ordered)


class ColumnPair(NamedTuple):
    """The normalized values of a gold column and a candidate column, and their comparator."""

    comparator: CellComparator
    gold: list[Hashable]
    candidate: list[Hashable]


class RowMatch:
    """Matches a candidate's result against the expected rows."""

    def __init__(
        self,
        expected: Expected,
        result: Result,
        precisions: tuple[Sequence[Precision], Sequence[Precision]],
        *,
        generated: bool = False,
    ) -> None:
        """`precisions` are those of the gold's columns and of the candidate's."""
        self.expected = expected
        self._generated = generated
        self._size = len(result.rows)
        rows = [row for group in expected.tie_groups for row in group.rows]
        self.gold = _series(rows, len(expected.columns), precisions[0])
        self.candidate = _series(result.rows, len(result.columns), precisions[1])
        keeps_ties = expected.may_keep_ties and self._size == len(rows)
        self._tie_groups: list[tuple[range, int]] = []
        for group in expected.tie_groups:
            start = self._tie_groups[-1][0].stop if self._tie_groups else 0
            self._tie_groups.append(
                (range(start, start + len(group.rows)), len(group.rows) if keeps_ties else group.taken)
            )

    @property
    def same_size(self) -> bool:
        return self._size == sum(taken for _, taken in self._tie_groups)

    @cached_property
    def options(self) -> list[dict[int, ColumnPair]]:
        """For each gold column, the candidate's columns that hold its values."""
        return [dict(self._matching_columns(column)) for column in self.gold]

    def holds(self, *, in_order: bool = True) -> bool:
        """Returns whether some choice of the candidate's columns gives the expected rows."""
        if not self.same_size:
            return False
        return not self._size or (
            all(self.options) and self._assign_columns([], in_order and self.expected.ordered)
        )

    def _matching_columns(self, gold: Series) -> Iterator[tuple[int, ColumnPair]]:
        for index, candidate in enumerate(self.candidate):
            comparator = comparator_for(gold, candidate, generated=self._generated)
            pair = ColumnPair(
                comparator,
                list(map(comparator.normalize, gold.values)),
                list(map(comparator.normalize, candidate.values)),
            )
            if self._rows_agree([pair], ordered=False):
                yield index, pair

    def _assign_columns(self, chosen: list[ColumnPair], ordered: bool) -> bool:
        """Chooses a candidate column for each remaining gold column, backtracking until whole rows agree."""
        if len(chosen) == len(self.gold):
            return self._rows_agree(chosen, ordered)
        pairs = {tuple(pair.candidate): pair for pair in self.options[len(chosen)].values()}.values()
        return any(
            (len(pairs) == 1 or self._rows_agree([*chosen, pair], ordered))
            and self._assign_columns([*chosen, pair], ordered)
            for pair in pairs
        )

    def _rows_agree(self, pairs: list[ColumnPair], ordered: bool) -> bool:
        comparators = [pair.comparator for pair in pairs]
        gold = list(zip(*(pair.gold for pair in pairs), strict=True))
        rows = list(zip(*(pair.candidate for pair in pairs), strict=True))
        if ordered:
            position = 0
            for span, taken in self._tie_groups:
                if (
                    _subtract_rows(
                        rows[position : position + taken], gold[span.start : span.stop], comparators
                    )
                    is None
                ):
                    return False
                position += taken
            return True
        required = [gold[index] for span, taken in self._tie_groups if taken == len(span) for index in span]
        optional = [gold[index] for span, taken in self._tie_groups if taken < len(span) for index in span]
        others = _subtract_rows(required, rows, comparators)
        return others is not None and _subtract_rows(others, optional, comparators) is not None


def strictly_equal(gold: Result, candidate: Result, *, ordered: bool) -> bool:
    """Returns the standard execution match: the same rows and columns, in order if `ordered`."""
    one, other = ([tuple(map(_hashable, row)) for row in each.rows] for each in (gold, candidate))
    return one == other if ordered else Counter(one) == Counter(other)


def _hashable(value: Value) -> Hashable:
    return str(value) if isinstance(value, list | dict) else value


def _series(rows: Sequence[Sequence[Value]], width: int, precisions: Sequence[Precision]) -> list[Series]:
    known = precisions if len(precisions) == width else [Precision()] * width
    return [Series.of([row[index] for row in rows], known[index]) for index in range(width)]


_Row = tuple[Hashable, ...]


def _subtract_rows(
    wanted: list[_Row], pool: list[_Row], comparators: list[CellComparator]
) -> list[_Row] | None:
    """Removes a matching row from `pool` for each wanted row. Returns the rest, or None if one is missing."""
    inexact = [index for index, comparator in enumerate(comparators) if not comparator.is_exact]
    if not inexact:
        counts = Counter(pool)
        counts.subtract(wanted)
        return None if min(counts.values(), default=0) < 0 else list(counts.elements())

    def exact_part(row: _Row) -> _Row:
        return tuple(
            float if index in inexact and isinstance(value, float) else value
            for index, value in enumerate(row)
        )

    def numbers(row: _Row) -> list[float]:
        return [value for index in inexact if isinstance(value := row[index], float)]

    buckets = defaultdict(list)
    for row in sorted(pool, key=numbers):
        buckets[exact_part(row)].append(row)
    for row in sorted(wanted, key=numbers):
        bucket = buckets[exact_part(row)]
        equals = (
            at for at, other in enumerate(bucket) if all(map(CellComparator.agrees, comparators, row, other))
        )
        if (found := next(equals, None)) is None:
            return None
        del bucket[found]
    return [row for bucket in buckets.values() for row in bucket]
