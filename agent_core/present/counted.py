"""Says in words what a query counted: its tables, filters, dates and limit."""

import re
from contextlib import suppress
from datetime import date, timedelta

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.sql.predicates import conjuncts
from agent_core.sql.prepare import Prepared
from agent_core.sql.verbatim import family
from agent_core.text import clip, name_words

_RELATIONS: dict[type, str] = {
    exp.EQ: "is",
    exp.NEQ: "is not",
    exp.GT: "is over",
    exp.GTE: "is at least",
    exp.LT: "is under",
    exp.LTE: "is at most",
    exp.Like: "is like",
    exp.ILike: "is like",
}
_DATE_RELATIONS: dict[type, str] = {
    exp.GT: "is after",
    exp.GTE: "is from",
    exp.LT: "is before",
    exp.LTE: "is up to",
}


def what_was_counted(query: Prepared) -> str:
    if not query.tables:
        return ""
    tables = f"From {', '.join(table.name for table in query.tables)}"
    try:
        tree = sqlglot.parse_one(query.written, dialect=family(query.dialect))
    except SqlglotError:
        return f"{tables}."
    clauses: list[exp.Expr | None] = [*tree.find_all(exp.Where, exp.Having, exp.Qualify)]
    tests = [test for clause in clauses for test in conjuncts(clause.this if clause else None)]
    tests += [test for join in tree.find_all(exp.Join) for test in conjuncts(join.args.get("on"))]
    filters = dict.fromkeys(_with_ranges([test for test in tests if not _links_tables(test)]))
    where = f"where {'; '.join(filters)}" if filters else "with no filters"
    return f"{'; '.join(filter(None, [f'{tables}, {where}', _limit(tree)]))}."


def _with_ranges(tests: list[exp.Expr]) -> list[str]:
    """Both bounds of a period read as one, with its last day rather than the day after."""
    starts, ends = (
        {test.this.sql(): day for test in tests if isinstance(test, kind) and (day := _day(test.expression))}
        for kind in (exp.GTE, exp.LT)
    )
    words = []
    for test in tests:
        subject = test.this.sql() if isinstance(test, exp.GTE | exp.LT) else ""
        bounds = (starts.get(subject), ends.get(subject))
        if bounds[0] and bounds[1] and _day(test.expression) in bounds:
            words.append(f"{_words(test.this)} is {bounds[0]} to {bounds[1] - timedelta(1)}")
        else:
            words.append(clip(_condition(test), 160))
    return words


def _condition(test: exp.Expr) -> str:
    test = test.unnest()
    negated = isinstance(test, exp.Not)
    inner = test.this.unnest() if negated else test
    verb = "is not" if negated or inner.args.get("negate") else "is"
    if isinstance(test, exp.Or | exp.And):
        return f"({f' {test.key} '.join(map(_condition, test.flatten()))})"
    if isinstance(inner, exp.Is):
        return f"{_words(inner.this)} {verb} {_words(inner.expression)}"
    if isinstance(inner, exp.In) and inner.expressions:
        return f"{_words(inner.this)} {verb} {' or '.join(map(_words, inner.expressions))}"
    if isinstance(inner, exp.Between):
        return f"{_words(inner.this)} {verb} {_words(inner.args['low'])} to {_words(inner.args['high'])}"
    if isinstance(inner, exp.In | exp.Exists):
        others = ", ".join(dict.fromkeys(table.name for table in inner.find_all(exp.Table)))
        return f"there is {'no' if negated else 'a'} match in {others}"
    if type(test) in _RELATIONS and verb == "is":
        relation = (_day(test.expression) and _DATE_RELATIONS.get(type(test))) or _RELATIONS[type(test)]
        return f"{_words(test.this)} {relation} {_words(test.expression)}"
    return _words(test)


def _words(node: exp.Expr) -> str:
    node = node.this if isinstance(node, exp.Cast) else node
    if isinstance(node, exp.Column):
        return " ".join(name_words(node.name)) or node.name
    if isinstance(node, exp.Null):
        return "empty"
    if isinstance(node, exp.Subquery):
        return "a value worked out from the data"
    return (
        node.name
        if isinstance(node, exp.Literal)
        else re.sub(r"\b[A-Za-z_]\w*\.(?=[A-Za-z_])", "", node.sql())
    )


def _day(node: exp.Expr) -> date | None:
    with suppress(ValueError):
        text = _words(node).removesuffix(" 00:00:00")
        return date.fromisoformat(text) if "-" in text else None
    return None


def _links_tables(test: exp.Expr) -> bool:
    sides = (test.this, test.expression) if isinstance(test, exp.EQ) else ()
    return len({side.table for side in sides if isinstance(side, exp.Column)}) == 2 or test == exp.true()


def _limit(tree: exp.Expr) -> str:
    limits = []
    for query in tree.find_all(exp.Query):
        if clause := query.args.get("limit"):
            count = _words(clause.args.get("expression") or clause.args.get("count") or exp.Literal.number(1))
            first = query.args["order"].expressions[0] if query.args.get("order") else None
            if not first:
                limits.append(f"only {count} of the rows")
                continue
            key = query.selects[int(first.name) - 1] if first.this.is_int else first.this
            name = " ".join(name_words(key.alias)) if isinstance(key, exp.Alias) else _words(key)
            limits.append(f"{'top' if first.args.get('desc') else 'first'} {count} by {name}")
    return ", ".join(limits)
