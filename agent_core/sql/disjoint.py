"""Tells whether aggregates count separate rows, so that they may be added up."""

from itertools import combinations

from sqlglot import exp

from agent_core.sql.lineage import lineage
from agent_core.sql.predicates import conjuncts

_Values = dict[str, set[str]]


def are_disjoint(tree: exp.Expr, positions: list[int]) -> bool:
    """Whether each two of these columns of an analysed query need different values of the same expression."""
    needed = [_needed_values(tree, position) for position in positions]
    return all(
        any(values.isdisjoint(other[subject]) for subject, values in one.items() if subject in other)
        for one, other in combinations(needed, 2)
    )


def _needed_values(tree: exp.Expr, position: int) -> _Values:
    """Returns the values that the column's only FILTER or CASE asks of each expression."""
    outputs = lineage(tree, position).outputs
    nodes = [node for output in outputs for node in output.find_all(exp.Filter, exp.If, exp.CountIf)]
    aggregates = [node for output in outputs for node in output.find_all(exp.Sum, exp.Count, exp.CountIf)]
    if len(nodes) != 1 or len(aggregates) != 1 or _counts_the_rest(nodes[0]):
        return {}
    needed = {}
    for test in conjuncts(nodes[0].expression if isinstance(nodes[0], exp.Filter) else nodes[0].this):
        values = [each for each in test.iter_expressions() if each is not test.this]
        if isinstance(test, exp.EQ | exp.In) and all(
            isinstance(e, exp.Literal | exp.Boolean) for e in values
        ):
            needed[test.this.sql()] = {each.sql().lower() for each in values}
    return needed


def _counts_the_rest(node: exp.Expr) -> bool:
    """Whether the rows that fail the condition add something too, through an ELSE."""
    rest = node.parent.args.get("default") if isinstance(node.parent, exp.Case) else node.args.get("false")
    return rest is not None and rest.sql() not in ("0", "NULL")
