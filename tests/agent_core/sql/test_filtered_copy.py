"""Under a role, a query gives what it would give on a copy from which the rest had been removed."""

import random
import re
import sqlite3
from collections import Counter
from contextlib import closing

import duckdb
import pytest

from agent_core.engines import open_engine
from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.types.question import Caller
from tests.agent_core.sql.cases import statements
from tests.agent_core.sql.generated import Queries
from tests.shop import ACCESS

pytest_plugins = ["tests.servers.warehouses"]

QUERIES = {"duckdb": 200, "sqlite": 200, "postgres": 60, "mariadb": 40, "mysql": 40, "trino": 15}
COPY = """
CREATE TABLE {copy}.orders AS SELECT * FROM {shop}.orders WHERE region = 'EU';
CREATE TABLE {copy}.customers AS SELECT id, name, nullif(email, email) AS email, country, region FROM {shop}.customers WHERE region = 'EU';
CREATE TABLE {copy}.products AS SELECT * FROM {shop}.products;
CREATE TABLE {copy}.order_items AS SELECT * FROM {shop}.order_items;
CREATE TABLE {copy}.order_contacts AS
    SELECT o.id AS order_id, o.amount, c.email FROM {copy}.orders o JOIN {copy}.customers c ON c.id = o.customer_id
"""


@pytest.fixture
def filtered(engine, shop_on, server_of, tmp_path):
    """The copy's URL."""
    url, path = shop_on(engine), tmp_path / f"copy.{engine}"
    if engine in ("duckdb", "sqlite"):
        script = f"ATTACH '{url.partition(':///')[2]}' AS whole{' (READ_ONLY)' * (engine == 'duckdb')}; {COPY.format(copy='main', shop='whole')}"
        with closing(duckdb.connect(path) if engine == "duckdb" else sqlite3.connect(path)) as db:
            (db.execute if engine == "duckdb" else db.executescript)(script)
        return f"{engine}:///{path}"
    server = server_of(engine)
    if engine == "postgres":
        server.run("CREATE DATABASE filtered TEMPLATE shop")
        server.run(
            f"ALTER SCHEMA public RENAME TO whole; CREATE SCHEMA public; {COPY.format(copy='public', shop='whole')}",
            "filtered",
        )
    else:
        server.run(f"CREATE SCHEMA filtered; {COPY.format(copy='filtered', shop='shop')}")
    return url.removesuffix("shop") + "filtered"


@pytest.mark.parametrize("engine", QUERIES)
async def test_a_role_sees_what_a_filtered_copy_holds(engine, filtered, shop_on, make_app):
    app = make_app(db=shop_on(engine), access=ACCESS)
    queries = Queries(random.Random(engine), full_joins=engine not in ("mysql", "mariadb"))
    generated = [queries.query(depth=number % 4) for number in range(QUERIES[engine])]
    # Those that name a schema or an index, or read the row's id, have no meaning on the copy.
    written = statements("allowed", "common", engine.replace("mariadb", "mysql"))
    written = [
        sql
        for sql in written
        if re.search("orders|customers", sql) and not re.search(r"shop\b|INDEX|ONLY orders", sql)
    ]
    written = [] if engine == "trino" else written  # where each query takes a good part of a second
    with closing(open_engine("copy", filtered)) as copy:
        expected = {
            sql: rows(collect(copy, sql.removesuffix(";"), QueryRun(60), app.settings.limits))
            for sql in generated + written
        }
    for sql, wanted in expected.items():
        assert rows((await app.gate.run(sql, Caller(roles=("eu",)))).result) == wanted, sql
    differing = [
        sql for sql in generated[:15] if rows((await app.gate.run(sql, Caller())).result) != expected[sql]
    ]
    assert len(differing) > 5, "the rules should matter to these queries"


def rows(result):
    return Counter(map(str, result.rows))
