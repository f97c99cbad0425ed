"""Finds the joins that connect a set of tables."""

from collections.abc import Collection, Sequence

from agent_core.knowledge.joins import Join
from agent_core.types.catalog import Table

Path = list[tuple[Table, Join]]
"""Each table that is added, with the join that reaches it."""

_LONGEST_PATH = 4


def connect(start: Table, needed: Collection[str], joins: Sequence[Join]) -> Path | None:
    """The shortest way to each needed table's key, or None if one has no way or two."""
    reached, steps = {start.key}, []
    while missing := set(needed) - reached:
        paths: list[tuple[str, Path]] = [(key, []) for key in reached]
        for _ in range(_LONGEST_PATH):
            paths = [
                (table.key, [*path, (table, join)])
                for key, path in paths
                for table, join in _neighbours(key, joins)
                if table.key not in reached and all(table.key != seen.key for seen, _ in path)
            ]
            if arrived := [(key, path) for key, path in paths if key in missing]:
                break
        ways = [path for key, path in arrived if key == min(key for key, _ in arrived)]
        if len(ways) != 1:
            return None
        steps += ways[0]
        reached |= {table.key for table, _ in ways[0]}
    return steps


def _neighbours(key: str, joins: Sequence[Join]) -> Path:
    return [
        (far, join)
        for join in joins
        for near, far in ((join.many, join.one), (join.one, join.many))
        if near.key == key
    ]
