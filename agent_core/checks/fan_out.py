"""Tests whether a join repeats the rows that are summed, averaged or counted, within one group."""

import asyncio
import re
from collections.abc import Sequence

from sqlglot import exp

from agent_core.checks import clauses
from agent_core.checks.clauses import call, count_star, function_name, own_nodes
from agent_core.checks.experiment import Experiment, in_words
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import QueryTree, Relation
from agent_core.checks.row_identity import RowIdentity, Untraceable, amount_columns
from agent_core.knowledge.joins import Join
from agent_core.language.words import stems

_EFFECTS = {"SUM": "inflated", "TOTAL": "inflated", "COUNT": "inflated", "AVG": "skewed"}
_COUNT_WORDS = stems("count cnt number num total n of")
_ASKS_FOR_A_COUNT = re.compile(r"\b(?:how many|number of|count of) (?:\w+ ){0,2}?(\w+s)\b", re.IGNORECASE)
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets)


async def repeated_rows(experiment: Experiment) -> list[CheckIssue]:
    """Returns an issue for each table whose rows an aggregate takes more than once."""
    if not experiment.tree.root.find(exp.Join):
        return []
    tests = [
        _test(experiment, select, position)
        for select in experiment.tree.root.find_all(exp.Select)
        for position in range(len(_aggregates(select)))
    ]
    return [issue for issue in await asyncio.gather(*tests) if issue]


def _aggregates(select: exp.Expr) -> list[exp.Expr]:
    """Returns the calls that a repeated row would change."""
    return [
        node
        for node in own_nodes(select)
        if function_name(node) in _EFFECTS and len(node.expressions) == 1
        if not isinstance(node.expressions[0], exp.Distinct)
        and not clauses.has_aggregate(node.expressions[0])
        if not (isinstance(node.parent, exp.Window) and select.args.get("group"))
    ]


async def _test(experiment: Experiment, original: exp.Select, position: int) -> CheckIssue | None:
    tree = experiment.tree
    select = tree.standalone(original)
    total = _aggregates(select)[position]
    function, keys = function_name(total), _group_keys(tree, select, total)
    question = experiment.question if original is tree.root else ""
    columns = [(tree.relation_of(each), each.name) for each in amount_columns(total.expressions[0])]
    is_count = function == "COUNT" or (function == "SUM" and not columns)
    counted = _counted_table(tree, select, total, question) if is_count else None
    identity = RowIdentity(tree, is_billed=experiment.is_billed)
    try:
        ids = identity.ids(select, [(counted, "")] if counted else columns)
    except Untraceable:
        return None
    if not ids or not identity.others:
        return None
    joins, written = experiment.view.joins, tree.sql(total)
    many = _many_sides(identity, joins)
    if experiment.is_billed and not many and _are_lookups(identity, joins):
        return None
    is_repeated = _repeat_test(function, may_count_matches=bool(keys) and not counted)
    found = (
        await experiment.probe(_probe(select, total, keys, ids, is_repeated)) if identity.is_traced else None
    )
    own, other = identity.owners[0].name, " and ".join(each.name for each in many or identity.others)
    if found and found.rows:
        joined, distinct = found.rows[0]
        evidence = f"{'In one group, ' if keys else ''}{distinct} rows became {joined}. "
    elif not found and many and (function != "AVG" or not keys):
        evidence = "The join's keys say so; it couldn't be measured. "
    else:
        return None
    return CheckIssue(
        "fan_out",
        f"{written} counts a row of {own} once for each matching row of {other}. {evidence}"
        f"Aggregate before joining, use EXISTS or COUNT(DISTINCT), or take the measure from {other}.",
        f"This may be {_EFFECTS[function]}: a row of {in_words(own)} is counted once for each of its rows "
        f"in {in_words(other)}.",
    )


def _counted_table(tree: QueryTree, select: exp.Expr, total: exp.Expr, question: str) -> Relation | None:
    """Returns the table that a count claims to count, going by its heading or else by the question."""
    heading = total.parent.alias if isinstance(total.parent, exp.Alias) else ""
    nouns = [word for word in stems(heading) if word not in _COUNT_WORDS]
    if not nouns and len(_aggregates(select)) == 1 and (asked := _ASKS_FOR_A_COUNT.search(question)):
        nouns = list(stems(asked[1]))
    tables = [each for each in tree.relations(select) if each.table and nouns]
    named = [each for each in tables if list(stems(each.name)[-1:]) == nouns[-1:]]
    return named[0] if len(named) == 1 else None


def _group_keys(tree: QueryTree, select: exp.Expr, total: exp.Expr) -> list[exp.Expr]:
    """Returns the keys of the largest groups that the aggregate is taken over."""
    if isinstance(total.parent, exp.Window):
        return [key.copy() for key in total.parent.args.get("partition_by") or ()]
    if not (group := select.args.get("group")):
        return []
    if group.args.get("all"):
        return [each.unalias().copy() for each in select.expressions if not clauses.has_aggregate(each)]
    keys = [key for key in group.expressions if not isinstance(key, _GROUPINGS)]
    return [
        (
            key
            if isinstance(key, exp.Column) and tree.relation_of(key)
            else clauses.output_named(select, key)
        ).copy()
        for key in keys
    ]


def _repeat_test(function: str, *, may_count_matches: bool) -> exp.Expr:
    """Returns the test of a group's `copies` that shows its figure to be affected."""
    most, one = call("MAX", exp.column("copies")), exp.Literal.number(1)
    if function == "AVG":  # repeating every row equally leaves an average as it is
        return most > call("MIN", exp.column("copies"))
    if function == "COUNT" and may_count_matches:  # a group of one row is a way to count that row's matches
        return exp.and_(most > one, count_star() > one)
    return most > one


def _probe(
    select: exp.Expr, total: exp.Expr, keys: list[exp.Expr], ids: list[exp.Expr], is_repeated: exp.Expr
) -> exp.Expr:
    """Returns a query for the joined and the distinct rows of the first affected group."""
    value = total.expressions[0]
    taken = [clauses.is_not_null(each) for each in (ids[0], value) if not each.is_star]
    has_zero = any(each.is_number and not each.to_py() for each in value.find_all(exp.Literal))
    if function_name(total) == "SUM" and has_zero:  # CASE … ELSE 0 leaves a row out
        taken.append(exp.Paren(this=value.copy()).neq(0))
    if isinstance(total.parent, exp.Filter):
        taken.append(total.parent.expression.this.copy())
    keys = [key for key in keys if key.find(exp.Column)]
    names = [f"key_{number}" for number in range(len(keys))]
    rows = exp.Select(
        **{name: select.args.get(name) for name in ("with_", "from_", "joins", "laterals", "where")}
    )
    rows = rows.select(*map(exp.alias_, keys, names), exp.alias_(count_star(), "copies"))
    rows = rows.where(*taken).group_by(*keys, *ids)
    groups = clauses.select_from(rows, call("SUM", exp.column("copies")), count_star())
    return groups.group_by(*map(exp.column, names)).having(is_repeated).limit(1)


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
