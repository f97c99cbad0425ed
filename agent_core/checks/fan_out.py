"""Tests whether a join repeats the rows that are summed, averaged or counted, within one group."""

import asyncio
import re
from collections.abc import Sequence

from sqlglot import exp

from agent_core.checks import clauses
from agent_core.checks.aggregates import Aggregate, aggregates, calls
from agent_core.checks.clauses import call, count_star
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import Relation
from agent_core.checks.row_identity import RowIdentity, Untraceable, amount_columns
from agent_core.knowledge.joins import Join
from agent_core.language.words import stems
from agent_core.present.meaning import names

_COUNT_WORDS = stems("count cnt number num total n of")
_ASKS_FOR_A_COUNT = re.compile(r"\b(?:how many|number of|count of) (?:\w+ ){0,2}?(\w+s)\b", re.IGNORECASE)


async def repeated_rows(experiment: Experiment) -> list[CheckIssue]:
    """Returns an issue for each table whose rows an aggregate takes more than once."""
    tree = experiment.tree
    if not tree.root.find(exp.Join):
        return []
    tests = [
        _test(experiment, each.copy(), experiment.question if each.select is tree.root else "")
        for each in aggregates(tree)
    ]
    return [issue for issue in await asyncio.gather(*tests) if issue]


async def _test(experiment: Experiment, total: Aggregate, question: str) -> CheckIssue | None:
    keys, written = total.group_keys(), experiment.tree.sql(total.call)
    counted = _counted_table(total, question) or _first_term_table(total)
    is_product_of_counts = sum(names.is_count(name) for _, name in total.amounts()) > 1
    identity = RowIdentity(experiment.tree, is_billed=experiment.is_billed)
    try:
        ids = identity.ids(total.select, [(counted, "")] if counted else _amounts(total))
    except Untraceable:
        return None
    # An amount times a rate must leave one table's rows unrepeated. A bill of materials rightly repeats both.
    if len(ids) > 1 and (is_product_of_counts or experiment.is_billed or total.function == "AVG"):
        ids = [[each for key in ids for each in key]]
    others = identity.others if len(ids) == 1 else [*identity.owners[1:], *identity.others]
    if not ids or not others:
        return None
    joins = experiment.view.joins
    many = _many_sides(identity, joins)
    if experiment.is_billed and not many and _are_lookups(identity, joins):
        return None
    is_repeated = _repeat_test(total.function, may_count_matches=bool(keys) and not counted)
    found = None
    for key in reversed(ids) if identity.is_traced else ():
        found = await experiment.probe(_probe(total, keys, key, is_repeated))
        if not found or not found.rows:
            break
    own, other = identity.owners[0].name, ", ".join(each.name for each in many or others)
    if found and found.rows:
        joined, distinct = found.rows[0]
        evidence = f"{'In one group, ' if keys else ''}{distinct} rows became {joined}. "
    elif not found and many and (total.function != "AVG" or not keys):
        evidence = "The join's keys say so; it couldn't be measured. "
    else:
        return None
    return CheckIssue(
        "fan_out",
        f"{written} counts a row of {own} once for each matching row of {other}. {evidence}"
        f"Aggregate before joining, use EXISTS or COUNT(DISTINCT), or take the measure from {other}.",
        experiment.warning("skewed" if total.function == "AVG" else "inflated", table=own, other=other),
    )


def _counted_table(total: Aggregate, question: str) -> Relation | None:
    """Returns the table that a count claims to count, going by its heading or else by the question."""
    if total.function != "COUNT" and (total.function != "SUM" or total.amounts()):
        return None
    nouns = [word for word in stems(total.heading) if word not in _COUNT_WORDS]
    if not nouns and len(calls(total.select)) == 1 and (asked := _ASKS_FOR_A_COUNT.search(question)):
        nouns = list(stems(asked[1]))
    tables = [each for each in total.tree.relations(total.select) if each.table and nouns]
    named = [each for each in tables if list(stems(each.name)[-1:]) == nouns[-1:]]
    return named[0] if len(named) == 1 else None


def _amounts(total: Aggregate) -> list[tuple[Relation | None, str]]:
    """Returns the columns that supply the value. A price that is looked up is rightly taken for each row of FROM."""
    amounts, first = total.amounts(), next(iter(total.tree.relations(total.select)), None)
    is_looked_up = first and all(
        names.is_unit_price(name) and owner and owner.node is not first.node for owner, name in amounts
    )
    return [*amounts, (first, "")] if amounts and is_looked_up else amounts


def _first_term_table(total: Aggregate) -> Relation | None:
    """Returns the first table of FROM if its own amount is one term of the sum, as in `cost - refunds.amount`."""
    tree = total.tree
    first = next(iter(tree.relations(total.select)), None)
    if not first or not first.table:
        return None
    terms = _terms(total.value) if total.function == "SUM" else []
    for columns in map(amount_columns, terms if len(terms) > 1 else ()):
        owners = [(tree.relation_of(each), first.table.column(each.name)) for each in columns]
        if owners and all(
            owner and owner.node is first.node and column and column.is_number for owner, column in owners
        ):
            return None if all(names.is_unit_price(each.name) for each in columns) else first
    return None


def _terms(value: exp.Expr) -> list[exp.Expr]:
    value = value.unnest()
    return (
        [*_terms(value.this), *_terms(value.expression)] if isinstance(value, exp.Add | exp.Sub) else [value]
    )


def _repeat_test(function: str, *, may_count_matches: bool) -> exp.Expr:
    """Returns the test of a group's `copies` that shows its figure to be affected."""
    most, one = call("MAX", exp.column("copies")), exp.Literal.number(1)
    if function == "AVG":  # repeating every row equally leaves an average as it is
        return most > call("MIN", exp.column("copies"))
    if function == "COUNT" and may_count_matches:  # a group of one row is a way to count that row's matches
        return exp.and_(most > one, count_star() > one)
    return most > one


def _probe(total: Aggregate, keys: list[exp.Expr], ids: list[exp.Expr], is_repeated: exp.Expr) -> exp.Expr:
    """Returns a query for the joined and the distinct rows of the first affected group."""
    aliases = [f"key_{number}" for number in range(len(keys))]
    rows = total.rows().select(*map(exp.alias_, keys, aliases), exp.alias_(count_star(), "copies"))
    rows = rows.where(clauses.is_not_null(ids[0])).group_by(*keys, *ids)
    groups = clauses.select_from(rows, call("SUM", exp.column("copies")), count_star())
    return groups.group_by(*map(exp.column, aliases)).having(is_repeated).limit(1)


def _many_sides(identity: RowIdentity, joins: Sequence[Join]) -> list[Relation]:
    """Returns the joined tables that, going by the known joins, have several rows for each of an owner's."""
    owners = {each.table.key for each in identity.owners if each.table}
    if len(identity.owners) > 1:
        return []
    many = {
        join.many.key
        for join in joins
        if join.one.key in owners and join.columns not in (join.many.primary_key, *join.many.unique_keys)
    }
    return [each for each in identity.others if each.table and each.table.key in many - owners]


def _are_lookups(identity: RowIdentity, joins: Sequence[Join]) -> bool:
    """Whether every joined table is the one side of a known join from an owner."""
    owners = {each.table.key for each in identity.owners if each.table}
    ones = {join.one.key for join in joins if join.many.key in owners}
    return all(each.table and each.table.key in ones for each in identity.others)
