"""Describes how a candidate query differs from the gold, to help whoever has to fix it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from agent_core.common.text import clip
from agent_core.evaluation.lineage import Lineage, Origin
from agent_core.evaluation.ordering import row_count_of
from agent_core.evaluation.query import Query
from agent_core.sql.analysis import table_of

_MAX_DIFFERENCES = 3


def differences(gold: Query, candidate: Query, *, ordered: bool) -> list[str]:
    """Returns phrases that complete "The candidate …", with the likeliest cause first."""
    if not gold.lineage or not candidate.lineage:
        return []
    phrases = []
    for aspect in _ASPECTS:
        if aspect.find is _sort_keys and not ordered and not gold.lineage.tree.args.get("limit"):
            continue
        wanted, got = (_texts(aspect, each) for each in (gold.lineage, candidate.lineage))
        added = ", ".join(text for key, text in got.items() if key not in wanted)
        lacking = ", ".join(text for key, text in wanted.items() if key not in got)
        if added and lacking:
            phrases.append(f"{aspect.does} {added} instead of {lacking}")
        elif added and aspect.addition_matters:
            phrases.append(f"{'also ' if wanted else ''}{aspect.does} {added}")
        elif lacking and aspect.lack_matters:
            phrases.append(f"doesn't {aspect.do} {lacking}")
    return [clip(phrase, 200) for phrase in phrases[:_MAX_DIFFERENCES]]


class _Aspect(NamedTuple):
    """One part of a query to compare, with the verb forms that describe it."""

    does: str
    do: str
    find: Callable[[Lineage], Iterator[exp.Expr | str]]
    addition_matters: bool = True
    lack_matters: bool = True


def _texts(aspect: _Aspect, lineage: Lineage) -> dict[str, str]:
    """Returns the aspect's expressions as text, keyed so that '2014' and 2014 are equal."""
    texts = [each if isinstance(each, str) else _text(each, lineage) for each in aspect.find(lineage)]
    return {re.sub(r"'(\d+)'", r"\1", text): text for text in texts}


def _text(node: exp.Expr, lineage: Lineage) -> str:
    """Returns the expression's SQL with the query's aliases resolved."""
    copy = exp.Paren(this=node.copy())
    for column, copied in list(zip(node.find_all(exp.Column), copy.find_all(exp.Column), strict=True)):
        origin, definition = lineage.origin(column), lineage.definition(column)
        copied.replace(exp.column(origin.column, quoted=False) if origin else _unqualified(definition))
    for query in list(copy.find_all(exp.Select, exp.SetOperation)):
        query.replace(exp.var("…"))
    return str(copy.this.sql(lineage.dialect))


def _unqualified(node: exp.Expr) -> exp.Expr:
    return node.transform(lambda part: exp.column(part.name) if isinstance(part, exp.Column) else part)


def _conditions(lineage: Lineage) -> Iterator[exp.Expr]:
    for clause in lineage.tree.find_all(exp.Where, exp.Having, exp.Qualify, exp.Join):
        condition = clause.args.get("on") if isinstance(clause, exp.Join) else clause.this
        if condition:
            yield from condition.flatten() if isinstance(condition, exp.And) else [condition.unnest()]


def _joined_columns(condition: exp.Expr, lineage: Lineage) -> list[Origin]:
    """Returns the two columns that the condition joins by = or IN, or an empty list for a filter."""
    sides = list(condition.iter_expressions()) if isinstance(condition, exp.EQ | exp.In) else []
    origins = [origin for side in sides if (origin := lineage.origin(side))]
    return origins if len(origins) == len(sides) == 2 else []


def _filters(lineage: Lineage) -> Iterator[exp.Expr]:
    return (
        each for each in _conditions(lineage) if not _joined_columns(each, lineage) and each != exp.true()
    )


def _join_keys(lineage: Lineage) -> Iterator[str]:
    for condition in _conditions(lineage):
        if origins := _joined_columns(condition, lineage):
            yield " = ".join(sorted(f"{origin.table.name}.{origin.column}" for origin in origins))


def _groups(lineage: Lineage) -> Iterator[exp.Expr]:
    return (key for group in lineage.tree.find_all(exp.Group) for key in group.expressions)


def _aggregates(lineage: Lineage) -> Iterator[exp.Expr]:
    return lineage.tree.find_all(exp.AggFunc)


def _tables(lineage: Lineage) -> Iterator[str]:
    return (table.name for node in lineage.tree.find_all(exp.Table) if (table := table_of(node)))


def _outer_joins(lineage: Lineage) -> Iterator[str]:
    for join in lineage.tree.find_all(exp.Join):
        if join.side:
            table = table_of(join.this)
            yield f"a {join.side} JOIN to {table.name if table else 'a subquery'}"


def _distinct(lineage: Lineage) -> Iterator[str]:
    if lineage.tree.args.get("distinct"):
        yield "repeated rows"


def _limits(lineage: Lineage) -> Iterator[str]:
    if (count := row_count_of(lineage.tree.args.get("limit"))) is not None:
        yield f"LIMIT {count}"


def _sort_keys(lineage: Lineage) -> Iterator[str]:
    order = lineage.tree.args.get("order")
    for key in order.expressions if order else ():
        yield f"{_text(key.this, lineage)}{' descending' if key.args.get('desc') else ''}"


_ASPECTS = (
    _Aspect("filters on", "filter on", _filters),
    _Aspect("groups by", "group by", _groups),
    _Aspect("computes", "compute", _aggregates, addition_matters=False),
    _Aspect("uses", "use", _outer_joins),
    _Aspect("removes", "remove", _distinct),
    _Aspect("stops at", "stop at", _limits),
    _Aspect("sorts by", "sort by", _sort_keys),
    _Aspect("reads", "read", _tables),
    _Aspect("joins on", "join on", _join_keys, addition_matters=False, lack_matters=False),
)
