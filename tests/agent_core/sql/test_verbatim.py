"""The SQL that the gate regenerates means, on the real engine, what the asker's SQL means."""

import pytest

from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.types.question import Caller
from tests.agent_core.sql.cases import statements

pytest_plugins = ["tests.servers.warehouses"]

FILES = {"mariadb": ["mysql"], "mysql": ["mysql", "mysql_only"]}


@pytest.mark.parametrize("engine", ["duckdb", "sqlite", "postgres", "mariadb", "mysql", "trino"])
async def test_ordinary_sql_gives_the_same_rows_through_the_gate(engine, shop_on, make_app):
    app = make_app(db=shop_on(engine))
    for sql in statements("allowed", "common", *FILES.get(engine, [engine])):
        direct = collect(app.engines["db"], sql.removesuffix(";"), QueryRun(60), app.settings.limits)
        gated = (await app.gate.run(sql, Caller())).result
        arrange = list if "ORDER BY" in sql.rpartition(")")[2] else sorted
        assert arrange(map(repr, gated.rows)) == arrange(map(repr, direct.rows)), sql


async def test_the_sql_shown_is_the_askers_own_laid_out(make_app):
    query = await make_app().gate.check(
        "with t as (select * from orders) select strftime(ordered_on, '%b') from t -- why"
    )
    assert (
        query.shown
        == "WITH t AS (\n  SELECT\n    *\n  FROM orders\n)\nSELECT\n  strftime(ordered_on, '%b')\nFROM t"
    )


async def test_a_quote_in_a_string_is_doubled_on_redshift(make_app):
    query = await make_app().gate.check("SELECT 'O''Neill'", dialect="redshift")
    assert query.executable.startswith("SELECT 'O''Neill'")
