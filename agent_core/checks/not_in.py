"""Tests whether NOT IN reads a NULL, which makes it true of no row."""

import asyncio

from sqlglot import exp

from agent_core.checks.clauses import select_from
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue


async def nulls_in_exclusions(experiment: Experiment) -> list[CheckIssue]:
    negated = [each.this.unnest() for each in experiment.tree.root.find_all(exp.Not)]
    tests = [each for each in negated if isinstance(each, exp.In)]
    have_nulls = await asyncio.gather(*(_lists_null(experiment, test) for test in tests))
    return [
        CheckIssue(
            "not_in",
            f"The list after {experiment.tree.sql(test.this)} NOT IN holds a NULL, so no row passes. "
            "Use NOT EXISTS, or leave the NULLs out.",
            experiment.warning("null exclusion"),
        )
        for test, has_null in zip(tests, have_nulls, strict=True)
        if has_null
    ]


async def _lists_null(experiment: Experiment, test: exp.In) -> bool:
    if not (subquery := test.args.get("query")):
        return any(isinstance(each, exp.Null) for each in test.expressions)
    query = experiment.tree.standalone(subquery.unnest())
    if not isinstance(query, exp.Query) or len(query.selects) != 1 or query.is_star:
        return False
    if experiment.is_billed and not experiment.found_nothing:
        return False
    output = query.selects[0]
    if not output.alias:
        output = output.replace(exp.alias_(output.copy(), "listed"))
    is_null = exp.Column(this=output.args["alias"].copy()).is_(exp.Null())
    found = await experiment.probe(select_from(query, exp.Literal.number(1)).where(is_null).limit(1))
    return bool(found and found.rows)
