"""Puts in words the dates that a query counts back from the present, such as `CURRENT_DATE - 30`."""

import re

from sqlglot import exp

from agent_core.present.meaning.dates import function_name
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
    if (arguments := _sqlite_arguments(node))[:1] == ["now"]:
        step, sign = " ".join(arguments[1:]), "-"
    elif isinstance(node, exp.Sub | exp.DateSub | exp.DateAdd) and _is_now(start := _bare(node.this)):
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


def _sqlite_arguments(node: exp.Expr) -> list[str]:
    """Returns the arguments of SQLite's `date` or `datetime`, such as `now` and `-7 days`."""
    is_call = function_name(node) in ("date", "datetime") and all(each.is_string for each in node.expressions)
    return [each.name.lower() for each in node.expressions] if is_call else []


def _is_now(node: exp.Expr) -> bool:
    is_call = function_name(node) == "now" or _sqlite_arguments(node) == ["now"]
    return is_call or isinstance(node, exp.CurrentDate | exp.CurrentTimestamp)
