"""Decides whether anything else in a verified query could depend on its value, its period or its limit.

A tax rate, a currency, a target or a heading may hold only for the original. Nothing tells those from harmless
constants, so whatever the question doesn't name counts against a change.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import cached_property

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.language.calendar import units_in
from agent_core.language.period_wordings import MONTH
from agent_core.language.tokens import Phrase, to_phrase
from agent_core.language.words import STOP_WORDS, stem, stems, unaccented
from agent_core.sql.analysis import table_of
from agent_core.sql.predicates import conjuncts

_AGGREGATE_WORDS = {"total", "sum", "count", "num", "n", "avg", "average", "min", "max", "pct", "id"}
_DATE_FORMAT = re.compile(r"(%.|yy|mm|dd|[-/.,: ])*|(start of )?(year|quarter|month|week|day)|now")
_TRUNCATIONS = (exp.DateTrunc, exp.TimestampTrunc)
_TIMELESS_CALLS = (
    *(
        exp.AggFunc,
        exp.Cast,
        exp.Round,
        exp.Coalesce,
        exp.Nullif,
        exp.Case,
        exp.If,
        exp.Connector,
        exp.Exists,
    ),
    *_TRUNCATIONS,
)
_CLOCKS = (exp.CurrentDate, exp.CurrentTimestamp, exp.CurrentDatetime)
_ROLES_OF_PLAIN_NUMBERS = (
    exp.Limit,
    exp.Offset,
    exp.Interval,
    exp.DataTypeParam,
    exp.Count,
    exp.Group,
    exp.Ordered,
)


class Dependence:
    """The constants and names of one query, weighed against the words of its question."""

    def __init__(self, tree: exp.Expr, headings: Collection[str], question: Phrase) -> None:
        """`tree` comes from `analyse`, and `headings` are the query's aliases as they were written."""
        self._tree = tree
        self._question = question
        self._stems = set(map(stem, question))
        self._headings = [name_words(heading) or list(to_phrase(heading)) for heading in headings]
        self._written_headings = headings
        self._heading_text = " ".join(headings).lower()
        self._names = {node.name for node in tree.find_all(exp.Column, exp.Table)}

    def allows_new_value(self, value: str, bounds: Collection[exp.Literal]) -> bool:
        """Returns whether the value may change. `bounds` are the dates of the question's own period."""
        words = to_phrase(value)
        others = [each for each in self._tree.find_all(exp.Literal) if each.name != value]
        return not (
            any(not _is_among(each, bounds) for each in self._unexplained)
            or any(each.is_string and value.lower() in each.name.lower() for each in others if len(value) > 2)
            or self._has_flag_filter
            or any(_recalls(word, words) for word in self._name_words)
            or any(self._may_describe(heading, words) for heading in self._headings)
            or any(map(self._may_be_code, self._name_affixes))
            or any(_holds(heading, value) for heading in self._written_headings)
            or any(unicodedata.category(sign) == "Sc" for sign in self._heading_text)  # a currency
        )

    def allows_new_period(self, bounds: Collection[exp.Literal]) -> bool:
        """Returns whether the period with these bounds may change."""
        numbers = [each for each in self._tree.find_all(exp.Literal) if each.is_number and _scales(each)]
        others = [each for each in self._unexplained if not _is_among(each, bounds)]
        dated = [
            each for each in self._tree.find_all(exp.Literal) if _looks_dated(each.name) and each.is_string
        ]
        return not (
            any(not _is_neutral(each) for each in numbers)  # the question's own 12 or 30 may be its length
            or any(not _is_among(each, bounds) and not self._is_filter_in_question(each) for each in dated)
            or any(not _is_filter_beside(each, bounds) for each in others)
            or any(_looks_dated(" ".join(name_words(name))) for name in self._names)
            or any(_looks_dated(" ".join(heading)) for heading in self._headings)
            or any(
                word in ("last", "this", "current", "ytd") for each in self._headings for word in each[:-1]
            )
            or self._tree.find(*_CLOCKS)
        )

    def allows_new_limit(self, count: int) -> bool:
        """Returns whether the outer LIMIT may change."""
        numbers = [each for each in self._tree.find_all(exp.Literal) if each.is_number]
        return not (
            sum(float(each.name) == count and not _is_position(each) for each in numbers) > 1
            or any(each.is_number for each in self._unexplained)
            or re.search(
                rf"(?<!\d){count}(?!\d)|(?<![a-z])(top|bottom)[_ ](three|five|ten)", self._heading_text
            )
        )

    @cached_property
    def needs_period_of_same_length(self) -> bool:
        """Whether a longer period could merge groups, such as two Januaries, or make a heading untrue."""
        if any(not isinstance(call, _TIMELESS_CALLS) for call in self._tree.find_all(exp.Func)):
            return True
        named = units_in(" ".join([*self._question, *self._name_words]))
        named |= units_in(" ".join(word for heading in self._headings for word in heading))
        truncated = {call.text("unit").lower() for call in self._tree.find_all(*_TRUNCATIONS)}
        return bool(named - truncated)

    @cached_property
    def _unexplained(self) -> list[exp.Literal]:
        """The constants that the question doesn't name and that are more than syntax."""
        return [
            each
            for each in self._tree.find_all(exp.Literal)
            if not (_is_neutral(each) or self._is_named(each))
        ]

    @cached_property
    def _name_words(self) -> set[str]:
        return {word for name in self._names for word in name_words(name)}

    @property
    def _name_affixes(self) -> set[str]:
        """The first and last words of the tables' names, and the last words of the selected columns'."""
        outputs = [output for select in self._tree.find_all(exp.Select) for output in select.expressions]
        columns = [name_words(column.name) for output in outputs for column in output.find_all(exp.Column)]
        tables = [name_words(table.name) for table in self._tree.find_all(exp.Table)]
        affixes = {words[-1] for words in (*tables, *columns) if len(words) > 1}
        return affixes | {words[0] for words in tables if len(words) > 1}

    @property
    def _has_flag_filter(self) -> bool:
        """Whether it filters on a boolean column that the question doesn't name, such as `is_domestic`."""
        tests = [test for where in self._tree.find_all(exp.Where) for test in conjuncts(where)]
        flags = [test.this if isinstance(test, exp.Not) else test for test in tests]
        flags += [flag.parent.this for flag in self._tree.find_all(exp.Boolean) if flag.parent]
        return any(
            isinstance(flag, exp.Column) and not self._stems & set(map(stem, name_words(flag.name)))
            for flag in flags
        )

    def _is_named(self, literal: exp.Literal) -> bool:
        words = to_phrase(literal.name)
        if literal.is_number:  # the 3 of “top 3” doesn't explain another 3
            limit = self._tree.args.get("limit")
            if limit and limit.text("expression") == literal.name:
                return False
        return bool(words) and self._stems.issuperset(map(stem, words))

    def _is_filter_in_question(self, literal: exp.Literal) -> bool:
        """Returns whether it is a name in the question, such as “Store 12”, rather than a date."""
        has_date = re.search(rf"(19|20)\d\d|\b({MONTH}|[qh][1-4])\b", literal.name.lower())
        return self._is_named(literal) and not has_date

    def _may_describe(self, heading: list[str], value: Phrase) -> bool:
        """Returns whether the heading may refer to the value, as `german_sales` and `sales_eur` do to Germany."""
        if any(_recalls(word, value) for word in heading):
            return True
        unknown = [word for word in heading if not self._is_known(word)]
        if len(heading) == 1:  # a lone word is the measure's own name, unless it is like a code or the value
            return any(len(word) <= 3 or word[:2] == each[:2] for word in unknown for each in value)
        return bool(unknown) and not (
            heading[0] in _AGGREGATE_WORDS and len(heading) == 2 and len(heading[1]) > 3
        )

    def _is_known(self, word: str) -> bool:
        return (
            word in _AGGREGATE_WORDS
            or word in STOP_WORDS - {"us"}
            or bool(units_in(word))
            or stem(word) in self._stems
            or (len(word) > 2 and stem(word) in self._schema_stems)
        )

    def _may_be_code(self, word: str) -> bool:
        """Returns whether part of a name may be the value's code, as in `vat_de`."""
        return len(word) == 2 and word not in {"id", "at", "on", *self._question}

    @cached_property
    def _schema_stems(self) -> set[str]:
        tables = [table for node in self._tree.find_all(exp.Table) if (table := table_of(node))]
        names = [name for table in tables for name in (table.name, *(each.name for each in table.columns))]
        return {stem(word) for name in names for word in name_words(name)}


