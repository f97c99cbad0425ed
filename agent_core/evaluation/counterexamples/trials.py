"""Tries two queries on one generated database. A disagreement counts only where the gold has one clear answer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlglot import exp

from agent_core.common.errors import QueryFailed, Refused
from agent_core.evaluation.counterexamples.generate import Database
from agent_core.evaluation.counterexamples.sandbox import Sandbox
from agent_core.evaluation.ordering import Ranking
from agent_core.evaluation.query import Query
from agent_core.evaluation.rows import Expected, Match
from agent_core.types.result import Result

_ASKS_WHICH = re.compile(r"\b(which|distinct|different|unique)\b|哪些|不同", re.IGNORECASE)
_WANTS_REPEATS = re.compile(r"\b(repeat\w*|duplicat\w*|each|every|per|twice)\b|重复|每", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    gold: Result
    candidate: Result
    disagree: bool

    @property
    def is_telling(self) -> bool:
        return not _is_blank(self.gold)


class TrialRunner:
    def __init__(
        self, sandbox: Sandbox, gold: Query, candidate: Query, question: str, *, ordered: bool
    ) -> None:
        self._sandbox = sandbox
        self._ordered = ordered
        self._once_is_enough = bool(_ASKS_WHICH.search(question)) and not _WANTS_REPEATS.search(question)
        self._precisions = gold.precisions, candidate.precisions
        self._gold = sandbox.translate(gold.written(), gold)
        self._candidate = sandbox.translate(candidate.written(), candidate)
        self._ranking = Ranking.of(gold, question)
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
        return Trial(wanted, got, not agree and self._has_one_answer(database))

    def _accepts(self, wanted: Result, got: Result) -> bool:
        if any(
            self._holds(Expected.exactly(each, ordered=self._ordered), got) for each in self._tidied(wanted)
        ):
            return True
        if not self._ranking:  # its ties are unknown, so its order can't be held against the candidate
            return self._ordered and self._holds(Expected.exactly(wanted, ordered=False), got)
        ranked = self._sandbox.run(self._ranked)
        expected = self._ranking.expected(ranked, ordered=self._ordered)
        if self._ranking.ranks_null(ranked):
            return self._ranking.limit is not None or self._holds(replace(expected, ordered=False), got)
        return self._holds(expected, got)

    def _tidied(self, wanted: Result) -> Iterator[Result]:
        """The gold's result, then a list of names without the NULLs, or the repeats, that nobody asked for."""
        yield wanted
        if len(wanted.columns) != 1 or not all(isinstance(name, str | None) for name in wanted.column(0)):
            return
        listed = wanted.column(0)
        for names in (listed, [name for name in listed if name is not None]):
            kept = dict.fromkeys(names) if self._once_is_enough else names
            yield wanted.model_copy(update={"rows": [[name] for name in kept]})

    def _has_one_answer(self, database: Database) -> bool:
        """However the engine breaks ties, sorts NULLs and orders the rows that it reads."""
        for ranking, sql in self._inner_rankings:
            with suppress(QueryFailed):  # a correlated subquery can't run alone
                ranked = self._sandbox.run(sql)
                tiers = ranking.expected(ranked, ordered=False).tiers
                if ranking.ranks_null(ranked) or any(tier.taken < len(tier.rows) for tier in tiers):
                    return False
        sql = self._ranked or self._gold
        expected = Expected.exactly(self._sandbox.run(sql), ordered=False)
        self._sandbox.load({key: rows[::-1] for key, rows in database.items()})
        return self._holds(expected, self._sandbox.run(sql))

    def _holds(self, expected: Expected, result: Result) -> bool:
        return Match(expected, result, self._precisions, generated=True).holds()


def _is_blank(result: Result) -> bool:
    """No rows, NULL and 0 all say that there is nothing."""
    return len(result.rows) <= 1 and not any(value for row in result.rows for value in row)


def _inner_rankings(gold: exp.Expr) -> Iterator[Ranking]:
    for select in gold.find_all(exp.Select):
        if select is not gold and select.args.get("limit") and select.args.get("order"):
            alone = select.copy()
            if (shared := gold.args.get("with_")) and not alone.args.get("with_"):
                alone.set("with_", shared.copy())
            if ranking := Ranking.of_tree(alone):
                yield ranking
