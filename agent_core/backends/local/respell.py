"""Gives a filter's value its stored spelling, and the column that really holds it."""

from collections.abc import Sequence

from sqlglot import exp

from agent_core.dialects import get_dialect
from agent_core.knowledge.values.index import folded
from agent_core.knowledge.view import KnowledgeView, ValueMatch
from agent_core.types.catalog import Table


def quote_bare_values(tree: exp.Expr, view: KnowledgeView, question: str) -> None:
    """`city = Paris`, where Paris is a word of the question and no column."""
    for test in tree.find_all(exp.EQ, exp.NEQ):
        value = test.expression
        is_word = isinstance(value, exp.Column) and not value.table and value.name in question
        if is_word and not any(table.column(value.name) for table in view.catalog):
            value.replace(exp.Literal.string(value.name))


async def respell(tree: exp.Expr, view: KnowledgeView, mentioned: Sequence[ValueMatch], dialect: str) -> None:
    aliases = {
        node.alias_or_name.lower(): table
        for node in tree.find_all(exp.Table)
        for table in view.catalog.find([part.name for part in node.parts])[:1]
    }
    for literal in list(tree.find_all(exp.Literal)):
        test = literal.parent
        if not literal.is_string or not isinstance(test, exp.EQ | exp.NEQ | exp.In):
            continue
        if not isinstance(column := test.this, exp.Column):
            continue
        named = aliases.get(column.table.lower())
        tables = [
            table
            for table in filter(None, [named, *aliases.values(), *view.catalog])
            if table.column(column.name)
        ]
        matches = [
            each for each in mentioned if folded(literal.name) in (folded(each.value), folded(each.written))
        ]
        if spelt := tables and await _spelling(literal.name, tables[0], column.name, matches, view):
            literal.set("this", spelt)
        elif len(matches) == 1 and len(test.expressions) < 2:
            (match,) = matches
            alias = next(
                (alias for alias, table in aliases.items() if table.key == match.table.key), match.table.name
            )
            column.replace(
                exp.Column(this=get_dialect(dialect).identifier(match.column), table=exp.to_identifier(alias))
            )
            literal.set("this", match.value)


async def _spelling(
    text: str, table: Table, column: str, matches: Sequence[ValueMatch], view: KnowledgeView
) -> str | None:
    """None if the column isn't known to hold it."""
    own = [
        each.value
        for each in matches
        if each.table.key == table.key and each.column.lower() == column.lower()
    ]
    stored = await view.stored_values(table, column)
    own += [value for value in (stored.values if stored else ()) if folded(value) == folded(text)]
    return text if text in own else next(iter(own), None)
