"""An explanation's queries give the same answer on every engine."""

import sqlite3
from contextlib import closing

import pytest

from agent_core.analysis.measure import ungroup
from agent_core.dialects import get_dialect
from agent_core.types.catalog import Catalog
from tests.agent_core.analysis.planted import (
    FEBRUARY,
    MARCH,
    TABLE,
    drivers,
    sales,
    total,
    when,
    write_knowledge,
)
from tests.asking import ask

pytest_plugins = ["tests.servers.warehouses"]

WHERE = {"country": "Côte d'Ivoire"}
ROWS = sales(when(0.3, times={"refunded": 8}, **WHERE), first=FEBRUARY.replace(month=1))
for row in ROWS:  # a small segment, whose share an engine's decimals could round to zero
    if row["buyer"] < 600 and row["sold_on"] < MARCH:
        row["channel"] = "Phone"


def script(date_word):
    def literal(value):
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return f"{date_word} '{value}'" if hasattr(value, "year") else "NULL" if value is None else str(value)

    values = ", ".join(f"({', '.join(map(literal, row.values()))})" for row in ROWS)
    return f"{TABLE}; INSERT INTO sales VALUES {values}"


@pytest.fixture(
    params=[
        "sqlite",
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("postgres", "mariadb", "mysql", "trino")),
    ]
)
def url(request, tmp_path):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "sales.sqlite")) as db:
            db.executescript(script(""))
        return f"sqlite:///{tmp_path / 'sales.sqlite'}"
    server = request.getfixturevalue(f"{request.param}_server")
    is_trino = request.param == "trino"
    server.run("CREATE SCHEMA planted" if is_trino else "CREATE DATABASE planted")
    request.addfinalizer(lambda: server.run("DROP SCHEMA planted CASCADE") if is_trino else None)
    server.run(script("DATE"), "planted")
    return server.url("memory/planted" if is_trino else "planted")


async def test_the_same_driver_and_figures(make_app, url, tmp_path):
    app = make_app(db=url, knowledge=write_knowledge(tmp_path))
    for metric, effect in (("revenue", "count"), ("buyers", "count"), ("refund rate", "rate")):
        answer = await ask(app, f"why did {metric} change in March 2025")
        gone = [] if metric == "refund rate" else [({"channel": "Phone"}, "count")]
        assert drivers(answer) == [(WHERE, effect), *gone], answer.text
        assert all(part.chart for part in answer.parts)
        if metric == "revenue":
            shown = [float(cell) for cell in answer.parts[0].result.rows[0][1:3]]
            assert shown == pytest.approx([total(ROWS, month, **WHERE) for month in (FEBRUARY, MARCH)])
    assert (await ask(app, "why did revenue for Phone fall in March 2025")).pattern == "broad"


def test_a_boolean_is_spelt_out_where_it_cannot_be_cast():
    sql = "SELECT sold_on, amount > 9 AS is_large, COUNT(*) AS n FROM sales GROUP BY 1, 2"
    rows = ungroup(sql, get_dialect("redshift"), Catalog([], []))
    assert "CASE WHEN amount > 9 THEN 'true' WHEN NOT (amount > 9) THEN 'false' END" in rows.sql
