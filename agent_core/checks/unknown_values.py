"""Tests whether a filter names a value that its column doesn't hold, by the engine's own comparison."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rapidfuzz import process, utils
from sqlglot import exp

from agent_core.checks.clauses import function_name
from agent_core.checks.experiment import Experiment
from agent_core.checks.issue import CheckIssue
from agent_core.checks.query_tree import QueryTree
from agent_core.knowledge.values.index import spellings_of
from agent_core.knowledge.view import StoredValues
from agent_core.types.catalog import Column, Table
from agent_core.types.column_type import TypeKind
from agent_core.types.date_format import date_formats

_SUGGESTED = 8
_LIKE_AS_GLOB = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})
_TEXT_KINDS = (TypeKind.TEXT, TypeKind.ENUM, TypeKind.UNDECLARED)
_NORMALISERS = ("LOWER", "UPPER")


@dataclass(frozen=True)
class _Filter:
    """A comparison of a stored column with one text."""

    table: Table
    column: Column
    text: str
    match: exp.Expr
    """The condition that is true of the rows which hold the text."""
    excludes: bool

    @property
    def is_pattern(self) -> bool:
        return not isinstance(self.match, exp.EQ)

    @property
    def words(self) -> str:
        return self.text.strip("%") if self.is_pattern else self.text


async def unknown_values(experiment: Experiment) -> list[CheckIssue]:
    """Returns an issue for each compared text that no row of its table holds."""
    filters = list(_filters(experiment.tree))
    issues = await asyncio.gather(*(_test(experiment, each, filters) for each in filters))
    return [issue for issue in issues if issue]


async def _test(experiment: Experiment, tested: _Filter, filters: list[_Filter]) -> CheckIssue | None:
    table, column, view = tested.table, tested.column, experiment.view
    if column.kind is TypeKind.ENUM and tested.text in column.parsed_type.parameters:
        return None  # a declared label that no row has is a true zero
    stored = experiment.sampled(table, column)
    if stored and tested.text in stored.values and not experiment.found_nothing:
        return None
    if date_formats([tested.text]) or (await view.profiles.column(table, column)).date_format:
        return None  # a day without rows is no misspelling
    is_held = await experiment.has_row(table, experiment.on_stored_column(tested.match, column))
    if is_held or (is_held is None and not (stored and _sample_lacks(experiment, tested, stored))):
        return None
    if not experiment.is_billed:
        stored = await view.stored_values(table, column.name)
    listed = {each.text for each in filters if each.column is column}
    spellings = spellings_of(tested.words, stored.values if stored else ())
    is_misspelt = any(each not in listed for each in spellings)
    if spellings and not is_misspelt and tested.text not in spellings:
        return None  # the query lists the stored spelling as well
    if tested.excludes and not is_misspelt and tested.words.casefold() not in experiment.question.casefold():
        return None  # leaving out what isn't there changes nothing
    hint = _suggestions(tested.words, spellings, view.values.shown(table, column, stored).values)
    warning = "misspelt value" if is_misspelt else "no such pattern" if tested.is_pattern else "no such value"
    return CheckIssue(
        "value",
        f"{table.name}.{column.name} never holds {tested.text!r}. {hint}",
        experiment.warning(warning, column=column.name, text=tested.words),
    )


def _sample_lacks(experiment: Experiment, tested: _Filter, stored: StoredValues) -> bool:
    """Whether the sample shows the text to be missing. It stands in where the engine can't be asked."""
    if not stored.complete and not (experiment.found_nothing and spellings_of(tested.words, stored.values)):
        return False
    is_lenient = tested.is_pattern or not isinstance(tested.match.this, exp.Column)
    fold = str.casefold if is_lenient or experiment.tree.dialect.text_comparison_ignores_case else str
    values, text = [fold(value.rstrip()) for value in stored.values], fold(tested.text.rstrip())
    if not tested.is_pattern:
        return text not in values
    return "\\" not in text and not any(fnmatchcase(each, text.translate(_LIKE_AS_GLOB)) for each in values)


def _suggestions(written: str, spellings: Sequence[str], shown: Sequence[str]) -> str:
    """Returns a hint with other spellings of the value, then the nearest values that a prompt may show."""
    nearest = process.extract(written, shown, processor=utils.default_process, limit=_SUGGESTED)
    values = dict.fromkeys([*spellings[:_SUGGESTED], *(value for value, _, _ in nearest)])
    if not values:
        return "Look at the column with a query if it may be written another way."
    return f"The nearest values: {', '.join(map(repr, values))}."


def _filters(tree: QueryTree) -> Iterator[_Filter]:
    for test in tree.root.find_all(exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike):
        is_pattern = isinstance(test, exp.Like | exp.ILike)
        subject, others = test.this, test.expressions or [test.expression]
        if subject.is_string and isinstance(test, exp.EQ | exp.NEQ):
            subject, others = test.expression, [test.this]
        origin = tree.origin(_unwrapped(subject))
        if not origin or origin[1].kind not in _TEXT_KINDS or origin[1].masked:
            continue
        if isinstance(test.parent, exp.Escape):
            continue
        excludes = bool(isinstance(test, exp.NEQ) or test.args.get("negate") or test.find_ancestor(exp.Not))
        for literal in others:
            if literal and literal.is_string and literal.name.strip("% "):
                match = (type(test) if is_pattern else exp.EQ)(this=subject.copy(), expression=literal.copy())
                yield _Filter(*origin, literal.name, match, excludes)


def _unwrapped(subject: exp.Expr) -> exp.Expr:
    """Returns what stands inside LOWER, UPPER and TRIM."""
    while True:
        if function_name(subject) in _NORMALISERS and subject.expressions:
            subject = subject.expressions[0]
        elif isinstance(subject, exp.Trim | exp.Paren):
            subject = subject.this
        else:
            return subject
