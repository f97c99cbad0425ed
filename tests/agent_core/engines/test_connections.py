"""URLs, logins, and what the servers' own system tables say."""

import pytest

from agent_core.common.errors import ConfigError, QueryFailed, Unavailable
from agent_core.engines import open_engine
from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.settings.limits import Limits
from tests.servers.process import free_port

pytest_plugins = ["tests.servers.warehouses"]


def rows(engine, sql):
    return collect(engine, sql, QueryRun(60), Limits()).rows


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("oracle://u:hunter2@host/db", "must start with one of"),
        ("postgresql://u:hunter2/x@host/db", "percent-encoded"),
        ("mysql://u:hunter2@host", "must look like mysql://USER@HOST:3306/DATABASE"),
        ("trino://u:hunter2@host/hive?schema=a", "no option `schema`. It takes: ca, schemas"),
        ("athena://primary?reuse_minutes=soon", "must be a number"),
        ("redshift://analytics/dev?kind=big", "must be serverless or cluster"),
        ("duckdb:///shop.duckdb?memory_limit=lots", "a size such as 4GB"),
        ("files:///exports?dates=ymd", "'dmy' or 'mdy'"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, message):
    with pytest.raises(ConfigError, match=message) as failure:
        open_engine("db", url)
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("scheme", ["postgresql", "mysql", "trino"])
def test_a_dead_warehouse_is_one_line(scheme):
    with pytest.raises(
        Unavailable, match=r"^The warehouse `crm` can't be reached\. Check that it is running[^\n]*$"
    ):
        open_engine("crm", f"{scheme}://bot@127.0.0.1:{free_port()}/shop").tables()


@pytest.mark.parametrize("url", ["athena://primary/shop", "redshift://analytics/dev"])
@pytest.mark.parametrize(
    ("unset", "message"),
    [("AWS_ACCESS_KEY_ID", "no usable AWS credentials"), ("AWS_DEFAULT_REGION", "no AWS region")],
)
def test_a_missing_aws_setting_is_named(url, unset, message, monkeypatch):
    monkeypatch.delenv(unset)
    with pytest.raises(Unavailable, match=message):
        rows(open_engine("lake", url), "SELECT 1")


def test_postgres_describes_what_a_reader_may_read(postgres_server, monkeypatch):
    postgres_server.run("CREATE DATABASE described")
    postgres_server.run(
        """CREATE TABLE events (id INT, day DATE, secret TEXT, UNIQUE (id, day)) PARTITION BY RANGE (day);
        CREATE TABLE events_rest PARTITION OF events DEFAULT; CREATE TABLE private (a INT);
        COMMENT ON TABLE events IS 'Visits'; COMMENT ON COLUMN events.id IS 'Ours';
        CREATE USER reader PASSWORD 'p@ss'; GRANT SELECT (id, day) ON events TO reader; GRANT SELECT ON events_rest TO reader""",
        "described",
    )
    with pytest.raises(Unavailable, match=r"refused the login.*PGPASSWORD"):
        open_engine("db", postgres_server.url("described", "reader:wrong")).tables()
    monkeypatch.setenv("PGPASSWORD", "p@ss")
    reader = open_engine("db", postgres_server.url("described", "reader"))
    (events,) = reader.tables()
    assert (events.description, events.partitions, events.unique_keys) == (
        "Visits",
        ("day",),
        (("id", "day"),),
    )
    assert [(column.name, column.description) for column in events.columns] == [("id", "Ours"), ("day", "")]
    assert (reader.warnings(), len(open_engine("db", postgres_server.url("shop")).warnings())) == ([], 1)


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_mysql_describes_what_a_reader_may_read(name, server_of, monkeypatch):
    server = server_of(name)
    server.run(
        """CREATE DATABASE described; CREATE TABLE described.events (id INT PRIMARY KEY COMMENT 'Ours', code INT UNIQUE) COMMENT 'Visits';
        CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'p@ss'; GRANT SELECT ON *.* TO reader@'127.0.0.1'"""
    )
    with pytest.raises(Unavailable, match=r"refused the login.*MYSQL_PWD"):
        open_engine("db", server.url("described", "reader:wrong")).tables()
    reader = open_engine("db", server.url("described", "reader:p%40ss"))
    (events,) = reader.tables()
    assert (events.description, events.columns[0].description) == ("Visits", "Ours")
    assert (events.primary_key, events.unique_keys) == (("id",), (("code",),))
    assert (reader.warnings(), len(open_engine("db", server.url("shop")).warnings())) == ([], 1)


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_mysqls_default_caps_cut_nothing(name, shop_on):
    sql = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3000) SELECT count(*), length(group_concat('x')) FROM r"
    assert rows(open_engine("db", shop_on(name)), sql) == [[3000, 5999]]


@pytest.mark.parametrize("name", ["postgres", "mariadb"])
def test_an_engine_outlives_a_restart_of_its_server(name, shop_on, server_of):
    engine, server = open_engine("db", shop_on(name)), server_of(name)
    assert rows(engine, "SELECT 1") == [[1]]
    server.__exit__()
    try:
        with pytest.raises(Unavailable, match="can't be reached"):
            rows(engine, "SELECT 1")
    finally:
        server.__enter__()
    assert rows(engine, "SELECT 1") == [[1]]


def test_redshift_reaches_a_cluster_or_says_why_not(redshift):
    assert rows(open_engine("db", "redshift://bot@analytics/dev?kind=cluster"), "SELECT 1") == [[1]]
    assert redshift.requests[0].items() >= {"ClusterIdentifier": "analytics", "DbUser": "bot"}.items()
    with pytest.raises(Unavailable, match="endpoint doesn't exist"):
        rows(open_engine("db", "redshift://other/dev"), "SELECT 1")
    with pytest.raises(Unavailable, match="didn't open a session"):
        rows(open_engine("db", "redshift://analytics/missing"), "SELECT 1")


def test_redshift_refuses_a_write_and_never_commits(redshift):
    engine = open_engine("db", "redshift://analytics/dev")
    assert rows(engine, "SHOW transaction_read_only") == [["on"]]
    with pytest.raises(QueryFailed, match="read-only transaction"):
        rows(engine, "DELETE FROM salaries RETURNING 1")
    assert [request["Sqls"][-1] for request in redshift.requests] == ["ROLLBACK", "ROLLBACK"]
