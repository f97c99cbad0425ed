"""The test shop on every engine. A test module gets these with `pytest_plugins = ["tests.servers.warehouses"]`.

Each server starts once, when a test first needs it. Every account may write, so that what stops a write is genbi.
"""

import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.doubles.athena import Athena
from tests.doubles.redshift import SYSTEM_VIEWS, RedshiftData
from tests.servers.mysql import MariaDBServer, MySQLServer
from tests.servers.postgres import PostgresServer
from tests.servers.trino import TrinoServer
from tests.shop import SHOP_SQL

TRINO_SHOP = re.sub(
    r"('\d{4}-\d\d-\d\d')", r"DATE \1", re.sub(r" PRIMARY KEY| REFERENCES \w+ \(id\)", "", SHOP_SQL)
)


@pytest.fixture(scope="session")
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        with PostgresServer(Path(folder)) as server:
            server.run("CREATE DATABASE shop")
            server.run(SHOP_SQL, "shop")
            yield server


@pytest.fixture(scope="session")
def mariadb_server():
    yield from _mysql_shop(MariaDBServer)


@pytest.fixture(scope="session")
def mysql_server():
    yield from _mysql_shop(MySQLServer)


def _mysql_shop(kind):
    with tempfile.TemporaryDirectory() as folder, kind(Path(folder)) as server:
        server.run(f"CREATE DATABASE shop; USE shop; {SHOP_SQL}")
        yield server


@pytest.fixture(scope="session")
def trino_server(tmp_path_factory):
    with TrinoServer(tmp_path_factory.mktemp("trino")) as server:
        server.run(f"CREATE SCHEMA shop; {TRINO_SHOP}")
        yield server


@pytest.fixture(scope="session")
def sqlite_url(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(SHOP_SQL)
    return f"sqlite:///{path}"


@pytest.fixture
def athena(trino_server, monkeypatch):
    with Athena(trino_server) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_ATHENA", server.url)
        monkeypatch.setenv("AWS_ENDPOINT_URL_GLUE", server.url)
        yield server
    assert not server.violations


@pytest.fixture(scope="session")
def redshift_database(postgres_server):
    postgres_server.run("CREATE DATABASE dev")
    postgres_server.run(SHOP_SQL + SYSTEM_VIEWS, "dev")


@pytest.fixture
def redshift(postgres_server, redshift_database, monkeypatch):
    with RedshiftData(postgres_server) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_REDSHIFT_DATA", server.url)
        yield server


@pytest.fixture
def shop_on(request):
    """Gives the shop's URL on the engine of that name."""
    get = request.getfixturevalue
    urls = {
        "duckdb": lambda: get("shop_url"),
        "sqlite": lambda: get("sqlite_url"),
        "trino": lambda: get("trino_server").url(),
        "athena": lambda: get("athena") and "athena://Analytics/shop",
        "redshift": lambda: get("redshift") and "redshift://analytics/dev",
    }
    return lambda engine: urls[engine]() if engine in urls else get(f"{engine}_server").url("shop")


@pytest.fixture
def server_of(request):
    """Gives the server that runs an engine's SQL."""
    behind = {"athena": "trino", "redshift": "postgres"}
    return lambda engine: request.getfixturevalue(f"{behind.get(engine, engine)}_server")
