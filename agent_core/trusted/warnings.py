"""Measures what a trusted query's figures can't show: amounts in several currencies, and ties that it cuts."""

from collections.abc import Iterator
from contextlib import suppress

from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.checks.clauses import function_name
from agent_core.checks.experiment import Experiment
from agent_core.checks.limits import cut_rows
from agent_core.checks.query_tree import QueryTree
from agent_core.common.errors import Refused
from agent_core.common.text import name_words
from agent_core.knowledge.view import KnowledgeView
from agent_core.present.meaning.names import currency_in, is_money, names_a_currency
from agent_core.sql.gate import Executed
from agent_core.sql.predicates import conjuncts
from agent_core.types.answer import Trust
from agent_core.types.catalog import Column, Table

_MIXED = "This mixes amounts in different currencies, without converting them."
_PERHAPS_MIXED = "This may mix amounts in different currencies, without converting them."
_CONVERSION_WORDS = {"rate", "fx", "exchange", "converted"}


async def shortcut_warnings(
    executed: Executed, trust: Trust, question: str, view: KnowledgeView
) -> list[str]:
    """Returns the warnings for a result that no model has seen, and that the self-checks therefore haven't."""
    currencies = await currency_warnings(executed, view) if trust == "metric" else []
    return currencies + await _tie_warnings(executed, trust, question, view)


async def currency_warnings(executed: Executed, view: KnowledgeView) -> list[str]:
    """Returns a warning if the rows behind a metric's amount are in several currencies."""
    query, metrics = executed.query, executed.result.columns
    if not any(names_a_currency(column.name) for table in query.tables for column in table.columns):
        return []
    with suppress(SqlglotError, Refused):
        tree = QueryTree(query, view.catalog)
        for select, currency, table, column in _amounts_with_a_currency(tree, any(map(is_money, metrics))):
            found = None
            if not column.masked and not view.prober.bills_by_scan(query.source):
                probe = tree.standalone(select)
                for clause in ("group", "having", "order", "limit"):
                    probe.set(clause, None)
                probe.set("expressions", [exp.Count(this=exp.Distinct(expressions=[currency]))])
                found = await view.prober.run(tree.sql(probe))
            if found and found.numbers(0)[0] > 1:
                return [_MIXED]
            stored = None if found else await view.stored_values(table, column.name)
            if not found and not (stored and len(stored.values) == 1):
                return [_PERHAPS_MIXED]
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


def _amounts_with_a_currency(
    tree: QueryTree, is_named_money: bool
) -> Iterator[tuple[exp.Select, exp.Column, Table, Column]]:
    """Yields each SELECT that aggregates unconverted money, with the currency column of the amount's table."""
    for call in tree.root.walk():
        if function_name(call) not in ("SUM", "AVG", "MIN", "MAX"):
            continue
        nodes, select = list(call.find_all(exp.Column)), call.parent_select
        names = [node.name for node in nodes]
        if (
            not select
            or not (is_named_money or any(map(is_money, names)))
            or any(map(_settles_currency, names))
        ):
            continue
        for node in nodes:
            if not (origin := tree.origin(node)):
                continue
            for column in origin[0].columns:
                if names_a_currency(column.name) and not _is_fixed(column, select):
                    currency = node.copy()
                    currency.set("this", tree.dialect.identifier(column.name))
                    yield select, currency, origin[0], column


def _settles_currency(name: str) -> bool:
    """Whether an amount that reads this column is converted, or is in a currency that it names."""
    is_stated = currency_in(name) not in ("", "cents", "local")
    return is_stated or names_a_currency(name) or not _CONVERSION_WORDS.isdisjoint(name_words(name))


def _is_fixed(currency: Column, select: exp.Select) -> bool:
    """Whether the query groups by the currency, or keeps one."""
    group, where = select.args.get("group"), select.args.get("where")
    tests = [test for test in conjuncts(where) if isinstance(test, exp.EQ)]
    nodes = [node for part in filter(None, [group, *tests]) for node in part.find_all(exp.Column)]
    return any(node.name.lower() == currency.name.lower() for node in nodes)
