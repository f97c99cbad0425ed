"""Says in words what a query counted: its tables, filters, dates and limit."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, timedelta, tzinfo

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.common.errors import Refused
from agent_core.common.text import clip, name_words
from agent_core.dialects import get_dialect
from agent_core.sql.predicates import conjuncts
from agent_core.sql.prepare import Prepared
from agent_core.sql.references import resolve
from agent_core.types.catalog import Catalog, Table
from agent_core.types.date_format import date_formats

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
_NARROWING: dict[type[exp.Expr], str] = {
    exp.Except: "without the rows that a second query finds",
    exp.Intersect: "only the rows that two queries both find",
    exp.TableSample: "from a sample of the rows",
}
_MATCHES = {"SEMI": "a", "ANTI": "no"}


def what_was_counted(query: Prepared, catalog: Catalog, zone: tzinfo = UTC) -> str:
    """Returns a sentence that names the query's tables, filters and limit."""
    if not query.tables:
        return ""
    tables = f"From {', '.join(_table_name(table, catalog) for table in query.tables)}"
    if not (tree := _parse(query, catalog)):
        return f"{tables}."
    tree.meta["zone"] = zone
    # A filter of one branch or one subquery must not read as a filter of the whole.
    selects = [each for each in tree.find_all(exp.Select) if not each.find_ancestor(exp.In, exp.Exists)]
    filters = {id(select): _filters(select) for select in selects}
    overall = [text for select in _main_selects(tree) for text in filters.pop(id(select), [])]
    parts = [" and ".join(texts) for texts in filters.values() if texts] + list(_aggregate_filters(tree))
    clauses = [f"where {'; '.join(dict.fromkeys(overall))}"] if overall else []
    clauses += [f"partly where {part}" for part in dict.fromkeys(parts)]
    clauses += [words for kind, words in _NARROWING.items() if tree.find(kind)]
    if not clauses:
        clauses.append("with no filters")
    return f"{tables}, {'; '.join([*clauses, *_limits(tree)])}."


def what_was_measured(query: Prepared, catalog: Catalog) -> str:
    """Returns a sentence that names the query's aggregates, or "" if it has none."""
    if not (tree := _parse(query, catalog)):
        return ""
    phrases = []
    for total in tree.find_all(exp.Sum, exp.Avg, exp.Count, exp.Min, exp.Max):
        if total.this:
            function = "average" if isinstance(total, exp.Avg) else total.key
            phrases.append(f"{function} of {'rows' if total.this.is_star else _words(total.this)}")
    return f"The {', '.join(dict.fromkeys(phrases))}." if phrases else ""


def _table_name(table: Table, catalog: Catalog) -> str:
    """Returns the table's name, with as much before it as tells it from the others of that name."""
    namesakes = [each for each in catalog.named(table.name) if each.key != table.key]
    if not namesakes:
        return table.name
    return table.key if any(each.full_name == table.full_name for each in namesakes) else table.full_name


def _parse(query: Prepared, catalog: Catalog) -> exp.Expr | None:
    """Parses the query, and annotates it for `_words` with the dialect and the names of its tables."""
    dialect = get_dialect(query.dialect).sqlglot_name
    try:
        tree = sqlglot.parse_one(query.written, dialect=dialect)
    except SqlglotError:
        return None
    tree.meta["dialect"] = dialect
    with suppress(Refused):  # the catalog has changed since the query ran
        for reference in resolve(tree, catalog, query.source, query.dialect):
            reference.node.meta["name"] = _table_name(reference.table, catalog)
    tables = {node.alias_or_name: _source_name(node) for node in tree.find_all(exp.Table)}
    tested = [
        column
        for column in tree.find_all(exp.Column)
        if column.table in tables and column.find_ancestor(exp.Predicate)
    ]
    for column in tested:
        if len({tables[other.table] for other in tested if other.name == column.name}) > 1:
            column.meta["owner"] = tables[column.table]
    return tree


def _main_selects(tree: exp.Expr) -> Iterator[exp.Select]:
    """Yields the outer SELECT, then each one that is the only source of the one before."""
    ctes = {cte.alias: cte.this for cte in tree.find_all(exp.CTE)}
    node: exp.Expr | None = tree
    while isinstance(node, exp.Select):
        yield node
        if not node.args.get("from_") or node.args.get("joins"):
            return
        source = node.args["from_"].this
        node = ctes.pop(source.name, None) if isinstance(source, exp.Table) else source.unnest()


def _filters(select: exp.Expr) -> list[str]:
    clauses = [select.args.get(key) for key in ("where", "having", "qualify")]
    tests = [test for clause in clauses if clause for test in conjuncts(clause.this)]
    joins = select.args.get("joins", ())
    joined = [
        (join, test) for join in joins for test in conjuncts(join.args.get("on")) if not _links_tables(test)
    ]
    # Where every join has its ON, an equality in the WHERE is a filter.
    may_link = select.parent_select or not all(
        join.args.get("on") or join.args.get("using") for join in joins
    )
    tests = [test for test in tests if not (may_link and _links_tables(test)) and test != exp.true()]
    tests += [test for join, test in joined if not join.side]
    return [
        *_describe_conditions(tests),
        *(f"joined only if {_condition(test)}" for join, test in joined if join.side),
        *(
            f"there is {_MATCHES[join.kind]} match in {_source_name(join.this)}"
            for join in joins
            if join.kind in _MATCHES
        ),
    ]


