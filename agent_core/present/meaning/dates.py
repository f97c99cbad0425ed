"""Recognises the expressions that give a date, a part of one, or the time between two."""

from sqlglot import exp

from agent_core.present.meaning import names
from agent_core.present.meaning.quantity import Quantity, measure

_PARTS: dict[type[exp.Expr], str] = {
    exp.Year: "%Y",
    exp.YearOfWeek: "%Y",
    exp.Quarter: "%q",
    exp.Month: "%m",
    exp.Monthname: "%B",
    exp.Week: "%W",
    exp.WeekOfYear: "%W",
    exp.Day: "%d",
    exp.DayOfMonth: "%d",
    exp.DayOfYear: "%j",
    exp.DayOfWeek: "%w",
    exp.DayOfWeekIso: "%w",
    exp.Dayname: "%A",
    exp.Hour: "%H",
}
_DIFFERENCES = (exp.DateDiff, exp.TimestampDiff, exp.DatetimeDiff, exp.TimeDiff, exp.Interval)
_DIFFERENCE_FUNCTIONS = ("age", "timediff", "sec_to_time", "justify_hours")
_DATE_FUNCTIONS = ("date", "datetime", "julianday", "unixepoch")
_DATES = (exp.Date, exp.CurrentDate, exp.CurrentTimestamp, exp.StrToDate, exp.StrToTime)


def function_name(node: exp.Expr) -> str:
    """Returns the name of a function that sqlglot has no class for, or ""."""
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def extraction(node: exp.Expr) -> tuple[str, exp.Expr] | None:
    """Returns the `strftime` code of the part that the expression takes, and what it takes it from."""
    if type(node) in _PARTS:
        return _PARTS[type(node)], node.this
    if isinstance(node, exp.TimeToUnix):
        return "", node.this
    if isinstance(node, exp.Extract):
        return names.date_part(node.name), node.expression
    if function_name(node) in ("date_part", "datepart") and len(node.expressions) == 2:
        return names.date_part(node.expressions[0].name), node.expressions[1]
    return None


def read_date(node: exp.Expr) -> Quantity | None:
    """Returns the meaning of any other expression of dates, or None if it isn't one."""
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc):
        return Quantity(role="time", pattern=node.text("unit").lower())
    if isinstance(node, exp.TimeToStr):
        return Quantity(role="time", pattern=node.text("format"))
    if isinstance(node, _DIFFERENCES) or function_name(node) in _DIFFERENCE_FUNCTIONS:
        return measure("duration")
    if isinstance(node, _DATES) or function_name(node) in _DATE_FUNCTIONS:
        return Quantity(role="time")
    return None
