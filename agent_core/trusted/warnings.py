"""Measures what a trusted query's figures can't show: amounts in several units, and ties that it cuts."""

from contextlib import suppress

from sqlglot.errors import SqlglotError

from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.checks.limits import cut_rows
from agent_core.checks.mixed_units import mixed_units
from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.present.meaning.names import names_a_currency
from agent_core.present.meaning.units import names_a_unit
from agent_core.present.messages import Messages
from agent_core.sql.gate import Executed
from agent_core.types.answer import Trust


async def shortcut_issues(
    executed: Executed, trust: Trust, question: str, view: KnowledgeView, say: Messages
) -> list[CheckIssue]:
    """Returns the issues of a result that no model has seen, and that the self-checks therefore haven't."""
    units = await unit_issues(executed, question, view, say) if trust == "metric" else []
    return units + await _ties(executed, trust, question, view, say)


async def unit_issues(
    executed: Executed, question: str, view: KnowledgeView, say: Messages
) -> list[CheckIssue]:
    """Returns an issue for each of a metric's amounts whose rows are in several currencies or units."""
    names = [column.name for table in executed.query.tables for column in table.columns]
    if not any(names_a_currency(name) or names_a_unit(name) for name in names):
        return []
    with suppress(SqlglotError, Refused):
        issues = await mixed_units(Experiment(executed, question, view, say))
        return list({issue.warning: issue for issue in issues}.values())
    return []


async def _ties(
    executed: Executed, trust: Trust, question: str, view: KnowledgeView, say: Messages
) -> list[CheckIssue]:
    """Returns an issue if the query's LIMIT leaves out a row that ties with the last one."""
    if not any(word in executed.query.written.upper() for word in ("LIMIT", "FETCH")):
        return []
    with suppress(SqlglotError, Refused):
        experiment = Experiment(executed, question, view, say)
        if trust == "metric" and (order := experiment.tree.root.args.get("order")):
            order.set("expressions", order.expressions[:1])  # the other keys only keep the order steady
        return [issue for issue in await cut_rows(experiment) if issue.kind == "tie"]
    return []