def _is_among(literal: exp.Literal, literals: Collection[exp.Literal]) -> bool:
    return any(literal is each for each in literals)


def _recalls(word: str, value: Phrase) -> bool:
    """Returns whether the word is one of the value's, or starts as one of them does."""
    return any(
        word == each or (len(each) >= 5 and word[:5] == each[:5]) for each in value if each not in STOP_WORDS
    )


def _holds(heading: str, value: str) -> bool:
    """Returns whether the heading has the value or one of its words, in any form: `us_sales`, `teas`, `salesb2b`."""
    if set(stems(heading)) & set(stems(value)):
        return True
    run_together = "".join(name_words(unaccented(heading))) or heading.lower()
    parts = ["".join(name_words(unaccented(part))) or part.lower() for part in (value, *value.split())]
    return any(
        part in run_together if len(part) > 2 or not part.isascii() else run_together.endswith(part)
        for part in parts
        if part == parts[0] or part not in STOP_WORDS
    )


def _looks_dated(text: str) -> bool:
    return bool(re.search(rf"\d|\b({MONTH})\b", text.lower()))


def _operation_on(literal: exp.Literal) -> exp.Expr | None:
    operation = literal.parent
    while isinstance(operation, exp.Cast | exp.Paren):
        operation = operation.parent
    return operation


