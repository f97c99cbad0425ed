"""Stops a metric's outer joins from counting rows whose parent row is hidden by a role's filter."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from agent_core.metrics.sources import is_aggregate, key_pairs
from agent_core.sql.policy import Policy


def drop_rows_of_hidden_parents(tree: exp.Expr, policy: Policy) -> None:
    """Drops the rows of an unfiltered table that point to a row which the role's filter hides.

    A LEFT JOIN would keep the items of hidden orders, and show their total under a blank label. Rows that
    have passed a filter of their own stay, as the role may see them.
    """
    if not policy.filters:
        return
    for scope in traverse_scope(tree):
        select = scope.expression
        if not isinstance(select, exp.Select):
            continue
        filtered = {alias for alias, source in scope.sources.items() if _is_filtered(source, policy)}
        for join in select.args.get("joins") or ():
            parent = join.this.alias_or_name
            pairs = key_pairs(join, parent)
            if join.side != "LEFT" or not pairs or is_aggregate(scope.sources.get(parent)):
                continue
            if any(foreign_key.table in filtered for _, foreign_key in pairs):
                filtered.add(parent)
            elif parent in filtered:
                is_matched = pairs[0][0].is_(exp.null()).not_()
                has_no_parent = [foreign_key.is_(exp.null()) for _, foreign_key in pairs]
                select.where(exp.paren(exp.or_(is_matched, *has_no_parent)), copy=False)


def _is_filtered(source: exp.Table | Scope, policy: Policy) -> bool:
    if isinstance(source, Scope):
        return any(_is_filtered(inner, policy) for _, inner in source.selected_sources.values())
    return any(map(policy.filters_rows, policy.catalog.find([part.name for part in source.parts])))
