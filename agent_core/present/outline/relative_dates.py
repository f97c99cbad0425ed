"""Puts in words the dates that a query counts back from the present, such as `CURRENT_DATE - 30`."""

import re

from sqlglot import exp

from agent_core.present.messages import Messages

_LENGTH = re.compile(r"(-?)(\d+) (hour|day|week|month|year)s?")


def relative_date(node: exp.Expr, say: Messages) -> str:
    """Returns words such as `30 days ago`, or "" for any other expression."""
    node = _bare(node)
    if _is_now(node):
        return say("now" if isinstance(node, exp.CurrentTimestamp) else "today")
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc) and _is_now(_bare(node.this)):
        unit = node.text("unit").lower()
        is_known = unit in ("week", "month", "quarter", "year")
        return say("start_of_this", period=say(f"grain.{unit}").removesuffix("份")) if is_known else ""
    length = time_back(node, say)
    return say("ago", length=length) if length else ""


def time_back(node: exp.Expr, say: Messages) -> str:
    """Returns how long before the present the expression is, as in `30 days`, or ""."""
    node = _bare(node)
    if not isinstance(node.this, exp.Expr) or not _is_now(start := _bare(node.this)):
        return ""
    if isinstance(node, exp.Date) and not node.expressions:  # SQLite's modifier
        step, sign = node.text("zone"), "-"
    elif isinstance(node, exp.Sub | exp.DateSub | exp.DateAdd):
        amount, unit = node.expression, node.text("unit")
        if isinstance(amount, exp.Interval):
            amount, unit = amount.this, amount.text("unit")
        elif isinstance(node, exp.Sub) and isinstance(start, exp.CurrentDate):
            unit = "day"
        step = f"{amount.name if amount.is_string else amount.sql()} {unit}"
        sign = "-" if isinstance(node, exp.DateAdd) else ""
    else:
        return ""
    found = _LENGTH.fullmatch(step.strip().lower())
    if not found or found[1] != sign:
        return ""
    return say(f"length.{found[3]}", count=found[2], s="" if found[2] == "1" else "s")


def _bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Cast | exp.Paren):
        node = node.this
    return node


def _is_now(node: exp.Expr) -> bool:
    if isinstance(node, exp.Literal | exp.Anonymous):
        return node.name.lower() == "now" and not isinstance(node.parent, exp.Predicate)
    return isinstance(node, exp.CurrentDate | exp.CurrentTimestamp)
