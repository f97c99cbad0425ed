"""Swaps a column for the one that the question names, and a date range for the period that it names."""

import re
from collections.abc import Collection, Sequence

from sqlglot import exp

from agent_core.knowledge.catalog import Column, Table
from agent_core.knowledge.view import KnowledgeView
from agent_core.knowledge.words import phrase
from agent_core.metrics.spelling import identifier
from agent_core.shortcut.periods import Period

_BOUNDS = (exp.GTE, exp.GT, exp.LT, exp.LTE, exp.Between)


def tables_in(tree: exp.Expr, view: KnowledgeView) -> list[Table]:
    names = ([part.name for part in node.parts] for node in tree.find_all(exp.Table))
    return list({table.key: table for name in names for table in view.catalog.find(name)[:1]}.values())


def left_out(tree: exp.Expr, view: KnowledgeView, asked: Collection[str]) -> list[tuple[Table, Column]]:
    """Columns of the query's tables that the question names in full, and that nothing in the query stands for."""
    tables = tables_in(tree, view)
    covered = {word for node in tree.find_all(exp.Column, exp.Literal) for word in phrase(node.name)}
    covered |= {word for table in view.catalog for word in phrase(table.name)}
    return [
        (table, column)
        for table in tables
        for column in table.columns
        if set(phrase(column.name)) <= set(asked) and not set(phrase(column.name)) <= covered
    ]


def rename_columns(tree: exp.Expr, view: KnowledgeView, asked: Collection[str], dialect: str) -> None:
    tables = tables_in(tree, view)
    for node in tree.find_all(exp.Column):
        own = _in_reach(node, view)
        known = node.table and any(table.column(node.name) for table in tables)
        if not (known or any(table.column(node.name) for table in own)) and (
            meant := _misnamed(node.name, own, view)
        ):
            node.set("this", identifier(meant, dialect))
    if len(missing := left_out(tree, view, asked)) == 1:
        table, wanted = missing[0]
        strays = [
            node
            for node in tree.find_all(exp.Column)
            if (column := table.column(node.name)) and not node.find_ancestor(exp.Join, exp.Group)
            if column.is_number and wanted.is_number and not set(phrase(column.name)) <= {*asked, "id"}
            if phrase(column.name)[-1:] != ("id",)
        ]
        if len({node.name for node in strays}) == 1:
            for node in strays:
                node.set("this", identifier(wanted.name, dialect))


def set_period(tree: exp.Expr, period: Period) -> None:
    """Only where one WHERE bounds one column by dates."""
    tests = [test for test in tree.find_all(*_BOUNDS) if isinstance(test.this, exp.Column) and _dates(test)]
    if (
        not period.start
        or not period.end
        or len({(id(test.parent_select), test.this.name) for test in tests}) != 1
    ):
        return
    first, *others = tests
    start, end = first.copy(), first.copy()
    lower = exp.GTE(this=start.this, expression=_like(_dates(start)[0], str(period.start)))
    first.replace(
        exp.And(
            this=lower, expression=exp.LT(this=end.this, expression=_like(_dates(end)[0], str(period.end)))
        )
    )
    for test in others:
        if isinstance(both := test.parent, exp.And):
            both.replace(both.left if both.right is test else both.right)


def _in_reach(node: exp.Column, view: KnowledgeView) -> list[Table]:
    select = node.parent_select
    clauses = [select.args.get("from_"), *select.args.get("joins", ())] if select else []
    return [table for clause in clauses if clause for table in tables_in(clause, view)]


def _dates(test: exp.Expr) -> list[exp.Literal]:
    return [node for node in test.find_all(exp.Literal) if re.fullmatch(r"\d{4}-\d\d-\d\d", node.name)]


def _like(literal: exp.Literal, day: str) -> exp.Expr:
    text = exp.Literal.string(day)
    return exp.cast(text, "DATE") if isinstance(literal.parent, exp.Cast) else text


def _misnamed(name: str, tables: Sequence[Table], view: KnowledgeView) -> str | None:
    """A table's key under the name that points to it, or a longer name with the same words in it."""
    keys = {table.key for table in tables}
    found = {
        join.references[0]
        for join in view.joins
        if join.one.key in keys and join.columns[0].lower() == name.lower()
    }
    words = set(phrase(name))
    found = found or {
        each.name
        for table in tables
        for each in table.columns
        if len(words) > 1 and words < set(phrase(each.name))
    }
    return found.pop() if len(found) == 1 else None
