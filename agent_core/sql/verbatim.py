"""Parses and regenerates SQL without translating it.

sqlglot is a transpiler: even within one dialect it renames functions, rewrites format strings and emulates
clauses, which can change a result. Here a function call stays a name with arguments, so the name that the
guard checks is the name that runs.
"""

import logging
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from sqlglot import Dialect, ErrorLevel, Generator, Parser, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from agent_core.common.errors import ConfigError, Refused

DIALECTS = ("athena", "duckdb", "mysql", "postgres", "redshift", "sqlite", "trino")

# Calls with keywords between their arguments, which need a parser of their own.
_KEYWORD_CALLS = {"CAST", "TRY_CAST", "EXTRACT", "SUBSTRING", "TRIM", "POSITION", "OVERLAY"}
_MORE_KEYWORD_CALLS = {
    "mysql": {"CHAR", "CONVERT", "GROUP_CONCAT", "JSON_TABLE", "JSON_VALUE", "MATCH", "SUBSTR"},
    "postgres": {"JSON_VALUE"},
    "redshift": {"CONVERT", "LISTAGG"},
    "trino": {"JSON_OBJECT", "JSON_QUERY", "JSON_VALUE", "LISTAGG"},
}

_UNSENDABLE = re.compile(r"[\x00\ud800-\udfff]")
_TOO_DEEP = "The query is nested too deeply. Flatten it with WITH."
_MOST_TOKENS_REREAD = 20_000

Printer = Callable[[Generator, Any], str]


def _infix(operator: str) -> Printer:
    return lambda generator, node: generator.binary(node, operator)


def _suffix(words: str) -> Printer:
    return lambda generator, node: f"{generator.sql(node, 'this')} {words}"


def _negation(generator: Generator, node: exp.Not) -> str:
    """`x IS NOT NULL` and `x NOT IN` as people write them. A leading NOT would bind differently."""
    inner = node.this
    if isinstance(inner, exp.Is) and not inner.args.get("negate"):
        return f"{generator.sql(inner, 'this')} IS NOT {generator.sql(inner, 'expression')}"
    if isinstance(inner, exp.In | exp.Between):
        subject, whole = generator.sql(inner, "this"), generator.sql(inner)
        if whole.startswith(f"{subject} "):
            return f"{subject} NOT{whole.removeprefix(subject)}"
    return generator.not_sql(node)


def _approximate(parser: Parser) -> exp.Expr | None:
    """Redshift's APPROXIMATE before an aggregate. Without one, the word is a column's name."""
    start = parser._index - 1
    if call := parser._parse_function():
        return exp.ApproxDistinct(this=call)
    parser._retreat(start)
    return None


def _decimal_literal(parser: Parser, text: exp.Expr, kind: exp.DataType) -> exp.Expr:
    """Trino's DECIMAL '1.5' keeps its scale, where a cast to DECIMAL would round it."""
    return exp.cast(
        text, f"DECIMAL({max(1, sum(map(str.isdigit, text.name)))}, {len(text.name.partition('.')[2])})"
    )


def _summary(generator: Generator, node: exp.Summarize) -> str:
    """Always of a query, because a table's name can't take an alias here."""
    subject = generator.sql(node, "this")
    return f"SUMMARIZE {'FROM ' * isinstance(node.this, exp.Table | exp.Subquery)}{subject}"


def _is_row_call(values: list[exp.Expr]) -> bool:
    return len(values) == 1 and isinstance(values[0], exp.Anonymous) and values[0].name.upper() == "ROW"


def _rows(generator: Generator, node: exp.Values) -> str:
    """MySQL's VALUES ROW(…), which takes no more brackets."""
    rows = [row.expressions[0] if _is_row_call(row.expressions) else row for row in node.expressions]
    values = f"VALUES {', '.join(map(generator.sql, rows))}"
    return f"({values}) AS {generator.sql(node, 'alias')}" if node.alias else values


class _Parsing(Parser):
    _reread = 0

    def _retreat(self, index: int) -> None:
        """The parser tries readings in turn, and for some nestings their number doubles at each level."""
        if index == self._index:
            return
        self._reread += self._index - index
        if self._reread > _MOST_TOKENS_REREAD + len(self._tokens):
            raise RecursionError
        super()._retreat(index)

    def _parse_simplified_pivot(self, is_unpivot: bool | None = None) -> Any:
        """DuckDB lets ORDER BY and LIMIT follow."""
        pivot = super()._parse_simplified_pivot(is_unpivot)
        if not self._match_set((TokenType.ORDER_BY, TokenType.LIMIT), advance=False):
            return pivot
        return self._parse_query_modifiers(exp.select("*").from_(exp.Subquery(this=pivot), copy=False))


