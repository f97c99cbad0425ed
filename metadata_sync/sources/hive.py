"""Reads a Hive Metastore over Thrift, with pymetastore's raw client because its wrapper fails on views."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pymetastore.hive_metastore import ThriftHiveMetastore, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TApplicationException, TException
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

from agent_core import (
    Column,
    ForeignKey,
    HiveSettings,
    Unavailable,
    is_placeholder,
    spark_columns,
    spark_partitions,
)
from metadata_sync.sources.base import Entry, ReadContext, Unreadable

_BATCH_SIZE = 100
_TIMEOUT_MILLISECONDS = 60_000
_REFUSALS = (ttypes.MetaException, ttypes.NoSuchObjectException, TApplicationException)


def read(settings: HiveSettings, context: ReadContext) -> Iterator[Entry]:
    socket = TSocket(settings.host, settings.port)
    socket.setTimeout(_TIMEOUT_MILLISECONDS)
    try:
        with closing(TBufferedTransport(socket)) as transport:
            transport.open()
            client = ThriftHiveMetastore.Client(TBinaryProtocol(transport))
            for schema in filter(context.wants_schema, client.get_all_databases()):
                yield from _read_schema(client, schema, context)
    except (TException, OSError) as error:
        raise Unavailable(
            f"The Hive Metastore at {settings.host}:{settings.port} can't be read: {error}. "
            "It must take plain Thrift, without Kerberos or TLS."
        ) from error


def _read_schema(client: Any, schema: str, context: ReadContext) -> Iterator[Entry]:
    try:
        names = [name for name in client.get_all_tables(schema) if context.wants(schema, name)]
    except _REFUSALS as error:
        yield Unreadable(schema, "", str(error.message))
        return
    for start in range(0, len(names), _BATCH_SIZE):
        yield from _read_batch(client, schema, names[start : start + _BATCH_SIZE], context)


def _read_batch(client: Any, schema: str, names: list[str], context: ReadContext) -> list[Entry]:
    """Reads the tables in one call. If that fails, reads them one by one to isolate the unreadable ones."""
    try:
        return [_table(client, entry, context) for entry in client.get_table_objects_by_name(schema, names)]
    except _REFUSALS as error:
        if len(names) == 1:
            return [Unreadable(schema, names[0], str(error.message))]
        return [entry for name in names for entry in _read_batch(client, schema, [name], context)]


def _table(client: Any, entry: Any, context: ReadContext) -> Entry:
    schema, name, properties = entry.dbName, entry.tableName, entry.parameters or {}
    columns, partition_columns = _columns(entry.sd and entry.sd.cols), _columns(entry.partitionKeys)
    partitions = [column.name for column in partition_columns]
    if is_placeholder(columns, properties):
        columns, partitions = spark_columns(properties), partitions or spark_partitions(properties)
        if not columns:
            return Unreadable(schema, name, "The metastore lists no columns for it.")
    comment = properties.get("comment", "")
    return context.table(
        schema,
        name,
        columns + partition_columns,
        description="" if comment == "Presto View" else comment,
        is_view="VIEW" in (entry.tableType or ""),
        partitions=tuple(partitions),
        **_keys(client, schema, name, context),
    )


def _columns(fields: list[Any] | None) -> list[Column]:
    return [Column(field.name, field.type or "", field.comment or "") for field in fields or ()]


def _keys(client: Any, schema: str, name: str, context: ReadContext) -> dict[str, Any]:
    try:
        primary = client.get_primary_keys(ttypes.PrimaryKeysRequest(schema, name)).primaryKeys
        foreign = client.get_foreign_keys(ttypes.ForeignKeysRequest(None, None, schema, name)).foreignKeys
    except TApplicationException as error:
        if error.type != TApplicationException.UNKNOWN_METHOD:  # keys came with Hive 2.1
            raise
        return {}
    constraints = defaultdict(list)
    for part in sorted(foreign, key=lambda part: part.key_seq):
        constraints[part.fk_name].append(part)
    return {
        "primary_key": tuple(part.column_name for part in sorted(primary, key=lambda part: part.key_seq)),
        "foreign_keys": tuple(
            ForeignKey(
                tuple(part.fkcolumn_name for part in parts),
                context.full_name(parts[0].pktable_db, parts[0].pktable_name),
                tuple(part.pkcolumn_name for part in parts),
            )
            for parts in constraints.values()
        ),
    }
