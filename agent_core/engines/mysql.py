"""MySQL and MariaDB: `mysql://USER@HOST:3306/DATABASE`, with the password there or in `MYSQL_PWD`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from typing import Any

import pymysql
from pymysql.constants import ER, FIELD_TYPE
from pymysql.converters import conversions
from pymysql.cursors import SSCursor

from agent_core.common.errors import GenbiError
from agent_core.engines.address import WarehouseUrl
from agent_core.engines.base import CONNECT_SECONDS, Engine, QueryRun, Stream
from agent_core.engines.listing import assemble
from agent_core.types.catalog import Source, Table
from agent_core.types.statistics import Statistics

_FORM = "mysql://USER@HOST:3306/DATABASE"
_OPTIONS = ("schemas", "ssl_ca", "ssl_cert", "ssl_key", "unix_socket")
_LOGIN_FAULTS = {ER.ACCESS_DENIED_ERROR, ER.HOST_NOT_PRIVILEGED, 1698}
_DATABASE_FAULTS = {ER.BAD_DB_ERROR, ER.DBACCESS_DENIED_ERROR}
_SERVER_FAULTS = {0, ER.CON_COUNT_ERROR, ER.SERVER_SHUTDOWN, 1927, *range(2000, 3000)}
# The guard assumes the default mode's quotes and backslashes. The default size limits would silently truncate
# results.
_SETTINGS = """
SET SESSION sql_mode = IF(@@sql_mode LIKE '%ONLY_FULL_GROUP_BY%', 'ONLY_FULL_GROUP_BY', ''),
    group_concat_max_len = 16777216, sql_select_limit = 18446744073709551615, {limits}
"""
_MARIADB_LIMITS = "max_statement_time = {milliseconds} / 1000, max_recursive_iterations = 4294967295"
_MYSQL_LIMITS = "max_execution_time = {milliseconds}, cte_max_recursion_depth = 4294967295"
_NOT_SYSTEM = "NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"
_RELATIONS = f"""
SELECT t.table_schema, t.table_name, IF(t.table_type = 'VIEW', '', t.table_comment), t.table_type = 'VIEW',
       v.view_definition
FROM information_schema.tables t
LEFT JOIN information_schema.views v ON v.table_schema = t.table_schema AND v.table_name = t.table_name
WHERE t.table_schema {_NOT_SYSTEM} AND t.table_type <> 'SEQUENCE'
"""
_COLUMNS = f"""
SELECT table_schema, table_name, column_name, column_type, column_comment, is_nullable = 'YES', FALSE
FROM information_schema.columns WHERE table_schema {_NOT_SYSTEM} ORDER BY ordinal_position
"""
# Not table_constraints, which MariaDB hides from an account that has only SELECT.
_KEYS = f"""
SELECT table_schema, table_name, constraint_name,
       CASE WHEN referenced_table_name IS NOT NULL THEN 'FOREIGN KEY'
            WHEN constraint_name = 'PRIMARY' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END,
       column_name, referenced_table_schema, referenced_table_name, referenced_column_name
