"""Measures what a trusted query's figures can't show: amounts in several units, and ties that it cuts."""

from contextlib import suppress

from sqlglot.errors import SqlglotError

from agent_core.checks.experiment import Experiment
from agent_core.checks.limits import cut_rows
from agent_core.checks.mixed_units import mixed_units
from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.present.meaning.names import names_a_currency
from agent_core.present.meaning.units import names_a_unit
from agent_core.sql.gate import Executed
from agent_core.types.answer import Trust


async def shortcut_warnings(
    executed: Executed, trust: Trust, question: str, view: KnowledgeView
) -> list[str]:
    """Returns the warnings for a result that no model has seen, and that the self-checks therefore haven't."""
    units = await unit_warnings(executed, question, view) if trust == "metric" else []
    return units + await _tie_warnings(executed, trust, question, view)


async def unit_warnings(executed: Executed, question: str, view: KnowledgeView) -> list[str]:
    """Returns a warning if the rows behind a metric's amount are in several currencies or units."""
    names = [column.name for table in executed.query.tables for column in table.columns]
    if not any(names_a_currency(name) or names_a_unit(name) for name in names):
        return []
    with suppress(SqlglotError, Refused):
        return list(
            dict.fromkeys(issue.warning for issue in await mixed_units(Experiment(executed, question, view)))
        )
    return []


async def _tie_warnings(executed: Executed, trust: Trust, question: str, view: KnowledgeView) -> list[str]:
    """Returns a warning if the query's LIMIT leaves out a row that ties with the last one."""
    if not any(word in executed.query.written.upper() for word in ("LIMIT", "FETCH")):
        return []
    with suppress(SqlglotError, Refused):
        experiment = Experiment(executed, question, view)
        if trust == "metric" and (order := experiment.tree.root.args.get("order")):
            order.set("expressions", order.expressions[:1])  # the other keys only keep the order steady
        return [issue.warning for issue in await cut_rows(experiment) if issue.kind == "tie"]
    return []
