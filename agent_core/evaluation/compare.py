"""Compares two queries in four steps: trees, execution, counterexamples, judge. The first that is sure decides."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from agent_core.common.errors import FullScan, QueryFailed, QueryTooCostly, Refused
from agent_core.common.text import pluralize
from agent_core.evaluation.counterexamples.samples import RowSampler
from agent_core.evaluation.counterexamples.search import Search, Untestable
from agent_core.evaluation.differences import differences
from agent_core.evaluation.judge import Judge, JudgeInput, describe_result
from agent_core.evaluation.mismatch import Mismatch, explain
from agent_core.evaluation.ordering import Ranking, order_counts
from agent_core.evaluation.query import Query
from agent_core.evaluation.rows import Expected, Match
from agent_core.evaluation.trees import same_text, same_tree
from agent_core.evaluation.verdict import Pair, Verdict
from agent_core.knowledge.schema_text import tables_with_constraints
from agent_core.knowledge.service import KnowledgeService
from agent_core.sql import verbatim
from agent_core.sql.gate import Gate
from agent_core.types.question import Caller
from agent_core.types.result import Result

_SAME_TREE = "The queries differ only in aliases and layout."


@dataclass
class _Evidence:
    """What the steps have learnt, for the later ones."""

    pair: Pair
    gold: Query | None = None
    candidate: Query | None = None
    gold_result: Result | None = None
    candidate_result: Result | None = None
    debatable: bool = False

    def judge_input(self) -> JudgeInput:
        tables = [table for query in (self.gold, self.candidate) if query for table in query.prepared.tables]
        results = [
            describe_result(each) if each else "" for each in (self.gold_result, self.candidate_result)
        ]
        schema = tables_with_constraints(list(dict.fromkeys(tables)))
        return JudgeInput(self.pair.question, self.pair.gold, self.pair.candidate, schema, *results)


async def compare_without_data(pair: Pair, judge: Judge | None) -> Verdict:
    if same_text(pair.gold, pair.candidate):
        return Verdict(verdict="same", reason=_SAME_TREE, decided_by="trees")
    if judge:
        return await judge.decide(JudgeInput(pair.question, pair.gold, pair.candidate))
    reason = "The queries are written differently. Pass --db to run them, or --judge to ask a model."
    return Verdict(verdict="unsure", reason=reason, decided_by="trees")


class Comparer:
    def __init__(self, gate: Gate, knowledge: KnowledgeService, judge: Judge | None = None) -> None:
        self._gate = gate
        self._knowledge = knowledge
        self._judge = judge
        self._sampler = RowSampler(gate)

    async def compare(self, pair: Pair) -> Verdict:
        evidence = _Evidence(pair, gold_result=pair.gold_result, candidate_result=pair.candidate_result)
        verdict = await self._examine(evidence)
        if self._judge and (verdict.verdict == "unsure" or evidence.debatable):
            return await self._judge.decide(evidence.judge_input())
        return verdict

    async def read(self, sql: str, roles: tuple[str, ...]) -> Query:
        return Query(await self._gate.check(sql, roles), (await self._gate.policy(roles)).catalog)

    async def run(self, sql: str, pair: Pair) -> Result:
        return (
            await self._gate.run(sql, Caller(place="eval", roles=pair.roles, question=pair.question))
        ).result

    async def _examine(self, evidence: _Evidence) -> Verdict:
        pair, running = evidence.pair, "gold"
        await self._gate.policy(pair.roles)  # an unknown role is the caller's mistake, not the gold's
        try:
            gold = evidence.gold = await self.read(pair.gold, pair.roles)
            with suppress(Refused):
                evidence.candidate = await self.read(pair.candidate, pair.roles)
            if evidence.candidate and _same_trees(gold, evidence.candidate):
                return Verdict(verdict="same", reason=_SAME_TREE, decided_by="trees")
            wanted = evidence.gold_result = pair.gold_result or await self.run(pair.gold, pair)
            running = "candidate"
            candidate = evidence.candidate or await self.read(pair.candidate, pair.roles)
            got = evidence.candidate_result = pair.candidate_result or await self.run(pair.candidate, pair)
        except (Refused, QueryFailed) as error:
            at_fault = running == "candidate" and not isinstance(error, QueryTooCostly | FullScan)
            reason = f"The {running} doesn't run: {error}"
            return Verdict(
                verdict="different" if at_fault else "unsure", reason=reason, decided_by="execution"
            )
        ordered = order_counts(pair.question, gold, pair.ordered)
        if mismatch := await self._mismatch(pair, (gold, candidate), wanted, got, ordered):
            evidence.debatable = mismatch.debatable
            reason = f"The candidate {mismatch.reason}.{_causes(gold, candidate, ordered)}"
            return Verdict(verdict="different", reason=reason, decided_by="execution")
        lead = (
            "The results are too long to compare" if wanted.truncated or got.truncated else "The rows match"
        )
        return await self._try_other_data(pair, gold, candidate, ordered, lead)

    async def _mismatch(
        self, pair: Pair, queries: tuple[Query, Query], wanted: Result, got: Result, ordered: bool
    ) -> Mismatch | None:
        if wanted.truncated or got.truncated:
            return _mismatch_of_cut(wanted, got)
        gold, precisions = queries[0], (queries[0].precisions, queries[1].precisions)
        match = Match(Expected.exactly(wanted, ordered=ordered), got, precisions)
        if match.holds():
            return None
        if len(got.rows) >= len(wanted.rows) and (ranking := Ranking.of(gold, pair.question)):
            with suppress(Refused, QueryFailed):
                ranked = await self.run(verbatim.generate(ranking.tree, gold.dialect), pair)
                if Match(ranking.expected(ranked, ordered=ordered), got, precisions).holds():
                    return None
        return explain(match, wanted, got)

    async def _try_other_data(
        self, pair: Pair, gold: Query, candidate: Query, ordered: bool, lead: str
    ) -> Verdict:
        queries = gold.without_views(), candidate.without_views()
        tables = list(dict.fromkeys(table for query in queries for table in query.prepared.tables))
        samples = {table.key: await self._sampler.rows(table, gold.dialect, pair.roles) for table in tables}
        joins = (await self._knowledge.view(pair.roles)).joins
        try:
            search = Search(*queries, pair.question, ordered=ordered)
            counterexample, tried = await asyncio.to_thread(search.run, samples, joins)
        except Untestable as error:
            reason = f"{lead}, but luck can't be ruled out: {error}"
            return Verdict(verdict="unsure", reason=reason, decided_by="counterexamples")
        if counterexample:
            reason = f"{lead} on this data, but the queries disagree on other data.{_causes(gold, candidate, ordered)}"
            return Verdict(
                verdict="different",
                reason=reason,
                decided_by="counterexamples",
                counterexample=counterexample,
            )
        reason = f"{lead}, and the queries agree on {pluralize(tried, 'generated database')}."
        return Verdict(verdict="same", reason=reason, decided_by="counterexamples")


def _same_trees(gold: Query, candidate: Query) -> bool:
    return bool(gold.lineage and candidate.lineage and same_tree(gold.lineage.tree, candidate.lineage.tree))


def _mismatch_of_cut(wanted: Result, got: Result) -> Mismatch | None:
    """Where a cap has cut a result, only a whole one that is shorter proves anything."""
    for whole, cut, word in ((got, wanted, "fewer"), (wanted, got, "more")):
        if not whole.truncated and len(whole.rows) <= len(cut.rows):
            return Mismatch(f"returns {word} rows than the gold")
    return None


def _causes(gold: Query, candidate: Query, ordered: bool) -> str:
    phrases = differences(gold, candidate, ordered=ordered)
    return f" The candidate {'; '.join(phrases)}." if phrases else ""