def _scales(literal: exp.Literal) -> bool:
    return isinstance(_operation_on(literal), exp.Mul | exp.Div)


def _is_position(literal: exp.Literal) -> bool:
    return isinstance(literal.parent, exp.Group | exp.Ordered | exp.Round)


def _is_neutral(literal: exp.Literal) -> bool:
    """Returns whether the constant is only syntax: a format, a position, a zero, or the 100 of a percentage."""
    operation = _operation_on(literal)
    if isinstance(operation, _ROLES_OF_PLAIN_NUMBERS) or (
        isinstance(operation, exp.Round) and literal.is_number
    ):
        return True
    if literal.is_string:
        return bool(_DATE_FORMAT.fullmatch(literal.name.lower())) and not isinstance(operation, exp.Predicate)
    number = float(literal.name)
    if isinstance(operation, exp.EQ | exp.NEQ | exp.In):
        return False  # an id or a flag
    return number in (0, 1) or (number == 100 and isinstance(operation, exp.Mul))


def _is_filter_beside(literal: exp.Literal, bounds: Collection[exp.Literal]) -> bool:
    """Returns whether the text only filters the rows that the period does, as `status = 'paid'` may."""
    column, where = literal.parent and literal.parent.this, literal.find_ancestor(exp.Where)
    if not (
        literal.is_string and isinstance(column, exp.Column) and isinstance(literal.parent, exp.Predicate)
    ):
        return False
    tests = [
        bound.find_ancestor(exp.Predicate) for bound in bounds if bound.find_ancestor(exp.Where) is where
    ]
    dates = [date for test in tests if test for date in test.find_all(exp.Column)]
    return where is not None and any(date.table == column.table for date in dates)
