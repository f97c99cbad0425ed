"""A metric's joins never repeat rows, and never take one of two paths unasked."""

import json
import random

import pytest

from agent_core import find_metric_mistakes
from agent_core.common.errors import QueryFailed, Refused
from agent_core.knowledge.profiles.audience import Profiles
from agent_core.metrics.query import MetricQuery
from agent_core.types.question import Caller
from tests.asking import ask, notes, rows
from tests.support import duck, folder, sqlite

pytest_plugins = ["tests.servers.warehouses"]

SCRIPT = """
CREATE TABLE places (id INT PRIMARY KEY, country TEXT); INSERT INTO places VALUES (1, 'Peru'), (2, 'Chile');
CREATE TABLE staff (id INT, team TEXT, boss_id INT, home_id INT);
INSERT INTO staff VALUES (1, 'Board', NULL, 1), (2, 'Field', 1, 2);
CREATE TABLE sales (id INT, billing_id INT, shipping_id INT, seller_id INT, total INT);
INSERT INTO sales VALUES (1, 1, 2, 2, 10), (2, 1, 1, 2, 200), (3, 2, 2, NULL, 3000);
CREATE TABLE parts (sale_id INT, kind TEXT); INSERT INTO parts VALUES (1, 'Bolt'), (1, 'Bolt'), (2, 'Nut')
"""
JOINS = [
    "sales.billing_id = places.id",
    "sales.shipping_id = places.id",
    "sales.seller_id = staff.id",
    "staff.boss_id = staff.id",
    "staff.home_id = places.id",
    "sales.id = parts.sale_id",  # backwards
]
TAKINGS = {"table": "sales", "agg": "sum", "of": "total"}
METRICS = {
    "takings": TAKINGS,
    "exports": TAKINGS | {"filter": "places.country = 'Chile'", "via": "sales.shipping_id"},
    "heads": {"table": "staff", "agg": "count"},
}
DIMENSIONS = {
    "country": {"column": "places.country"},
    "billing": {"column": "places.country", "via": "sales.billing_id"},
    "shipping": {"column": "places.country", "via": "sales.shipping_id"},
    "home": {"column": "places.country", "via": ["staff.home_id"]},
    "team": {"column": "staff.team"},
    "boss team": {"column": "staff.team", "via": "staff.boss_id"},
    "kind": {"column": "parts.kind"},
}


@pytest.fixture
def app_with(make_app, tmp_path):
    def make(engine=sqlite, access=None, **sections):
        team = {"joins": JOINS, "metrics": METRICS, "dimensions": DIMENSIONS} | sections
        knowledge = folder(tmp_path, team_yaml=json.dumps(team))
        return make_app(db=engine(tmp_path / "a.db", SCRIPT), knowledge=knowledge, access=access)

    return make


@pytest.fixture
def unmeasurable(monkeypatch):
    async def unknown(*_):
        return None

    monkeypatch.setattr(Profiles, "is_unique", unknown)


async def run(app, *metrics, roles=(), **query):
    trusted = await (await app.analyst.trusted_queries(roles)).compile(MetricQuery(metrics=metrics, **query))
    return (await app.gate.run(trusted.sql, Caller(roles=roles))).result.rows


async def test_via_chooses_the_path(app_with):
    app = app_with()
    assert await run(app, "takings", by=["billing", "shipping"]) == [
        ["Chile", "Chile", 3000],
        ["Peru", "Peru", 200],
        ["Peru", "Chile", 10],
    ]
    assert await run(app, "takings", by=["home"], where={"billing": ["Peru"]}) == [["Chile", 210]]
    assert await run(app, "exports", by=["billing"]) == [["Chile", 3000], ["Peru", 10]]
    assert await run(app, "takings", by=["team", "boss team"]) == [
        [None, None, 3000],
        ["Field", "Board", 210],
    ]
    with pytest.raises(Refused, match="No declared join"):
        await run(app, "heads", by=["billing"])


async def test_a_join_may_be_written_either_way_round(app_with):
    app = app_with(joins=[" = ".join(reversed(join.split(" = "))) for join in JOINS])
    assert await run(app, "exports", by=["billing"]) == [["Chile", 3000], ["Peru", 10]]
    assert await run(app, "takings", by=["boss team", "home"]) == [
        [None, None, 3000],
        ["Board", "Chile", 210],
    ]


async def test_a_shorter_path_does_not_win(app_with):
    with pytest.raises(Refused, match=r"sales\.billing_id; or sales\.seller_id then staff\.home_id"):
        await run(app_with(joins=[JOINS[0], *JOINS[2:]]), "takings", by=["country"])


