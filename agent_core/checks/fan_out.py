"""Detects a sum or an average over rows that a join has repeated."""

from collections.abc import Iterable, Iterator, Sequence

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from agent_core.checks.issue import CheckIssue
from agent_core.knowledge.joins import Join
from agent_core.sql.analysis import table_of
from agent_core.sql.predicates import conjuncts


def inflated_sums(tree: exp.Expr, joins: Sequence[Join]) -> Iterator[CheckIssue]:
    """Yields an issue for each SUM or AVG over rows that a join is known to repeat."""
    for outer in traverse_scope(tree):
        reported = set()
        for total in outer.find_all(exp.Sum, exp.Avg):
            scope, columns = _origin(outer, list(_summed_columns(total.this)))
            if not isinstance(scope.expression, exp.Select) or len(scope.selected_sources) < 2:
                continue
            owners = {column.table for column in columns} & scope.selected_sources.keys()
            fan_out_sources = [_fan_out_source(owner, scope, joins) for owner in sorted(owners)]
            if fan_out_sources and all(fan_out_sources) and fan_out_sources[0] not in reported:
                reported.add(fan_out_sources[0])
                own, other = _name(min(owners), scope), _name(str(fan_out_sources[0]), scope)
                yield CheckIssue(
                    "fan_out",
                    f"{total.sql()} counts a row of {own} once for each matching row of {other}. Aggregate "
                    f"before joining, use EXISTS, or take the measure from {other}.",
                    f"This may be inflated: a row of {own} is counted once for each of its rows in {other}.",
                )


def _origin(scope: Scope, columns: list[exp.Column]) -> tuple[Scope, list[exp.Column]]:
    """Follows the columns into a CTE or subquery that passes its rows on unchanged."""
    while len(scope.selected_sources) == 1:
        ((_, source),) = scope.selected_sources.values()
        if not isinstance(source, Scope) or not isinstance(select := source.expression, exp.Select):
            break
        if any(map(select.args.get, ("group", "distinct", "qualify"))) or source.find(
            exp.AggFunc, exp.Window
        ):
            break
        names = {column.name for column in columns}
        scope = source
        columns = [
            column
            for each in select.selects
            if each.alias_or_name in names
            for column in _summed_columns(each)
        ]
    return scope, columns


def _summed_columns(value: exp.Expr) -> Iterable[exp.Column]:
    """Returns the columns that supply the amount, leaving out those that only select rows."""
    if isinstance(value, exp.Distinct):
        return []
    walk = value.walk(prune=lambda node: isinstance(node, exp.Predicate | exp.Query))
    return [node for node in walk if isinstance(node, exp.Column)]


def _fan_out_source(owner: str, scope: Scope, joins: Sequence[Join]) -> str | None:
    """Returns the alias of a source known to have several rows for each row of `owner`, if any."""
    select = scope.expression
    conditions = [select.args.get("where"), *(join.args.get("on") for join in select.args.get("joins", ()))]
    tests = [test for condition in conditions for test in conjuncts(condition) if isinstance(test, exp.EQ)]
    settled, keys = {owner}, {alias: _keys(alias, scope, joins) for alias in scope.selected_sources}
    while True:
        fixed = {alias: _fixed_columns(alias, settled, tests) for alias in keys.keys() - settled}
        unique = {alias for alias in fixed if any(key <= fixed[alias] for key in keys[alias])}
        if not unique:
            return min(
                (alias for alias in fixed if _has_many(alias, fixed[alias], keys[alias], scope, joins)),
                default=None,
            )
        settled |= unique


def _fixed_columns(alias: str, settled: set[str], tests: Sequence[exp.EQ]) -> set[str]:
    """Returns the source's columns that are equated to constants or to columns of the `settled` sources."""
    return {
        own.name
        for test in tests
        for own, other in ((test.left, test.right), (test.right, test.left))
        if isinstance(own, exp.Column) and own.table == alias
        if all(column.table in settled for column in other.find_all(exp.Column))
    }


def _keys(alias: str, scope: Scope, joins: Sequence[Join]) -> list[set[str]]:
    """Returns the sets of columns that are known to be unique in a source."""
    source = scope.selected_sources[alias][1]
    if table := table_of(source):
        referred = [join.references for join in joins if join.one.key == table.key]
        return [
            {name.lower() for name in key}
            for key in (table.primary_key, *table.unique_keys, *referred)
            if key
        ]
    select = source.expression if isinstance(source, Scope) else None
    if not isinstance(select, exp.Select) or not (group := select.args.get("group")):
        return []
    names = {each.unalias(): each.alias_or_name for each in select.selects}
    return [{names.get(each, each.name) for each in group.expressions}]


def _has_many(alias: str, fixed: set[str], keys: list[set[str]], scope: Scope, joins: Sequence[Join]) -> bool:
    """Whether a source is joined on less than its key or, with no known key, on a foreign key."""
    table = table_of(scope.selected_sources[alias][1])
    foreign_keys = [
        {name.lower() for name in join.columns} for join in joins if table and join.many.key == table.key
    ]
    return bool(fixed) and (bool(keys) or fixed in foreign_keys)


def _name(alias: str, scope: Scope) -> str:
    table = table_of(scope.selected_sources[alias][1])
    return table.name if table else alias
