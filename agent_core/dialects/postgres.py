"""PostgreSQL's dialect."""

from sqlglot import exp

from agent_core.dialects.base import SESSION_WORDS, Dialect, DottedCalls, read_function_list
from agent_core.dialects.syntax import ExactIntervalParser
from agent_core.types.catalog import Source, Table


class Postgres(Dialect):
    name = "postgres"
    aliases = ("postgresql",)

    allowed_functions = read_function_list("postgres")
    session_words = SESSION_WORDS | {"user"}
    hidden_columns = None
    row_id_columns = ()
    dotted_calls = DottedCalls.FIELD_SYNTAX
    executable_comments = ()
    quoted_names_are_case_sensitive = True
    quoted_calls_are_user_functions = False
    ctes_see_later_ctes = False
    in_can_name_table = False
    cast_can_name_table = True

    can_sample_subquery = False
    division_truncates_integers = True
    metricflow_engine = "POSTGRES"

    parser_mixin = ExactIntervalParser
    keyword_calls = frozenset({"JSON_VALUE"})
    interval_unit_can_move_into_string = False

    def fence(self, select: exp.Select) -> None:
        select.offset(0, copy=False)

    def view_search_path(self, view: Table, source: Source) -> list[str]:
        """Returns the default schema, as the server prints a definition relative to our session."""
        return [source.default_schema]