async def test_hiding_a_path_does_not_choose_the_other(app_with):
    app = app_with(joins=JOINS[:2], access={"roles": {"clerk": {"mask": ["sales.shipping_id"]}}})
    with pytest.raises(Refused, match="more than one way") as refusal:
        await run(app, "takings", by=["country"], roles=("clerk",))
    assert "shipping" not in str(refusal.value)


async def test_the_asker_gets_the_cause_of_an_inflated_total(app_with):
    answer = await ask(app_with(), "takings by kind")
    assert not answer.parts
    assert "`parts` has several rows with the same `sale_id`" in answer.text


async def test_an_unmeasured_join_tests_itself(app_with, unmeasurable):
    app = app_with(duck)
    assert await run(app, "takings", by=["team"]) == [[None, 3000], ["Field", 210]]
    with pytest.raises(QueryFailed, match="parts has several rows with the same sale_id"):
        await run(app, "takings", by=["kind"])


async def test_an_unmeasured_join_on_sqlite_needs_a_key(app_with, unmeasurable):
    app = app_with()
    assert await run(app, "takings", by=["billing"]) == [["Chile", 3000], ["Peru", 210]]
    with pytest.raises(Refused, match="couldn't check"):
        await run(app, "takings", by=["team"])


async def test_a_backwards_join_fails_on_athena(make_app, shop_on, tmp_path):
    team = {
        "joins": ["orders.id = order_items.order_id"],
        "metrics": {"takings": {"table": "orders", "agg": "sum", "of": "amount"}},
        "dimensions": {"size": {"column": "order_items.quantity"}},
    }
    app = make_app(db=shop_on("athena"), knowledge=folder(tmp_path, team_yaml=json.dumps(team)))
    with pytest.raises(QueryFailed, match="order_items has several rows with the same order_id"):
        await run(app, "takings", by=["size"])


async def test_every_metric_is_tried_with_every_dimension(app_with):
    trusted = await app_with(
        dimensions=DIMENSIONS | {"odd": {"column": "staff.team", "via": "sales.total"}}
    ).analyst.trusted_queries()
    country, kind = await find_metric_mistakes(trusted.metrics, trusted.compile)
    assert "team.yaml:1: `takings`, `exports` by `country`" in country
    assert "sales.billing_id; or sales.shipping_id; or sales.seller_id then staff.home_id" in country
    assert "by `kind`: `parts` has several rows" in kind
    assert "none starts from `sales.total`" in trusted.metrics.mistakes[0]


async def test_an_answer_carries_the_caveats_that_the_role_may_see(app_with):
    tables = {
        "sales": {"caveats": ["Tax is included.", "Returns are in parts.sale_id."]},
        "places": {"caveats": "Islands are missing."},
    }
    app = app_with(tables=tables, access={"roles": {"clerk": {"hide": ["parts"]}}})
    assert len(notes(await ask(app, "takings by billing"))) == 3
    answer = await ask(app, "takings", roles=("clerk",))
    assert (rows(answer), answer.parts[0].notes) == ("3210", ["Tax is included."])


@pytest.mark.parametrize("engine", ["duckdb", "sqlite", "postgres", "mariadb"])
async def test_metrics_are_the_same_in_any_mix_and_order(make_app, shop_on, tmp_path, engine):
    metrics = {
        "paid": {"table": "orders", "agg": "sum", "of": "amount", "filter": "status = 'paid'"},
        "biggest": {"table": "orders", "agg": "max", "of": "amount"},
        "orders": {"table": "orders", "agg": "count"},
        "buyers": {"table": "orders", "agg": "count_distinct", "of": "customer_id"},
        "people": {"table": "customers", "agg": "count"},
        "units": {"table": "order_items", "agg": "sum", "of": "quantity"},
        "paid per order": {"numerator": "paid", "denominator": "orders"},
        "orders per head": {"numerator": "orders", "denominator": "people"},
        "units per buyer": {"numerator": "units", "denominator": "buyers"},
    }
    team = {
        "joins": ["orders.customer_id = customers.id", "order_items.order_id = orders.id"],
        "metrics": metrics,
        "dimensions": {"country": {"column": "customers.country"}},
    }
    app = make_app(db=shop_on(engine), knowledge=folder(tmp_path, team_yaml=json.dumps(team)))
    alone = {name: dict(await run(app, name, by=["country"])) for name in metrics}
    assert await run(app, "orders per head", "people", "orders") == [[pytest.approx(8 / 5), 5, 8]]
    chance = random.Random(2)
    for _ in range(8):
        names = chance.sample(list(metrics), chance.randint(2, 6))
        for country, *values in await run(app, *names, by=["country"]):
            assert [value or 0 for value in values] == [alone[name].get(country) or 0 for name in names]
