"""The dialect of MySQL and MariaDB."""

from types import MappingProxyType

from sqlglot import Generator, exp

from agent_core.dialects.base import (
    MAX_LIMIT,
    SESSION_WORDS,
    Dialect,
    DottedCalls,
    read_function_list,
)
from agent_core.dialects.syntax import print_regexp_operator
from agent_core.types.catalog import Source, Table

_PERIOD_STARTS = {
    "day": "DATE({0})",
    "week": "DATE({0}) - INTERVAL WEEKDAY({0}) DAY",
    "month": "DATE({0}) - INTERVAL (DAYOFMONTH({0}) - 1) DAY",
    "quarter": "MAKEDATE(YEAR({0}), 1) + INTERVAL (QUARTER({0}) - 1) QUARTER",
    "year": "MAKEDATE(YEAR({0}), 1)",
}


def _is_row_call(values: list[exp.Expr]) -> bool:
    return len(values) == 1 and isinstance(values[0], exp.Anonymous) and values[0].name.upper() == "ROW"


def _print_values(generator: Generator, node: exp.Values) -> str:
    """Prints `VALUES ROW(…)` without the extra brackets that sqlglot would add."""
    rows = [row.expressions[0] if _is_row_call(row.expressions) else row for row in node.expressions]
    values = f"VALUES {', '.join(map(generator.sql, rows))}"
    return f"({values}) AS {generator.sql(node, 'alias')}" if node.alias else values


def _print_hex(generator: Generator, node: exp.HexString) -> str:
    """Prints `0x04`, which MariaDB also reads as a number. It reads `x'04'` only as a string."""
    return f"0x{node.this}" if node.this else "x''"


class MySQL(Dialect):
    name = "mysql"
    aliases = ("mariadb",)

    allowed_functions = read_function_list("mysql")
    session_words = SESSION_WORDS
    hidden_columns = None
    row_id_columns = ()
    dotted_calls = DottedCalls.NONE
    executable_comments = ("!", "M!", "+")
    quoted_names_are_case_sensitive = False
    quoted_calls_are_user_functions = True
    ctes_see_later_ctes = False
    in_can_name_table = False
    cast_can_name_table = True

    dummy_table = "dual"
    text_comparison_ignores_case = True
    has_boolean_type = False
    quote_mark = "`"

    keyword_calls = frozenset(
        {"CHAR", "CONVERT", "GROUP_CONCAT", "JSON_TABLE", "JSON_VALUE", "MATCH", "SUBSTR"}
    )
    printers = MappingProxyType(
        {exp.RegexpLike: print_regexp_operator, exp.Values: _print_values, exp.HexString: _print_hex}
    )

    def fence(self, select: exp.Select) -> None:
        select.limit(MAX_LIMIT, copy=False).offset(0, copy=False)

    def view_search_path(self, view: Table, source: Source) -> list[str]:
        return [view.schema]

    def period_start(self, moment: str, grain: str, *, is_text: bool = False) -> str:
        return _PERIOD_STARTS[grain].format(moment)
