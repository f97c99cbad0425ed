"""Parser mixins and printers that several dialects share."""

from collections.abc import Callable
from typing import Any

from sqlglot import Generator, Parser, TokenType, exp

Printer = Callable[[Generator, Any], str]

_MAX_BACKTRACKED_TOKENS = 20_000


def print_regexp_operator(generator: Generator, node: exp.RegexpLike) -> str:
    return generator.binary(node, "REGEXP")


class BoundedParser(Parser):
    """The base of every dialect's parser mixin."""

    _backtracked = 0

    def _retreat(self, index: int) -> None:
        """Limits backtracking, which doubles at each level of some nested expressions."""
        if index == self._index:
            return
        self._backtracked += self._index - index
        if self._backtracked > _MAX_BACKTRACKED_TOKENS + len(self._tokens):
            raise RecursionError
        super()._retreat(index)

    def _parse_simplified_pivot(self, is_unpivot: bool | None = None) -> Any:
        """Accepts ORDER BY and LIMIT after a PIVOT statement, as DuckDB does."""
        pivot = super()._parse_simplified_pivot(is_unpivot)
        if not self._match_set((TokenType.ORDER_BY, TokenType.LIMIT), advance=False):
            return pivot
        return self._parse_query_modifiers(exp.select("*").from_(exp.Subquery(this=pivot), copy=False))


class ExactIntervalParser(BoundedParser):
    def _parse_interval_span(self, this: exp.Expr, parse_function_unit: bool = True) -> exp.Interval:
        """Keeps an interval's unit inside its quotes: `'1.5 day'` is 36 hours, but `'1.5' day` is 24."""
        if this.is_string and exp.INTERVAL_STRING_RE.fullmatch(this.name):
            return exp.Interval(this=this)
        return super()._parse_interval_span(this, parse_function_unit)
