"""Puts into words how one query differs from another, as a lead for whoever must mend it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from agent_core.evaluation.lineage import Lineage
from agent_core.evaluation.ordering import count_in
from agent_core.evaluation.query import Query
from agent_core.sql.analysis import table_of
from agent_core.sql.verbatim import family
from agent_core.text import clip

_MOST_DIFFERENCES = 3


def differences(gold: Query, candidate: Query, *, ordered: bool) -> list[str]:
    """Phrases whose subject is the candidate, the likeliest cause first."""
    if not gold.lineage or not candidate.lineage:
        return []
    phrases = []
    for aspect in _ASPECTS:
        if aspect.find is _sort_keys and not ordered and not gold.lineage.tree.args.get("limit"):
            continue
        wanted, got = (_texts(aspect, each, gold.dialect) for each in (gold.lineage, candidate.lineage))
        added = ", ".join(text for text in got if text not in wanted)
        lacking = ", ".join(text for text in wanted if text not in got)
        if added and lacking:
            phrases.append(f"{aspect.does} {added} instead of {lacking}")
        elif added and aspect.addition_matters:
            phrases.append(f"{'also ' if wanted else ''}{aspect.does} {added}")
        elif lacking:
            phrases.append(f"doesn't {aspect.do} {lacking}")
    return [clip(phrase, 200) for phrase in phrases[:_MOST_DIFFERENCES]]


class _Aspect(NamedTuple):
    does: str
    do: str
    find: Callable[[Lineage], Iterator[exp.Expr | str]]
    addition_matters: bool = True


def _texts(aspect: _Aspect, lineage: Lineage, dialect: str) -> list[str]:
    found = aspect.find(lineage)
    return list(
        dict.fromkeys(each if isinstance(each, str) else _text(each, lineage, dialect) for each in found)
    )


def _text(node: exp.Expr, lineage: Lineage, dialect: str) -> str:
    """The expression with no trace of the query's aliases."""
    copy = exp.Paren(this=node.copy())
    for column, twin in list(zip(node.find_all(exp.Column), copy.find_all(exp.Column), strict=True)):
        origin, definition = lineage.origin(column), lineage.definition(column)
        twin.replace(exp.column(origin.column, quoted=False) if origin else _unqualified(definition))
    for query in list(copy.find_all(exp.Select, exp.SetOperation)):
        query.replace(exp.var("…"))
    return str(copy.this.sql(family(dialect)))


def _unqualified(node: exp.Expr) -> exp.Expr:
    return node.transform(lambda part: exp.column(part.name) if isinstance(part, exp.Column) else part)


def _conditions(lineage: Lineage) -> Iterator[exp.Expr]:
    for clause in lineage.tree.find_all(exp.Where, exp.Having, exp.Qualify, exp.Join):
        condition = clause.args.get("on") if isinstance(clause, exp.Join) else clause.this
        if condition:
            yield from condition.flatten() if isinstance(condition, exp.And) else [condition.unnest()]


def _is_join(condition: exp.Expr) -> bool:
    return isinstance(condition, exp.EQ) and all(
        isinstance(side, exp.Column) for side in condition.iter_expressions()
    )


def _filters(lineage: Lineage) -> Iterator[exp.Expr]:
    return (each for each in _conditions(lineage) if not _is_join(each) and each != exp.true())


def _join_keys(lineage: Lineage) -> Iterator[str]:
    for condition in filter(_is_join, _conditions(lineage)):
        origins = [origin for side in condition.iter_expressions() if (origin := lineage.origin(side))]
        if len(origins) == 2:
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
    if (count := count_in(lineage.tree.args.get("limit"))) is not None:
        yield f"LIMIT {count}"


def _sort_keys(lineage: Lineage) -> Iterator[exp.Expr]:
    order = lineage.tree.args.get("order")
    return iter(order.expressions if order else ())


_ASPECTS = (
    _Aspect("filters on", "filter on", _filters),
    _Aspect("groups by", "group by", _groups),
    _Aspect("computes", "compute", _aggregates, addition_matters=False),
    _Aspect("uses", "use", _outer_joins),
    _Aspect("removes", "remove", _distinct),
    _Aspect("stops at", "stop at", _limits),
    _Aspect("sorts by", "sort by", _sort_keys),
    _Aspect("reads", "read", _tables),
    _Aspect("joins on", "join on", _join_keys, addition_matters=False),
)
