"""Decides whether row order matters, and finds the gold's tied rows."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from agent_core.evaluation.cells import FLOAT_NOISE
from agent_core.evaluation.query import Query
from agent_core.evaluation.rows import Expected, TieGroup
from agent_core.types.result import Result, Value

_EXTREME = (
    r"(?:\w+est|most|least|best|worst|high|low|old|new|young|large|small|big|long|short|top|first|last)"
)
_ASKS_FOR_ORDER = re.compile(
    rf"""\b(?: sort(?!s?\ of\b)\w* | rank(?:ed|ing)? | arranged? | (?:a|de)scending\w* | asc | desc
          | alphabetic\w* | lexicograph\w* | chronologic\w* | a\ ?(?:to|-|–)\ ?z | z\ ?(?:to|-|–)\ ?a
          | in\ (?:[\w-]+\ ){{0,3}}order(?!\ (?:to\b|\#?\d)) | (?:in|de)creasing\w*
          | ordered\ (?:by|from|in|according) | order(?:ing)?\ (?:by|them|it|these|those|the)
          | (?:^|(?<=[.,;]\ )|(?<=and\ ))order\ (?:[a-z]+\ ){{1,3}}by | reversed?\ order
          | {_EXTREME}\ (?:\w+\ ){{0,2}}(?:down|downwards?|upwards?|onwards?|backwards?)
          | {_EXTREME}\b[^.?]{{0,30}}?[\ -]to[\ -](?:the\ )?{_EXTREME}
          | (?:{_EXTREME}|\w+er)\b[^.?,]{{0,30}}?\ (?:first|last|on\ top|at\ the\ top)
            (?=\s*(?:$|[.;:?()]|(?:,|and\b)(?!\ (?:middle|last|and\ last)\b)|then\b|when\b|if\b))
          | (?:start|beginn)ing\ (?:with|from)\ the\ {_EXTREME}
          | sortier\w* | \w+steigend\w* | reihenfolge | tri(?:é|ez|er)\w* | ordre | orden\w* | ordem )\b
        | 排序 | 排列 | 排名 | [升降顺順倒逆]序 | 順に | 순으로
        | [从由從].{{1,6}}[到至].{{0,2}}[大小高低多少新旧老长短早晚远近轻幼]""",
    re.IGNORECASE | re.VERBOSE,
)
_WAIVES_ORDER = re.compile(
    r"\b(?:(?:any|whatever|arbitrary|no \w+) order|un(?:sort|order)ed|(?:no need to|not|n't) (?:be )?sort\w*"
    r"|(?:order|sorting) (?:does ?n[o'’]t matter|is (?:not |un)important|is irrelevant))\b",
    re.IGNORECASE,
)
_SETTLES_TIES = re.compile(
    r"\b(?:tie\w*|then|within|equal\w*|same|identical|first (?:when|if|among|on|where))\b"
    r"|\b(?:sort|order)\w* .*\bby\b.*\band\b|相同|并列|再按|然后",
    re.IGNORECASE,
)


def order_matters(question: str, gold: Query, stated: bool | None) -> bool:
    """Returns whether row order matters: the gold must sort, and the question must ask for an order.

    `stated` overrides the question's wording. With no question, the gold's ORDER BY decides.
    """
    if not gold.written().args.get("order"):
        return False
    if stated is not None:
        return stated
    return not question.strip() or bool(_ASKS_FOR_ORDER.search(_WAIVES_ORDER.sub("", question)))


@dataclass(frozen=True)
class RankedQuery:
    """The gold query without its LIMIT and with its sort keys selected, so that ties can be seen."""

    tree: exp.Expr
    added: int
    """How many sort keys were appended as columns."""
    keys: list[int]
    """The column index of each sort key. Appended columns have negative indexes."""
    offset: int
    limit: int | None

    @classmethod
    def of(cls, gold: Query, question: str) -> "RankedQuery | None":
        return cls.of_tree(gold.written(), not _SETTLES_TIES.search(question) and _ends_in_tie_breaker(gold))

    @classmethod
    def of_tree(cls, tree: exp.Expr, ignore_last_key: bool = False) -> "RankedQuery | None":
        """Rewrites the tree in place. Returns None if it has no ORDER BY or LIMIT, or can't be rewritten."""
        order, limit, offset = (tree.args.get(clause) for clause in ("order", "limit", "offset"))
        counts = [row_count_of(clause) for clause in (limit, offset) if clause]
        if not isinstance(tree, exp.Query) or not (order or limit) or None in counts:
            return None
        keys = [each.this for each in order.expressions[: -1 if ignore_last_key else None]] if order else []
        positions = [_position(key, tree) for key in keys]
        hidden = [key for key, position in zip(keys, positions, strict=True) if position is None]
        if hidden and (not isinstance(tree, exp.Select) or tree.args.get("distinct")):
            return None
        for number, key in enumerate(hidden):
            tree.append("expressions", exp.alias_(key.copy(), f"genbi_key_{number}"))
        tree.set("limit", None)
        tree.set("offset", None)
        columns = [position for position in positions if position is not None] + [*range(-len(hidden), 0)]
        return cls(tree, len(hidden), columns, row_count_of(offset) or 0, row_count_of(limit))

    def expected(self, ranked: Result, *, ordered: bool) -> Expected:
        """Groups this query's result into ties, and returns those within the original OFFSET and LIMIT."""
        width = len(ranked.columns) - self.added
        end = len(ranked.rows) if self.limit is None else self.offset + self.limit
        tie_groups, start = [], 0
        while start < min(end, len(ranked.rows)):
            stop = start + 1
            while stop < len(ranked.rows) and self._tie(ranked.rows[start], ranked.rows[stop]):
                stop += 1
            if (taken := min(stop, end) - max(start, self.offset)) > 0:
                tie_groups.append(TieGroup([row[:width] for row in ranked.rows[start:stop]], taken))
            start = stop
        return Expected(ranked.columns[:width], tie_groups, ordered, may_keep_ties=bool(self.keys))

    def ranks_null(self, ranked: Result) -> bool:
        """Returns whether a row within the limit has a NULL sort key. Engines sort NULLs differently."""
        kept = ranked.rows if self.limit is None else ranked.rows[: self.offset + self.limit]
        return any(row[key] is None for row in kept for key in self.keys)

    def _tie(self, one: Sequence[Value], other: Sequence[Value]) -> bool:
        return all(_equal(one[key], other[key]) for key in self.keys)


def row_count_of(clause: exp.Expr | None) -> int | None:
    """Returns the row count in a LIMIT, FETCH or OFFSET, or None if it isn't a plain integer."""
    count = clause and (clause.args.get("expression") or clause.args.get("count"))
    options = clause and clause.args.get("limit_options")
    plain = not options or not (options.args.get("with_ties") or options.args.get("percent"))
    return int(count.name) if isinstance(count, exp.Literal) and count.is_int and plain else None


def _equal(one: Value, other: Value) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=FLOAT_NOISE)
    return one == other


def _position(key: exp.Expr, query: exp.Query) -> int | None:
    if key.is_int:
        return int(key.name) - 1
    name = key.name.lower() if isinstance(key, exp.Column) and not key.table else None
    for position, column in enumerate(query.selects):
        if column.is_star:
            break
        if column.alias_or_name.lower() == name or column.unalias() == key:
            return position
    return None


def _ends_in_tie_breaker(gold: Query) -> bool:
    """Returns whether the last sort key only breaks ties: a primary key, or a label after a measure."""
    lineage = gold.lineage
    order = lineage and lineage.tree.args.get("order")
    if not lineage or not order or len(order.expressions) < 2:
        return False
    *_, before, last = order.expressions
    if not (origin := lineage.origin(last.this)):
        return False
    measure = before.args.get("desc") or any(
        isinstance(part, exp.AggFunc) for part in lineage.parts(before.this)
    )
    return origin.table.primary_key == (origin.column,) or bool(measure and not last.args.get("desc"))
