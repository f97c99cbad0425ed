"""Reads how a query sorts its rows, and how many it keeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from agent_core.present.meaning import names
from agent_core.present.messages import Messages
from agent_core.present.outline.expressions import RANKS, plain_words, unwrap, words
from agent_core.present.outline.tree import definition, main_selects, stored
from agent_core.sql.analysis import sources
from agent_core.sql.predicates import conjuncts

KeyKind = Literal["count", "amount", "time", "other"]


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
    """A LIMIT, an OFFSET, both, or a test such as `RANK() OVER (…) <= 5`."""

    count: str
    skipped: str
    sort_key: SortKey | None
    is_outermost: bool
    is_in_a_value: bool
    """It belongs to a subquery in a condition or an output, and so cuts none of the rows that are read."""
    is_by_rank: bool = False
    keeps_ties: bool = False

    def exceeds(self, row_count: int) -> bool:
        return self.count.isdecimal() and int(self.count) > row_count


def read_sort_key(query: exp.Expr, say: Messages) -> SortKey | None:
    """Returns what the query sorts by first. To sort by a rank is to sort by what is ranked."""
    if not isinstance(query, exp.Query) or not (order := query.args.get("order")):
        return None
    first = order.expressions[0]
    key, is_descending = output_at(query, first.this) or first.this, bool(first.args.get("desc"))
    if window := _overall_rank(key):
        return _ranked_by(window, query, say, is_reversed=is_descending)
    return _sort_key(query, key, first, say, is_descending)


def top_ranks(test: exp.Expr) -> tuple[exp.Window, int] | None:
    """Returns the rank and the number of places, if the condition keeps the first few of one ranking."""
    if not isinstance(test, exp.LTE | exp.LT | exp.EQ) or not test.expression.name.isdecimal():
        return None
    window, count = _overall_rank(test.this), int(test.expression.name) - isinstance(test, exp.LT)
    return (window, count) if window and (count == 1 or not isinstance(test, exp.EQ)) else None


def _overall_rank(node: exp.Expr) -> exp.Window | None:
    window = definition(node)
    if not isinstance(window, exp.Window) or not isinstance(window.this, RANKS):
        return None
    return window if window.args.get("order") and not window.args.get("partition_by") else None


def _ranked_by(window: exp.Window, query: exp.Query, say: Messages, *, is_reversed: bool = False) -> SortKey:
    ranked = window.args["order"].expressions[0]
    aliases = (each for each in query.find_all(exp.Alias) if each.this == ranked.this)
    is_descending = is_reversed != bool(ranked.args.get("desc"))
    return _sort_key(query, next(aliases, ranked.this), ranked, say, is_descending)


def _sort_key(
    query: exp.Query, key: exp.Expr, first: exp.Expr, say: Messages, is_descending: bool
) -> SortKey:
    if key.is_int:
        return SortKey(say("counted.column", number=key.name), is_descending, int(key.name) - 1)
    is_plain = bool(plain_words(key, say))
    kind = _kind(key)
    blanks_lead = bool(first.args.get("nulls_first")) and kind != "count"
    return SortKey(words(key, say), is_descending, _position(query, key), kind, is_plain, blanks_lead)


def read_limits(tree: exp.Expr, say: Messages) -> list[Limit]:
    limits = list(_rank_limits(tree, say))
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
            limits.append(
                Limit(text, skipped, read_sort_key(query, say), query is tree, _is_in_a_value(query))
            )
    return limits


def _rank_limits(tree: exp.Expr, say: Messages) -> Iterator[Limit]:
    for clause in tree.find_all(exp.Where, exp.Qualify):
        for window, count in filter(None, map(top_ranks, conjuncts(clause.this))):
            if select := clause.parent_select:
                is_outermost = _gives_the_rows(clause, tree)
                key = _ranked_by(
                    window, tree if is_outermost and isinstance(tree, exp.Query) else select, say
                )
                keeps_ties = not isinstance(window.this, exp.RowNumber)
                yield Limit(str(count), "", key, is_outermost, _is_in_a_value(select), True, keeps_ties)


def _gives_the_rows(clause: exp.Expr, tree: exp.Expr) -> bool:
    """Whether the rows that the clause keeps are the result's, and aren't grouped, joined or cut afterwards."""
    for select in main_selects(tree):
        if select.args.get("limit") or select.args.get("offset"):
            return False
        if clause is select.args.get("qualify"):
            return True
        is_grouped = select.args.get("group") or any(each.find(exp.AggFunc) for each in select.selects)
        if is_grouped or len(sources(select)) > 1:
            return False
        if clause.parent is select:
            return True
    return False


def _is_in_a_value(query: exp.Expr) -> bool:
    return isinstance(query.find_ancestor(exp.From, exp.Join, exp.CTE, exp.Select), exp.Select)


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
    by_value = (n for n, each in outputs if _is_same(each.unalias(), key.unalias()))
    return by_name[0] if by_name else next(by_value, None)


def _is_same(output: exp.Expr, key: exp.Expr) -> bool:
    """Returns whether the output holds the key, perhaps rounded."""
    output = output.this if isinstance(output, exp.Round) and not isinstance(key, exp.Round) else output
    if isinstance(output, exp.Column) and isinstance(key, exp.Column):
        return output.name.lower() == key.name.lower() and stored(output) == stored(key)
    return output.sql().lower() == key.sql().lower()
