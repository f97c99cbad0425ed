"""DuckDB's dialect, which is also that of CSV and Parquet files."""

from types import MappingProxyType

from sqlglot import Generator, exp

from agent_core.dialects.base import (
    MAX_LIMIT,
    SESSION_WORDS,
    Dialect,
    DottedCalls,
    read_function_list,
)
from agent_core.dialects.dates import translate_pattern
from agent_core.dialects.syntax import ExactIntervalParser
from agent_core.types.catalog import Source, Table

_DATE_FIELDS = {"yyyy": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d"}


class _Parser(ExactIntervalParser):
    def _parse_star_ops(self) -> exp.Expr | None:
        """Parses `*COLUMNS(…)` as UNPACK, because sqlglot would drop the star."""
        node = super()._parse_star_ops()
        return exp.Anonymous(this="UNPACK", expressions=[node]) if isinstance(node, exp.Anonymous) else node


def _print_summarize(generator: Generator, node: exp.Summarize) -> str:
    """Prints SUMMARIZE of a query, never of a bare table, whose name couldn't take an alias there."""
    subject = generator.sql(node, "this")
    if isinstance(node.this, exp.Table | exp.Subquery):
        return f"SUMMARIZE FROM {subject}"
    return f"SUMMARIZE {subject}"


class DuckDB(Dialect):
    name = "duckdb"

    allowed_functions = read_function_list("duckdb")
    session_words = SESSION_WORDS
    hidden_columns = None
    row_id_columns = ()
    dotted_calls = DottedCalls.METHOD_SYNTAX
    executable_comments = ()
    quoted_names_are_case_sensitive = False
    quoted_calls_are_user_functions = False
    ctes_see_later_ctes = False
    in_can_name_table = False
    cast_can_name_table = True

    runs_on_duckdb = True
    metricflow_engine = "DUCKDB"

    parser_mixin = _Parser
    printers = MappingProxyType({exp.Join: Generator.join_sql, exp.Summarize: _print_summarize})

    def fence(self, select: exp.Select) -> None:
        select.limit(MAX_LIMIT, copy=False).offset(0, copy=False)

    def view_search_path(self, view: Table, source: Source) -> list[str]:
        return [view.schema, source.default_schema]

    def _instant_of_text(self, text: str) -> str:
        """Adds seconds and drops a space before the offset, as the cast needs."""
        tidy = rf"REGEXP_REPLACE(REGEXP_REPLACE({text}, ' ([-+Z])', '\1'), '^(.{{11}}\d+:\d\d)([^:])', '\1:00\2')"
        return super()._instant_of_text(tidy)

    def _parse_date(self, text: str, pattern: str) -> str:
        return f"CAST(STRPTIME({text}, '{translate_pattern(pattern, _DATE_FIELDS)}') AS DATE)"
