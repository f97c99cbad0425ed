"""Extracts the constants, thresholds and column comparisons at which two queries could disagree."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from sqlglot import exp

from agent_core.evaluation.cells import NUMBER
from agent_core.evaluation.counterexamples.domains import Constant
from agent_core.evaluation.lineage import Lineage, Origin
from agent_core.evaluation.ordering import row_count_of

ColumnKey = tuple[str, str]
"""A table's key and a column's name."""

_Operations = dict[type, Callable[[Decimal, Decimal], Decimal]]

_MAX_COUNT = 1_000
_DIRECTIONS: dict[type, int] = {exp.GT: 1, exp.GTE: 1, exp.LT: -1, exp.LTE: -1}
_ARITHMETIC: _Operations = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
}
_INVERSES: _Operations = {
    exp.Add: operator.sub,
    exp.Sub: operator.add,
    exp.Mul: operator.truediv,
    exp.Div: operator.mul,
}
_PATTERNS = (
    exp.Like,
    exp.ILike,
    exp.Glob,
    exp.SimilarTo,
    exp.RegexpLike,
    exp.RegexpILike,
    exp.RegexpFullMatch,
)
_SEARCHES = (
    *_PATTERNS,
    exp.StrPosition,
    exp.Substring,
    exp.Left,
    exp.Right,
    exp.StartsWith,
    exp.EndsWith,
    exp.Contains,
)
_CASE_FOLDS = (exp.ILike, exp.RegexpILike, exp.Lower, exp.Upper)
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)
_COUNTS = (exp.Count, exp.CountIf, *_RANKS)
_TODAY = (exp.CurrentDate, exp.CurrentTimestamp)


@dataclass
class Boundaries:
    """What the two queries compare, group and limit by, to guide data generation."""

    constants: dict[ColumnKey, list[Constant]] = field(default_factory=lambda: defaultdict(list))
    compared: list[tuple[ColumnKey, ColumnKey]] = field(default_factory=list)
    grouped: set[ColumnKey] = field(default_factory=set)
    counts: list[int] = field(default_factory=list)
    """The numbers that counts, sums and ranks are compared with."""
    limits: list[int] = field(default_factory=list)
    unique: set[ColumnKey] = field(default_factory=set)
    """Columns that the gold takes for keys, though the schema doesn't."""
    names: set[str] = field(default_factory=set)
    """The lower-case name of every column that either query reads."""

    @classmethod
    def of(cls, gold: Lineage, candidate: Lineage) -> "Boundaries":
        found = cls()
        found._read(gold, is_gold=True)
        found._read(candidate, is_gold=False)
        return found

    def _read(self, lineage: Lineage, *, is_gold: bool) -> None:
        for node in lineage.tree.walk():
            if isinstance(node, exp.Column):
                self.names.add(node.name.lower())
            elif isinstance(node, exp.Group):
                self.grouped.update(
                    column_key for key in node.expressions for column_key in _source_columns(key, lineage)
                )
            elif isinstance(node, exp.Limit | exp.Fetch | exp.Offset):
                count = row_count_of(node)
                if count and count <= _MAX_COUNT:
                    self.limits.append(count)
            for subject, other, direction in _comparisons(node):
                self._record_comparison(node, subject, other, direction, lineage, is_gold)
                self._record_comparison(node, other, subject, -direction, lineage, is_gold)

    def _record_comparison(
        self,
        test: exp.Expr,
        subject: exp.Expr,
        other: exp.Expr,
        direction: int,
        lineage: Lineage,
        is_gold: bool,
    ) -> None:
        columns, parts = _source_columns(subject, lineage), [test, *lineage.parts(subject)]
        self.compared += [(one, two) for one in columns for two in _source_columns(other, lineage)]
        texts = list(_constants(other, lineage))
        if any(isinstance(part, (*_COUNTS, exp.Sum)) for part in parts):
            sizes = [int(text) for text in texts if text.isdecimal() and 1 < int(text) <= _MAX_COUNT]
            self.counts += sizes
            if any(isinstance(part, _RANKS) for part in parts):
                self.limits += sizes
        if isinstance(lineage.definition(subject), _COUNTS):
            return
        if any(isinstance(part, exp.Length) for part in parts):
            texts = [
                "x" * (int(text) + more)
                for text in texts
                if text.isdecimal() and int(text) < 300
                for more in (0, 1)
            ]
        texts = [*_solutions(texts, parts), *texts]
        template = Constant(
            "",
            direction,
            is_pattern=any(isinstance(part, _SEARCHES) for part in parts),
            any_case=is_gold and any(isinstance(part, _CASE_FOLDS) for part in parts),
        )
        for column_key in columns:
            # A candidate may spell a value in another case and fold it: real data won't hold both spellings.
            spellings = (
                {} if is_gold else {each.text.lower(): each.text for each in self.constants[column_key]}
            )
            self.constants[column_key] += [
                replace(template, text=_use_gold_spelling(text, spellings)) for text in texts
            ]