class _PostgresParsing(_Parsing):
    def _parse_interval_span(self, this: exp.Expr, parse_function_unit: bool = True) -> exp.Interval:
        """A unit stays on its side of the quote: `'1.5 day'` is 36 hours, but `'1.5' day` is 24."""
        if this.is_string and exp.INTERVAL_STRING_RE.fullmatch(this.name):
            return exp.Interval(this=this)
        return super()._parse_interval_span(this, parse_function_unit)


class _DuckDBParsing(_PostgresParsing):
    def _parse_star_ops(self) -> exp.Expr | None:
        """sqlglot would drop the star of `*COLUMNS(…)`."""
        node = super()._parse_star_ops()
        return exp.Anonymous(this="UNPACK", expressions=[node]) if isinstance(node, exp.Anonymous) else node


class _SQLiteParsing(_Parsing):
    def _parse_join(self, *args: Any, **options: Any) -> exp.Join | None:
        """A comma can take ON. A plain JOIN means the same."""
        join = super()._parse_join(*args, **options)
        if join and list(join.args) == ["this"] and self._match(TokenType.ON):
            join.set("on", self._parse_disjunction())
        return join


_PARSERS: dict[str, type[_Parsing]] = {
    "duckdb": _DuckDBParsing,
    "postgres": _PostgresParsing,
    "sqlite": _SQLiteParsing,
}
_AS_WRITTEN: dict[type[exp.Expr], Printer] = {
    exp.Extract: lambda generator, node: (
        f"EXTRACT({generator.sql(node, 'this')} FROM {generator.sql(node, 'expression')})"
    ),
    exp.Select: Generator.select_sql,
    exp.Filter: Generator.filter_sql,
    exp.WithinGroup: Generator.withingroup_sql,
    exp.IgnoreNulls: _suffix("IGNORE NULLS"),
    exp.RespectNulls: _suffix("RESPECT NULLS"),
    exp.Not: _negation,
}
_MORE_AS_WRITTEN: dict[str, dict[type[exp.Expr], Printer]] = {
    "duckdb": {exp.Join: Generator.join_sql, exp.Summarize: _summary},
    "redshift": {exp.ApproxDistinct: lambda generator, node: f"APPROXIMATE {generator.sql(node, 'this')}"},
    "mysql": {
        exp.RegexpLike: _infix("REGEXP"),
        exp.Values: _rows,
        # To MariaDB, x'04' is only a string, while 0x04 is a number too.
        exp.HexString: lambda _, node: f"0x{node.this}" if node.this else "x''",
    },
    "sqlite": {exp.RegexpLike: _infix("REGEXP"), exp.Cast: Generator.cast_sql},
}
_BARE_WORDS = {"dual", "utc_date", "utc_time", "utc_timestamp"}  # quoted, MySQL would take them for names
_JSON_WRAPPERS = [
    f"{when} {what}".split()
    for when in ("", "CONDITIONAL", "UNCONDITIONAL")
    for what in ("WRAPPER", "ARRAY WRAPPER")
]
_TYPE_LITERALS = {"trino": {exp.DType.DECIMAL: _decimal_literal}}
_TYPE_NAMES = {"sqlite": {exp.DType.DECIMAL: "NUMERIC", exp.DType.BOOLEAN: "BOOLEAN"}}

# It warns of each statement that it can't parse; we refuse those with a message of our own.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def dialect_named(name: str) -> str:
    dialect = {"postgresql": "postgres", "mariadb": "mysql"}.get(name.lower(), name.lower())
    if dialect not in DIALECTS:
        raise ConfigError(f"`{name}` isn't a dialect. Use one of: {', '.join(DIALECTS)}.")
    return dialect


def family(dialect: str) -> str:
    """Athena's queries are Trino's. Its own sqlglot dialect also takes Hive's quoting, which queries don't."""
    return "trino" if dialect == "athena" else dialect


