import boto3
import pytest
import requests

from metadata_sync.sync import Sync
from tests.doubles.unity import TOKEN, Unity
from tests.support import duck


@pytest.fixture
def defaults(defaults):
    """No result may depend on this machine's speed, or on whether it has the embedding model."""
    return defaults | {"search": {"embeddings": "none", "wait_seconds": 60}}


@pytest.fixture(scope="session")
def lake_url(tmp_path_factory):
    """The warehouse whose tables the catalogs describe."""
    return duck(
        tmp_path_factory.mktemp("lake") / "lake.duckdb",
        """CREATE SCHEMA sales; CREATE TABLE sales.Stores (Id INT, city TEXT);
        CREATE TABLE sales.visits (id INT, shop INT, day TEXT); CREATE VIEW sales.recent AS FROM sales.visits""",
    )


@pytest.fixture
def lake(make_app, lake_url):
    """Builds an App on that warehouse, with one catalog named `lake`."""
    return lambda catalog, **sync: make_app(db=lake_url, sync={"catalogs": {"lake": catalog}, **sync})


@pytest.fixture
def sync():
    return lambda app, **options: Sync(app.catalog_cache, app.knowledge, app.store, app.settings).run(
        **options
    )


@pytest.fixture
def unity(monkeypatch):
    monkeypatch.setenv("DATABRICKS_TOKEN", TOKEN)
    with Unity() as server:
        server.settings = {"type": "unity", "url": server.url, "name": "prod"}
        server.add("sales.stores", {"id": {}, "city": {"comment": "Where it is."}}, comment="Our shops.")
        server.add("sales.visits", {"id": {}, "shop": {}, "day": {"partition_index": 0}}, comment="Footfall.")
        yield server


@pytest.fixture
def aws(moto_url, monkeypatch):
    """Gives clients of an empty account."""
    requests.post(f"{moto_url}/moto-api/reset", timeout=30)
    for service in ("GLUE", "S3"):
        monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", moto_url)
    return boto3.Session().client
