"""PostgreSQL: `postgresql://USER@HOST:5432/DATABASE`, with libpq's options and `PG*` variables."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import psycopg
import psycopg.sql

from agent_core.common.errors import GenbiError, Unavailable
from agent_core.engines.address import WarehouseUrl
from agent_core.engines.base import CONNECT_SECONDS, Engine, QueryRun, Stream
from agent_core.engines.listing import PG_KEYS, assemble
from agent_core.engines.postgres_values import MONEY_OID, register_loaders, register_money_loader
from agent_core.types.catalog import Source, Table
from agent_core.types.statistics import Statistics

_FORM = "postgresql://USER@HOST:5432/DATABASE"
_OPTIONS = {"schemas", *(option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults())}
_SERVER_FAULTS = ("08", "57P", "53300")  # a lost connection, a shutdown, too many connections
# The guard assumes standard-conforming strings, and view definitions that are relative to `public`.
_SETTINGS = """
SET LOCAL statement_timeout = {milliseconds};
SET LOCAL standard_conforming_strings = on;
SET LOCAL timezone = '{timezone}';
SET LOCAL intervalstyle = postgres;
SET LOCAL search_path = public
"""
# Partitions are left out, as reading one would bypass its parent's access rules.
_READABLE = """
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace {join}
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid)
  AND NOT EXISTS (
      SELECT FROM pg_catalog.pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')
  AND has_schema_privilege(n.oid, 'USAGE')
"""
_RELATIONS = f"""
SELECT n.nspname, c.relname, obj_description(c.oid, 'pg_class'), c.relkind IN ('v', 'm'), pg_get_viewdef(c.oid)
{_READABLE.format(join="")}
"""
# An enum is given with its labels, and a domain as its base type, with its constraints in the comment.
_TYPE = """coalesce(
    (SELECT 'enum(' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ')'
     FROM pg_catalog.pg_enum WHERE enumtypid IN (t.oid, t.typbasetype)),
    CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(t.oid, a.atttypmod) END)"""
_DOMAIN_CHECKS = """(
    SELECT string_agg(pg_get_constraintdef(oid, true), ' ') FROM pg_catalog.pg_constraint WHERE contypid = t.oid)"""
_ATTRIBUTES = (
    "JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid JOIN pg_catalog.pg_type t ON t.oid = a.atttypid"
)
_COLUMNS = f"""
SELECT n.nspname, c.relname, a.attname, {_TYPE},
       concat_ws(' ', col_description(c.oid, a.attnum), {_DOMAIN_CHECKS}),
       NOT a.attnotnull,
       a.attnum IN (SELECT unnest(partattrs) FROM pg_catalog.pg_partitioned_table WHERE partrelid = c.oid)
{_READABLE.format(join=_ATTRIBUTES)}
  AND a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(c.oid, a.attnum, 'SELECT')
ORDER BY a.attnum
"""
_CAN_WRITE = f"""
SELECT 1 {_READABLE.format(join="")} AND has_table_privilege(c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE') LIMIT 1
"""


class Postgres(Engine):
    def __init__(self, name: str, url: str) -> None:
        address = WarehouseUrl(name, url, _FORM, _OPTIONS)
        super().__init__(Source(name, "postgres", "public", address.part(0)))
        self._schema_filter = address.schema_filter()
        given = {
            "host": address.host,
            "port": address.port,
            "user": address.user,
            "password": address.password,
            "dbname": address.part(0),
            "connect_timeout": CONNECT_SECONDS,
            "application_name": "genbi",
        } | address.options
        self._arguments: dict[str, Any] = {
            key: value for key, value in given.items() if value and key != "schemas"
        } | {"client_encoding": "utf8"}

    @contextmanager
    def stream(self, sql: str, run: QueryRun) -> Iterator[Stream]:
        # Closing without a commit rolls back. stream() takes one statement only, and holds one row at a time.
        try:
            with closing(self._connect()) as db, run.cancellable(db.cancel_safe):
                db.execute(_SETTINGS.format(milliseconds=run.milliseconds, timezone=self.timezone.key))
                names, types = _describe(db, sql)
                if MONEY_OID in types:
                    register_money_loader(db)
                with closing(db.cursor().stream(sql)) as rows:  # type: ignore[type-var]
                    yield Stream(names, rows)
        except psycopg.Error as error:
            raise self._explain(error, run) from error

    def tables(self) -> list[Table]:
        relations = [row for row in self._read(_RELATIONS) if self._schema_filter.includes(row[0])]
        return assemble(self.source.name, relations, self._read(_COLUMNS), self._read(PG_KEYS))

    def statistics(self, table: Table) -> Statistics:
        name = psycopg.sql.quote(psycopg.sql.Identifier(table.schema, table.name).as_string())
        rows = self._read(
            f"SELECT reltuples FROM pg_catalog.pg_class WHERE oid = to_regclass({name}) AND reltuples > 0"
        )
        return Statistics(rows=int(rows[0][0]) if rows else None)

    def warnings(self) -> list[str]:
        return self._warning_if_writable(bool(self._read(_CAN_WRITE)))

    def _connect(self) -> psycopg.Connection:
        try:
            db = psycopg.connect(**self._arguments)
        except psycopg.Error as error:
            raise self._connection_error(error) from error
        db.read_only = True
        register_loaders(db)
        return db

    def _connection_error(self, error: psycopg.Error) -> Unavailable:
        """Explains a failure to connect. These have no error code, so it goes by the message."""
        if any(words in str(error) for words in ("password", "role ", "pg_hba.conf")):
            return self._unavailable(
                "refused the login", "Check the user in `db`, and the password there or in PGPASSWORD.", error
            )
        if 'database "' in str(error):
            return self._unavailable("has no such database", "Check its name in `db`.", error)
        return self._unreachable(error)

    def _explain(self, error: psycopg.Error, run: QueryRun) -> GenbiError:
        code = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
        if code.startswith(_SERVER_FAULTS):
            return self._unreachable(error)
        words = (error.diag.message_primary or str(error), error.diag.message_hint)
        return run.failure(". ".join(filter(None, words)))


def _describe(db: psycopg.Connection, sql: str) -> tuple[list[str], list[int]]:
    """Fetches the columns' names and types separately, because a stream with no rows has no description."""
    prepared = db.pgconn.prepare(b"", sql.encode())
    if prepared.status == psycopg.pq.ExecStatus.FATAL_ERROR:
        raise psycopg.errors.error_from_result(prepared)
    shape = db.pgconn.describe_prepared(b"")
    fields = range(shape.nfields)
    return [(shape.fname(index) or b"").decode() for index in fields], [
        shape.ftype(index) for index in fields
    ]
