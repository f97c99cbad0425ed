"""Works out from a query's SQL how it rounds each column. Rounding is never guessed from the values."""

import re

from sqlglot import exp

from agent_core.dialects import get_dialect
from agent_core.evaluation.cells import FLOAT_NOISE, Precision
from agent_core.evaluation.lineage import Lineage

_SINGLE_FLOAT_NOISE = 1e-6
_POWER_OF_TEN = re.compile(r"1(0*)(\.0*)?")
_FIXED_FORMAT = re.compile(r"%\d*\.(\d+)f|\{:\.(\d+)f\}")


def precisions(lineage: Lineage) -> list[Precision]:
    """Returns the precision of each output column."""
    columns = lineage.tree.selects if isinstance(lineage.tree, exp.Query) else []
    return [_precision(column, lineage) for column in columns]


def _precision(column: exp.Expr, lineage: Lineage) -> Precision:
    parts = list(lineage.parts(column))
    has_single = not lineage.dialect or get_dialect(lineage.dialect).has_single_precision_floats
    single = has_single and any(isinstance(part, exp.Cast) and part.to.is_type("float") for part in parts)
    return Precision(
        _places(column, lineage),
        _SINGLE_FLOAT_NOISE if single else FLOAT_NOISE,
        divides=any(isinstance(part, exp.Div | exp.Avg) for part in parts),
    )


def _places(node: exp.Expr, lineage: Lineage) -> int | None:
    """Returns the decimal places that the expression rounds to, or None if it doesn't."""
    node = lineage.definition(node)
    if isinstance(node, exp.Round):
        decimals = node.args.get("decimals")
        if decimals is None:
            return 0
        return int(decimals.to_py()) if decimals.is_int else None
    if isinstance(node, exp.Cast) and node.to.is_type("decimal") and len(node.to.expressions) == 2:
        return int(node.to.expressions[1].name)
    if isinstance(node, exp.Cast | exp.Coalesce | exp.Min | exp.Max):
        return _places(node.this, lineage)
    if isinstance(node, exp.Mul):  # 100 * ROUND(share, 4) has two places
        rounded, factor = sorted((node.this, node.expression), key=lambda side: side.is_number)
        places = _places(rounded, lineage)
        zeros = _POWER_OF_TEN.fullmatch(factor.name) if factor.is_number else None
        return places - len(zeros[1]) if places is not None and zeros else None
    pattern = node.find(exp.Literal) if isinstance(node, exp.Format | exp.Anonymous) else None
    if pattern and (match := _FIXED_FORMAT.fullmatch(pattern.name)):
        return int(match[1] or match[2])
    return None
