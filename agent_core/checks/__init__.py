"""Looks for the usual ways in which a query that runs is still wrong."""

from datetime import date

from sqlglot.errors import SqlglotError

from agent_core.checks.fan_out import inflated_sums
from agent_core.checks.issue import CheckIssue
from agent_core.checks.missing_period import missing_periods
from agent_core.checks.unknown_values import unknown_values
from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.sql.analysis import analyse
from agent_core.sql.gate import Executed

_EMPTY = CheckIssue(
    "empty", "The result is empty. Check each filter and join, and the period that the data covers."
)


async def check_query(
    executed: Executed, question: str, today: date, view: KnowledgeView
) -> list[CheckIssue]:
    """Returns the likely mistakes in a query that ran: missing periods, fan-out, unknown values or no rows."""
    issues = missing_periods(question, executed.query.written, today)
    try:
        tree = analyse(executed.query, view.catalog)
        issues += [
            *inflated_sums(tree, view.joins),
            *await unknown_values(tree, view, executed.query.dialect),
        ]
    except (SqlglotError, Refused):
        pass  # the engine ran what sqlglot can't follow
    rows = executed.result.rows
    if not issues and (not rows or rows == [[None] * len(executed.result.columns)]):
        issues.append(_EMPTY)
    return issues
