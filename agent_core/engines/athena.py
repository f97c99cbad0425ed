"""Athena: `athena://WORKGROUP/DATABASE?region=eu-west-1`."""

import logging
import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import pyathena
from pyathena.converter import DefaultTypeConverter
from pyathena.engine import ATHENA_ENGINE_VERSION_3
from pyathena.model import AthenaQueryExecution
from pyathena.util import RetryConfig

from agent_core.common.aws import create_client
from agent_core.common.errors import GenbiError, QueryTooCostly
from agent_core.engines import aws
from agent_core.engines.address import WarehouseUrl
from agent_core.engines.athena_tables import AthenaTables
from agent_core.engines.base import QueryRun, Stream
from agent_core.engines.glue import GlueReader
from agent_core.engines.glue_statistics import read_statistics
from agent_core.types.catalog import Column, Source, Table
from agent_core.types.statistics import Statistics

_FORM = "athena://WORKGROUP/DATABASE"
_OPTIONS = (*aws.OPTIONS, "output", "reuse_minutes", "dollars_per_tb")
_MB, _TB = 2**20, 2**40
_WORKGROUP_CACHE_SECONDS = 60
_PROBE_SECONDS = 60
_NONDETERMINISTIC = re.compile(
    r"\b(current_\w+|localtime\w*|now|rand|random|shuffle|uuid|tablesample)\b", re.I
)

# PyAthena logs a traceback for each error that it raises. We report those in one line instead.
logging.getLogger("pyathena").setLevel(logging.CRITICAL)


