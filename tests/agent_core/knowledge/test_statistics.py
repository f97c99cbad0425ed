"""What a profile takes from each warehouse's own catalog."""

from datetime import date

import boto3
import pytest
import requests

from agent_core.engines import open_engine
from tests.support import prompt, table

pytest_plugins = ["tests.servers.warehouses"]

LAKE = "athena://primary/web?output=s3://results/"


@pytest.fixture
def glue(moto_url, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    client = boto3.Session().client("glue")
    client.create_database(DatabaseInput={"Name": "web"})
    yield client
    requests.post(f"{moto_url}/moto-api/reset")


def create_clicks(glue, keys, partitions=(), **properties):
    entry = {
        "Name": "clicks",
        "StorageDescriptor": {"Columns": [{"Name": "n", "Type": "bigint"}]},
        "PartitionKeys": [{"Name": key, "Type": "string"} for key in keys],
        "Parameters": properties,
    }
    glue.create_table(DatabaseName="web", TableInput=entry)
    for values in partitions:
        glue.create_partition(DatabaseName="web", TableName="clicks", PartitionInput={"Values": values})


async def test_glues_partitions_give_the_format_and_range_with_no_query(glue, make_app):
    days = [["2025/11/30", "00"], ["2025/12/05", "23"], ["__HIVE_DEFAULT_PARTITION__", "07"]]
    create_clicks(glue, ["dt", "hour"], days, recordCount="4200000")
    app = make_app(db=LAKE)
    view = await app.knowledge.view(())
    text = await prompt(view)
    assert "dates as yyyy/MM/dd, from 2025-11-30 to 2025-12-05" in text
    assert "from 00 to 23" in text
    assert "Roughly 4,000,000 rows" in text
    clicks = table(view, "clicks")
    assert (await view.profiles.date_range(clicks, clicks.column("dt"))).last == date(2025, 12, 5)
    assert await view.profiles.is_unique(clicks, ["n"]) is None
    assert not [record async for record in app.audit.since()]


async def test_a_format_is_read_from_one_partition(glue, make_app):
    create_clicks(glue, ["dt"], [["2025/11/30"], ["2025/12/05"]])
    app = make_app(db=LAKE)
    view = await app.knowledge.view(())
    clicks = table(view, "clicks")
    await view.profiles.date_format(clicks, clicks.column("n"))
    (record,) = [record async for record in app.audit.since()]
    assert record.sql.endswith("""WHERE "dt" = '2025/12/05' LIMIT 200""")
    assert record.outcome != "refused"


async def test_a_projection_gives_the_format_and_no_last_day(glue, make_app):
    projection = {
        "projection.enabled": "true",
        "projection.dt.type": "date",
        "projection.dt.format": "dd-MM-yyyy",
        "projection.dt.range": "01-02-2024,NOW",
    }
    create_clicks(glue, ["dt"], **projection)
    view = await make_app(db=LAKE).knowledge.view(())
    assert "dates as dd-MM-yyyy, from 2024-02-01" in await prompt(view)
    clicks = table(view, "clicks")
    assert await view.profiles.date_range(clicks, clicks.column("dt")) is None


async def test_an_enums_labels_and_a_domains_type_reach_the_prompt(postgres_server, make_app):
    postgres_server.run("CREATE DATABASE kinds")
    postgres_server.run(
        """CREATE TYPE size AS ENUM ('SMALL_BOX', 'PALLET'); CREATE DOMAIN grams AS integer;
        CREATE TABLE parcels (size size, weight grams)""",
        "kinds",
    )
    view = await make_app(db=postgres_server.url("kinds")).knowledge.view(())
    assert "'PALLET'" in await prompt(view)
    assert table(view, "parcels").column("weight").is_integer


@pytest.mark.parametrize(("engine", "analyze"), [("postgres", "ANALYZE"), ("mariadb", "ANALYZE TABLE")])
def test_a_tables_size_is_read_from_the_statistics(server_of, shop_on, engine, analyze):
    server, opened = server_of(engine), open_engine("db", shop_on(engine))
    server.run(f"{analyze} orders", "shop")
    (orders,) = (each for each in opened.tables() if each.name == "orders")
    assert [(opened.statistics(orders).rows,)] == server.run("SELECT COUNT(*) FROM orders", "shop")
