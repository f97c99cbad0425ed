"""One SUM, AVG or COUNT of a query, with the rows and the groups that it is taken over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from agent_core.checks import clauses
from agent_core.checks.query_tree import QueryTree, Relation
from agent_core.checks.row_identity import amount_columns

_FUNCTIONS = ("SUM", "TOTAL", "COUNT", "AVG")
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets)


@dataclass(frozen=True)
class Aggregate:
    tree: QueryTree
    select: exp.Expr
    call: exp.Expr

    @property
    def function(self) -> str:
        return clauses.function_name(self.call)

    @property
    def value(self) -> exp.Expr:
        value: exp.Expr = self.call.expressions[0]
        return value

    @property
    def heading(self) -> str:
        return self.call.parent.alias if isinstance(self.call.parent, exp.Alias) else ""

    def amounts(self) -> list[tuple[Relation | None, str]]:
        """Returns the columns that supply its value, each with its relation."""
        return [(self.tree.relation_of(each), each.name) for each in amount_columns(self.value)]

    def copy(self) -> "Aggregate":
        """Returns the same aggregate in a standalone copy of its SELECT, which a probe may change."""
        position = next(n for n, each in enumerate(calls(self.select, [self.function])) if each is self.call)
        select = self.tree.standalone(self.select)
        return Aggregate(self.tree, select, calls(select, [self.function])[position])

    def group_keys(self) -> list[exp.Expr]:
        """Returns the keys of the largest groups that it is taken over."""
        select, group = self.select, self.select.args.get("group")
        if isinstance(self.call.parent, exp.Window):
            keys = self.call.parent.args.get("partition_by") or []
        elif group and group.args.get("all"):
            keys = [each.unalias() for each in select.expressions if not clauses.has_aggregate(each)]
        else:
            keys = [
                key
                if isinstance(key, exp.Column) and self.tree.relation_of(key)
                else clauses.output_named(select, key)
                for key in (group.expressions if group else ())
                if not isinstance(key, _GROUPINGS)
            ]
        return [key.copy() for key in keys if key.find(exp.Column)]

    def rows(self) -> exp.Select:
        """Returns a SELECT, with no outputs yet, of the rows that add to its figure."""
        value = self.value
        taken = [] if value.is_star else [clauses.is_not_null(value)]
        has_zero = any(each.is_number and not each.to_py() for each in value.find_all(exp.Literal))
        if self.function == "SUM" and has_zero:  # CASE … ELSE 0 leaves a row out
            taken.append(exp.Paren(this=value.copy()).neq(0))
        if isinstance(self.call.parent, exp.Filter):
            taken.append(self.call.parent.expression.this.copy())
        kept = {name: self.select.args.get(name) for name in ("with_", "from_", "joins", "laterals", "where")}
        return exp.Select(**kept).where(*taken)


def aggregates(tree: QueryTree, functions: Sequence[str] = _FUNCTIONS) -> Iterator[Aggregate]:
    for select in tree.root.find_all(exp.Select):
        yield from (Aggregate(tree, select, call) for call in calls(select, functions))


def calls(select: exp.Expr, functions: Sequence[str] = _FUNCTIONS) -> list[exp.Expr]:
    """Returns the calls that take each row's own value."""
    return [
        node
        for node in clauses.own_nodes(select)
        if clauses.function_name(node) in functions and len(node.expressions) == 1
        if not isinstance(node.expressions[0], exp.Distinct)
        and not clauses.has_aggregate(node.expressions[0])
        if not (isinstance(node.parent, exp.Window) and select.args.get("group"))
    ]
