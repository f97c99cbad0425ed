"""Refuses a row filter that can't mean what its writer meant."""

from collections.abc import Collection

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.sql.predicates import conjuncts
from agent_core.sql.references import Reference
from agent_core.types.catalog import Table


def check_subqueries(table: Table, references: list[Reference], filtered: Collection[str]) -> None:
    """Catches the two slips that make `x IN (SELECT …)` true for every row.

    `filtered` holds the keys of the tables that the same role filters.
    """
    for reference in references:
        select, parent = reference.node.parent_select, reference.table
        if not select or len(list(select.find_all(exp.Table))) != 1:
            continue
        for output in (each.unalias() for each in select.expressions):
            if isinstance(output, exp.Column) and not (
                output.is_star or output.table or parent.column(output.name)
            ):
                raise Refused(
                    f"the rule for `{table.name}` selects `{output.name}`, which `{parent.name}` lacks."
                )
        only_joins = all(_compares_two_columns(test) for test in conjuncts(select.args.get("where")))
        is_filtered = parent.key in filtered and parent.key != table.key
        if is_filtered and only_joins and not select.find_ancestor(exp.Not):
            raise Refused(
                f"the rule for `{table.name}` reads all of `{parent.name}`. Filters don't apply inside a rule, "
                "so repeat the condition there."
            )


def _compares_two_columns(test: exp.Expr) -> bool:
    return (
        isinstance(test, exp.EQ) and isinstance(test.left, exp.Column) and isinstance(test.right, exp.Column)
    )


def require_own_columns(rule: exp.Expr, table: Table, references: list[Reference]) -> None:
    """Refuses a column that the rule's tables lack, which the engine would look up in the asker's query."""
    tables = {id(each.node): each.table for each in references}
    for column in rule.find_all(exp.Column):
        sources: list[tuple[str, Table | None]] = [(table.name, table)]
        aliases: list[str] = []
        select = column.parent_select
        while select and select is not rule:
            nodes = select.find_all(exp.Table, exp.Subquery, exp.Unnest, exp.Lateral, exp.Values)
            sources += [
                (node.alias, None if node.alias_column_names else tables.get(id(node)))
                for node in nodes
                if node.parent_select is select and isinstance(node.parent, exp.From | exp.Join)
            ]
            aliases += [
                each.alias.lower() for each in select.expressions if each.find(exp.Column) is not column
            ]
            select = select.parent_select
        meant = [source for alias, source in sources if column.table.lower() in ("", alias.lower())]
        is_held = any(not source or column.is_star or source.column(column.name) for source in meant)
        if not is_held and (column.table or column.name.lower() not in aliases):
            raise Refused(
                f"the rule for `{table.name}` reads `{column.sql()}`, which none of its tables has."
            )
