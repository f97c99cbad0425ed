"""Adds the columns that tell a result's rows apart, which a small model often leaves out."""

import re

from sqlglot import exp

from agent_core.backends.local.joins import source_tables
from agent_core.dialects import get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.words import keywords, stems

_NAME_COLUMN = re.compile(r"((first|last|full)_?)?name", re.IGNORECASE)


def select_group_keys(select: exp.Select) -> None:
    """Add the GROUP BY keys to a query that selects only aggregates."""
    group, order = select.args.get("group"), select.args.get("order")
    if not group or not all(each.find(exp.AggFunc) for each in select.selects):
        return
    sort_keys = [each.this for each in order.expressions] if order else []
    if not any(key.is_int for key in (*group.expressions, *sort_keys)):  # positions would shift
        select.set("expressions", [*(key.copy() for key in group.expressions), *select.selects])


def select_names_for_ids(select: exp.Select, question: str, view: KnowledgeView, dialect: str) -> None:
    """Add the name beside a selected foreign key, if the question names its table. `repair_joins` adds the join."""
    sources = source_tables(select, view)
    if len(sources) != 1 or len(list(select.find_all(exp.Select))) > 1:
        return
    ((alias, table),) = sources.items()
    selected = {each.name.lower() for each in select.selects if isinstance(each, exp.Column)}
    for join in view.joins:
        is_selected = join.many == table != join.one and join.columns[0].lower() in selected
        names = [
            each.name for each in join.one.columns if _NAME_COLUMN.fullmatch(each.name) and not each.masked
        ]
        if not (is_selected and names and set(stems(join.one.name)) <= set(keywords(question))):
            continue
        for column in select.find_all(exp.Column):
            if not column.table and table.column(column.name):
                column.set("table", get_dialect(dialect).identifier(alias))
        for name in names:
            label = exp.Column(
                this=get_dialect(dialect).identifier(name),
                table=get_dialect(dialect).identifier(join.one.name),
            )
            select.append("expressions", label)
            if group := select.args.get("group"):
                group.append("expressions", label.copy())
        return