def parse(sql: str, dialect: str) -> list[exp.Expr]:
    """Each statement in the text."""
    grammar, parser, _ = _tools(family(dialect))
    if _UNSENDABLE.search(sql):
        raise Refused("The statement holds a NUL or a broken character. Remove it.")
    try:
        tokens = grammar.tokenize(sql)
        if dialect == "mysql" and any(
            text.startswith(("!", "M!", "+")) for each in tokens for text in each.comments
        ):
            raise Refused("MySQL runs what stands in /*! */ and /*+ */ comments. Remove the comment.")
        statements = parser(dialect=grammar).parse(tokens, sql)
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            raise Refused(_TOO_DEEP) from None
        detail = error.errors[0] if error.errors else {}
        near = f" near `{detail.get('highlight')}` on line {detail.get('line')}" if detail else ""
        raise Refused(f"This isn't valid {dialect} SQL{near}. Send one SELECT statement.") from error
    except RecursionError as error:
        raise Refused(_TOO_DEEP) from error
    except (SqlglotError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refused(f"This isn't valid {dialect} SQL. Check its quotes, comments and brackets.") from error
    return [node for node in statements if node and not isinstance(node, exp.Semicolon)]


def generate(tree: exp.Expr, dialect: str, *, pretty: bool = False, copy: bool = True) -> str:
    """SQL without comments, since MySQL runs some of those. Without `copy`, the tree may be spoilt."""
    grammar, _, generator = _tools(family(dialect))
    try:
        printer = generator(
            dialect=grammar,
            comments=False,
            pretty=pretty,
            normalize_functions=False,
            unsupported_level=ErrorLevel.RAISE,
        )
        # Redshift would get \', which ends the string on a server that takes backslashes as they are.
        printer._escaped_quote_end = "''"
        return printer.generate(tree, copy=copy)
    except RecursionError as error:
        raise Refused(_TOO_DEEP) from error
    except (SqlglotError, ValueError) as error:
        raise Refused(f"The query uses something that {dialect} doesn't support: {error}") from error


def normal_name(identifier: exp.Expr, dialect: str) -> str:
    """The name as the engine compares it."""
    return (
        identifier.name
        if dialect == "postgres" and identifier.args.get("quoted")
        else identifier.name.lower()
    )


@cache
def _tools(dialect: str) -> tuple[Dialect, type[Parser], type[Generator]]:
    grammar = Dialect.get_or_raise(dialect)
    grammar.to_json_path = lambda path: path  # type: ignore[method-assign]
    parser, generator = grammar.parser_class, grammar.generator_class
    keyword_calls = _KEYWORD_CALLS | _MORE_KEYWORD_CALLS.get(dialect, set())
    parsing = {
        "FUNCTIONS": {
            name: parser.FUNCTIONS[name] for name in ("ARRAY", "UNNEST") if name in parser.FUNCTIONS
        },
        "FUNCTION_PARSERS": {
            name: call for name, call in parser.FUNCTION_PARSERS.items() if name in keyword_calls
        },
        "NO_PAREN_FUNCTION_PARSERS": {
            name: _approximate if name == "APPROXIMATE" else call
            for name, call in parser.NO_PAREN_FUNCTION_PARSERS.items()
            if name != "IF"
        },
        "EXTRACT_FUNCTIONS": {},
        "JSON_QUERY_OPTIONS": dict.fromkeys(("WITH", "WITHOUT"), _JSON_WRAPPERS),
        "TYPE_LITERAL_PARSERS": parser.TYPE_LITERAL_PARSERS | _TYPE_LITERALS.get(dialect, {}),
        "JOINS_HAVE_EQUAL_PRECEDENCE": False,  # or a comma becomes CROSS JOIN, which fixes SQLite's join order
    }
    printers = _AS_WRITTEN | _MORE_AS_WRITTEN.get(dialect, {})
    generating = {
        "TRANSFORMS": generator.TRANSFORMS | printers,
        "TYPE_MAPPING": generator.TYPE_MAPPING | _TYPE_NAMES.get(dialect, {}),
        "MULTI_ARG_DISTINCT": True,
        "SINGLE_STRING_INTERVAL": generator.SINGLE_STRING_INTERVAL and dialect != "postgres",
        "RESERVED_KEYWORDS": generator.RESERVED_KEYWORDS - _BARE_WORDS,
    }
    parsers = (_PARSERS.get(dialect, _Parsing), parser)
    return grammar, type("Verbatim", parsers, parsing), type("Verbatim", (generator,), generating)
