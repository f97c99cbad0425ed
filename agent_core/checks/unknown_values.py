"""Detects a filter on a value that its column doesn't hold."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from rapidfuzz import process, utils
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from agent_core.checks.issue import CheckIssue
from agent_core.common.text import name_words
from agent_core.dialects import get_dialect
from agent_core.knowledge.values.index import spellings_of
from agent_core.knowledge.view import KnowledgeView
from agent_core.sql.analysis import table_of
from agent_core.types.catalog import Table

_SUGGESTED = 8
_LIKE_AS_GLOB = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})


async def unknown_values(tree: exp.Expr, view: KnowledgeView, dialect: str) -> list[CheckIssue]:
    """Returns an issue for each compared text that is missing from its column's complete list of values."""
    issues = []
    for table, name, literal in _compared_values(tree):
        stored, column = await view.stored_values(table, name), table.column(name)
        if column and stored and stored.complete and not _is_among(literal, stored.values, dialect):
            suggestions = _suggestions(
                literal.name, stored.values, view.values.shown(table, column, stored).values
            )
            issues.append(
                CheckIssue(
                    "value",
                    f"{table.name}.{name} never holds {literal.name!r}. {suggestions}",
                    f"The data has no {' '.join(name_words(column.name))} “{literal.name}”.",
                )
            )
    return issues


def _suggestions(written: str, stored: Sequence[str], shown: Sequence[str]) -> str:
    """Returns a hint with other spellings of the value, then the nearest values that a prompt may show."""
    nearest = process.extract(written, shown, processor=utils.default_process, limit=_SUGGESTED)
    values = dict.fromkeys([*spellings_of(written, stored)[:_SUGGESTED], *(value for value, _, _ in nearest)])
    if not values:
        return "Look at the column with a query if it may be written another way."
    return f"The nearest values: {', '.join(map(repr, values))}."


def _is_among(literal: exp.Literal, values: Sequence[str], dialect: str) -> bool:
    if not isinstance(test := literal.parent, exp.Like | exp.ILike):
        fold = str.casefold if get_dialect(dialect).text_comparison_ignores_case else str
        return fold(literal.name) in map(fold, values)
    if literal is not test.expression or isinstance(test.parent, exp.Escape) or "\\" in literal.name:
        return True
    pattern = literal.name.casefold().translate(_LIKE_AS_GLOB)
    return any(fnmatchcase(value.casefold(), pattern) for value in values)


def _compared_values(tree: exp.Expr) -> Iterator[tuple[Table, str, exp.Literal]]:
    """Yields the table, column name and literal of each comparison with a text."""
    for scope in traverse_scope(tree):
        for column in scope.columns:
            test, table = column.parent, table_of(scope.sources.get(column.table))
            if table and isinstance(test, exp.EQ | exp.NEQ | exp.In | exp.Like | exp.ILike):
                for literal in test.iter_expressions():
                    if isinstance(literal, exp.Literal) and literal.is_string:
                        yield table, column.name, literal