class Athena(aws.AwsEngine):
    bills_by_scan = True

    def __init__(self, name: str, url: str) -> None:
        address = WarehouseUrl(name, url, _FORM, _OPTIONS)
        super().__init__(Source(name, "athena", address.part(0) or "default", "awsdatacatalog"), address)
        self._workgroup = address.exact_host or "primary"
        self._reuse_minutes = int(address.number("reuse_minutes", 5))
        self._price = address.number("dollars_per_tb", 5)
        schema_filter = address.schema_filter(address.part(0))
        self._tables = AthenaTables(name, schema_filter, self._workgroup, self._result_columns)
        self._cached_workgroup: tuple[float, dict[str, Any]] | None = None

    @contextmanager
    def stream(self, sql: str, run: QueryRun) -> Iterator[Stream]:
        with self._execute(sql, run) as cursor:
            yield Stream([column[0] for column in cursor.description or ()], cursor)

    def _result_columns(self, sql: str) -> tuple[Column, ...]:
        with self._execute(sql, QueryRun(_PROBE_SECONDS)) as cursor:
            return tuple(Column(name, kind) for name, kind, *_ in cursor.description or ())

    @contextmanager
    def _execute(self, sql: str, run: QueryRun) -> Iterator[Any]:
        """Runs a query to its end, and yields the cursor that holds its result."""
        has_ended = False

        def on_poll(execution: AthenaQueryExecution) -> None:
            nonlocal has_ended
            has_ended = execution.state in execution.TERMINAL_STATES
            run.bytes_scanned, run.dollars = execution.data_scanned_in_bytes, self._dollars(execution)
            if execution.effective_engine_version not in (None, ATHENA_ENGINE_VERSION_3):
                self._cached_workgroup = None
                raise self._unavailable(
                    "has just changed its engine", "Ask again.", execution.effective_engine_version
                )
            if not has_ended:
                run.pause()

        try:
            # A workgroup may run DuckDB, whose dialect the guard didn't check for.
            engine = self._workgroup_settings().get("EngineVersion", {}).get("EffectiveEngineVersion")
            connection = self._connection if engine == ATHENA_ENGINE_VERSION_3 else self._pinned_connection
            with connection.cursor(on_poll=on_poll) as cursor:
                try:
                    cursor.execute(sql, result_reuse_enable=self._may_reuse(sql))
                except BaseException:
                    if cursor.query_id and not has_ended:
                        with suppress(pyathena.Error):
                            cursor.cancel()
                    raise
                yield cursor
        except (pyathena.Error, *aws.ERRORS) as error:
            raise self._explain(error, run) from error

    def tables(self) -> list[Table]:
        try:
            session = self._session()
            glue = GlueReader(
                lambda region: create_client("glue", aws.CLIENT_OPTIONS, region=region, session=session)
            )
            return self._tables.read(glue, self._connection.client)
        except aws.ERRORS as error:
            raise self._explain_aws_error(error) from error

    def statistics(self, table: Table) -> Statistics:
        if table.catalog or table.is_view:
            return Statistics()
        try:
            return read_statistics(create_client("glue", aws.CLIENT_OPTIONS, session=self._session()), table)
        except aws.ERRORS as error:
            raise self._explain_aws_error(error) from error

    def warnings(self) -> list[str]:
        try:
            settings = self._read_workgroup()
        except aws.ERRORS as error:
            raise self._explain_aws_error(error) from error
        has_output = "output" in self._address.options or settings.get("ResultConfiguration", {}).get(
            "OutputLocation"
        )
        problems = []
        if not settings.get("BytesScannedCutoffPerQuery"):
            problems.append(
                "has no scan cutoff, so one query can cost any amount. Set BytesScannedCutoffPerQuery."
            )
        if not settings.get("EnforceWorkGroupConfiguration"):
            problems.append("doesn't enforce its settings. Set EnforceWorkGroupConfiguration.")
        if not has_output and not _manages_results(settings):
            problems.append("has no place for results. Give it one, or add ?output=s3://… to the URL.")
        unsafe = [f"The Athena workgroup `{self._workgroup}` {problem}" for problem in problems]
        if self._tables.warnings is None:
            self.tables()
        return unsafe + (self._tables.warnings or [])

    @cached_property
    def _connection(self) -> Any:
        return self._connect(None)

    @cached_property
    def _pinned_connection(self) -> Any:
        return self._connect(ATHENA_ENGINE_VERSION_3)

    def _connect(self, engine_version: str | None) -> Any:
        converter = DefaultTypeConverter()
        for kind in ("array", "map", "row"):  # Athena sends display text, which can't be parsed back exactly
            converter.remove(kind)
        return pyathena.connect(
            session=self._session(),
            config=aws.CLIENT_OPTIONS.to_botocore(),
            work_group=self._workgroup,
            schema_name=self.source.default_schema,
            s3_staging_dir=self._address.options.get("output", ""),
            engine_version=engine_version,
            converter=converter,
            poll_interval=0,
            retry_config=RetryConfig(attempt=1),  # boto3 has retried already
            result_reuse_minutes=self._reuse_minutes,
        )

    def _read_workgroup(self) -> dict[str, Any]:
        workgroup = self._connection.client.get_work_group(WorkGroup=self._workgroup)["WorkGroup"]
        return dict(workgroup.get("Configuration", {}))

    def _workgroup_settings(self) -> dict[str, Any]:
        """Returns the workgroup's settings, read at most a minute ago."""
        cached = self._cached_workgroup
        if not cached or time.monotonic() >= cached[0]:
            cached = time.monotonic() + _WORKGROUP_CACHE_SECONDS, self._read_workgroup()
            self._cached_workgroup = cached
        return cached[1]

    def _may_reuse(self, sql: str) -> bool:
        """Returns whether Athena may reuse a cached result. Access rules are in the SQL, so roles never share one."""
        if self._reuse_minutes <= 0 or _NONDETERMINISTIC.search(sql):
            return False
        return not _manages_results(self._workgroup_settings())

    def _dollars(self, execution: AthenaQueryExecution) -> float:
        """Returns the query's cost. Athena bills whole megabytes, at least ten, and nothing for a failed query."""
        scanned = execution.data_scanned_in_bytes
        if not scanned or execution.state == execution.STATE_FAILED:
            return 0
        return max(math.ceil(scanned / _MB), 10) * _MB / _TB * self._price

    def _explain(self, error: Exception, run: QueryRun) -> GenbiError:
        cause = error if isinstance(error, aws.ERRORS) else error.__cause__
        if isinstance(cause, aws.ERRORS):
            reply = getattr(cause, "response", None) or {}
            if reply.get("AthenaErrorCode") == "MALFORMED_QUERY":
                return run.failure(reply["Error"]["Message"])
            return self._explain_aws_error(cause)
        if "bytes scanned limit" in str(error).lower():
            return QueryTooCostly(
                "Athena cancelled the query at the workgroup's scan cutoff. Read fewer partitions or columns."
            )
        return run.failure(str(error))


def _manages_results(settings: dict[str, Any]) -> bool:
    return bool(settings.get("ManagedQueryResultsConfiguration", {}).get("Enabled"))
