"""Tests a query that ran for the usual ways of being wrong. Each suspicion is confirmed or cleared by a probe."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot.errors import SqlglotError

from agent_core.checks.clashes import clashing_filters
from agent_core.checks.empty_result import false_zeros
from agent_core.checks.experiment import Experiment
from agent_core.checks.fan_out import repeated_rows
from agent_core.checks.integer_division import truncated_ratios
from agent_core.checks.issue import CheckIssue
from agent_core.checks.limits import RowCount, count_rows, cut_rows
from agent_core.checks.mixed_units import mixed_units
from agent_core.checks.not_in import nulls_in_exclusions
from agent_core.checks.period import wrong_periods
from agent_core.checks.text_order import text_order
from agent_core.checks.unknown_values import unknown_values
from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.present.messages import Messages
from agent_core.sql.analysis import analyse
from agent_core.sql.gate import Executed
from agent_core.types.answer import Language
from agent_core.types.result import Result

# The gravest come first, because a source that bills by the scan allows only one probe.
_CHECKS = (
    clashing_filters,
    repeated_rows,
    mixed_units,
    nulls_in_exclusions,
    truncated_ratios,
    cut_rows,
    unknown_values,
    false_zeros,
    text_order,
)


@dataclass(frozen=True)
class CheckReport:
    issues: list[CheckIssue]
    rows: RowCount
    scans: Sequence[Result] = ()
    """What its probes cost, on a source that bills by the scan."""


async def check_query(
    executed: Executed, question: str, today: date, view: KnowledgeView, language: Language = "en"
) -> CheckReport:
    """Runs all the checks together. Returns the faults that they confirm, and what the query's LIMIT cut off."""
    say = Messages(language)

    async def periods() -> list[CheckIssue]:
        return await wrong_periods(analyse(executed.query, view.catalog), question, today, view, say)

    try:
        experiment = Experiment(executed, question, view, say)
    except Refused:  # the catalog has changed since the question began
        return CheckReport([], RowCount(is_cut=True))
    checks = [periods(), *(check(experiment) for check in _CHECKS)]
    found, rows = await asyncio.gather(asyncio.gather(*map(_if_readable, checks)), count_rows(experiment))
    distinct = {issue.warning or issue.advice: issue for issues in found for issue in issues}
    return CheckReport(list(distinct.values()), rows, experiment.scans)


async def _if_readable(check: Awaitable[list[CheckIssue]]) -> list[CheckIssue]:
    try:
        return await check
    except (SqlglotError, Refused):
        return []  # the engine ran what sqlglot can't follow
