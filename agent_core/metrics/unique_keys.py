"""Makes sure that no join in a metric's SQL repeats rows, which would inflate its totals."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.sources import catalog_table, is_aggregate, key_pairs, trace
from agent_core.metrics.times import TimeMarker, bound_of
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Table


class UnsafeJoin(Refused):
    """A metric's join repeats rows, or can't be shown not to."""


@dataclass(frozen=True)
class _OneSide:
    """The table that a join expects to match at most once."""

    join: exp.Join
    node: exp.Table
    table: Table
    keys: list[exp.Expr]

    @property
    def columns(self) -> list[str]:
        """The keys' names. Empty if a key is an expression."""
        own = [self.table.column(key.name) if isinstance(key, exp.Column) else None for key in self.keys]
        return [column.name for column in own if column] if all(own) else []

    @property
    def is_declared_key(self) -> bool:
        names = {name.lower() for name in self.columns}
        declared = (self.table.primary_key, *self.table.unique_keys)
        return any(key and {name.lower() for name in key} <= names for key in declared)

    @property
    def key_text(self) -> str:
        return ", ".join(dict.fromkeys(each.name for key in self.keys for each in key.find_all(exp.Column)))


async def check_joins(tree: exp.Select, dialect: Dialect, view: KnowledgeView) -> None:
    """Raises `UnsafeJoin` if a join's one side has a repeated key.

    Where that can't be measured, the query gets a test of its own, or else needs a key that the engine enforces.
    """
    sides = [side for scope in traverse_scope(tree) for side in _one_sides(scope, view)]
    verdicts = await asyncio.gather(*(_is_unique(side, dialect, view) for side in sides))
    for side, is_unique in zip(sides, verdicts, strict=True):
        if is_unique is False:
            raise UnsafeJoin(
                f"`{side.table.name}` has several rows with the same `{side.key_text}`, so joining it would "
                "count some rows more than once. The data team can remove the repeats, or turn the join round "
                "if it is written backwards."
            )
        if is_unique or (side.is_declared_key and dialect.enforces_keys):
            continue
        if not dialect.bad_casts_fail:
            raise UnsafeJoin(
                f"I couldn't check that `{side.table.name}` has one row for each `{side.key_text}`, so joining "
                "it might count some rows more than once. The data team can declare that as its key."
            )
        side.join.on(_failing_test(side), copy=False)


async def _is_unique(side: _OneSide, dialect: Dialect, view: KnowledgeView) -> bool | None:
    if side.columns:
        return await view.profiles.is_unique(side.table, side.columns)
    if view.prober.bills_by_scan(side.table.source):
        return None
    result = await view.prober.run(_repeated_keys(side).limit(1).sql(dialect.sqlglot_name))
    return not result.rows if result else None


def _one_sides(scope: Scope, view: KnowledgeView) -> Iterator[_OneSide]:
    """Yields the outer joins on equal keys. One to an aggregate, or with dbt's validity window, is left out."""
    for join in scope.expression.args.get("joins") or ():
        alias = join.this.alias_or_name
        pairs = key_pairs(join, alias)
        is_plain = pairs and len(pairs) == len(conjuncts(join.args.get("on")))
        if join.side != "LEFT" or not is_plain or is_aggregate(scope.sources.get(alias)):
            continue
        traced = [found for key, _ in pairs if (found := trace(key, scope))]
        if traced and (table := catalog_table(traced[0][0], view.catalog)):
            yield _OneSide(join, traced[0][0], table, [_unmarked(key) for _, key in traced])


def _unmarked(key: exp.Expr) -> exp.Expr:
    """Returns a key, or the bare time column where dbt joins on a partition's day as well."""
    marker = key.find(TimeMarker)
    return marker.this if marker else key


def _repeated_keys(side: _OneSide) -> exp.Select:
    filled = (key.is_(exp.null()).not_() for key in side.keys)
    select = exp.select("1 AS one").from_(side.node.copy()).where(*filled)
    return select.group_by(*(key.copy() for key in side.keys)).having("COUNT(*) > 1")


def _failing_test(side: _OneSide) -> exp.Expr:
    """Returns a condition that is true if the key is unique, and otherwise fails the query with the cause.

    It keeps the query's period on that table, so it reads no other partition.
    """
    repeated = _repeated_keys(side)
    select = side.join.parent_select
    for test in conjuncts(select.args.get("where")) if select and side.join.this is side.node else ():
        if bound_of(test) and {each.table for each in test.find_all(exp.Column)} == {side.node.alias_or_name}:
            repeated.where(test.copy(), copy=False)
    cause = exp.Literal.string(f"{side.table.name} has several rows with the same {side.key_text}")
    failure = exp.select(exp.cast(exp.Max(this=cause), "INTEGER")).from_(repeated.subquery("repeated"))
    return failure.subquery().is_(exp.null())
