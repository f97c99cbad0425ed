"""Accepts only a single read-only query, made of allowed node types and allowed functions."""

from collections.abc import Callable, Collection
from functools import cache
from importlib.resources import files
from typing import Any

from sqlglot import exp

from agent_core.common.errors import Refused
from agent_core.dialects import Dialect, DottedCalls, get_dialect
from agent_core.sql import verbatim
from agent_core.sql.bare_text import check_bare_text

MAX_DEPTH = 400
MAX_GENERATED_LENGTH = 1_000_000

_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values, exp.Pivot, exp.Summarize)
_ROW_GENERATORS = {
    *("generate_series", "range", "unnest", "generate_subscripts", "json_each", "json_tree"),
    *("jsonb_each", "jsonb_each_text", "json_array_elements", "json_array_elements_text", "json_object_keys"),
    *("jsonb_array_elements", "jsonb_array_elements_text", "jsonb_object_keys", "jsonb_path_query"),
    *("json_to_record", "json_to_recordset", "jsonb_to_record", "jsonb_to_recordset", "regexp_matches"),
    *("json_each_text", "regexp_split_to_table", "string_to_table"),
}
# These take the name of another function as text.
_DISPATCHERS = {"list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate"}
# These build a value whose length is given by an argument.
_SIZED_FUNCTIONS = {"repeat", "replicate", "lpad", "rpad", "space", "list_resize"}
_PLAIN_TYPES = {'"char"', "cidr", "citext", "jsonpath", "macaddr", "tsquery", "tsvector", "varbit"}
_READ_ONLY = "Only one read-only SELECT statement can run"
_REASONS: dict[type[exp.Expr], str] = {
    exp.Into: f"{_READ_ONLY}, and INTO writes.",
    exp.Lock: "A query may not lock rows. Remove FOR UPDATE or FOR SHARE.",
    exp.Hint: "Optimizer hints aren't allowed. Remove the hint.",
    exp.Parameter: "Variables and parameters aren't allowed. Write the value out.",
    exp.Placeholder: "Variables and parameters aren't allowed. Write the value out.",
    exp.SessionParameter: "A query may not read the server's settings.",
}


def parse_query(sql: str, dialect: str, extra_functions: Collection[str] = ()) -> exp.Expr:
    """Parses one statement and returns its tree. Raises `Refused` if it could do more than read the tables it names."""
    statements = verbatim.parse(sql, dialect)
    if len(statements) != 1:
        raise Refused(f"{_READ_ONLY}; this text holds {len(statements)}.")
    check_query(statements[0], dialect, extra_functions)
    return statements[0]


def check_query(tree: exp.Expr, dialect_name: str, extra_functions: Collection[str] = ()) -> None:
    """Raises `Refused` unless the tree is a query made of allowed node types and functions."""
    dialect = get_dialect(dialect_name)
    if not isinstance(tree, _QUERIES):
        raise Refused(f"{_READ_ONLY}. genbi never changes data or settings.")
    kinds = _allowed_node_types()
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise Refused(f"The query is nested more than {MAX_DEPTH} levels deep. Simplify it.")
        if type(node).__name__ not in kinds:
            raise Refused(_refusal_reason(node))
        check_bare_text(node)
        if isinstance(node, exp.Anonymous):
            _check_call(node, dialect, extra_functions)
        elif check := _CHECKS.get(type(node)):
            check(node, dialect)
        # A long chain of AND, OR or UNION parses as a deep tree, but doesn't count as nesting.
        for child in node.iter_expressions():
            pending.append((child, depth if type(child) is type(node) else depth + 1))


def _check_call(call: exp.Anonymous, dialect: Dialect, own: Collection[str]) -> None:
    ordinary = dialect.allowed_functions
    name, parent = call.name.lower(), call.parent
    qualifier = _qualifier(call)
    if ".".join(filter(None, (qualifier, name))) in own:
        return
    is_source = isinstance(parent, exp.Table | exp.Lateral) and call.arg_key == "this"
    if is_source and not (qualifier in ("", "pg_catalog") and _generates_rows(call)):
        raise Refused(f"{name}() can't be used as a table. Read only the tables of the schema.")
    if qualifier not in ("", "pg_catalog") and dialect.dotted_calls is not DottedCalls.METHOD_SYNTAX:
        raise Refused(f"{qualifier}.{name}() isn't an allowed function. Use the built-in ones, unqualified.")
    is_user_function = dialect.quoted_calls_are_user_functions and not isinstance(call.this, str)
    if (name not in ordinary and not is_source) or is_user_function:
        raise Refused(f"{name}() isn't an allowed function in this dialect. Use another built-in one.")
    _check_arguments(call, name, qualifier, ordinary)


