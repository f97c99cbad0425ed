import asyncio

import boto3
import pytest
import requests
from moto.server import ThreadedMotoServer

from agent_core.common.errors import FullScan, QueryTooCostly, Unavailable
from agent_core.engines import open_engine
from agent_core.types.question import Caller
from tests.doubles.athena import VERSION_3
from tests.shop import ACCESS

pytest_plugins = ["tests.servers.warehouses"]

URL = "athena://Analytics/shop"
COUNT = "SELECT count(*) FROM orders"


async def test_a_result_has_its_cost_and_a_repeat_is_free_for_the_same_role(athena, make_app):
    athena.scans = 2**40 // 10
    gate = make_app(db=URL, access=ACCESS).gate
    first, again, eu = [(await gate.run(COUNT, Caller(roles=roles))).result for roles in ((), (), ("eu",))]
    assert (first.rows, first.bytes_scanned, round(first.dollars, 4)) == ([[8]], athena.scans, 0.5)
    assert (again.rows, again.bytes_scanned, again.dollars) == ([[8]], 0, 0)
    assert eu.rows == [[5]]


@pytest.mark.parametrize(
    ("url", "sql", "workgroup"),
    [
        (URL, f"{COUNT} WHERE ordered_on < current_date", {}),
        (f"{URL}?reuse_minutes=0", COUNT, {}),
        (URL, COUNT, {"ManagedQueryResultsConfiguration": {"Enabled": True}}),
    ],
)
async def test_results_are_not_reused_where_that_is_unsafe(athena, make_app, url, sql, workgroup):
    athena.workgroup |= workgroup
    await make_app(db=url).gate.run(sql, Caller())
    assert ["ResultReuseConfiguration" in each.request for each in athena.executions.values()] == [False]


async def test_a_query_cut_off_by_the_workgroup_is_still_billed(athena, make_app):
    athena.scans, athena.workgroup["BytesScannedCutoffPerQuery"] = 2**41, 2**40
    app = make_app(db=URL)
    with pytest.raises(QueryTooCostly, match="scan cutoff"):
        await app.gate.run(COUNT, Caller())
    assert [(record.bytes_scanned, record.dollars) async for record in app.audit.since()] == [(2**40, 5)]


async def test_a_federated_catalog_joins_with_glues(athena, make_app):
    gate = make_app(db=f"{URL}?schemas=tpch.tiny").gate
    sql = "SELECT n.name FROM orders o JOIN tpch.tiny.nation n ON n.nationkey = o.id WHERE o.id = 7"
    assert (await gate.run(sql, Caller())).result.rows == [["GERMANY"]]


async def test_a_full_scan_of_a_partitioned_table_must_be_confirmed(athena, trino_server, make_app):
    trino_server.run(
        """CREATE SCHEMA IF NOT EXISTS hive.web; CREATE TABLE IF NOT EXISTS hive.web.events (n INT COMMENT 'Clicks', day VARCHAR)
        COMMENT 'One row a visit' WITH (partitioned_by = ARRAY['day'])"""
    )
    (events,) = open_engine("db", trino_server.url("hive/web")).tables()
    assert (events.partitions, events.description, events.columns[0].description) == (
        ("day",),
        "One row a visit",
        "Clicks",
    )
    athena.catalog = "hive"
    gate = make_app(db="athena://Analytics/web").gate
    with pytest.raises(FullScan):
        await gate.run("SELECT count(*) FROM events", Caller())
    assert not athena.executions
    assert (await gate.run("SELECT count(*) FROM events", Caller(), full_scan=True)).result.rows == [[0]]


@pytest.mark.parametrize(("engine", "override"), [(VERSION_3, None), ("DuckDB", VERSION_3)])
async def test_the_engine_is_overridden_only_where_it_isnt_version_3(athena, make_app, engine, override):
    athena.engine = engine
    assert (await make_app(db=URL).gate.run(COUNT, Caller())).result.rows == [[8]]
    assert [each.request.get("EngineVersion") for each in athena.executions.values()] == [override]


async def test_no_result_comes_from_an_engine_that_the_workgroup_has_just_changed_to(athena, make_app):
    gate = make_app(db=URL).gate
    await gate.run(COUNT, Caller())
    athena.engine = "DuckDB"
    with pytest.raises(Unavailable, match="changed its engine"):
        await gate.run(COUNT, Caller())
    assert (await gate.run(COUNT, Caller())).result.rows == [[8]]


def test_an_unsafe_workgroup_gives_warnings(athena):
    assert open_engine("lake", URL).warnings() == []
    athena.workgroup = {}
    cutoff, enforcement, output = open_engine("lake", URL).warnings()
    assert (
        "no scan cutoff" in cutoff and "doesn't enforce" in enforcement and "no place for results" in output
    )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("ExpiredTokenException", "wrong or expired. Renew them"),
        ("AccessDeniedException", "denied GetWorkGroup. Allow that action"),
    ],
)
async def test_a_refusal_by_aws_is_one_line(athena, make_app, fault, message):
    gate = make_app(db=URL).gate
    await gate.check(COUNT)
    athena.fault = fault
    with pytest.raises(Unavailable, match=message) as failure:
        await gate.run(COUNT, Caller())
    assert "arn:" not in str(failure.value)


@pytest.fixture
def moto(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", url)
    yield url
    requests.post(f"{url}/moto-api/reset")
    server.stop()


async def test_athena_and_glue_as_moto_has_them(moto, make_app):
    glue = boto3.Session().client("glue")
    glue.create_database(DatabaseInput={"Name": "web"})
    columns = [
        {"Name": "n", "Type": "bigint", "Comment": "Clicks"},
        {"Name": "gone", "Parameters": {"iceberg.field.current": "false"}},
    ]
    table = {
        "Name": "events",
        "Description": "Visits",
        "StorageDescriptor": {"Columns": columns},
        "PartitionKeys": [{"Name": "day"}],
    }
    glue.create_table(DatabaseName="web", TableInput=table)
    rows = [{"Data": [{"VarCharValue": text}]} for text in ("n", "42")]
    described = [{"Name": "n", "Type": "bigint", "Precision": 19, "Scale": 0, "Nullable": "UNKNOWN"}]
    await asyncio.to_thread(
        requests.post,
        f"{moto}/moto-api/static/athena/query-results",
        json={"results": [{"rows": rows, "column_info": described}]},
    )

    gate = make_app(db="athena://primary/web?output=s3://results/").gate
    executed = await gate.run("SELECT n FROM events WHERE day = '2025-01-01'", Caller())
    (events,) = executed.query.tables
    assert executed.result.rows == [[42]]
    assert [(column.name, column.description) for column in events.columns] == [("n", "Clicks"), ("day", "")]
    assert (events.description, events.partitions) == ("Visits", ("day",))
