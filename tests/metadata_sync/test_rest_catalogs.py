import pytest
import requests

from agent_core.types.catalog import ForeignKey
from metadata_sync.sources import iceberg
from metadata_sync.sources.rest import Denied
from tests.doubles.polaris import CREDENTIAL, Polaris
from tests.servers.iceberg import iceberg_catalog
from tests.servers.process import free_port
from tests.support import table

SCHEMA = {
    "type": "struct",
    "schema-id": 0,
    "identifier-field-ids": [1],
    "fields": [
        {"id": 1, "name": "id", "type": "long", "required": True},
        {"id": 2, "name": "day", "type": "timestamp", "required": False, "doc": "UTC."},
        {
            "id": 3,
            "name": "tags",
            "type": {"type": "list", "element-id": 4, "element": "string", "element-required": False},
            "required": False,
        },
    ],
}
BY_MONTH = [{"source-id": 2, "field-id": 1000, "name": "day_month", "transform": "month"}]


def send(method, url, body=None):
    requests.request(method, url, json=body, timeout=30).raise_for_status()


async def test_a_real_iceberg_catalog(lake, sync, tmp_path):
    with iceberg_catalog(tmp_path) as url:
        for schema in ("sales", "raw"):
            send("POST", f"{url}/v1/lake/namespaces", {"namespace": [schema]})
        for schema, name in (("sales", "visits"), ("raw", "events")):
            body = {
                "name": name,
                "schema": SCHEMA,
                "partition-spec": {"spec-id": 0, "fields": BY_MONTH},
                "properties": {"comment": "Footfall."},
            }
            send("POST", f"{url}/v1/lake/namespaces/{schema}/tables", body)
        app = lake({"type": "iceberg", "url": url, "prefix": "lake", "add_tables": True})
        report = await sync(app)
        assert (report.failures, report.warnings) == ([], [])
        view = await app.knowledge.view()
        visits = table(view, "visits")
        assert (
            visits.description,
            visits.partitions,
            visits.primary_key,
            visits.column("day").description,
        ) == ("Footfall.", ("day",), ("id",), "UTC.")
        assert [each.type for each in table(view, "events").columns] == ["long", "timestamp", "array<string>"]
        send("DELETE", f"{url}/v1/lake/namespaces/raw/tables/events")
        assert (await sync(app)).removed == ["raw.events"]


@pytest.fixture
def polaris(monkeypatch):
    monkeypatch.setenv("ICEBERG_CREDENTIAL", CREDENTIAL)
    evolved = {"schemas": [SCHEMA | {"fields": []}, SCHEMA | {"schema-id": 1}]}
    contents = {
        (("raw",), "tables", "old format"): {"schema": SCHEMA, "partition-spec": BY_MONTH},
        (("raw",), "tables", "broken"): {"current-schema-id": 7, "schemas": []},
        (("raw", "eu"), "tables", "nested"): evolved
        | {
            "current-schema-id": 1,
            "default-spec-id": 1,
            "partition-specs": [{"spec-id": 0, "fields": BY_MONTH}, {"spec-id": 1, "fields": []}],
        },
        (("web",), "views", "latest"): evolved
        | {
            "current-version-id": 2,
            "versions": [{"version-id": 1, "schema-id": 0}, {"version-id": 2, "schema-id": 1}],
        },
    }
    with Polaris(contents) as server:
        server.settings = {
            "type": "polaris",
            "url": server.url,
            "warehouse": "lake",
            "realm": "acme",
            "catalog": "ice",
            "add_tables": True,
        }
        yield server


async def test_polaris_with_tokens_that_expire_midway(lake, sync, polaris):
    report = await sync(app := lake(polaris.settings))
    assert (report.failures, [warning.split(": ")[1] for warning in report.warnings]) == ([], ["raw.broken"])
    found = {
        each.full_name: (len(each.columns), each.partitions, each.is_view)
        for each in await app.catalog_cache.current()
        if each.catalog
    }
    assert found == {
        "ice.raw.old format": (3, ("day",), False),
        "ice.raw.eu.nested": (3, (), False),
        "ice.web.latest": (3, (), True),
    }
    assert len(polaris.tokens) > 1


@pytest.mark.parametrize(("call", "warned"), [("names", "raw.*"), ("namespaces", "raw.*.*")])
async def test_a_denied_namespace_loses_none_inside_it(lake, sync, polaris, monkeypatch, call, warned):
    await sync(app := lake(polaris.settings))
    granted = getattr(iceberg._Client, call)

    def deny_raw(client, namespace, *more):
        if namespace == ("raw",):
            raise Denied("403")
        return granted(client, namespace, *more)

    monkeypatch.setattr(iceberg._Client, call, deny_raw)
    report = await sync(app)
    assert (report.removed, f"lake: {warned}: 403" in report.warnings) == ([], True)


@pytest.mark.parametrize(
    ("credential", "message"),
    [("client:wrong", "rejected the credentials"), ("wrong", "must hold CLIENT_ID:SECRET")],
)
async def test_bad_polaris_credentials_are_explained_but_not_shown(
    lake, sync, polaris, monkeypatch, credential, message
):
    monkeypatch.setenv("ICEBERG_CREDENTIAL", credential)
    (failure,) = (await sync(lake(polaris.settings))).failures
    assert message in failure
    assert "wrong" not in failure


async def test_unity_through_empty_pages_and_throttling(lake, sync, unity):
    unity.throttled = 2
    unity.tables["prod.sales.stores"]["columns"][1]["mask"] = {"function_name": "prod.sales.redact"}
    unity.tables["prod.sales.visits"]["table_constraints"] = [
        {"primary_key_constraint": {"name": "pk", "child_columns": ["id"]}},
        {
            "foreign_key_constraint": {
                "name": "fk",
                "child_columns": ["shop"],
                "parent_table": "prod.sales.stores",
                "parent_columns": ["id"],
            }
        },
    ]
    report = await sync(app := lake(unity.settings))
    assert (report.failures, report.notes) == ([], ["Read 2 tables from lake."])
    view = await app.knowledge.view()
    visits = table(view, "visits")
    assert (visits.primary_key, visits.partitions, visits.foreign_keys) == (
        ("id",),
        ("day",),
        (ForeignKey(("shop",), "sales.Stores", ("Id",)),),
    )
    assert await view.stored_values(table(view, "stores"), "city") is None


async def test_a_malformed_table_doesnt_stop_the_rest(lake, sync, unity):
    unity.tables["prod.sales.visits"]["table_constraints"] = [
        {"foreign_key_constraint": {"parent_table": "a"}}
    ]
    report = await sync(lake(unity.settings))
    assert (report.notes, "sales.visits" in report.warnings[0]) == (["Read 1 table from lake."], True)


async def test_a_wrong_catalog_or_address_fails_clearly(lake, sync, unity):
    assert "404" in (await sync(lake(unity.settings | {"name": "nope"}))).failures[0]
    assert (
        "can't be reached"
        in (await sync(lake(unity.settings | {"url": f"http://127.0.0.1:{free_port()}"}))).failures[0]
    )
