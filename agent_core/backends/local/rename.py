"""Swaps a column for the one that the question names."""

from collections.abc import Collection, Sequence

from sqlglot import exp

from agent_core.dialects import get_dialect
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.words import keywords, stems
from agent_core.types.catalog import Column, Table


def tables_in(tree: exp.Expr, view: KnowledgeView) -> list[Table]:
    names = ([part.name for part in node.parts] for node in tree.find_all(exp.Table))
    return list({table.key: table for name in names for table in view.catalog.find(name)[:1]}.values())


def unused_columns(tree: exp.Expr, view: KnowledgeView, asked: Collection[str]) -> list[tuple[Table, Column]]:
    """Columns of the query's tables that the question names in full, and that nothing in the query stands for."""
    tables = tables_in(tree, view)
    covered = {word for node in tree.find_all(exp.Column, exp.Literal) for word in stems(node.name)}
    covered |= {word for table in view.catalog for word in stems(table.name)}
    names = " ".join(table.name.lower() for table in tables)  # such as `countrylanguage`
    return [
        (table, column)
        for table in tables
        for column in table.columns
        if (words := set(keywords(column.name))) <= set(asked)
        and any(word not in covered and word not in names for word in words)
    ]


def rename_columns(tree: exp.Expr, view: KnowledgeView, asked: Collection[str], dialect: str) -> None:
    tables = tables_in(tree, view)
    for node in tree.find_all(exp.Column):
        own = _in_reach(node, view)
        known = node.table and any(table.column(node.name) for table in tables)
        if not (known or any(table.column(node.name) for table in own)) and (
            meant := _misnamed(node.name, own, view)
        ):
            node.set("this", get_dialect(dialect).identifier(meant))
    if len(missing := unused_columns(tree, view, asked)) == 1:
        table, wanted = missing[0]
        strays = [
            node
            for node in tree.find_all(exp.Column)
            if (column := table.column(node.name)) and not node.find_ancestor(exp.Join, exp.Group)
            if column.is_number and wanted.is_number and not set(stems(column.name)) <= {*asked, "id"}
            if stems(column.name)[-1:] != ("id",)
        ]
        if len({node.name for node in strays}) == 1:
            for node in strays:
                node.set("this", get_dialect(dialect).identifier(wanted.name))


def _in_reach(node: exp.Column, view: KnowledgeView) -> list[Table]:
    select = node.parent_select
    clauses = [select.args.get("from_"), *select.args.get("joins", ())] if select else []
    return [table for clause in clauses if clause for table in tables_in(clause, view)]


def _misnamed(name: str, tables: Sequence[Table], view: KnowledgeView) -> str | None:
    """A table's key under the name that points to it, or a longer name with the same words in it."""
    keys = {table.key for table in tables}
    found = {
        join.references[0]
        for join in view.joins
        if join.one.key in keys and join.columns[0].lower() == name.lower()
    }
    words, holders = set(stems(name)), [table for table in view.catalog if table.column(name)]
    found = found or {
        each.name
        for table in tables
        for each in table.columns
        if (len(words) > 1 or len(holders) != 1) and words < set(stems(each.name))
    }
    return found.pop() if len(found) == 1 else None
