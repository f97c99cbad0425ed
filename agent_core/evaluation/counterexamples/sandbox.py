"""An in-memory database that can reach no file and stops at a deadline.

SQLite's queries run on SQLite and DuckDB's on DuckDB. Other dialects are translated for DuckDB.
"""

import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from zoneinfo import ZoneInfo

import sqlglot
from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError

from agent_core.common.errors import QueryFailed
from agent_core.dialects import Dialect, get_dialect
from agent_core.dialects.duckdb import DuckDB
from agent_core.evaluation.counterexamples.domains import Datum
from agent_core.evaluation.counterexamples.generate import Database
from agent_core.evaluation.counterexamples.plans import TablePlan
from agent_core.evaluation.query import Query
from agent_core.sql import verbatim
from agent_core.sql.references import pin_names
from agent_core.types.result import Result

_MAX_ROWS = 5_000
_MAX_VALUE_BYTES = 1_000_000
_DUCKDB_CONFIG = {
    "enable_external_access": "false",
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "python_enable_replacements": "false",
    "temp_directory": "",
    "memory_limit": "256MB",
    "threads": "1",
}
_QUOTING = DuckDB()  # SQLite quotes names in the same way


class Sandbox(ABC):
    """Holds the planned tables in memory, and runs queries on one generated database at a time."""

    trials: int
    """How many databases a search can afford."""
    _errors: tuple[type[Exception], ...]
    _db: Any

    def __init__(self, plans: Sequence[TablePlan], seconds: float) -> None:
        self._plans = plans
        self._names = {plan.table.key: f"genbi_table_{number}" for number, plan in enumerate(plans)}
        self._deadline = time.monotonic() + seconds
        self._closed = threading.Event()

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Connects and creates the empty tables. A query still running at the deadline is interrupted."""
        self._db = self._connect()
        watchdog = threading.Thread(target=self._interrupt_when_late, daemon=True)
        watchdog.start()
        try:
            for plan in self._plans:
                types = {name: field.domain.sql_type for name, field in plan.fields.items()}
                columns = ", ".join(
                    f"{_QUOTING.quote(each.name)} {types.get(each.name, 'TEXT')}"
                    for each in plan.table.columns
                )
                self._execute(f"CREATE TABLE {self._names[plan.table.key]} ({columns})")
            yield
        finally:
            self._closed.set()
            watchdog.join()
            self._db.close()

    def translate(self, tree: exp.Expr, query: Query) -> str:
        """Returns SQL that runs `tree`, the query or a variant of it, on the generated tables."""
        tree = tree.copy()
        references = query.references(tree)
        pin_names(tree, references, query.dialect, "sandbox")
        for reference in references:
            reference.node.set("this", exp.to_identifier(self._names[reference.table.key]))
            reference.node.set("db", None)
            reference.node.set("catalog", None)
        sql = verbatim.generate(tree, query.dialect, copy=False)
        dialect = get_dialect(query.dialect)
        return sql if dialect.runs_on_sqlite or dialect.runs_on_duckdb else _for_duckdb(sql, dialect)

    def load(self, database: Database) -> None:
        """Replaces the tables' rows with those of `database`."""
        with suppress(QueryFailed):  # none is open at first, or after some errors
            self._execute("ROLLBACK")  # quicker than deleting the last database's rows
        self._execute("BEGIN")
        for plan in self._plans:
            if rows := database[plan.table.key]:
                columns = ", ".join(map(_QUOTING.quote, plan.fields))
                values = "), (".join(", ".join(_literal(row[name]) for name in plan.fields) for row in rows)
                self._execute(f"INSERT INTO {self._names[plan.table.key]} ({columns}) VALUES ({values})")

    def run(self, sql: str) -> Result:
        columns, rows = self._execute(sql)
        if len(rows) > _MAX_ROWS:
            raise QueryFailed("the result is too long")
        return Result.model_construct(columns=columns, rows=[list(row) for row in rows], truncated=False)

    @abstractmethod
    def _connect(self) -> Any: ...

    def _execute(self, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
        try:
            cursor = self._db.execute(sql)
            return [column[0] for column in cursor.description or ()], cursor.fetchmany(_MAX_ROWS + 1)
        except self._errors as error:
            raise QueryFailed(str(error).partition("\n")[0]) from error

    def _interrupt_when_late(self) -> None:
        while not self._closed.wait(max(self._deadline - time.monotonic(), 0.05)):
            self._db.interrupt()


class _SQLite(Sandbox):
    trials = 200
    _errors = (sqlite3.Error,)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(":memory:", isolation_level=None)
        db.execute("PRAGMA temp_store = MEMORY")
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        return db


class _DuckDB(Sandbox):
    trials = 100

    def __init__(
        self, plans: Sequence[TablePlan], seconds: float, dialect: Dialect, timezone: ZoneInfo
    ) -> None:
        super().__init__(plans, seconds)
        self._dialect = dialect
        self._timezone = timezone

    def _connect(self) -> Any:
        import duckdb

        self._errors = (duckdb.Error,)
        db = duckdb.connect(config=dict(_DUCKDB_CONFIG))
        db.execute(f"SET TimeZone = '{self._timezone.key}'")
        if self._dialect.division_truncates_integers:
            db.execute("SET integer_division = true")
        if self._dialect.text_comparison_ignores_case:
            db.execute("SET default_collation = 'nocase'")
        db.execute("SET lock_configuration = true")
        return db


def sandbox_for(dialect: str, plans: Sequence[TablePlan], seconds: float, timezone: ZoneInfo) -> Sandbox:
    if get_dialect(dialect).runs_on_sqlite:
        return _SQLite(plans, seconds)
    return _DuckDB(plans, seconds, get_dialect(dialect), timezone)


def _for_duckdb(sql: str, dialect: Dialect) -> str:
    try:
        tree = sqlglot.parse_one(sql, dialect=dialect.sqlglot_name)
        for node in list(tree.find_all(exp.Div, exp.Like, exp.RegexpLike, exp.DataType)):
            if isinstance(node, exp.Div):
                node.set("typed", False)  # `integer_division` does this, and knows the types
            elif isinstance(node, exp.DataType):
                if node.is_type("decimal") and not node.expressions:  # DuckDB's would keep three places
                    node.replace(exp.DataType.build("double"))
            elif dialect.text_comparison_ignores_case:
                node.replace((exp.ILike if isinstance(node, exp.Like) else exp.RegexpILike)(**node.args))
        return tree.sql("duckdb", unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise QueryFailed(str(error).partition("\n")[0]) from error


def _literal(value: Datum) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "") + "'"
    return "NULL" if value is None else repr(value)
