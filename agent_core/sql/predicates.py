"""Small questions about a query's conditions."""

from sqlglot import exp

_COMPARISONS = (exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between)
_CONSTANT_PARTS = (exp.Literal, exp.Cast, exp.DataType, exp.Neg, exp.Boolean)


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """The parts that AND joins, in a condition or in its WHERE or HAVING clause."""
    pending, found = [condition] if condition else [], []
    while pending:
        node = pending.pop()
        if isinstance(node, exp.Where | exp.Having | exp.Paren):
            pending.append(node.this)
        elif isinstance(node, exp.And):
            pending += [node.expression, node.this]
        else:
            found.append(node)
    return found


def constant_test(condition: exp.Expr) -> exp.Column | None:
    """The column, if the condition only compares it with values that are written out."""
    subject: exp.Expr = condition.this
    if not isinstance(condition, _COMPARISONS):
        return None
    others = [node for child in condition.iter_expressions() if child is not subject for node in child.walk()]
    return (
        subject
        if isinstance(subject, exp.Column) and all(isinstance(node, _CONSTANT_PARTS) for node in others)
        else None
    )
