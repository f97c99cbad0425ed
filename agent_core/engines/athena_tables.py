"""Lists Athena's tables: from Glue, which also has the views' definitions, and from federated catalogs."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from botocore.exceptions import ClientError

from agent_core.common.errors import QueryFailed
from agent_core.dialects import get_dialect
from agent_core.engines.address import SchemaFilter
from agent_core.engines.glue import GlueReader, GlueTable, Skipped, paginate, parse_table
from agent_core.types.catalog import Column, Table

log = logging.getLogger(__name__)

_DIALECT = get_dialect("athena")
_PROBES_AT_ONCE = 4
_PROBE_CACHE_SECONDS = 3600
# Keyed by the error code's prefix. Other errors may be temporary, so they fail the listing, and the last good one
# stays.
_PERMANENT_ERRORS = {
    "AccessDenied": "AWS denied {operation}. Allow it in IAM or Lake Formation",
    "EntityNotFound": "it, or what it links to, doesn't exist. Remove it from Glue",
    "FederationSourceException": "the source behind it refused. Check that source",
}


class AthenaTables:
    def __init__(
        self,
        source: str,
        schema_filter: SchemaFilter,
        workgroup: str,
        probe: Callable[[str], tuple[Column, ...]],
    ) -> None:
        """`probe` runs a query and returns its result's columns."""
        self.warnings: list[str] | None = None
        """What the latest listing skipped, and why. None until there has been one."""
        self._source = source
        self._schema_filter = schema_filter
        self._workgroup = workgroup
        self._probe = probe
        self._probed: dict[str, tuple[float, tuple[Column, ...]]] = {}

    def read(self, glue: GlueReader, athena: Any) -> list[Table]:
        """Returns the tables that can be read. Raises botocore's errors if there are none because of them."""
        found = [("", each) for each in glue.read(self._schema_filter.includes)]
        for catalog in filter(None, self._schema_filter.catalogs):
            found += [(catalog, each) for each in self._federated(athena, catalog)]
        skipped = [(catalog, each) for catalog, each in found if isinstance(each, Skipped)]
        warnings = [_skip_warning(catalog, each) for catalog, each in skipped]
        described = [(catalog, each) for catalog, each in found if isinstance(each, GlueTable)]
        if skipped and not described:
            raise skipped[0][1].error

        in_glue = {(each.schema, each.name) for catalog, each in described if not catalog}
        tables, without_columns = [], []
        for catalog, each in described:
            table = self._table(catalog, each, in_glue)
            if table.columns:
                tables.append(table)
            elif each.schema_in_files:
                without_columns.append(table)
        with ThreadPoolExecutor(_PROBES_AT_ONCE) as threads:
            for table in threads.map(self._with_probed_columns, without_columns):
                if table.columns:
                    tables.append(table)
                else:
                    warnings.append(
                        f"Skipped the table `{table.full_name}`: Glue lists no columns for it, and Athena can't "
                        "read it. Check that genbi may read its files."
                    )

        for warning in warnings:
            if warning not in (self.warnings or ()):
                log.warning("Warehouse %s: %s", self._source, warning)
        self.warnings = warnings
        return tables

    def _federated(self, athena: Any, catalog: str) -> Iterator[GlueTable | Skipped]:
        within = {"CatalogName": catalog, "WorkGroup": self._workgroup}
        try:
            schemas = [each["Name"] for each in paginate(athena, "list_databases", "DatabaseList", **within)]
        except ClientError as error:
            yield Skipped("*", "", error)
            return
        for schema in schemas:
            if not self._schema_filter.includes(schema, catalog) or schema == "information_schema":
                continue
            try:
                for entry in paginate(
                    athena, "list_table_metadata", "TableMetadataList", DatabaseName=schema, **within
                ):
                    yield parse_table(schema, entry, entry.get("Columns", []))
            except ClientError as error:
                yield Skipped(schema, "", error)

    def _table(self, catalog: str, found: GlueTable, in_glue: set[tuple[str, str]]) -> Table:
        table = Table(
            self._source,
            found.schema,
            found.name,
            found.columns,
            catalog=catalog,
            description=found.description,
            is_view=found.is_view,
            definition=found.definition,
            partitions=found.partitions,
        )
        if found.link_target and found.link_target in in_glue:
            # Listed as a view of its target, so that the target's access rules hold for the link too.
            return replace(
                table, is_view=True, definition=f"SELECT * FROM {_DIALECT.quote(*found.link_target)}"
            )
        return table

    def _with_probed_columns(self, table: Table) -> Table:
        """Asks Athena for the columns, with a query that scans no data. Leaves them empty if that fails."""
        sql = f"SELECT * FROM {_DIALECT.quote(table.catalog, table.schema, table.name)} LIMIT 0"
        expires, columns = self._probed.get(sql, (0.0, ()))
        if time.monotonic() >= expires:
            try:
                columns = self._probe(sql)
            except QueryFailed as error:  # the columns known so far stay, and the next listing asks again
                log.info("Warehouse %s: %s", self._source, error)
            else:
                self._probed[sql] = time.monotonic() + _PROBE_CACHE_SECONDS, columns
        return replace(table, columns=columns)


def _skip_warning(catalog: str, skipped: Skipped) -> str:
    """Returns a warning that says why something was skipped. Raises its error if that may be temporary."""
    code = skipped.error.response.get("Error", {}).get("Code", "")
    for start, reason in _PERMANENT_ERRORS.items():
        if code.startswith(start):
            name = ".".join(filter(None, (catalog, skipped.schema, skipped.name)))
            why = reason.format(operation=skipped.error.operation_name)
            if skipped.name:
                return f"Skipped the table `{name}`: {why}."
            return f"Skipped the database `{name}`: {why}, or leave it out with ?schemas= in the URL."
    raise skipped.error
