"""Finds the joins that connect a set of tables."""

from collections.abc import Sequence

from agent_core.knowledge.joins import Join
from agent_core.types.catalog import Table

JoinPath = list[tuple[Table, Join]]
"""Each table to add, with the join that reaches it."""

_MAX_HOPS = 4


def find_join_path(tables: Sequence[Table], joins: Sequence[Join]) -> JoinPath | None:
    """Return the shortest path from the first table to the others, or None if there is none or it is ambiguous."""
    reached, steps = {tables[0].key}, []
    while missing := {table.key for table in tables} - reached:
        paths: list[tuple[str, JoinPath]] = [(key, []) for key in reached]
        for _ in range(_MAX_HOPS):
            paths = [
                (table.key, [*path, (table, join)])
                for key, path in paths
                for table, join in _neighbours(key, joins)
                if table.key not in reached and all(table.key != seen.key for seen, _ in path)
            ]
            if arrived := [(key, path) for key, path in paths if key in missing]:
                break
        shortest = [path for key, path in arrived if key == min(key for key, _ in arrived)]
        if len(shortest) != 1:
            return None
        steps += shortest[0]
        reached |= {table.key for table, _ in shortest[0]}
    return steps


def _neighbours(key: str, joins: Sequence[Join]) -> JoinPath:
    parents = [(join.one, join) for join in joins if join.many.key == key]
    children = [(join.many, join) for join in joins if join.one.key == key]
    return parents + children