def _aggregate_filters(tree: exp.Expr) -> Iterator[str]:
    for node in tree.find_all(exp.Filter, exp.If, exp.CountIf):
        if isinstance(node, exp.Filter):
            yield " and ".join(_describe_conditions(conjuncts(node.expression)))
        elif isinstance(node, exp.CountIf) or node.find_ancestor(exp.AggFunc):
            subject = node.parent.this if isinstance(node.parent, exp.Case) else None
            yield " and ".join(
                _describe_conditions(conjuncts(subject.eq(node.this) if subject else node.this))
            )


def _describe_conditions(tests: list[exp.Expr]) -> list[str]:
    """Describes the conditions, merging a period's two bounds into one range that ends on its last day."""
    starts, ends = _bounds(tests, exp.GTE), _bounds(tests, exp.LT)
    words = []
    for test in tests:
        subject = test.this.sql() if isinstance(test, exp.GTE | exp.LT) else ""
        start, end = starts.get(subject), ends.get(subject)
        if start and end and start < end and _bound_day(test.expression) in (start, end):
            words.append(f"{_words(test.this)} is {start} to {end - timedelta(1)}")
        else:
            words.append(clip(_condition(test), 160))
    return list(dict.fromkeys(words))


def _bounds(tests: list[exp.Expr], kind: type[exp.Expr]) -> dict[str, date]:
    """Returns the day that each subject is compared with, in the conditions of this kind."""
    days = {test.this.sql(): _bound_day(test.expression) for test in tests if isinstance(test, kind)}
    return {subject: day for subject, day in days.items() if day}


def _condition(test: exp.Expr) -> str:
    test = test.unnest()
    negated = isinstance(test, exp.Not)
    inner = test.this.unnest() if negated else test
    verb = "is not" if negated != bool(inner.args.get("negate")) else "is"
    if isinstance(test, exp.Or | exp.And):
        return f"({f' {test.key} '.join(map(_condition, test.flatten()))})"
    if isinstance(inner, exp.Is):
        return f"{_words(inner.this)} {verb} {_words(inner.expression)}"
    if isinstance(inner, exp.In) and inner.expressions:
        return f"{_words(inner.this)} {verb} {' or '.join(map(_words, inner.expressions))}"
    if isinstance(inner, exp.Between):
        return f"{_words(inner.this)} {verb} {_words(inner.args['low'])} to {_words(inner.args['high'])}"
    if isinstance(inner, exp.In | exp.Exists) and inner.find(exp.Table):
        others = ", ".join(dict.fromkeys(map(_source_name, inner.find_all(exp.Table))))
        own = " and ".join(text for select in inner.find_all(exp.Select) for text in _filters(select))
        return f"there is {'a' if verb == 'is' else 'no'} match in {others}" + (f" ({own})" if own else "")
    if type(test) in _RELATIONS and verb == "is":
        relations = _RELATIONS | _DATE_RELATIONS if _day(test.expression) else _RELATIONS
        return f"{_words(test.this)} {relations[type(test)]} {_words(test.expression)}"
    return _words(test)


def _words(node: exp.Expr) -> str:
    node = node.this if isinstance(node, exp.Cast) else node
    if isinstance(node, exp.Column | exp.Alias):
        return " ".join(_name_in_words(name) for name in (node.meta.get("owner"), node.alias_or_name) if name)
    if isinstance(node, exp.Null):
        return "empty"
    if isinstance(node, exp.Subquery):
        return "a value worked out from the data"
    if isinstance(node, exp.Literal):
        return node.name
    bare = node.copy()
    for column in bare.find_all(exp.Column):
        for qualifier in ("table", "db", "catalog"):
            column.set(qualifier, None)
    return bare.sql(node.root().meta.get("dialect"))


def _name_in_words(name: str) -> str:
    """Splits an identifier into words. A name with signs in it, such as `Margin %`, is kept."""
    words = name_words(name)
    return " ".join(words) if words and re.fullmatch(r"[\w ]+", name) else name


def _source_name(node: exp.Expr) -> str:
    return str(node.meta.get("name", node.name))


def _day(node: exp.Expr) -> date | None:
    with suppress(ValueError):
        text = _words(node).removesuffix(" 00:00:00")
        return date.fromisoformat(text) if "-" in text else None
    return None


def _bound_day(node: exp.Expr) -> date | None:
    """Returns the day that starts at this bound of a range, in any format that sorts by time."""
    zone = node.root().meta.get("zone", UTC)
    text = _words(node).removesuffix(f" 00:00:00 {zone}").removesuffix(" 00:00:00")
    for form in date_formats([text], is_named_as_time=len(text) > len("yyyy-MM")):
        if form.sorts_by_time and (day := form.parse(text, zone)) and str(form.write(day, zone)) == text:
            return day
    return None


def _links_tables(test: exp.Expr) -> bool:
    sides = (test.this, test.expression) if isinstance(test, exp.EQ) else ()
    return len({side.table for side in sides if isinstance(side, exp.Column)}) == 2 or test == exp.true()


def _limits(tree: exp.Expr) -> Iterator[str]:
    for query in tree.find_all(exp.Query):
        clause, order, offset = (query.args.get(key) for key in ("limit", "order", "offset"))
        skipping = f" after skipping {_words(offset.expression)}" if offset else ""
        if not clause:
            if offset:
                yield skipping.strip()
            continue
        count = _words(clause.args.get("expression") or clause.args.get("count") or exp.Literal.number(1))
        if not order:
            yield f"only {count} of the rows{skipping}"
            continue
        first = order.expressions[0]
        key = _words(first.this)
        if first.this.is_int:
            is_known = not query.is_star and 0 < int(key) <= len(query.selects)
            key = _words(query.selects[int(key) - 1]) if is_known else f"column {key}"
        yield f"{'top' if first.args.get('desc') else 'first'} {count} by {key}{skipping}"
