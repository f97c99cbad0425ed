"""Tests whether a division of whole numbers drops the fraction of a ratio."""

from collections import Counter

from sqlglot import exp

from agent_core.checks.clauses import function_name, has_aggregate, own_nodes
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import QueryTree
from agent_core.checks.row_identity import amount_columns
from agent_core.types.column_type import TypeKind
from agent_core.types.result import Result, is_number

_ONE = "1.000000"  # Trino keeps only as many decimal places as an operand has


async def truncated_ratios(experiment: Experiment) -> list[CheckIssue]:
    """Runs the query again with exact division, and returns an issue if its result changes."""
    tree = experiment.tree
    if not tree.dialect.division_truncates_integers or experiment.result.truncated:
        return []
    exact = tree.root.copy()
    if not (divisions := [each for each in exact.find_all(exp.Div) if _is_suspect(tree, each)]):
        return []
    written = tree.sql(divisions[0])
    for division in divisions:
        division.set("this", exp.Mul(this=division.this, expression=exp.Literal.number(_ONE)))
    found = await experiment.probe(exact)
    if not found or _rows(found) == _rows(experiment.result):
        return []
    return [
        CheckIssue(
            "division",
            f"{written} divides whole numbers and drops the fraction, which changes the result. "
            "Cast the numerator to a floating-point type first.",
            experiment.warning("dropped fraction"),
        )
    ]


def _is_suspect(tree: QueryTree, division: exp.Div) -> bool:
    """Whether it may be a ratio of whole numbers. Dividing a row's value by a constant is how bands are made."""
    if division.expression.is_number and not has_aggregate(division.this):
        return False
    outer = division.parent
    while isinstance(outer, exp.Paren):
        outer = outer.parent
    if function_name(outer) == "FLOOR" or (isinstance(outer, exp.Cast) and _is_whole(outer.to)):
        return False
    return not any(_has_fraction(tree, side) for side in (division.this, division.expression))


def _is_whole(data_type: exp.DataType) -> bool:
    return data_type.this in exp.DataType.INTEGER_TYPES


def _has_fraction(tree: QueryTree, value: exp.Expr) -> bool:
    for node in own_nodes(value):
        if isinstance(node, exp.Literal) and node.is_number and not node.is_int:
            return True
        if isinstance(node, exp.Cast) and node.to.this in exp.DataType.REAL_TYPES:
            return True
    if any(function_name(node) == "COUNT" for node in own_nodes(value)):
        return False
    kinds = {origin[1].kind for origin in map(tree.origin, amount_columns(value)) if origin}
    return TypeKind.FLOAT in kinds or (TypeKind.DECIMAL in kinds and tree.dialect.has_exact_decimals)


def _rows(result: Result) -> Counter[tuple[str, ...]]:
    return Counter(
        tuple(f"{float(str(cell)):.4f}" if is_number(cell) else str(cell) for cell in row)
        for row in result.rows
    )
