import json

import pytest
from pymetastore.hive_metastore import ttypes
from pymetastore.metastore import HMS

from agent_core.types.catalog import ForeignKey
from tests.doubles.glue import SPARK_SCHEMA, spark_entry
from tests.servers.hive import hive_metastore
from tests.servers.process import free_port
from tests.support import table


def hive_table(schema, name, columns, tableType="MANAGED_TABLE", **details):
    fields = [ttypes.FieldSchema(column, "string", comment) for column, comment in columns.items()]
    storage = ttypes.StorageDescriptor(fields, serdeInfo=ttypes.SerDeInfo(parameters={}))
    return ttypes.Table(name, schema, sd=storage, tableType=tableType, **details)


@pytest.mark.slow
async def test_a_real_metastore(lake, sync, tmp_path):
    with hive_metastore(tmp_path) as port, HMS.create("127.0.0.1", port) as metastore:
        client = metastore.client
        for schema in ("sales", "raw"):
            client.create_database(ttypes.Database(schema))
        stores = hive_table(
            "sales", "stores", {"id": None, "city": "Where it is."}, parameters={"comment": "Our shops."}
        )
        client.create_table_with_constraints(
            stores,
            [ttypes.SQLPrimaryKey("sales", "stores", "id", 1, "pk", False, False, True)],
            [],
            None,
            None,
            None,
            None,
        )
        visits = hive_table(
            "sales",
            "visits",
            {"id": None, "shop": None},
            partitionKeys=[ttypes.FieldSchema("day", "string", "UTC.")],
        )
        key = ttypes.SQLForeignKey(
            "sales", "stores", "id", "sales", "visits", "shop", 1, 0, 0, "fk", "pk", False, False, True
        )
        client.create_table_with_constraints(visits, [], [key], None, None, None, None)
        client.create_table(
            hive_table("raw", "latest", {"a": None}, "VIRTUAL_VIEW", viewOriginalText="SELECT 1")
        )
        properties = spark_entry("taps", json.dumps(SPARK_SCHEMA))["Parameters"]
        from_spark = hive_table("raw", "taps", {"col": None}, parameters=properties)
        from_spark.sd.cols[0].type = "array<string>"
        client.create_table(from_spark)
        for number in range(105):
            client.create_table(hive_table("raw", f"feed_{number}", {"a": None}))
        app = lake(
            {"type": "hive", "host": "127.0.0.1", "port": port, "add_tables": True},
            exclude="feed_7",
            sample_tables=0,
        )
        report = await sync(app)
        assert (report.failures, report.notes) == ([], ["Read 108 tables from lake."])
        view = await app.knowledge.view()
        stores, visits = table(view, "stores"), table(view, "visits")
        assert (stores.description, stores.primary_key, stores.column("city").description) == (
            "Our shops.",
            ("Id",),
            "Where it is.",
        )
        assert (visits.partitions, visits.foreign_keys) == (
            ("day",),
            (ForeignKey(("shop",), "sales.Stores", ("Id",)),),
        )
        assert table(view, "latest").is_view
        assert [column.name for column in table(view, "taps").columns] == ["userid", "items", "day"]
        client.drop_table("raw", "feed_0", True)
        assert (await sync(app)).removed == ["raw.feed_0"]
    report = await sync(app)
    assert (len(report.failures), report.removed, report.changed) == (1, [], [])


async def test_a_metastore_that_is_down_is_named(lake, sync):
    report = await sync(lake({"type": "hive", "host": "127.0.0.1", "port": (port := free_port())}))
    assert f"The Hive Metastore at 127.0.0.1:{port} can't be read" in report.failures[0]
