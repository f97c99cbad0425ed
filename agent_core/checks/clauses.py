"""Reads and rebuilds the clauses of an untranslated query, in which a function call is only a name."""

from collections.abc import Iterator

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.sql.predicates import conjuncts

COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between, exp.Like, exp.ILike)


def function_name(node: exp.Expr | None) -> str:
    return node.name.upper() if isinstance(node, exp.Anonymous) else ""


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """Walks an expression or a SELECT, but not the queries nested in it."""
    return node.walk(prune=lambda each: each is not node and isinstance(each, exp.Query))


def own_columns(node: exp.Expr) -> list[exp.Column]:
    return [each for each in own_nodes(node) if isinstance(each, exp.Column)]


def is_aggregate(node: exp.Expr) -> bool:
    return issubclass(exp.FUNCTION_BY_NAME.get(function_name(node), exp.Func), exp.AggFunc)


def has_aggregate(node: exp.Expr) -> bool:
    return any(map(is_aggregate, own_nodes(node)))


def is_id(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and list(name_words(node.name))[-1:] == ["id"]


def filters(select: exp.Expr) -> list[exp.Expr]:
    """Returns the conditions that every row must meet: those of WHERE and of the inner joins."""
    inner = [join for join in select.args.get("joins") or () if not join.side and join.kind != "ANTI"]
    clauses = [select.args.get("where"), *(join.args.get("on") for join in inner)]
    return [condition for clause in clauses for condition in conjuncts(clause)]


def output_named(query: exp.Expr, key: exp.Expr) -> exp.Expr:
    """Returns the output that a key of ORDER BY or GROUP BY names by position or alias, or else the key."""
    outputs = query.selects if isinstance(query, exp.Query) else []
    if key.is_int and int(key.name) <= len(outputs) and not any(each.is_star for each in outputs):
        return outputs[int(key.name) - 1].unalias()
    if isinstance(key, exp.Column) and not key.table:
        return next((each.unalias() for each in outputs if each.alias.lower() == key.name.lower()), key)
    return key


def without(query: exp.Expr, *clauses: str) -> exp.Expr:
    """Removes the clauses in place, and returns the query."""
    for clause in clauses:
        query.set(clause, None)
    return query


def select_from(query: exp.Expr, *outputs: exp.Expr) -> exp.Select:
    """Returns a SELECT that reads the query, and takes over its CTEs."""
    ctes = query.args.get("with_")
    rows = exp.Subquery(this=without(query, "with_"), alias=exp.TableAlias(this=exp.to_identifier("probed")))
    return exp.Select(expressions=list(outputs), from_=exp.From(this=rows), with_=ctes)


def call(name: str, argument: exp.Expr | None = None) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=[argument] if argument else [])


def count_star() -> exp.Expr:
    return call("COUNT", exp.Star())


def is_not_null(value: exp.Expr) -> exp.Expr:
    return exp.Not(this=exp.Is(this=exp.Paren(this=value.copy()), expression=exp.Null()))
