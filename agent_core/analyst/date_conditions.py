"""Reads what a query's conditions do to the dates behind one result column."""

import operator
import re
from collections.abc import Iterable
from datetime import tzinfo

from sqlglot import exp

from agent_core.language.periods import Period
from agent_core.present.outline.periods import date_unit, find_period_filters
from agent_core.sql.lineage import Lineage
from agent_core.sql.predicates import conjuncts

_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.Between)
_OPERATORS = {"eq": operator.eq, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_YEAR = re.compile(r"\s*(19|20)\d\d")


def kept_periods(column: Lineage, zone: tzinfo) -> list[Period]:
    """Returns the periods to which a WHERE holds the column's rows."""
    return [each.period for select in column.selects for each in find_period_filters(_tests(select), zone)]


def chosen_periods(column: Lineage, zone: tzinfo) -> list[Period]:
    """Returns the periods of a WHERE that keeps any of several, such as the same days of two years."""
    for test in (each for select in column.selects for each in _tests(select) if isinstance(each, exp.Or)):
        options = [find_period_filters(conjuncts(each), zone) for each in test.flatten()]
        if all(len(each) == 1 for each in options):
            return [each[0].period for each in options]
    return []


def own_periods(column: Lineage, zone: tzinfo) -> list[Period]:
    """Returns the periods that the column's own CASE or FILTER names."""
    nodes = [node for output in column.outputs for node in output.find_all(exp.Filter, exp.If, exp.CountIf)]
    conditions = [node.expression.this if isinstance(node, exp.Filter) else node.this for node in nodes]
    return [each.period for test in conditions for each in find_period_filters([*conjuncts(test)], zone)]


def unread_tests(tree: exp.Expr, times: Iterable[Lineage], zone: tzinfo) -> list[exp.Expr]:
    """Returns the conditions on these columns' dates that aren't plainly a period, nor a test for NULL."""
    names, unread = {name for each in times for name in each.names}, []
    for select in tree.find_all(exp.Select):
        tests = [
            test
            for test in _tests(select)
            if any(column.name in names for column in test.find_all(exp.Column))
            and not isinstance(test.this.unnest() if isinstance(test, exp.Not) else test, exp.Is)
        ]
        read = [test for each in find_period_filters(tests, zone) for test in each.tests]
        unread += [test for test in tests if test not in read]
    return unread


def is_a_bound(test: exp.Expr) -> bool:
    """Whether it compares a date with a date or a year, rather than picking weekdays, months or hours."""
    literals = [each for each in test.iter_expressions() if isinstance(each, exp.Literal)]
    return isinstance(test, _RANGES) and all(_YEAR.match(each.name) for each in literals)


def is_a_stored_day(output: exp.Expr) -> bool:
    """Whether the output is a column's own date, rather than the start of its week or month."""
    column, unit = date_unit(output.unalias())
    return column is not None and unit in ("", "day")


def picked_months(tests: list[exp.Expr]) -> list[int]:
    """Returns the months of each year that pass the tests."""
    return [month for month in range(1, 13) if all(_admits(test, month) for test in tests)]


def _admits(test: exp.Expr, month: int) -> bool:
    if not isinstance(test, exp.Predicate) or date_unit(test.this)[1] != "month of year":
        return True
    operands = [each.name for each in test.iter_expressions() if each is not test.this]
    if not operands or not all(map(str.isdecimal, operands)):
        return True
    numbers = list(map(int, operands))
    if isinstance(test, exp.In | exp.Between):
        return month in (numbers if isinstance(test, exp.In) else range(numbers[0], numbers[1] + 1))
    return test.key not in _OPERATORS or bool(_OPERATORS[test.key](month, numbers[0]))


def _tests(select: exp.Select) -> list[exp.Expr]:
    return conjuncts(select.args.get("where"))
