"""Turns a verified query into a template with slots for the values, period and limit in its question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.common.text import name_words
from agent_core.language.periods import Period, find_periods
from agent_core.language.tokens import Token, normalize, to_phrase, tokens
from agent_core.sql import verbatim
from agent_core.sql.analysis import analyse, table_of
from agent_core.sql.predicates import conjuncts
from agent_core.sql.prepare import Prepared
from agent_core.types.catalog import Catalog, Table

_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_BEFORE_A_LIMIT = r"\b(top|bottom|first|which|are|list|show|me)|前"
_FILLER_WORDS = {",", "the", "please", "pls"}
_BEFORE_A_PERIOD = {"in", "for", "during", "on"}


@dataclass(frozen=True)
class ValueSlot:
    """A string that the SQL compares a column with."""

    original: str
    table: Table
    column: str
    excluded: bool
    """Whether the query may exclude this value rather than select it."""
    paired: bool
    """Whether its table has a filter that the question doesn't name, which may not suit another value."""


@dataclass(frozen=True)
class PeriodSlot:
    """A period that the question names and the SQL filters on."""

    original: Period


@dataclass(frozen=True)
class LimitSlot:
    """A row count that the question names and the SQL uses as its LIMIT."""

    original: int


Slot = ValueSlot | PeriodSlot | LimitSlot
SlotValue = str | Period | int


def significant_tokens(text: str, today: date) -> list[Token]:
    """Returns the text's tokens, without filler words or the preposition before a period."""
    found = [token for token in tokens(text, today) if token not in _FILLER_WORDS]
    following = [*found[1:], ""]
    return [
        token
        for token, after in zip(found, following, strict=False)
        if not (token in _BEFORE_A_PERIOD and isinstance(after, Period))
    ]


class Template:
    """A verified question and its SQL, with slots for the parameters that another question may change."""

    def __init__(self, question: str, query: Prepared, catalog: Catalog) -> None:
        self.question = question
        self._query = query
        self._tree = verbatim.parse(query.written, query.dialect)[0]
        self._slots: list[Slot] = [*self._value_slots(catalog), *self._period_slots(), *self._limit_slots()]

    def pattern(self, today: date) -> list[Token | Slot]:
        """Returns the question's tokens, with each parameter that occurs just once replaced by its slot."""
        pattern: list[Token | Slot] = list(significant_tokens(self.question, today))
        for slot in self._slots:
            words = (
                [slot.original]
                if isinstance(slot, PeriodSlot)
                else significant_tokens(str(slot.original), today)
            )
            starts = [at for at in range(len(pattern)) if words and pattern[at : at + len(words)] == words]
            if len(starts) == 1:
                pattern[starts[0] : starts[0] + len(words)] = [slot]
        return pattern

    def fill(self, values: dict[Slot, SlotValue]) -> str:
        """Returns the SQL with the slots set to these values."""
        changes = {slot: value for slot, value in values.items() if value != slot.original}
        if not changes:
            return self._query.written
        texts: dict[str, str] = {}
        tree = self._tree.copy()
        for slot, value in changes.items():
            if isinstance(slot, PeriodSlot) and isinstance(value, Period):
                texts |= dict(zip(_bounds(slot.original), _bounds(value), strict=True))
            elif isinstance(slot, ValueSlot):
                texts[slot.original] = str(value)
            else:
                tree.args["limit"].set("expression", exp.Literal.number(str(value)))
        for literal in tree.find_all(exp.Literal):
            if literal.is_string:
                day = literal.name.removesuffix(" 00:00:00")
                literal.set("this", texts.get(day, day) + literal.name.removeprefix(day))
        return verbatim.generate(tree, self._query.dialect)

    def _value_slots(self, catalog: Catalog) -> Iterator[ValueSlot]:
        try:
            tree = analyse(self._query, catalog)
        except SqlglotError:
            return
        tables = {node.alias_or_name: table_of(node) for node in tree.find_all(exp.Table)}
        labels = {word for alias in self._tree.find_all(exp.Alias) for word in name_words(alias.alias)}
        literals = [literal for literal in tree.find_all(exp.Literal) if literal.is_string]
        for text in dict.fromkeys(literal.name for literal in literals):
            columns = [_compared_column(literal) for literal in literals if literal.name == text]
            first = columns[0]
            table = first and tables.get(first.table)
            # A column named after the value would be mislabelled, and a LIKE would be left behind.
            used_elsewhere = labels & set(to_phrase(text)) or any(
                text in each.name and text != each.name for each in literals
            )
            if first and table and all(columns) and not used_elsewhere:
                others = [
                    _compared_column(each)
                    for each in literals
                    if normalize(each.name) not in normalize(self.question)
                ]
                paired = any(other and other.table == first.table for other in others)
                yield ValueSlot(text, table, first.name, _may_exclude(first, tree), paired)

    def _period_slots(self) -> Iterator[PeriodSlot]:
        """Yields a slot if the SQL's dates are exactly the half-open bounds of the question's one period."""
        mentions = find_periods(normalize(self.question), date.today())
        dated = [
            node
            for node in self._tree.find_all(exp.Literal, exp.Alias)
            if _YEAR.search(node.alias or node.name)
        ]
        if (
            len(mentions) == 1
            and not any(map(_may_be_period_length, self._tree.find_all(exp.Literal)))
            and not mentions[0].relative
            and len(bounds := _bounds(mentions[0].period)) == 2
        ):
            found = {(_comparison(node), node.name.removesuffix(" 00:00:00")) for node in dated}
            if found == {(exp.GTE, bounds[0]), (exp.LT, bounds[1])}:
                yield PeriodSlot(mentions[0].period)

    def _limit_slots(self) -> Iterator[LimitSlot]:
        limit = self._tree.args.get("limit")
        count = limit.expression if isinstance(limit, exp.Limit) else None
        if (
            count
            and count.is_int
            and re.search(rf"({_BEFORE_A_LIMIT}) ?(the )?{count.name}", normalize(self.question))
            and [each.name for each in self._tree.find_all(exp.Literal)].count(count.name) == 1
        ):
            yield LimitSlot(int(count.name))


def _may_exclude(column: exp.Column, tree: exp.Expr) -> bool:
    """Returns whether the comparison on this column may exclude rows with the value rather than keep them."""
    is_plain = isinstance(column.parent, exp.EQ) and any(
        test is column.parent for test in conjuncts(tree.args.get("where"))
    )
    return not is_plain and bool(
        tree.find(exp.Not, exp.NEQ, exp.Except, exp.Is, exp.Having, exp.If, exp.Join)
    )


def _may_be_period_length(literal: exp.Literal) -> bool:
    """Returns whether a factor or divisor, such as 12 or 29, may hold only for the original period."""
    operation = literal.parent
    while isinstance(operation, exp.Cast | exp.Paren):
        operation = operation.parent
    scales = literal.is_number and isinstance(operation, exp.Mul | exp.Div)
    return scales and float(literal.name) != 1 and float(literal.name) % 100 != 0


def _bounds(period: Period) -> Sequence[str]:
    return [str(day) for day in (period.start, period.end) if day]


def _comparison(literal: exp.Expr) -> type | None:
    operand = literal.parent if isinstance(literal.parent, exp.Cast) else literal
    return type(operand.parent) if operand.arg_key == "expression" else None


def _compared_column(literal: exp.Literal) -> exp.Column | None:
    test = literal.parent
    return test.this if isinstance(test, exp.EQ | exp.NEQ) and isinstance(test.this, exp.Column) else None
