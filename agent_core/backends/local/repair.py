"""Applies each repair to a draft, in order."""

from collections.abc import Sequence

from sqlglot import exp

from agent_core.backends.local.dates import repair_date_parts
from agent_core.backends.local.joins import repair_joins
from agent_core.backends.local.labels import select_group_keys, select_names_for_ids
from agent_core.knowledge.view import KnowledgeView
from agent_core.types.catalog import Table


def repair(tree: exp.Expr, question: str, tables: Sequence[Table], view: KnowledgeView, dialect: str) -> None:
    """Change `tree` in place. `tables` are those that the prompt showed."""
    if isinstance(tree, exp.Select):
        select_group_keys(tree)
        select_names_for_ids(tree, question, view, dialect)
    for select in list(tree.find_all(exp.Select)):
        if not select.parent_select:  # a subquery's columns may belong to the query around it
            repair_joins(select, view, dialect)
    repair_date_parts(tree, tables, dialect)
