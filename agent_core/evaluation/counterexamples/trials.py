"""Runs two queries on one generated database."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlglot import exp

from agent_core.common.errors import QueryFailed, Refused
from agent_core.evaluation.counterexamples.generate import Database
from agent_core.evaluation.counterexamples.sandbox import Sandbox
from agent_core.evaluation.ordering import RankedQuery
from agent_core.evaluation.query import Query
from agent_core.evaluation.rows import Expected, RowMatch
from agent_core.types.result import Result

_ASKS_WHICH = re.compile(r"\b(which|distinct|different|unique)\b|哪些|不同", re.IGNORECASE)
_WANTS_REPEATS = re.compile(r"\b(repeat\w*|duplicat\w*|each|every|per|twice)\b|重复|每", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    """The results of both queries on one database."""

    gold: Result
    candidate: Result
    disagree: bool

    @property
    def is_informative(self) -> bool:
        return not _is_blank(self.gold)


class TrialRunner:
    """Runs trials in a sandbox. A disagreement counts only if the gold's result is deterministic."""

    def __init__(
        self, sandbox: Sandbox, gold: Query, candidate: Query, question: str, *, ordered: bool
    ) -> None:
        self._sandbox = sandbox
        self._ordered = ordered
        self._may_deduplicate = bool(_ASKS_WHICH.search(question)) and not _WANTS_REPEATS.search(question)
        self._precisions = gold.precisions, candidate.precisions
        self._gold = sandbox.translate(gold.written(), gold)
        self._candidate = sandbox.translate(candidate.written(), candidate)
        self._ranking = RankedQuery.of(gold, question)
        self._ranked = sandbox.translate(self._ranking.tree, gold) if self._ranking else ""
        self._inner_rankings = []
        for ranking in _inner_rankings(gold.written()):
            with suppress(Refused):
                self._inner_rankings.append((ranking, sandbox.translate(ranking.tree, gold)))

    def attempt(self, database: Database) -> Trial:
        self._sandbox.load(database)
        wanted, got = self._sandbox.run(self._gold), self._sandbox.run(self._candidate)
        agree = (
            wanted.rows == got.rows or (_is_blank(wanted) and _is_blank(got)) or self._accepts(wanted, got)
        )
        return Trial(wanted, got, not agree and self._gold_is_deterministic(database))

    def _accepts(self, wanted: Result, got: Result) -> bool:
        if any(
            self._holds(Expected.exactly(each, ordered=self._ordered), got)
            for each in self._acceptable_variants(wanted)
        ):
            return True
        if not self._ranking:  # its ties are unknown, so its order can't be held against the candidate
            return self._ordered and self._holds(Expected.exactly(wanted, ordered=False), got)
        ranked = self._sandbox.run(self._ranked)
        expected = self._ranking.expected(ranked, ordered=self._ordered)
        if self._ranking.ranks_null(ranked):
            return self._ranking.limit is not None or self._holds(replace(expected, ordered=False), got)
        return self._holds(expected, got)

    def _acceptable_variants(self, wanted: Result) -> Iterator[Result]:
        """Yields the gold's result and, for a list of names, variants without NULLs or unwanted repeats."""
        yield wanted
        if len(wanted.columns) != 1 or not all(isinstance(name, str | None) for name in wanted.column(0)):
            return
        listed = wanted.column(0)
        for names in (listed, [name for name in listed if name is not None]):
            kept = dict.fromkeys(names) if self._may_deduplicate else names
            yield wanted.model_copy(update={"rows": [[name] for name in kept]})

    def _gold_is_deterministic(self, database: Database) -> bool:
        """Returns whether the gold's result is independent of tie-breaking, NULL order and row order."""
        for ranking, sql in self._inner_rankings:
            with suppress(QueryFailed):  # a correlated subquery can't run alone
                ranked = self._sandbox.run(sql)
                tie_groups = ranking.expected(ranked, ordered=False).tie_groups
                if ranking.ranks_null(ranked) or any(group.taken < len(group.rows) for group in tie_groups):
                    return False
        sql = self._ranked or self._gold
        expected = Expected.exactly(self._sandbox.run(sql), ordered=False)
        self._sandbox.load({key: rows[::-1] for key, rows in database.items()})
        return self._holds(expected, self._sandbox.run(sql))

    def _holds(self, expected: Expected, result: Result) -> bool:
        return RowMatch(expected, result, self._precisions, generated=True).holds()


def _is_blank(result: Result) -> bool:
    """Returns whether the result is empty, or one row of only NULLs, zeros and empty strings."""
    return len(result.rows) <= 1 and not any(value for row in result.rows for value in row)


def _inner_rankings(gold: exp.Expr) -> Iterator[RankedQuery]:
    for select in gold.find_all(exp.Select):
        if select is not gold and select.args.get("limit") and select.args.get("order"):
            alone = select.copy()
            if (shared := gold.args.get("with_")) and not alone.args.get("with_"):
                alone.set("with_", shared.copy())
            if ranking := RankedQuery.of_tree(alone):
                yield ranking
