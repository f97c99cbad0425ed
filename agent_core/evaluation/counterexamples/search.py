"""Runs both queries on generated databases until they disagree, then shrinks that database."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from sqlglot import exp

from agent_core.errors import GenbiError, QueryFailed, Refused
from agent_core.evaluation.counterexamples.blueprint import Plan, draw_up
from agent_core.evaluation.counterexamples.boundaries import Boundaries
from agent_core.evaluation.counterexamples.generate import Database, databases, without_orphans
from agent_core.evaluation.counterexamples.samples import Sample
from agent_core.evaluation.counterexamples.sandbox import Sandbox, sandbox_for
from agent_core.evaluation.ordering import Ranking
from agent_core.evaluation.query import Query
from agent_core.evaluation.rows import Expected, Match
from agent_core.evaluation.verdict import Counterexample, Excerpt
from agent_core.knowledge.view import Join
from agent_core.result import Result

_SECONDS = 20
_LEAST_TELLING = 3
_SHRINK_ATTEMPTS = 60


class Untestable(GenbiError):
    """Generated databases say nothing about these queries."""


@dataclass(frozen=True)
class _Trial:
    gold: Result
    candidate: Result
    disagree: bool


class Search:
    def __init__(self, gold: Query, candidate: Query, question: str, *, ordered: bool) -> None:
        self._gold = gold
        self._candidate = candidate
        self._ranking = Ranking.of(gold, question)
        self._ordered = ordered

    def run(self, samples: Mapping[str, Sample], joins: Sequence[Join]) -> tuple[Counterexample | None, int]:
        """A counterexample if one is found, and the number of databases tried. Blocks."""
        gold, candidate = self._gold, self._candidate
        if not gold.lineage or not candidate.lineage:
            raise Untestable("the queries are too unusual to analyse.")
        wanted, got = gold.prepared.tables, candidate.prepared.tables
        if views := [table.name for table in {*wanted} ^ {*got} if table.is_view]:
            raise Untestable(f"the definition of the view {min(views)} is unknown.")
        boundaries = Boundaries.of(gold.lineage, candidate.lineage)
        plans = draw_up(list(dict.fromkeys((*wanted, *got))), samples, joins, boundaries, gold.dialect)
        sandbox = sandbox_for(gold.dialect, plans, _SECONDS)
        try:
            with sandbox.opened():
                bench = _Bench(sandbox, gold, candidate, self._ranking, self._ordered)
                return _hunt(bench, plans, boundaries)
        except (QueryFailed, Refused) as error:
            raise Untestable(f"the queries don't run on generated data ({error}).") from error


class _Bench:
    """Tries both queries on one database at a time."""

    def __init__(
        self, sandbox: Sandbox, gold: Query, candidate: Query, ranking: Ranking | None, ordered: bool
    ) -> None:
        self.sandbox = sandbox
        self._ranking = ranking
        self._ordered = ordered
        self._precisions = gold.precisions, candidate.precisions
        self._gold = sandbox.translate(gold.written(), gold)
        self._candidate = sandbox.translate(candidate.written(), candidate)
        self._ranked = sandbox.translate(ranking.tree, gold) if ranking else ""
        self._readings = [
            sandbox.translate(tree, gold) for tree in _readings(gold.written(), ranking is not None)
        ]

    def attempt(self, database: Database) -> _Trial:
        self.sandbox.load(database)
        wanted, got = self.sandbox.run(self._gold), self.sandbox.run(self._candidate)
        agree = (
            wanted.rows == got.rows or (_is_blank(wanted) and _is_blank(got)) or self._accepts(wanted, got)
        )
        return _Trial(wanted, got, not agree and self._is_settled(database, wanted))

    def _accepts(self, wanted: Result, got: Result) -> bool:
        expected = Expected.exactly(wanted, ordered=self._ordered)
        if self._holds(expected, got):
            return True
        if not self._ranking:  # its ties are unknown, so its order can't be held against the candidate
            return self._ordered and self._holds(replace(expected, ordered=False), got)
        ranked = self.sandbox.run(self._ranked)
        ranks_null = self._ranking.ranks_null(ranked)
        if ranks_null and self._ranking.limit is not None:
            return True
        return self._holds(self._ranking.expected(ranked, ordered=self._ordered and not ranks_null), got)

    def _is_settled(self, database: Database, wanted: Result) -> bool:
        """Whether the gold has one answer here, however the engine orders rows and breaks ties."""
        expected = Expected.exactly(wanted, ordered=False)
        if not all(self._holds(expected, self.sandbox.run(sql)) for sql in self._readings):
            return False
        sql = self._ranked or self._gold
        expected = Expected.exactly(self.sandbox.run(sql), ordered=False)
        self.sandbox.load({key: rows[::-1] for key, rows in database.items()})
        return self._holds(expected, self.sandbox.run(sql))

    def _holds(self, expected: Expected, result: Result) -> bool:
        return Match(expected, result, self._precisions, generated=True).holds()


def _hunt(bench: _Bench, plans: Sequence[Plan], boundaries: Boundaries) -> tuple[Counterexample | None, int]:
    tried, telling, failure = 0, 0, None
    for database in islice(databases(plans, boundaries), bench.sandbox.trials):
        if bench.sandbox.is_out_of_time:
            raise Untestable(f"the search took more than {_SECONDS} seconds.")
        try:
            trial = bench.attempt(database)
        except QueryFailed as error:  # such as a division by a generated zero
            failure = error
            continue
        tried += 1
        telling += not _is_blank(trial.gold)
        if trial.disagree:
            return _shrunk(bench, plans, database, trial), tried
    if telling < _LEAST_TELLING:
        raise failure or Untestable("the gold returns next to nothing on generated data.")
    return None, tried


def _shrunk(bench: _Bench, plans: Sequence[Plan], database: Database, trial: _Trial) -> Counterexample:
    attempts = 0
    for key in [plan.table.key for plan in plans] * 2:
        step = len(database[key])
        while step and attempts < _SHRINK_ATTEMPTS:
            start = 0
            while start < len(database[key]) and attempts < _SHRINK_ATTEMPTS:
                attempts += 1
                rows = database[key]
                smaller = without_orphans(database | {key: rows[:start] + rows[start + step :]}, plans)
                start += step
                with suppress(QueryFailed):
                    if (outcome := bench.attempt(smaller)).disagree:
                        database, trial, start = smaller, outcome, start - step
            step //= 2
    tables = {plan.table.name: _excerpt(plan, database) for plan in plans}
    return Counterexample(tables=tables, gold=Excerpt.of(trial.gold), candidate=Excerpt.of(trial.candidate))


def _excerpt(plan: Plan, database: Database) -> Excerpt:
    rows = [[row[name] for name in plan.fields] for row in database[plan.table.key]]
    return Excerpt.of(Result.model_construct(columns=list(plan.fields), rows=rows, truncated=False))


def _is_blank(result: Result) -> bool:
    """No rows, NULL and 0 all say that there is nothing."""
    return len(result.rows) <= 1 and not any(value for row in result.rows for value in row)


def _readings(gold: exp.Expr, top_is_ranked: bool) -> list[exp.Expr]:
    """The gold with the ties and NULLs at each LIMIT broken one way, and the other way."""
    readings = []
    for descending in (False, True):
        tree = gold.copy()
        cut = [
            each for each in tree.find_all(exp.Select) if each.args.get("limit") and each.args.get("order")
        ]
        if not (cut := [each for each in cut if each is not tree or not top_is_ranked]):
            return []
        for select in cut:
            order = select.args["order"]
            for key in order.expressions:
                key.set("nulls_first", descending)
            for position in range(len(select.selects)):
                order.append(
                    "expressions", exp.Ordered(this=exp.Literal.number(position + 1), desc=descending)
                )
        readings.append(tree)
    return readings