def column_key_of(origin: Origin) -> ColumnKey:
    return origin.table.key, origin.column


def _use_gold_spelling(text: str, spellings: dict[str, str]) -> str:
    core = text.strip("%")
    known = {key.strip("%"): value.strip("%") for key, value in spellings.items()}
    return text.replace(core, known.get(core.lower(), core))


def _comparisons(node: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr, int]]:
    """Yields each comparison in the node as (subject, other, direction), with `Constant`'s directions."""
    if isinstance(node, exp.Between):
        yield node.this, node.args["low"], 1
        yield node.this, node.args["high"], -1
    elif isinstance(node, exp.In):
        yield from ((node.this, other, 0) for other in node.iter_expressions() if other is not node.this)
    elif isinstance(node, exp.Case) and node.this:
        yield from ((node.this, branch.this, 0) for branch in node.args["ifs"])
    elif isinstance(node, exp.Column) and isinstance(node.parent, exp.Where | exp.Connector):
        yield node, exp.true(), 0
    elif isinstance(node, exp.Abs | exp.Sign):
        yield node.this, exp.Literal.number(0), 1
    elif isinstance(node, exp.StrPosition):
        yield node.this, node.args["substr"], 0
    elif isinstance(node, exp.Intersect | exp.Except | exp.Union):
        yield from (
            (one, other, 0) for one, other in zip(node.left.selects, node.right.selects, strict=False)
        )
    elif isinstance(node, (exp.Predicate, exp.Nullif, *_SEARCHES)) and node.this and node.expression:
        yield node.this, node.expression, _DIRECTIONS.get(type(node), 0)


def _source_columns(node: exp.Expr, lineage: Lineage) -> list[ColumnKey]:
    columns = (part for part in lineage.parts(node) if isinstance(part, exp.Column))
    return [column_key_of(origin) for column in columns if (origin := lineage.origin(column))]


def _constants(node: exp.Expr, lineage: Lineage) -> Iterator[str]:
    if (number := _number(node)) is not None:
        yield f"{number:f}"
        return
    parts = list(lineage.parts(node))
    texts = [part.name for part in parts if isinstance(part, exp.Literal)]
    if "now" in texts or any(isinstance(part, _TODAY) for part in parts):
        days = [int(word) for text in texts for word in text.replace("-", " ").split() if word.isdecimal()]
        back = [0, *(count * unit for count in days for unit in (1, 30, 365) if count * unit < 50_000)]
        texts = [str(date.today() - timedelta(each)) for each in back]
    elif any(isinstance(part, exp.Column) for part in parts):
        return
    yield from texts


def _number(node: exp.Expr) -> Decimal | None:
    """Evaluates arithmetic on literals. Returns None for anything else."""
    node = node.unnest()
    if node.is_number or isinstance(node, exp.Boolean):
        return Decimal(node.to_py())
    if apply := _ARITHMETIC.get(type(node)):
        left, right = _number(node.this), _number(node.expression)
        if left is not None and right:
            return apply(left, right)
    return None


def _solutions(targets: list[str], parts: list[exp.Expr]) -> Iterator[str]:
    """Yields the column values for which arithmetic on it, such as `ms / 60000`, may equal a target."""
    steps = [part for part in parts if type(part) in _ARITHMETIC]
    for target in filter(NUMBER.fullmatch, targets):
        value = Decimal(target)
        for step in steps:
            if operand := _number(step.expression) or _number(step.this):
                value = _INVERSES[type(step)](value, operand)
        if steps:
            yield f"{value:.6f}"
        if any(not _number(step.this) and not _number(step.expression) for step in steps):
            yield "1"  # price * quantity is at the target where one of them is, and the other is 1