def _generates_rows(call: exp.Anonymous) -> bool:
    if call.name.lower() == "table":  # Trino's TABLE(sequence(…))
        inner = call.expressions
        return len(inner) == 1 and isinstance(inner[0], exp.Anonymous) and inner[0].name.lower() == "sequence"
    return call.name.lower() in _ROW_GENERATORS


def _check_arguments(call: exp.Anonymous, name: str, qualifier: str, ordinary: Collection[str]) -> None:
    if name in _SIZED_FUNCTIONS:
        position = 0 if qualifier or name == "space" else 1  # a method call's receiver is its first argument
        size = call.expressions[position].unnest() if position < len(call.expressions) else None
        if isinstance(size, exp.Cast):
            size = size.this
        if size and size.is_number and size.to_py() > MAX_GENERATED_LENGTH:
            raise Refused(f"{name}() would make a value of more than {MAX_GENERATED_LENGTH:,} characters.")
    if name in _DISPATCHERS:
        position = 0 if qualifier else 1
        called = call.expressions[position] if position < len(call.expressions) else None
        if not (called and called.is_string and called.name.lower() in ordinary):
            raise Refused(f"{name}() must name an ordinary aggregate function in quotes.")


def _qualifier(call: exp.Anonymous) -> str:
    parent = call.parent
    if isinstance(parent, exp.Dot) and call.arg_key == "expression":
        return (
            ".".join(part.name for part in parent.this.find_all(exp.Identifier, bfs=False)).lower() or "(…)"
        )
    if isinstance(parent, exp.Table) and call.arg_key == "this":
        return ".".join(filter(None, (parent.catalog, parent.db))).lower()
    return ""


def _check_column(column: exp.Column, dialect: Dialect) -> None:
    name = column.name.lower()
    if name in dialect.session_words and not column.table and not column.this.args.get("quoted"):
        raise Refused(f"{name} tells of the session and can't be read. If it is a column, put it in quotes.")


def _check_identifier(identifier: exp.Identifier, dialect: Dialect) -> None:
    if dialect.hidden_columns and dialect.hidden_columns.fullmatch(identifier.name):
        raise Refused(f"The hidden column {identifier.name} describes storage, not data, and can't be read.")


def _check_select(select: exp.Select, dialect: Dialect) -> None:
    if not select.expressions and not (select.args.get("from_") and select.parent):  # EXISTS (SELECT FROM …)
        raise Refused("The SELECT names no column.")


def _check_summary(summary: exp.Summarize, dialect: Dialect) -> None:
    if not isinstance(summary.this, exp.Table | exp.Query):  # a string would name a file
        raise Refused("Read only the tables of the schema, by their names.")


def _check_lateral(lateral: exp.Lateral, dialect: Dialect) -> None:
    # A bare name would bypass the access rules.
    if lateral.this.find(exp.Query, exp.Values, exp.Func, exp.Table) is None:
        raise Refused("LATERAL takes a subquery or a function. Join a table without it.")


def _check_in(test: exp.In, dialect: Dialect) -> None:
    if dialect.in_can_name_table and test.args.get("field"):
        raise Refused("Put brackets after IN, around a list or a SELECT.")


def _check_type(kind: exp.DataType, dialect: Dialect) -> None:
    # A table is also a row type, and a cast to it would reveal its columns.
    if (
        kind.this == exp.DType.USERDEFINED
        and (name := kind.sql().lower()) not in _PLAIN_TYPES
        and dialect.cast_can_name_table
    ):
        raise Refused(f"A cast to `{name}` isn't allowed. Use a built-in type, or compare with text.")


_CHECKS: dict[type[exp.Expr], Callable[[Any, Dialect], None]] = {
    exp.Column: _check_column,
    exp.Identifier: _check_identifier,
    exp.Select: _check_select,
    exp.Summarize: _check_summary,
    exp.Lateral: _check_lateral,
    exp.In: _check_in,
    exp.DataType: _check_type,
}


def _refusal_reason(node: exp.Expr) -> str:
    if isinstance(node, exp.DML | exp.DDL | exp.Command):
        return f"{_READ_ONLY}. genbi never changes data or settings."
    return _REASONS.get(
        type(node), f"The query uses {type(node).__name__}, which isn't allowed. Use plain SQL."
    )


@cache
def _allowed_node_types() -> frozenset[str]:
    lines = (files(__package__) / "allowed_nodes.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines for word in line.partition("#")[0].split())
