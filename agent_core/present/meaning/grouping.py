"""Reads how a query groups its rows: its keys, its rollups, and the branches of a union that are totals."""

from itertools import combinations

from sqlglot import exp

from agent_core.present.meaning.quantity import Rollup
from agent_core.sql.predicates import conjuncts
from agent_core.types.catalog import Table

_MOST_CUBE_KEYS = 8
_SETS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


def is_key(node: exp.Expr) -> bool:
    """Whether the expression is a key of its query's GROUP BY, outside any aggregate."""
    select = node.find_ancestor(exp.Select, exp.AggFunc)
    return isinstance(select, exp.Select) and node in keys(select)


def rollup_of(key: exp.Expr) -> Rollup | None:
    """Returns the key's place in a ROLLUP, CUBE or GROUPING SETS, if some set leaves it out."""
    select = key.parent_select
    assert select
    everything = frozenset(each.sql() for each in keys(select))
    omitted = frozenset(everything - kept for kept in _grouping_sets(select.args["group"]))
    return Rollup(key.sql(), omitted) if any(key.sql() in each for each in omitted) else None


def is_one_row(select: exp.Select) -> bool:
    """Whether it aggregates all of its rows into one."""
    if select.args.get("group"):
        return False
    aggregates = (each for output in select.selects for each in output.find_all(exp.AggFunc))
    return any(each.find_ancestor(exp.Window, exp.Select) is select for each in aggregates)


def has_one_value(column: exp.Column, source: exp.Expr | None) -> bool:
    """Whether each group has one value of a subquery's column, as when several totals are put side by side."""
    select = column.parent_select
    if not select or select.args.get("joins") or not isinstance(source, exp.Query):
        return False
    if column.name not in source.named_selects:
        return False
    position = source.named_selects.index(column.name)
    giving = [
        branch
        for branch in branches(source)
        if not isinstance(branch, exp.Select) or branch.is_star or not is_null(branch.selects[position])
    ]
    if len(giving) != 1 or not isinstance(branch := giving[0], exp.Select) or not branch.find(exp.AggFunc):
        return False
    outputs = dict(zip(source.named_selects, branch.selects, strict=False))
    kept = [
        outputs[key.name].unalias()
        for key in keys(select)
        if isinstance(key, exp.Column) and key.name in outputs
    ]
    return all(key in kept for key in keys(branch)) and (bool(keys(branch)) or is_one_row(branch))


def equal_columns(node: exp.Expr) -> list[exp.Column]:
    """Returns the column, and those that its query's joins set equal to it."""
    if not isinstance(node, exp.Column) or not node.parent_select:
        return []
    columns = [node]
    for join in node.parent_select.args.get("joins") or ():
        for test in conjuncts(join.args.get("on")):
            sides = [test.this, test.expression] if isinstance(test, exp.EQ) else []
            if node in sides:
                columns += [side for side in sides if isinstance(side, exp.Column)]
    return columns


def falls_in_one_group(column: exp.Column, table: Table | None) -> bool:
    """Whether each value of the column is in one group only: it is a key, and its own table gives the groups."""
    if not table:
        return False
    unique = [[name.lower() for name in key] for key in (table.primary_key, *table.unique_keys)]
    select = column.parent_select
    if not select or [column.name] not in unique:
        return False
    owners = {each.table for key in keys(select) for each in key.find_all(exp.Column)}
    return owners <= {column.table}


def first_table(node: exp.Expr) -> str:
    """Returns the name of the first table that the expression's query reads, or the SQL of a subquery."""
    source = node.parent_select and node.parent_select.args.get("from_")
    if not source:
        return ""
    return source.this.name if isinstance(source.this, exp.Table) else source.this.unnest().sql()


def branches(query: exp.Expr) -> list[exp.Expr]:
    query = query.unnest()
    return [*branches(query.this), *branches(query.expression)] if isinstance(query, exp.Union) else [query]


def totals_another(branch: exp.Expr, others: list[exp.Expr]) -> bool:
    """Whether the branch of a union aggregates the same rows as another one, but by fewer keys."""
    if not isinstance(branch, exp.Select) or not branch.find(exp.AggFunc):
        return False
    for other in others:
        if other is branch or not isinstance(other, exp.Select) or is_one_row(other):
            continue
        is_coarser = is_one_row(branch) or len(keys(branch)) < len(keys(other))
        if is_coarser and _rows_read(branch) == _rows_read(other):
            return True
    return False


def is_null(output: exp.Expr) -> bool:
    value = output.unalias()
    return isinstance(value.this if isinstance(value, exp.Cast) else value, exp.Null)


def _rows_read(select: exp.Select) -> list[object]:
    return [select.args.get(key) or None for key in ("from_", "joins", "where")]


def keys(select: exp.Select) -> list[exp.Expr]:
    group = select.args.get("group")
    if not group:
        return []
    if group.args.get("all"):
        return [each.unalias() for each in select.selects if not each.find(exp.AggFunc)]
    return [key for part in group.iter_expressions() for key in _members(part)]


def _members(node: exp.Expr) -> list[exp.Expr]:
    if isinstance(node, _SETS):
        return [key for part in node.iter_expressions() for key in _members(part)]
    return [node]


def _grouping_sets(group: exp.Group) -> list[frozenset[str]]:
    parts: list[exp.Expr] = list(group.iter_expressions())
    if any(isinstance(part, exp.Rollup) and not part.expressions for part in parts):  # MySQL's WITH ROLLUP
        parts = [exp.Rollup(expressions=[each.copy() for each in group.expressions])]
    sets = [frozenset[str]()]
    for part in parts:
        sets = [before | each for before in sets for each in _sets_of(part)]
    return sets if parts else [frozenset(key.sql() for key in keys(group.parent_select or exp.Select()))]


def _sets_of(part: exp.Expr) -> list[frozenset[str]]:
    items = part.expressions
    if isinstance(part, exp.GroupingSets):
        return [each for item in items for each in _sets_of(item)]
    if isinstance(part, exp.Rollup):
        choices = [items[:size] for size in range(len(items) + 1)]
    elif isinstance(part, exp.Cube) and len(items) <= _MOST_CUBE_KEYS:
        choices = [list(each) for size in range(len(items) + 1) for each in combinations(items, size)]
    else:
        choices = [[part]]
    return [frozenset(key.sql() for item in choice for key in _members(item)) for choice in choices]
