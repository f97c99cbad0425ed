"""Whether a result holds the gold's rows, whatever its columns are named and wherever they stand."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agent_core.evaluation.cells import CellComparator, Precision, Series, comparator_for
from agent_core.types.result import Result, Value


@dataclass(frozen=True)
class Tier:
    """Gold rows that tie, and so may come in any order."""

    rows: Sequence[Sequence[Value]]
    taken: int
    """Fewer than all of them where a LIMIT cuts through the tie."""


@dataclass(frozen=True)
class Expected:
    columns: list[str]
    tiers: Sequence[Tier]
    ordered: bool = False
    may_keep_ties: bool = False
    """A result may hold the whole of a tie that the gold's LIMIT cuts."""

    @classmethod
    def exactly(cls, result: Result, *, ordered: bool) -> "Expected":
        tiers = [Tier([row], 1) for row in result.rows] if ordered else [Tier(result.rows, len(result.rows))]
        return cls(result.columns, tiers, ordered)


class Link(NamedTuple):
    """A gold column and a candidate column, read alike."""

    comparator: CellComparator
    gold: list[Hashable]
    candidate: list[Hashable]


class Match:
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
        rows = [row for tier in expected.tiers for row in tier.rows]
        self.gold = _series(rows, len(expected.columns), precisions[0])
        self.candidate = _series(result.rows, len(result.columns), precisions[1])
        keeps_ties = expected.may_keep_ties and self._size == len(rows)
        self._tiers: list[tuple[range, int]] = []
        for tier in expected.tiers:
            start = self._tiers[-1][0].stop if self._tiers else 0
            self._tiers.append(
                (range(start, start + len(tier.rows)), len(tier.rows) if keeps_ties else tier.taken)
            )

    @property
    def same_size(self) -> bool:
        return self._size == sum(taken for _, taken in self._tiers)

    @cached_property
    def options(self) -> list[dict[int, Link]]:
        """For each gold column, the candidate's columns that hold its values."""
        return [dict(self._links(column)) for column in self.gold]

    def holds(self, *, in_order: bool = True) -> bool:
        if not self.same_size:
            return False
        return not self._size or (all(self.options) and self._extend([], in_order and self.expected.ordered))

    def _links(self, gold: Series) -> Iterator[tuple[int, Link]]:
        for index, candidate in enumerate(self.candidate):
            comparator = comparator_for(gold, candidate, generated=self._generated)
            link = Link(
                comparator,
                list(map(comparator.read, gold.values)),
                list(map(comparator.read, candidate.values)),
            )
            if self._fits([link], ordered=False):
                yield index, link

    def _extend(self, chosen: list[Link], ordered: bool) -> bool:
        """Choose a column for each gold column that is left, so that whole rows agree."""
        if len(chosen) == len(self.gold):
            return self._fits(chosen, ordered)
        links = {tuple(link.candidate): link for link in self.options[len(chosen)].values()}.values()
        return any(
            (len(links) == 1 or self._fits([*chosen, link], ordered))
            and self._extend([*chosen, link], ordered)
            for link in links
        )

    def _fits(self, links: list[Link], ordered: bool) -> bool:
        comparators = [link.comparator for link in links]
        gold = list(zip(*(link.gold for link in links), strict=True))
        rows = list(zip(*(link.candidate for link in links), strict=True))
        if ordered:
            position = 0
            for span, taken in self._tiers:
                if (
                    _left_over(rows[position : position + taken], gold[span.start : span.stop], comparators)
                    is None
                ):
                    return False
                position += taken
            return True
        required = [gold[index] for span, taken in self._tiers if taken == len(span) for index in span]
        optional = [gold[index] for span, taken in self._tiers if taken < len(span) for index in span]
        others = _left_over(required, rows, comparators)
        return others is not None and _left_over(others, optional, comparators) is not None


def strictly_equal(gold: Result, candidate: Result, *, ordered: bool) -> bool:
    """The usual execution match: the same rows of the same columns, in order if the gold sorts."""
    one, other = ([tuple(map(_hashable, row)) for row in each.rows] for each in (gold, candidate))
    return one == other if ordered else Counter(one) == Counter(other)


def _hashable(value: Value) -> Hashable:
    return str(value) if isinstance(value, list | dict) else value


def _series(rows: Sequence[Sequence[Value]], width: int, precisions: Sequence[Precision]) -> list[Series]:
    known = precisions if len(precisions) == width else [Precision()] * width
    return [Series.of([row[index] for row in rows], known[index]) for index in range(width)]


_Row = tuple[Hashable, ...]


def _left_over(wanted: list[_Row], pool: list[_Row], comparators: list[CellComparator]) -> list[_Row] | None:
    """The pool once each wanted row has taken its equal from it, or None if one finds no equal."""
    loose = [index for index, comparator in enumerate(comparators) if not comparator.is_exact]
    if not loose:
        counts = Counter(pool)
        counts.subtract(wanted)
        return None if min(counts.values(), default=0) < 0 else list(counts.elements())

    def exact_part(row: _Row) -> _Row:
        return tuple(
            float if index in loose and isinstance(value, float) else value for index, value in enumerate(row)
        )

    def numbers(row: _Row) -> list[float]:
        return [value for index in loose if isinstance(value := row[index], float)]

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
