"""Helpers that inspect a query's conditions."""

from sqlglot import exp

_COMPARISONS = (exp.EQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between)
_CONSTANT_PARTS = (exp.Literal, exp.Cast, exp.DataType, exp.Neg, exp.Boolean)


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """Splits a condition, or a WHERE or HAVING clause, into the parts that AND joins."""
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
    """Returns the column that the condition compares with constants, or None for any other condition."""
    subject: exp.Expr = condition.this
    if not isinstance(condition, _COMPARISONS):
        return None
    others = [node for child in condition.iter_expressions() if child is not subject for node in child.walk()]
    return (
        subject
        if isinstance(subject, exp.Column) and all(isinstance(node, _CONSTANT_PARTS) for node in others)
        else None
    )
