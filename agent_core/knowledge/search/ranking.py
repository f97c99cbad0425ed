"""Picks the set of tables that together answer a question, rather than those that each resemble it most."""

from collections.abc import Iterable, Sequence

import numpy as np

from agent_core.knowledge.joins import Join
from agent_core.knowledge.search.lexical import Scores
from agent_core.types.catalog import Table

# Each is added to a table's own score, which is 1 for the table that the question's words fit best.
_SCHEMA = 0.4
_NEIGHBOURS = 0.8
_JOINED = 0.6
_CROWDING = 0.5
"""Taken off as a schema fills the result, since the first choice may have been in the wrong one."""

_INFERRED = 0.7
"""The worth of a join that is only inferred."""
_COVERED = 0.3
"""How much less a word counts once a chosen table accounts for it."""
_FADE = 0.9
"""Each later choice is less sure, and draws in its neighbours that much less."""


class Ranking:
    def __init__(self, tables: Sequence[Table], joins: Iterable[Join]) -> None:
        numbers = {table.key: number for number, table in enumerate(tables)}
        links: list[dict[int, float]] = [{} for _ in tables]
        for join in joins:
            many, one = numbers[join.many.key], numbers[join.one.key]
            if many != one:
                strength = max(links[many].get(one, 0), 1 if join.declared else _INFERRED)
                links[many][one] = links[one][many] = strength
        self._links = [
            (np.array([*each], np.int32), np.array([*each.values()], np.float32)) for each in links
        ]
        self._from = np.repeat(np.arange(len(tables)), [len(each) for each in links])
        self._to = np.array([other for each in links for other in each], np.intp)
        schemas = [f"{table.source}.{table.catalog}.{table.schema}" for table in tables]
        self._schemas = np.unique(schemas, return_inverse=True)[1]
        self._schema_sizes = np.bincount(self._schemas)[self._schemas]

    def best(self, evidence: Scores, likeness: Scores | None, k: int, given: Sequence[int] = ()) -> list[int]:
        """`likeness` is each table's score for the question as a whole. The `given` tables are chosen first."""
        evidence = evidence / (evidence.sum(axis=0).max() or 1)
        context = _NEIGHBOURS * self._with_neighbours(evidence) + (0 if likeness is None else likeness)
        # Its schema alone speaks for a table only where all of that schema could be chosen.
        context += _SCHEMA * self._with_schema(evidence) * ((context > 0) | (self._schema_sizes <= k))
        own = evidence.sum(axis=0)
        scores, pull = own + context, _JOINED * (0.5 + np.sqrt(own))
        strongest = evidence.max(axis=1, initial=1e-9)
        weights = np.ones(len(evidence), np.float32)
        crowding = np.zeros_like(scores)
        chosen: list[int] = []
        while len(chosen) < k:
            if len(chosen) < len(given):
                best = given[len(chosen)]
            elif scores[best := int(np.where(scores > 0, scores - crowding, -np.inf).argmax())] <= 0:
                break
            covered = weights * _COVERED * evidence[:, best] / strongest * (weights > 0.5)
            for row in np.flatnonzero(covered):
                scores -= covered[row] * evidence[row]
            weights -= covered
            crowding[self._schemas == self._schemas[best]] += _CROWDING / k
            # A bridge between two chosen tables is drawn in twice, though no word may point to it.
            others, strengths = self._links[best]
            scores[others] += pull[others] * strengths * _FADE ** len(chosen) / max(1, len(others)) ** 0.5
            scores[best] = -np.inf
            chosen.append(best)
        return chosen

    def _with_neighbours(self, evidence: Scores) -> Scores:
        """How much of the question each table covers, with those that it joins to."""
        total = np.zeros(evidence.shape[1], np.float32)
        for row in evidence:
            reach = row.copy()
            np.maximum.at(reach, self._from, row[self._to])
            total += reach
        return total / (total.max() or 1)

    def _with_schema(self, evidence: Scores) -> Scores:
        """How much of the question each table's schema covers."""
        total = np.zeros(evidence.shape[1], np.float32)
        for row in evidence:
            reach = np.zeros_like(total)
            np.maximum.at(reach, self._schemas, row)
            total += reach
        return (total / (total.max() or 1))[self._schemas]
