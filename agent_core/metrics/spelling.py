"""How each dialect writes a name, a day and the start of a period."""

import re

from sqlglot import Dialect, exp

from agent_core.sql.verbatim import family
from agent_core.types.catalog import Catalog, Table

_PERIOD_STARTS = {
    "sqlite": {
        "day": "date({0})",
        "week": "date({0}, '-6 days', 'weekday 1')",
        "month": "date({0}, 'start of month')",
        "quarter": "date({0}, 'start of month', ((1 - strftime('%m', {0})) % 3) || ' months')",
        "year": "date({0}, 'start of year')",
    },
    "mysql": {
        "day": "DATE({0})",
        "week": "DATE({0}) - INTERVAL WEEKDAY({0}) DAY",
        "month": "DATE({0}) - INTERVAL (DAYOFMONTH({0}) - 1) DAY",
        "quarter": "MAKEDATE(YEAR({0}), 1) + INTERVAL (QUARTER({0}) - 1) QUARTER",
        "year": "MAKEDATE(YEAR({0}), 1)",
    },
}
_SAFE_KEYWORDS = {"DATE", "YEAR", "TEXT"}
_RESERVED = {"USER", "GROUP", "ORDER", "CHECK", "COLUMN", "TO", "PRIMARY", "FOREIGN"}


def identifier(name: str, dialect: str) -> exp.Identifier:
    """Quoted only where it has to be."""
    known = Dialect.get_or_raise(family(dialect))
    word = name.upper()
    reserved = word in _RESERVED or name.lower() in known.generator_class.RESERVED_KEYWORDS
    reserved |= word in known.tokenizer_class.KEYWORDS and word not in _SAFE_KEYWORDS
    plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) and (dialect != "postgres" or name.islower())
    return exp.Identifier(this=name, quoted=reserved or not plain)


def table_node(table: Table, catalog: Catalog, dialect: str) -> exp.Table:
    short = catalog.short_name(table).removesuffix(table.name).split(".")[:-1]
    parts = [identifier(part, dialect) for part in (table.name, *reversed(short))]
    return exp.Table(**dict(zip(("this", "db", "catalog"), parts, strict=False)))


def shifted_on_sqlite(day: str, count: int, unit: str) -> str:
    """A month before 31 March is February's last day. SQLite can be told so only from version 3.46."""
    if unit in ("day", "week"):
        return f"date({day}, '{count * (7 if unit == 'week' else 1)} days')"
    months = count * (12 if unit == "year" else 1)
    return (
        f"MIN(date({day}, '{months} months'), date({day}, 'start of month', '{months + 1} months', '-1 day'))"
    )


def holds_text(kind: str, dialect: str) -> bool:
    """Whether a time column of this type is compared with text rather than with a date."""
    return dialect == "sqlite" or bool(re.search("char|text|string", kind, re.IGNORECASE))


def period_start(column: str, grain: str, dialect: str, *, is_text: bool = False) -> str:
    """Weeks start on Monday."""
    if dialect in _PERIOD_STARTS:
        return _PERIOD_STARTS[dialect][grain].format(column)
    moment = f"CAST(SUBSTR({column}, 1, 10) AS DATE)" if is_text else column
    return f"CAST(DATE_TRUNC('{grain}', {moment}) AS DATE)"
