"""Redshift, through its Data API: `redshift://WORKGROUP/DATABASE`, or `redshift://CLUSTER/DATABASE?kind=cluster`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any

from agent_core.common.aws import create_client
from agent_core.engines import aws
from agent_core.engines.address import WarehouseUrl
from agent_core.engines.base import QueryRun, Stream
from agent_core.engines.listing import PG_KEYS, assemble
from agent_core.types.catalog import Source, Table

_FORM = "redshift://WORKGROUP/DATABASE"
_ENDED = ("FINISHED", "FAILED", "ABORTED")
# The Data API sends these as text.
_PARSERS: dict[str, Callable[[str], Any]] = {
    "numeric": Decimal,
    "date": date.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamptz": datetime.fromisoformat,
}
_USER_TABLES = (
    "table_catalog = current_database() AND table_schema !~ '^(pg_|information_schema$|catalog_history$)'"
)
_RELATIONS = f"SELECT table_schema, table_name, remarks, table_type FROM svv_tables WHERE {_USER_TABLES}"
_VIEWS = "SELECT schemaname, viewname, definition FROM pg_catalog.pg_views WHERE schemaname !~ '^pg_'"
_COLUMNS = f"""
SELECT table_schema, table_name, column_name, data_type, remarks, lower(is_nullable) NOT IN ('no', 'false')
FROM svv_columns WHERE {_USER_TABLES} ORDER BY ordinal_position
"""
_PARTITIONS = "SELECT schemaname, tablename, columnname FROM svv_external_columns WHERE part_key > 0"


class Redshift(aws.AwsEngine):
    def __init__(self, name: str, url: str) -> None:
        address = WarehouseUrl(name, url, _FORM, (*aws.OPTIONS, "kind", "secret_arn"), required=1)
        super().__init__(Source(name, "redshift", "public", address.part(0)), address)
        if not address.host or address.password:
            raise address.malformed
        serverless = address.choice("kind", "serverless", "cluster") == "serverless"
        target = {
            "WorkgroupName" if serverless else "ClusterIdentifier": address.host,
            "Database": address.part(0),
            "DbUser": address.user,
            "SecretArn": address.options.get("secret_arn"),
        }
        self._target = {key: value for key, value in target.items() if value}

    @contextmanager
    def stream(self, sql: str, run: QueryRun) -> Iterator[Stream]:
        settings = [f"SET statement_timeout TO {run.milliseconds}", f"SET timezone TO '{self.timezone.key}'"]
        batch = ["BEGIN READ ONLY", *settings, sql, "ROLLBACK"]
        try:
            # By default the Data API opens a writable transaction of its own, inside which BEGIN does nothing.
            started = self._client.batch_execute_statement(
                Sqls=batch, ExecutionMode="AUTO_COMMIT", StatementName="genbi", **self._target
            )
            statement = self._wait_for(started["Id"], run)["SubStatements"][-2]
            pages = iter(self._client.get_paginator("get_statement_result").paginate(Id=statement["Id"]))
            first = next(pages)
            kinds = [column["typeName"] for column in first["ColumnMetadata"]]
            yield Stream(
                [column["label"] for column in first["ColumnMetadata"]],
                (list(map(_value, row, kinds)) for page in chain([first], pages) for row in page["Records"]),
            )
        except aws.ERRORS as error:
            raise self._explain_aws_error(error) from error

    def tables(self) -> list[Table]:
        schema_filter = self._address.schema_filter()
        views = {(schema, name): definition for schema, name, definition in self._read(_VIEWS)}
        partitions = set(map(tuple, self._read(_PARTITIONS)))
        relations = [
            (schema, name, comment, "VIEW" in (kind or "").upper(), views.get((schema, name)))
            for schema, name, comment, kind in self._read(_RELATIONS)
            if schema_filter.includes(schema)
            and not name.startswith("mv_tbl__")  # a materialized view's backing table
        ]
        columns = [(*row, tuple(row[:3]) in partitions) for row in self._read(_COLUMNS)]
        return assemble(self.source.name, relations, columns, self._read(PG_KEYS))

    @cached_property
    def _client(self) -> Any:
        return create_client("redshift-data", aws.CLIENT_OPTIONS, session=self._session())

    def _wait_for(self, batch: str, run: QueryRun) -> Any:
        try:
            while (state := self._client.describe_statement(Id=batch))["Status"] not in _ENDED:
                run.pause()
        except BaseException:
            with suppress(*aws.ERRORS):  # it may have ended just now
                self._client.cancel_statement(Id=batch)
            raise
        if state["Status"] == "FINISHED":
            return state
        steps = state.get("SubStatements", [])
        reason = next((each["Error"] for each in steps if each.get("Error")), state.get("Error", ""))
        if not run.is_over and not (steps and steps[0]["Status"] == "FINISHED"):  # not even BEGIN ran
            raise self._unavailable(
                "didn't open a session",
                "Check that it is running, and the database and user in `db`.",
                reason,
            )
        raise run.failure(reason or "The query was cancelled on the server.")


def _value(field: dict[str, Any], kind: str) -> Any:
    if field.get("isNull"):
        return None
    (value,) = (value for key, value in field.items() if key != "isNull")
    if isinstance(value, str) and kind in _PARSERS:
        with suppress(ValueError):  # infinity, or a BC date
            return _PARSERS[kind](value)
    return value