FROM information_schema.key_column_usage WHERE table_schema {_NOT_SYSTEM} ORDER BY 1, 2, 3, 4, ordinal_position
"""
_WRITE_PRIVILEGES = ("ALL PRIVILEGES", "INSERT", "UPDATE", "DELETE", "DROP", "ALTER", "FILE")


class MySQL(Engine):
    def __init__(self, name: str, url: str) -> None:
        address = WarehouseUrl(name, url, _FORM, _OPTIONS, required=1)
        super().__init__(Source(name, "mysql", address.part(0)))
        self._schema_filter = address.schema_filter(address.part(0))
        self._arguments: dict[str, Any] = {
            "host": address.host,
            "port": address.port or 3306,
            "user": address.user,
            "password": (address.password or os.environ.get("MYSQL_PWD", "")).encode(),
            "database": address.part(0),
            "ssl_verify_identity": "ssl_ca" in address.options or None,
            "connect_timeout": CONNECT_SECONDS,
            "conv": conversions | {FIELD_TYPE.TIME: str},
        } | {key: value for key, value in address.options.items() if key != "schemas"}

    @contextmanager
    def stream(self, sql: str, run: QueryRun) -> Iterator[Stream]:
        try:
            with closing(self._connect(run.seconds)) as db, run.cancellable(lambda: self._kill(db)):
                cursor = db.cursor(SSCursor)
                limits = _MARIADB_LIMITS if "MariaDB" in db.get_server_info() else _MYSQL_LIMITS
                cursor.execute(_SETTINGS.format(limits=limits.format(milliseconds=run.milliseconds)))
                self._set_timezone(cursor)
                # START TRANSACTION READ ONLY would still let CREATE and DROP through.
                cursor.execute("SET SESSION TRANSACTION READ ONLY")
                cursor.execute(sql)
                try:
                    yield Stream([column[0] for column in cursor.description or ()], iter(cursor))
                finally:
                    self._finish(db, cursor)
            if run.is_over:  # a function that is interrupted may return a value instead of an error
                raise run.timeout()
        except pymysql.Error as error:
            raise self._explain(error, run) from error

    def tables(self) -> list[Table]:
        relations = [row for row in self._read(_RELATIONS) if self._schema_filter.includes(row[0])]
        return assemble(self.source.name, relations, self._read(_COLUMNS), self._read(_KEYS))

    def statistics(self, table: Table) -> Statistics:
        # In hexadecimal, a name needs no escaping under any SQL mode.
        schema, name = (
            f"CONVERT(x'{part.encode().hex()}' USING utf8mb4)" for part in (table.schema, table.name)
        )
        rows = self._read(
            f"SELECT table_rows FROM information_schema.tables WHERE table_schema = {schema} AND table_name = {name}"
        )
        return Statistics(rows=rows[0][0] if rows else None)

    def warnings(self) -> list[str]:
        rights = " ".join(row[0].partition(" ON ")[0] for row in self._read("SHOW GRANTS"))
        return self._warning_if_writable(any(right in rights for right in _WRITE_PRIVILEGES))

    def _connect(self, seconds: float) -> "pymysql.Connection[Any]":
        return pymysql.connect(**self._arguments, read_timeout=seconds + CONNECT_SECONDS)

    def _set_timezone(self, cursor: SSCursor) -> None:
        """Sets the zone by its name, or else to its present offset, on a server without zone tables."""
        try:
            cursor.execute("SET SESSION time_zone = %s", [self.timezone.key])
        except pymysql.Error as error:
            if error.args[0] != ER.UNKNOWN_TIME_ZONE:
                raise
            offset = f"{datetime.now(self.timezone):%z}"
            cursor.execute("SET SESSION time_zone = %s", [f"{offset[:3]}:{offset[3:5]}"])

    def _kill(self, db: "pymysql.Connection[Any]") -> None:
        with closing(self._connect(0)) as other:
            other.query(f"KILL QUERY {db.thread_id()}")  # type: ignore[no-untyped-call]

    def _finish(self, db: "pymysql.Connection[Any]", cursor: SSCursor) -> None:
        """Closes the cursor. That would read all remaining rows, so an unfinished query is killed first."""
        with suppress(pymysql.Error):
            if cursor.fetchone():
                self._kill(db)
            cursor.close()

    def _explain(self, error: pymysql.Error, run: QueryRun) -> GenbiError:
        code = error.args[0] if error.args else 0
        if code in _LOGIN_FAULTS:
            return self._unavailable(
                "refused the login", "Check the user in `db`, and the password there or in MYSQL_PWD.", error
            )
        if code in _DATABASE_FAULTS:
            return self._unavailable(
                "has no such database that the account may use", "Check its name in `db`.", error
            )
        if code in _SERVER_FAULTS and not run.is_over:
            return self._unreachable(error)
        return run.failure(str(error.args[-1]))
