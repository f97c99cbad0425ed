"""Finds the tables that a role reads whole although their rows belong to a table that it reads in part."""

from collections.abc import Sequence

from agent_core.knowledge.joins import Join
from agent_core.sql.policy import Policy
from agent_core.types.catalog import Table


def unfiltered_children(policy: Policy, joins: Sequence[Join]) -> list[tuple[Table, Table]]:
    """Returns each such table with the filtered table that it hangs off, directly or through others."""
    ancestors = {join.one.key: join.one for join in joins if policy.filters_rows(join.one)}
    children: list[Table] = []
    while pending := [join for join in joins if join.one.key in ancestors and join.many.key not in ancestors]:
        for join in pending:
            if join.many.key not in ancestors:
                ancestors[join.many.key] = ancestors[join.one.key]
                children.append(join.many)
    return [
        (child, ancestors[child.key])
        for child in children
        if child.key in policy.catalog.tables and not policy.filters_rows(child)
    ]
