"""The metrics of a synced dbt project."""

import copy
import json
import re
from datetime import date, timedelta

import pytest

from agent_core.common.errors import Refused
from agent_core.metrics.query import MetricQuery
from agent_core.types.question import Caller
from tests.asking import ask, rows
from tests.shop import ACCESS, SHOP_SQL
from tests.support import duck, folder, sqlite

pytest_plugins = ["tests.servers.warehouses"]


def dbt_project(folder, schema="main"):
    def model(name, entities, dimensions):
        relation = {"alias": name, "schema_name": schema, "database": "shop"}
        return {"name": name, "node_relation": relation, "entities": entities, "dimensions": dimensions}

    def metric(name, expr, model="orders", **more):
        how = {"semantic_model": model, "agg": "sum", "agg_time_dimension": "ordered_on"}
        depends = {"nodes": [f"semantic_model.shop.{model}"]}
        return {
            "name": name,
            "type": "simple",
            "type_params": {"expr": expr, "metric_aggregation_params": how},
            "depends_on": depends,
            **more,
        }

    def built_on_takings(name, kind, **parameters):
        depends = {"nodes": ["metric.shop.paid_total"]}
        return {"name": name, "type": kind, "type_params": parameters, "depends_on": depends}

    day = {"name": "ordered_on", "type": "time", "type_params": {"time_granularity": "day"}}
    key = {"name": "customer", "type": "foreign", "expr": "customer_id"}
    models = [
        model(
            "orders",
            [{"name": "order_id", "type": "primary", "expr": "id"}, key],
            [day, {"name": "status", "type": "categorical"}],
        ),
        model(
            "customers",
            [key | {"type": "primary", "expr": "id"}],
            [{"name": name, "type": "categorical"} for name in ("country", "email")],
        ),
    ]
    paid = {"where_filters": [{"where_sql_template": "{{ Dimension('order_id__status') }} = 'paid'"}]}
    metrics = [metric("paid_total", "amount", label="Takings", filter=paid), metric("order_count", "1")]
    month_ago = {
        "name": "paid_total",
        "alias": "prior",
        "offset_window": {"count": 1, "granularity": "month"},
    }
    week = {"count": 1, "granularity": "week"}
    running = {"metric": {"name": "paid_total"}, "period_agg": "last"}
    metrics += [
        built_on_takings(
            "growth", "derived", expr="paid_total - prior", metrics=[{"name": "paid_total"}, month_ago]
        ),
        built_on_takings("running_total", "cumulative", cumulative_type_params=running),
        built_on_takings("trailing", "cumulative", cumulative_type_params=running | {"window": week}),
        metric("filled", "amount", filter=paid),
    ]
    metrics[-1]["type_params"] |= {"fill_nulls_with": 0, "join_to_timespine": True}
    manifest = {
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
        "nodes": {},
        "semantic_models": {f"semantic_model.shop.{each['name']}": each for each in models},
        "metrics": {f"metric.shop.{each['name']}": each for each in metrics},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return {"catalogs": {"dbt": {"type": "dbt", "path": folder / "manifest.json"}}}


async def test_dbt_metrics_compile_and_respect_the_role(make_app, genbi, tmp_path):
    settings = {"sync": dbt_project(tmp_path), "access": ACCESS}
    assert genbi("sync", **settings).returncode == 0
    app = make_app(**settings)
    answer = await ask(app, "takings by country in 2025")
    assert rows(answer) == "USA 1240; France 410.25; China 20.50"
    assert answer.parts[0].sql.count("SELECT") == 1
    assert (
        rows(await ask(app, "order count by year in France")).replace("T00:00:00", "")
        == "2024-01-01 1; 2025-01-01 1"
    )
    assert rows(await ask(app, "takings", roles=("eu",))) == "660.50"
    with pytest.raises(Refused, match="no dimension `email`"):
        await (await app.analyst.trusted_queries(("eu",))).compile(
            MetricQuery(metrics=["order_count"], by=["email"])
        )


@pytest.fixture(params=["duckdb", "sqlite", "postgres", "mariadb"])
def shop_with_spine(request, tmp_path):
    """Its URL and its schema."""
    days = ", ".join(f"('{date(2024, 10, 1) + timedelta(offset)}')" for offset in range(240))
    script = f"""{SHOP_SQL} CREATE TABLE time_spine_hourly (date_hour DATE);
        CREATE TABLE metricflow_time_spine (day DATE); INSERT INTO metricflow_time_spine VALUES {days}"""
    if in_file := {"duckdb": duck, "sqlite": sqlite}.get(request.param):
        return in_file(tmp_path / "shop.db", script), "main"
    server = request.getfixturevalue(f"{request.param}_server")
    server.run("CREATE DATABASE spined")
    if request.param == "postgres":
        server.run(script, "spined")
        return server.url("spined"), "public"
    server.run(f"USE spined; {script}")
    return server.url("spined"), "spined"


async def test_metrics_over_time_use_the_time_spine(make_app, genbi, tmp_path, shop_with_spine):
    db, schema = shop_with_spine
    settings = {"sync": dbt_project(tmp_path, schema), "db": db}
    assert genbi("sync", **settings).returncode == 0
    app = make_app(**settings)
    expected = {
        "takings by country in March 2025 vs February 2025": "France 410.25 0 410.25 None; China 0 20.50 -20.50 -1",
        "takings by month in February 2025 mom": "2025-02-01 20.50 1240 -1219.50 -0.98",
        "share of takings from USA in Q1 2025": "USA 1240 0.74",
        "growth by month in Q1 2025": "2025-01-01 1040; 2025-02-01 -1219.50; 2025-03-01 389.75",
        "running total by month in Q1 2025": "2025-01-01 1490.25; 2025-02-01 1510.75; 2025-03-01 1921",
        "growth by day from 2025-02-14 to 2025-02-15": "2025-02-15 None",
        "trailing by day from 2025-01-21 to 2025-01-22": "2025-01-21 1240",
        "filled by month in 2024": "2024-10-01 0; 2024-11-01 50.25; 2024-12-01 200",
    }
    assert {each: re.sub(r"T00\S+", "", rows(await ask(app, each))) for each in expected} == expected
    assert (await ask(app, "running total in March 2025")).status == "declined"


AWKWARD_SHOP = """
CREATE TABLE customers (id INT, country TEXT, email TEXT); INSERT INTO customers VALUES (1, 'Peru', ''), (2, 'Chile', '');
CREATE TABLE orders (id INT, customer_id INT, payer_id INT, ordered_on TEXT, status TEXT, amount INT);
INSERT INTO orders VALUES (1, 1, 2, '2025/01/31', 'paid', 5), (2, 2, 2, '2025/04/01', 'paid', 70);
CREATE TABLE time_spine (day DATE)
"""


async def test_dbt_metrics_follow_stored_formats_the_calendar_and_via(make_app, genbi, tmp_path):
    sync = dbt_project(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    orders, customers = manifest["semantic_models"].values()
    orders["entities"].append({"name": "payer", "type": "foreign", "expr": "payer_id"})
    customers["entities"].append({"name": "payer", "type": "unique", "expr": "id"})
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    team = """
        joins: [orders.payer_id = customers.id]
        dimensions: {paying country: {column: customers.country, via: orders.payer_id}}
        calendar: {fiscal_year_starts: april, fiscal_year_named_by: end, year_means: fiscal}"""
    db = duck(tmp_path / "shop.db", AWKWARD_SHOP)
    settings = {"sync": sync, "db": db, "knowledge": folder(tmp_path, team_yaml=team)}
    assert genbi("sync", **settings).returncode == 0
    app = make_app(**settings)
    answer = await ask(app, "takings by paying country in January 2025")
    assert rows(answer) == "Chile 5"
    assert "ordered_on >= '2025/01/01'" in answer.parts[0].sql
    trusted = await app.analyst.trusted_queries()
    by_year = await trusted.compile(MetricQuery(metrics=["paid_total"], grain="year"))
    assert (await app.gate.run(by_year.sql, Caller())).result.rows == [["FY2025", 5], ["FY2026", 70]]
    with pytest.raises(Refused, match="ordinary year"):
        await trusted.compile(MetricQuery(metrics=["running_total"], grain="year"))
    with pytest.raises(Refused, match="by customer; or payer"):
        await trusted.compile(MetricQuery(metrics=["paid_total"], by=["country"]))


@pytest.mark.parametrize("key", ["id", "ABS(id)"])
async def test_a_repeated_entity_is_refused(make_app, genbi, tmp_path, key):
    db = sqlite(tmp_path / "shop.db", f"{AWKWARD_SHOP}; INSERT INTO customers VALUES (1, 'Peru', '')")
    settings = {"sync": dbt_project(tmp_path), "db": db}
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["semantic_models"]["semantic_model.shop.customers"]["entities"][0]["expr"] = key
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert genbi("sync", **settings).returncode == 0
    answer = await ask(make_app(**settings), "takings by country")
    assert (answer.parts, "several rows with the same `id`" in answer.text) == ([], True)


async def test_dbt_metrics_work_beside_ratios(make_app, genbi, tmp_path):
    sync = dbt_project(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    metrics = manifest["metrics"]
    for name, agg, expr in (
        ("biggest", "max", "amount"),
        ("total", "sum", "amount"),
        ("sales", "count", "1"),
    ):
        metric = metrics[f"metric.shop.{name}"] = copy.deepcopy(metrics["metric.shop.order_count"])
        metric["name"], metric["type_params"]["expr"] = name, expr
        metric["type_params"]["metric_aggregation_params"]["agg"] = agg
    metrics["metric.shop.share"] = {
        "name": "share",
        "type": "ratio",
        "type_params": {"numerator": {"name": "total"}, "denominator": {"name": "sales"}},
        "depends_on": {"nodes": ["metric.shop.total", "metric.shop.sales"]},
    }
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    settings = {"sync": sync, "db": sqlite(tmp_path / "shop.db", AWKWARD_SHOP)}
    assert genbi("sync", **settings).returncode == 0
    app = make_app(**settings)
    trusted = await app.analyst.trusted_queries()
    expected = {"paid_total": 75, "biggest": 70, "order_count": 2, "sales": 2, "share": 37.5}
    for names in [*((name, "share") for name in list(expected)[:-1]), list(reversed(expected))]:
        for grain in (None, "year"):
            compiled = await trusted.compile(MetricQuery(metrics=names, grain=grain))
            (row,) = (await app.gate.run(compiled.sql, Caller())).result.rows
            assert row[-len(names) :] == [expected[name] for name in names], compiled.sql
