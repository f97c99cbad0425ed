"""Finds conditions that contradict each other, and so give a false zero. That takes a proof and no probe."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from sqlglot import exp

from agent_core.checks.clauses import COMPARISONS, filters, own_columns
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.sql.predicates import conjuncts

_Constant = Decimal | str
_Bound = tuple[type[exp.Expr], list[_Constant]]
"""A comparison, and the constant or, for IN, the constants that it takes."""


async def clashing_filters(experiment: Experiment) -> list[CheckIssue]:
    """Returns an issue for each value that no row can have, in a query's filters or in those of a CASE or FILTER."""
    root = experiment.tree.root
    conditions = [filters(select) for select in root.find_all(exp.Select)]
    conditions += [conjuncts(branch.this) for branch in root.find_all(exp.If)]
    conditions += [conjuncts(clause.expression) for clause in root.find_all(exp.Filter)]
    return [issue for tests in conditions for issue in _clashes(experiment, tests)]


def _clashes(experiment: Experiment, conditions: list[exp.Expr]) -> Iterator[CheckIssue]:
    tree = experiment.tree
    tests: dict[str, list[exp.Expr]] = defaultdict(list)
    for test in conditions:
        if isinstance(test, COMPARISONS) and own_columns(test.this):
            tests[tree.sql(test.this)].append(test)
    for group in tests.values():
        bounds = [bound for test in group for bound in _bounds(test)]
        equals_null = any(isinstance(test.args.get("expression"), exp.Null) for test in group)
        if equals_null or any(_exclude(a, b) or _exclude(b, a) for a, b in combinations(bounds, 2)):
            remedy = "Use IS NULL." if equals_null else "Use OR or IN for alternatives, or mend the bounds."
            yield CheckIssue(
                "empty",
                f"No row can meet {' AND '.join(map(tree.sql, group))}, whatever the data holds. {remedy}",
                experiment.warning("clashing filters", column=own_columns(group[0].this)[0].name),
            )


def _bounds(test: exp.Expr) -> list[_Bound]:
    sides: list[tuple[type[exp.Expr], list[exp.Expr]]]
    if isinstance(test, exp.Between):
        sides = [(exp.GTE, [test.args["low"]]), (exp.LTE, [test.args["high"]])]
    elif isinstance(test, exp.In):
        sides = [(exp.EQ, test.expressions)]
    else:
        sides = [(type(test), [test.expression])]
    bounds = []
    for kind, nodes in sides:
        constants = [each for each in map(_constant, nodes) if each is not None]
        if constants and len(constants) == len(nodes):
            bounds.append((kind, constants))
    return bounds


def _constant(node: exp.Expr) -> _Constant | None:
    node = node.this if isinstance(node, exp.Cast) else node
    if node.is_number:
        return Decimal(node.to_py())
    if not node.is_string:
        return None
    return Decimal(node.name) if re.fullmatch(r"-?\d+(\.\d+)?", node.name) else node.name.casefold().rstrip()


def _exclude(lower: _Bound, upper: _Bound) -> bool:
    """Whether no value meets both, reading the first as a lower bound and the second as an upper one."""
    (low_kind, lows), (high_kind, highs) = lower, upper
    if low_kind not in (exp.EQ, exp.GT, exp.GTE) or high_kind not in (exp.EQ, exp.LT, exp.LTE):
        return False
    if len({type(each) for each in lows + highs}) > 1:
        return False
    if low_kind is high_kind is exp.EQ:
        return set(lows).isdisjoint(highs)
    is_strict = low_kind is exp.GT or high_kind is exp.LT
    least, most = min(lows), max(highs)
    return is_strict if least == most else max(least, most) == least
