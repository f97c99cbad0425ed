"""Runs both queries on generated databases until they disagree, then shrinks that database."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from zoneinfo import ZoneInfo

from agent_core.common.errors import GenbiError, QueryFailed, Refused
from agent_core.evaluation.counterexamples.boundaries import Boundaries
from agent_core.evaluation.counterexamples.generate import Database, databases, without_orphans
from agent_core.evaluation.counterexamples.names import identifying_names
from agent_core.evaluation.counterexamples.plans import TablePlan, plan_tables
from agent_core.evaluation.counterexamples.samples import Sample
from agent_core.evaluation.counterexamples.sandbox import Sandbox, sandbox_for
from agent_core.evaluation.counterexamples.trials import Trial, TrialRunner
from agent_core.evaluation.query import Query
from agent_core.evaluation.verdict import Counterexample, Excerpt
from agent_core.knowledge.joins import Join
from agent_core.types.result import Result

_TIMEOUT_SECONDS = 20
_MIN_INFORMATIVE_TRIALS = 3
_SHRINK_ATTEMPTS = 60


class Untestable(GenbiError):
    """These queries can't be tested on generated databases."""


@dataclass(frozen=True)
class CounterexampleSearch:
    """A search for a database on which the gold and the candidate disagree."""

    gold: Query
    candidate: Query
    question: str
    ordered: bool
    timezone: ZoneInfo

    def run(self, samples: Mapping[str, Sample], joins: Sequence[Join]) -> tuple[Counterexample | None, int]:
        """Returns a counterexample or None, and the number of databases tried.

        Blocks, so call it in a thread. Raises `Untestable` if the search proves nothing either way.
        """
        gold, candidate = self.gold, self.candidate
        if not gold.lineage or not candidate.lineage:
            raise Untestable("the queries are too unusual to analyse.")
        gold_tables, candidate_tables = gold.prepared.tables, candidate.prepared.tables
        if views := [table.name for table in {*gold_tables} ^ {*candidate_tables} if table.is_view]:
            raise Untestable(f"the definition of the view {min(views)} is unknown.")
        boundaries = Boundaries.of(gold.lineage, candidate.lineage)
        boundaries.unique = identifying_names(gold.lineage, samples)
        plans = plan_tables(
            list(dict.fromkeys((*gold_tables, *candidate_tables))), samples, joins, boundaries, gold.dialect
        )
        sandbox = sandbox_for(gold.dialect, plans, _TIMEOUT_SECONDS, self.timezone)
        try:
            with sandbox.opened():
                trials = TrialRunner(sandbox, gold, candidate, self.question, ordered=self.ordered)
                return _find_counterexample(sandbox, trials, plans, boundaries)
        except (QueryFailed, Refused) as error:
            raise Untestable(f"the queries don't run on generated data ({error}).") from error


def _find_counterexample(
    sandbox: Sandbox, trials: TrialRunner, plans: Sequence[TablePlan], boundaries: Boundaries
) -> tuple[Counterexample | None, int]:
    tried, informative, failure = 0, 0, None
    for database in islice(databases(plans, boundaries), sandbox.trials):
        if sandbox.is_out_of_time and tried >= sandbox.trials // 2:
            break
        if sandbox.is_out_of_time:
            raise Untestable(f"the search took more than {_TIMEOUT_SECONDS} seconds.")
        try:
            trial = trials.attempt(database)
        except QueryFailed as error:  # such as a division by a generated zero
            failure = error
            continue
        tried += 1
        if trial.is_informative:
            informative += 1
        if trial.disagree:
            return _shrink(trials, plans, database, trial), tried
    if informative < _MIN_INFORMATIVE_TRIALS:
        raise failure or Untestable("the gold returns next to nothing on generated data.")
    return None, tried


def _shrink(
    trials: TrialRunner, plans: Sequence[TablePlan], database: Database, trial: Trial
) -> Counterexample:
    """Removes ever smaller ranges of rows, for as long as the queries still disagree."""
    attempts = 0
    for key in [plan.table.key for plan in plans] * 2:
        start, step = 0, len(database[key])
        while step and attempts < _SHRINK_ATTEMPTS:
            rows = database[key]
            if start >= len(rows):
                start, step = 0, step // 2
                continue
            attempts += 1
            smaller = without_orphans(database | {key: rows[:start] + rows[start + step :]}, plans)
            with suppress(QueryFailed):
                if (outcome := trials.attempt(smaller)).disagree:
                    database, trial = smaller, outcome
                    continue
            start += step
    tables = {plan.table.name: _excerpt(plan, database) for plan in plans}
    return Counterexample(tables=tables, gold=Excerpt.of(trial.gold), candidate=Excerpt.of(trial.candidate))


def _excerpt(plan: TablePlan, database: Database) -> Excerpt:
    rows = [[row[name] for name in plan.fields] for row in database[plan.table.key]]
    return Excerpt.of(Result.model_construct(columns=list(plan.fields), rows=rows))
