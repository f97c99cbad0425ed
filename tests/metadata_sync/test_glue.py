import json

import boto3
from botocore.stub import Stubber

from tests.doubles.glue import SPARK_SCHEMA, spark_entry
from tests.support import table

GLUE = {"type": "glue", "add_tables": True}


def entry(name, *columns, **details):
    return {
        "Name": name,
        "StorageDescriptor": {
            "Columns": [
                {"Name": each, "Type": "string"} if isinstance(each, str) else each for each in columns
            ]
        },
        **details,
    }


async def test_it_reads_descriptions_partitions_views_and_links(aws, lake, sync):
    glue = aws("glue")
    for database in ("sales", "raw"):
        glue.create_database(DatabaseInput={"Name": database})
    dropped = {"Name": "old", "Type": "int", "Parameters": {"iceberg.field.current": "false"}}
    for database, each in [
        (
            "sales",
            entry(
                "visits",
                {"Name": "shop", "Type": "int", "Comment": "The store."},
                Description="Footfall.",
                PartitionKeys=[{"Name": "day", "Type": "string", "Comment": "UTC."}],
            ),
        ),
        ("raw", entry("clicks", "url", dropped, Parameters={"comment": "From the site."})),
        (
            "raw",
            entry(
                "latest",
                "url",
                TableType="VIRTUAL_VIEW",
                ViewOriginalText="SELECT `url` FROM clicks",
                Parameters={"comment": "Presto View"},
            ),
        ),
        ("raw", {"Name": "link", "TargetTable": {"DatabaseName": "raw", "Name": "clicks"}}),
        ("raw", {"Name": "dangling", "TargetTable": {"DatabaseName": "raw", "Name": "gone"}}),
        ("raw", {"Name": "bare"}),
    ]:
        glue.create_table(DatabaseName=database, TableInput=each)
    report = await sync(app := lake(GLUE))
    view = await app.knowledge.view()
    visits, latest = table(view, "visits"), table(view, "latest")
    assert (visits.description, visits.partitions, [each.description for each in visits.columns]) == (
        "Footfall.",
        ("day",),
        ["", "The store.", "UTC."],
    )
    assert (latest.is_view, latest.definition, latest.description) == (True, "", "")
    for name in ("clicks", "link"):
        assert (table(view, name).description, [each.name for each in table(view, name).columns]) == (
            "From the site.",
            ["url"],
        )
    assert sorted(warning.split(": ")[1] for warning in report.warnings) == ["raw.bare", "raw.dangling"]


async def test_it_reads_the_real_columns_of_sparks_tables(aws, lake, sync):
    glue = aws("glue")
    glue.create_database(DatabaseInput={"Name": "raw"})
    for each in (spark_entry("events", json.dumps(SPARK_SCHEMA), 2, "Day"), spark_entry("empty", "{}")):
        glue.create_table(DatabaseName="raw", TableInput=each)
    report = await sync(app := lake(GLUE))
    events = table(await app.knowledge.view(), "events")
    assert ([each.name for each in events.columns], events.partitions) == (
        ["userid", "items", "day"],
        ("day",),
    )
    assert report.warnings == ["lake: raw.empty: Glue lists no columns for it."]


async def test_it_follows_pages_past_a_denied_database(lake, sync, monkeypatch):
    client = boto3.client("glue")
    monkeypatch.setattr("metadata_sync.sources.glue.aws_client", lambda *_: client)
    account = {"CatalogId": "123456789012"}
    field = {"Type": "timestamp", "Required": False}
    iceberg = {
        "CurrentSchemaId": 1,
        "Schemas": [
            {"SchemaId": 0, "Fields": [{"Id": 1, "Name": "was", **field}]},
            {"SchemaId": 1, "Fields": [{"Id": 1, "Name": "at", **field}]},
        ],
        "DefaultSpecId": 1,
        "PartitionSpecs": [
            {"SpecId": 0, "Fields": []},
            {"SpecId": 1, "Fields": [{"SourceId": 1, "Transform": "day", "Name": "at_day"}]},
        ],
    }
    with Stubber(client) as stub:
        stub.add_response("get_databases", {"DatabaseList": [{"Name": "hr"}], "NextToken": "1"}, account)
        stub.add_response("get_databases", {"DatabaseList": [{"Name": "raw"}]}, account | {"NextToken": "1"})
        stub.add_client_error("get_tables", "AccessDeniedException")
        raw = account | {"DatabaseName": "raw"}
        stub.add_response("get_tables", {"TableList": [entry("first", "a")], "NextToken": "2"}, raw)
        stub.add_response("get_tables", {"TableList": [], "NextToken": "3"}, raw | {"NextToken": "2"})
        stub.add_response(
            "get_tables",
            {"TableList": [entry("events", "at", Parameters={"table_type": "ICEBERG"})]},
            raw | {"NextToken": "3"},
        )
        stub.add_response(
            "get_table",
            {"Table": {"Name": "events", "IcebergTableMetadata": iceberg}},
            raw | {"Name": "events", "AttributesToGet": ["DEFAULT", "LATEST_ICEBERG_METADATA"]},
        )
        report = await sync(app := lake(GLUE | {"catalog_id": "123456789012"}))
        stub.assert_no_pending_responses()
    assert report.added[:2] == ["raw.events", "raw.first"]
    assert report.warnings[0].startswith("lake: hr.*: An error occurred (AccessDeniedException)")
    assert table(await app.knowledge.view(), "events").partitions == ("at",)


async def test_a_missing_region_is_named(lake, sync, monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert (await sync(lake(GLUE))).failures == ["lake: Glue can't be read. You must specify a region."]
