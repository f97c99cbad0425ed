"""Lets through one query made only of known node kinds and ordinary functions."""

from collections.abc import Callable, Collection
from functools import cache
from importlib.resources import files
from typing import Any

from sqlglot import exp

from agent_core.errors import Refused
from agent_core.sql import verbatim

MAX_DEPTH = 400

_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values, exp.Pivot, exp.Summarize)
_ROW_GENERATORS = {
    *(
        "generate_series",
        "range",
        "unnest",
        "generate_subscripts",
        "json_each",
        "json_tree",
        "json_each_text",
    ),
    *("jsonb_each", "jsonb_each_text", "json_array_elements", "json_array_elements_text", "json_object_keys"),
    *("jsonb_array_elements", "jsonb_array_elements_text", "jsonb_object_keys", "jsonb_path_query"),
    *("json_to_record", "json_to_recordset", "jsonb_to_record", "jsonb_to_recordset", "regexp_matches"),
    *("regexp_split_to_table", "string_to_table"),
}
# These take the name of another function as text.
_DISPATCHERS = {"list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate"}
_PLAIN_TYPES = {"cidr", "citext", "jsonpath", "macaddr", "tsquery", "tsvector", "varbit"}
_READ_ONLY = "Only one read-only SELECT statement can run"
_REASONS: dict[type[exp.Expr], str] = {
    exp.Into: f"{_READ_ONLY}, and INTO writes.",
    exp.Lock: "A query may not lock rows. Remove FOR UPDATE or FOR SHARE.",
    exp.Hint: "Optimizer hints aren't allowed. Remove the hint.",
    exp.Parameter: "Variables and parameters aren't allowed. Write the value out.",
    exp.Placeholder: "Variables and parameters aren't allowed. Write the value out.",
    exp.SessionParameter: "A query may not read the server's settings.",
}


def parse_query(sql: str, dialect: str, own_functions: Collection[str] = ()) -> exp.Expr:
    """The statement's tree, if it can do nothing but read the tables that it names."""
    statements = verbatim.parse(sql, dialect)
    if len(statements) != 1:
        raise Refused(f"{_READ_ONLY}; this text holds {len(statements)}.")
    check_query(statements[0], dialect, own_functions)
    return statements[0]


def check_query(tree: exp.Expr, dialect: str, own_functions: Collection[str] = ()) -> None:
    if not isinstance(tree, _QUERIES):
        raise Refused(f"{_READ_ONLY}. genbi never changes data or settings.")
    kinds = _node_kinds()
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise Refused(f"The query is nested more than {MAX_DEPTH} levels deep. Simplify it.")
        if type(node).__name__ not in kinds:
            raise Refused(_reason(node))
        if isinstance(node, exp.Anonymous):
            _check_call(node, dialect, own_functions)
        elif check := _CHECKS.get(type(node)):
            check(node, dialect)
        # A long chain of AND, OR or UNION is a list to its writer, though it is a deep tree.
        pending += [(child, depth + (type(child) is not type(node))) for child in node.iter_expressions()]


def _check_call(call: exp.Anonymous, dialect: str, own: Collection[str]) -> None:
    ordinary = ordinary_functions(dialect)
    name, parent = call.name.lower(), call.parent
    qualifier = _qualifier(call)
    if ".".join(filter(None, (qualifier, name))) in own:
        return
    is_source = isinstance(parent, exp.Table | exp.Lateral) and call.arg_key == "this"
    if is_source and (qualifier or name not in _ROW_GENERATORS):
        raise Refused(f"{name}() can't be used as a table. Read only the tables of the schema.")
    if qualifier not in ("", "pg_catalog") and dialect != "duckdb":  # where `name.upper()` is a method call
        raise Refused(f"{qualifier}.{name}() isn't an allowed function. Use the built-in ones, unqualified.")
    if name not in ordinary and not is_source:
        raise Refused(f"{name}() isn't an allowed function in this dialect. Use another built-in one.")
    if name in _DISPATCHERS:
        called = next(iter(call.expressions[0 if qualifier else 1 :]), None)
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


def _check_column(column: exp.Column, dialect: str) -> None:
    name = column.name.lower()
    if name.startswith("$") and verbatim.family(dialect) == "trino":
        raise Refused(f"The hidden column {name} describes storage, not data, and can't be read.")


def _check_in(test: exp.In, dialect: str) -> None:
    if dialect == "sqlite" and test.args.get("field"):  # `x IN name` reads the table of that name
        raise Refused("Put brackets after IN, around a list or a SELECT.")


def _check_type(kind: exp.DataType, dialect: str) -> None:
    # A table is a type too, and a cast to it would show its columns.
    if (
        kind.this == exp.DType.USERDEFINED
        and (name := kind.sql().lower()) not in _PLAIN_TYPES
        and dialect != "sqlite"
    ):
        raise Refused(f"A cast to `{name}` isn't allowed. Use a built-in type, or compare with text.")


_CHECKS: dict[type[exp.Expr], Callable[[Any, str], None]] = {
    exp.Column: _check_column,
    exp.In: _check_in,
    exp.DataType: _check_type,
}


def _reason(node: exp.Expr) -> str:
    if isinstance(node, exp.DML | exp.DDL | exp.Command):
        return f"{_READ_ONLY}. genbi never changes data or settings."
    return _REASONS.get(
        type(node), f"The query uses {type(node).__name__}, which isn't allowed. Use plain SQL."
    )


@cache
def _node_kinds() -> frozenset[str]:
    return _listed("nodes")


@cache
def ordinary_functions(dialect: str) -> frozenset[str]:
    return _listed("common") | _listed(verbatim.family(dialect))


def _listed(name: str) -> frozenset[str]:
    lines = (files(__package__) / "allowed" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines for word in line.partition("#")[0].split())
