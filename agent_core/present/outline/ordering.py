"""Reads how a query sorts its rows, and how many it keeps."""

from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from agent_core.present.meaning import names
from agent_core.present.messages import Messages
from agent_core.present.outline.expressions import plain_words, unwrap, words
from agent_core.present.outline.tree import definition, stored

KeyKind = Literal["count", "amount", "time", "other"]

_RANKS = (exp.Rank, exp.DenseRank, exp.RowNumber)


@dataclass(frozen=True)
class SortKey:
    """The first key of an ORDER BY."""

    text: str
    is_descending: bool
    column: int | None = None
    """The result column that holds it."""
    kind: KeyKind = "other"
    is_plain: bool = False
    """The text holds no SQL."""
    blanks_lead: bool = False
    """A row that has no value for it would come first."""


@dataclass(frozen=True)
class Limit:
    """A LIMIT, an OFFSET, or both."""

    count: str
    skipped: str
    sort_key: SortKey | None
    is_outermost: bool
    is_in_a_value: bool
    """It belongs to a subquery in a condition or an output, and so cuts none of the rows that are read."""

    def exceeds(self, row_count: int) -> bool:
        return self.count.isdecimal() and int(self.count) > row_count


def read_sort_key(query: exp.Expr, say: Messages) -> SortKey | None:
    """Returns what the query sorts by first. To sort by a rank is to sort by what is ranked."""
    if not isinstance(query, exp.Query) or not (order := query.args.get("order")):
        return None
    first = order.expressions[0]
    key, is_descending = output_at(query, first.this) or first.this, bool(first.args.get("desc"))
    window = definition(key)
    is_rank = isinstance(window, exp.Window) and isinstance(window.this, _RANKS)
    if is_rank and window.args.get("order") and not window.args.get("partition_by"):
        ranked = window.args["order"].expressions[0]
        aliases = (each for each in query.find_all(exp.Alias) if each.this == ranked.this)
        key, is_descending = next(aliases, ranked.this), is_descending != bool(ranked.args.get("desc"))
    if key.is_int:
        return SortKey(say("counted.column", number=key.name), is_descending, int(key.name) - 1)
    is_plain = bool(plain_words(key, say))
    kind = _kind(key)
    blanks_lead = bool(first.args.get("nulls_first")) and kind != "count"
    return SortKey(words(key, say), is_descending, _position(query, key), kind, is_plain, blanks_lead)


def read_limits(tree: exp.Expr, say: Messages) -> list[Limit]:
    limits = []
    for query in tree.find_all(exp.Query):
        clause, offset = query.args.get("limit"), query.args.get("offset")
        if not clause and not offset:
            continue
        count = clause and (
            clause.args.get("expression") or clause.args.get("count") or exp.Literal.number(1)
        )
        options = clause and clause.args.get("limit_options")
        sign = "%" if options and options.args.get("percent") else ""
        skipped = words(offset.expression, say) if offset and offset.expression.name != "0" else ""
        text = words(count, say) + sign if count else ""
        if text or skipped:
            holder = query.find_ancestor(exp.From, exp.Join, exp.CTE, exp.Select)
            is_in_a_value = isinstance(holder, exp.Select)
            limits.append(Limit(text, skipped, read_sort_key(query, say), query is tree, is_in_a_value))
    return limits


def output_at(query: exp.Query, key: exp.Expr) -> exp.Expr | None:
    """Returns the output that a position names, as in `ORDER BY 2`."""
    is_known = key.is_int and key.name.isdecimal() and not query.is_star
    return query.selects[int(key.name) - 1] if is_known and 0 < int(key.name) <= len(query.selects) else None


def _kind(key: exp.Expr) -> KeyKind:
    defined = unwrap(definition(key))
    if isinstance(defined, exp.Count):
        return "count"
    if isinstance(defined, exp.Sum | exp.Avg):
        return "amount"
    if not (found := stored(defined.this if isinstance(defined, exp.Min | exp.Max) else defined)):
        return "other"
    if found[1].is_time:
        return "time"
    return "amount" if found[1].is_number and not names.is_id(found[1].name) else "other"


def _position(query: exp.Query, key: exp.Expr) -> int | None:
    if query.is_star:
        return None
    outputs = list(enumerate(query.selects))
    is_name = isinstance(key, exp.Alias) or (isinstance(key, exp.Column) and not key.table)
    by_name = [
        n for n, each in outputs if is_name and each.alias_or_name.lower() == key.alias_or_name.lower()
    ]
    by_value = [n for n, each in outputs if _is_same(each.unalias(), key.unalias())]
    return next(iter(by_name + by_value), None)


def _is_same(output: exp.Expr, key: exp.Expr) -> bool:
    """Returns whether the output holds the key, perhaps rounded."""
    output = output.this if isinstance(output, exp.Round) and not isinstance(key, exp.Round) else output
    if isinstance(output, exp.Column) and isinstance(key, exp.Column):
        return output.name.lower() == key.name.lower() and stored(output) == stored(key)
    return output.sql().lower() == key.sql().lower()
