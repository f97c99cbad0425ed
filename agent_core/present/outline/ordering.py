"""Reads how a query sorts its rows, and how many it keeps."""

from dataclasses import dataclass

from sqlglot import exp

from agent_core.present.messages import Messages
from agent_core.present.outline.expressions import plain_words, unwrap, words
from agent_core.present.outline.tree import definition, stored

_RANKS = (exp.Rank, exp.DenseRank, exp.RowNumber)


@dataclass(frozen=True)
class SortKey:
    """The first key of an ORDER BY."""

    text: str
    is_descending: bool
    column: int | None = None
    """The result column that holds it."""
    is_amount: bool = False
    """It is a number that has plain words, and not a name or an id."""


@dataclass(frozen=True)
class Limit:
    """A LIMIT, an OFFSET, or both."""

    count: str
    skipped: str
    sort_key: SortKey | None
    is_outermost: bool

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
        key, is_descending = ranked.this, is_descending != bool(ranked.args.get("desc"))
    if key.is_int:
        return SortKey(say("counted.column", number=key.name), is_descending, int(key.name) - 1)
    defined = unwrap(definition(key))
    entry = stored(defined)
    is_number = bool(entry and entry[1].is_number and not entry[1].name.lower().endswith("id"))
    is_amount = (is_number or isinstance(defined, exp.Sum | exp.Avg | exp.Count)) and plain_words(key, say)
    return SortKey(words(key, say), is_descending, _position(query, key), bool(is_amount))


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
            limits.append(Limit(text, skipped, read_sort_key(query, say), query is tree))
    return limits


def output_at(query: exp.Query, key: exp.Expr) -> exp.Expr | None:
    """Returns the output that a position names, as in `ORDER BY 2`."""
    is_known = key.is_int and key.name.isdecimal() and not query.is_star
    return query.selects[int(key.name) - 1] if is_known and 0 < int(key.name) <= len(query.selects) else None


def _position(query: exp.Query, key: exp.Expr) -> int | None:
    if query.is_star:
        return None
    outputs = list(enumerate(query.selects))
    is_name = isinstance(key, exp.Column) and not key.table
    by_name = [n for n, each in outputs if is_name and each.alias_or_name.lower() == key.name.lower()]
    by_value = [n for n, each in outputs if _is_same(each.unalias(), key.unalias())]
    return next(iter(by_name + by_value), None)


def _is_same(output: exp.Expr, key: exp.Expr) -> bool:
    """Returns whether the output holds the key, perhaps rounded."""
    output = output.this if isinstance(output, exp.Round) and not isinstance(key, exp.Round) else output
    if isinstance(output, exp.Column) and isinstance(key, exp.Column):
        return output.name.lower() == key.name.lower() and stored(output) == stored(key)
    return output.sql().lower() == key.sql().lower()
