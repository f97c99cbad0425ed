"""Trino: `trino://USER@HOST:8080/CATALOG/SCHEMA`, with the password there or in `TRINO_PASSWORD`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import requests
from sqlglot import exp
from trino import exceptions
from trino.auth import BasicAuthentication, JWTAuthentication
from trino.client import ClientSession, TrinoQuery, TrinoRequest
from trino.constants import HEADER_STARTED_TRANSACTION

from agent_core.common.errors import GenbiError, QueryTooCostly
from agent_core.dialects import get_dialect
from agent_core.engines.address import WarehouseUrl
from agent_core.engines.base import CONNECT_SECONDS, Engine, QueryRun, Stream
from agent_core.engines.listing import assemble
from agent_core.types.catalog import Source, Table

_FORM = "trino://USER@HOST:8080/CATALOG/SCHEMA"
_OPTIONS = ("schemas", "tls", "ca", "timezone", "transactions")
_ERRORS = (exceptions.Error, exceptions.HttpError, requests.RequestException)
_SERVER_FAULTS = {"SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE", "QUERY_QUEUE_FULL"}
_RELATIONS = """
SELECT t.table_schema, t.table_name, c.comment, t.table_type = 'VIEW' OR m.name IS NOT NULL,
       coalesce(v.view_definition, m.definition)
FROM {catalog}.information_schema.tables t
LEFT JOIN {catalog}.information_schema.views v ON v.table_schema = t.table_schema AND v.table_name = t.table_name
LEFT JOIN (SELECT * FROM system.metadata.table_comments WHERE catalog_name = {name} AND schema_name IN {schemas}) c
  ON c.schema_name = t.table_schema AND c.table_name = t.table_name
LEFT JOIN (SELECT * FROM system.metadata.materialized_views WHERE catalog_name = {name}) m
  ON m.schema_name = t.table_schema AND m.name = t.table_name
WHERE t.table_schema IN {schemas}
"""
_COLUMNS = """
SELECT table_schema, table_name, column_name, data_type, comment, is_nullable = 'YES',
       extra_info = 'partition key'
FROM {catalog}.information_schema.columns WHERE table_schema IN {schemas} ORDER BY ordinal_position
"""


class Trino(Engine):
    def __init__(self, name: str, url: str) -> None:
        self._address = address = WarehouseUrl(name, url, _FORM, _OPTIONS, required=1)
        super().__init__(Source(name, "trino", address.part(1), address.part(0)))
        self._schema_filter = address.schema_filter(address.part(1))
        password, token = address.password or os.environ.get("TRINO_PASSWORD"), os.environ.get("TRINO_TOKEN")
        self._auth: Any = token and JWTAuthentication(token)
        if password:
            self._auth = BasicAuthentication(address.user, password)
        wants_tls = self._auth or address.port in (443, 8443) or "ca" in address.options
        tls_choices = ("on", "off") if wants_tls else ("off", "on")
        self._tls = address.choice("tls", *tls_choices) == "on"
        self._transactions = address.choice("transactions", "on", "off") == "on"
        if not address.host:
            raise address.malformed

    @contextmanager
    def stream(self, sql: str, run: QueryRun) -> Iterator[Stream]:
        try:
            with ExitStack() as stack:
                request = self._request(stack.enter_context(requests.Session()), run)
                if self._transactions:
                    list(TrinoQuery(request, "START TRANSACTION READ ONLY").execute())
                    stack.callback(_ignore_errors, lambda: list(TrinoQuery(request, "ROLLBACK").execute()))
                query = TrinoQuery(request, sql)
                stack.callback(_ignore_errors, query.cancel)
                with run.cancellable(query.cancel):
                    rows = query.execute()
                    yield Stream([column["name"] for column in query.columns or ()], rows)
                if query.cancelled:
                    raise run.timeout()
        except _ERRORS as error:
            raise self._explain(error, run) from error

    def tables(self) -> list[Table]:
        return [table for catalog in self._schema_filter.catalogs for table in self._tables_in(catalog)]

    def _tables_in(self, catalog: str) -> list[Table]:
        name = catalog or self.source.own_catalog
        quoted = get_dialect(self.source.dialect).quote(name)
        schemas = [
            schema
            for (schema,) in self._read(f"SELECT schema_name FROM {quoted}.information_schema.schemata")
            if self._schema_filter.includes(schema, catalog) and schema != "information_schema"
        ]
        if not schemas:
            return []
        names = {
            "catalog": quoted,
            "name": exp.convert(name).sql(),
            "schemas": exp.convert(tuple(schemas)).sql(),
        }
        relations, columns = (self._read(sql.format(**names)) for sql in (_RELATIONS, _COLUMNS))
        return assemble(self.source.name, relations, columns, catalog=catalog)

    def _request(self, http: requests.Session, run: QueryRun) -> TrinoRequest:
        session = ClientSession(
            user=self._address.user or "genbi",
            catalog=self.source.own_catalog,
            schema=self.source.default_schema or None,
            source="genbi",
            properties={"query_max_run_time": f"{run.milliseconds}ms"},
            transaction_id="NONE",
            timezone=self._address.options.get("timezone", self.timezone.key),
        )

        def join_transaction(response: requests.Response, **_: Any) -> None:
            """Joins our read-only transaction. The client only joins its own, which are writable."""
            session.transaction_id = response.headers.get(HEADER_STARTED_TRANSACTION, session.transaction_id)

        http.hooks["response"].append(join_transaction)
        http.verify = self._address.options.get("ca", True)
        return TrinoRequest(
            self._address.host,
            self._address.port or (443 if self._tls else 8080),
            session,
            http_session=http,
            http_scheme="https" if self._tls else "http",
            auth=self._auth or None,
            request_timeout=(CONNECT_SECONDS, 30),
        )

    def _explain(self, error: Exception, run: QueryRun) -> GenbiError:
        if isinstance(error, exceptions.TrinoQueryError) and error.error_name not in _SERVER_FAULTS:
            if error.error_type == "INSUFFICIENT_RESOURCES" and not run.is_over:
                return QueryTooCostly(f"The query passed a limit of Trino's ({error.error_name}). Narrow it.")
            return run.failure(error.message)
        if isinstance(error, exceptions.TrinoDataError) or run.is_over:
            return run.failure(str(error))
        if str(error).startswith(("error 401", "error 403")):
            return self._unavailable(
                "refused the login", "Check the user in `db`, and TRINO_PASSWORD or TRINO_TOKEN.", error
            )
        return self._unreachable(error)


def _ignore_errors(cleanup: Any) -> None:
    """Runs a cleanup step and ignores its failure. The server's time limits end whatever is left."""
    with suppress(*_ERRORS):
        cleanup()
