import duckdb
import pytest

from agent_core.common.errors import ConfigError, QueryFailed, Refused
from agent_core.types.question import Caller
from tests.shop import ACCESS, SHOP_SQL

pytest_plugins = ["tests.servers.warehouses"]

EU = Caller(roles=("eu",))


@pytest.fixture
def ask(make_app, tmp_path):
    """Runs a statement under roles that are given as their rules, on the shop with `more` added."""

    async def run(sql, *rules, more=""):
        settings = {"access": {"roles": {f"r{number}": each for number, each in enumerate(rules)}}}
        if more:
            with duckdb.connect(tmp_path / "more.duckdb") as db:
                db.execute(SHOP_SQL + more)
            settings["db"] = f"duckdb:///{tmp_path}/more.duckdb"
        caller = Caller(roles=tuple(settings["access"]["roles"]))
        return (await make_app(**settings).gate.run(sql, caller)).result.rows

    return run


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT count(*) FROM orders", [[5]]),
        ("SELECT count(*) FROM shop.main.ORDERS", [[5]]),
        ("SELECT count(main.orders.id) FROM main.orders", [[5]]),
        ("SELECT count(*) FROM orders WHERE region = 'US' OR true", [[5]]),
        ("SELECT count(*) FROM orders AS o (a, b, c) WHERE c <> 'EU'", [[0]]),
        ("SELECT count(*) FROM orders AS o (region, id) WHERE id = 1", [[2]]),
        ("WITH orders AS (FROM orders) SELECT count(*) FROM orders", [[5]]),
        ("WITH a AS (FROM orders), orders AS (SELECT 1) SELECT count(*) FROM a", [[5]]),
        ("WITH orders AS (SELECT 1) SELECT count(*) FROM main.orders", [[5]]),
        (
            "WITH RECURSIVE orders AS (SELECT id FROM orders UNION SELECT id FROM orders) SELECT count(*) FROM orders",
            [[5]],
        ),
        ("SELECT count(email), count(*) FROM customers", [[0, 3]]),
        ("SELECT count(*) FROM customers WHERE email LIKE 'a%' OR email = 'ada@example.com'", [[0]]),
        ("SELECT c::TEXT LIKE '%@%' FROM customers c LIMIT 1", [[False]]),
        ("SELECT max(COLUMNS('mail')) FROM customers", [[None]]),
        ("SELECT max FROM (SUMMARIZE customers) WHERE column_name IN ('email', 'region')", [[None], ["EU"]]),
        ("PIVOT (SELECT region FROM orders) ON region USING count(*)", [[5]]),
        ("SELECT count(*), count(email) FROM order_contacts", [[4, 0]]),
        ("SELECT count(*) FROM (TABLE orders)", [[5]]),
    ],
)
async def test_rules_hold_however_a_table_is_read(ask, sql, rows):
    assert await ask(sql, ACCESS["roles"]["eu"]) == rows


@pytest.mark.parametrize(
    "sql",
    [
        "FROM salaries",
        'FROM main."SALARIES"',
        "FROM payroll",
        "SELECT (SELECT max(pay) FROM salaries)",
        "FROM products WHERE EXISTS (FROM salaries)",
        "FROM products ORDER BY (SELECT 1 FROM salaries)",
        "FROM products LIMIT (SELECT count(*) FROM salaries)",
        "WITH unused AS (FROM salaries) SELECT 1",
        "WITH salaries AS (FROM salaries) FROM salaries",
        "FROM (WITH salaries AS (SELECT 1) FROM salaries) a, salaries",
        "PIVOT products ON name IN (SELECT employee FROM salaries)",
        "SUMMARIZE salaries",
        "FROM range((SELECT count(*) FROM salaries))",
    ],
)
async def test_a_hidden_table_is_as_good_as_absent(ask, sql):
    with pytest.raises(Refused, match=r"There is no table `.*` that you can read"):
        await ask(sql, {"hide": ["salaries"]})


async def test_no_suggestion_names_a_hidden_table(ask):
    with pytest.raises(Refused) as refusal:
        await ask("FROM salary", {"hide": ["salaries"]})
    assert "salaries" not in str(refusal.value)


async def test_a_role_with_row_filters_sees_only_the_tables_it_lists(ask):
    with pytest.raises(Refused):
        await ask("FROM products", {"rows": {"orders": "true"}})


async def test_two_roles_both_apply(ask):
    eu, paid = (
        {"rows": {"orders": "region = 'EU'"}},
        {"rows": {"orders": "status = 'paid' OR false"}, "mask": "*.note"},
    )
    assert await ask("SELECT list(id ORDER BY id), count(note) FROM orders", eu, paid) == [[[1, 2, 6], 0]]


async def test_a_filter_may_read_a_table_that_the_asker_cannot_replace(ask):
    rules = {"rows": {"orders": "customer_id IN (SELECT id FROM customers WHERE country = 'France')"}}
    sql = "WITH customers AS (SELECT 1 AS id, 'France' AS country) SELECT list(id ORDER BY id) FROM orders"
    assert await ask(sql, rules) == [[[2, 6]]]


async def test_rules_reach_through_views_of_views(ask):
    more = "CREATE SCHEMA mart; CREATE VIEW mart.a (n, mail) AS SELECT order_id, email FROM order_contacts; CREATE VIEW mart.b AS FROM a"
    rules = {"mask": "customers.email", "rows": {"orders": "id < 3"}, "open": "mart.*"}
    assert await ask("FROM mart.b ORDER BY n", rules, more=more) == [[1, None], [2, None]]


@pytest.mark.parametrize(
    ("rules", "allowed"), [({"hide": "salaries"}, False), ({"open": "opaque"}, True), ({}, True)]
)
async def test_a_view_that_cannot_be_seen_through_must_be_named(ask, rules, allowed):
    asking = ask(
        "SELECT count(*) FROM opaque", rules, more="CREATE VIEW opaque AS FROM query_table('salaries')"
    )
    if allowed:
        assert await asking == [[2]]
    else:
        with pytest.raises(Refused):
            await asking


@pytest.mark.parametrize(
    "rules",
    [
        {"hide": "salarys"},
        {"mask": "customers.mail"},
        {"rows": {"order": "true"}},
        {"rows": {"orders": "regoin = 'EU'"}},
        {"rows": {"orders": "o.region = 'EU'"}},
        {"rows": {"orders": "customer_id IN (SELECT id FROM customers WHERE regoin = 'EU')"}},
        {"rows": {"orders": "EXISTS (SELECT 1 FROM customers c WHERE c.id = o.customer_id)"}},
        {"rows": {"orders": "region ="}},
        {"rows": {"orders": "true); DROP TABLE orders; SELECT (1"}},
    ],
)
async def test_a_rule_that_does_not_fit_closes_the_role(ask, rules):
    with pytest.raises(ConfigError, match="rules of role `r0` don't fit"):
        await ask("FROM products", rules)


@pytest.mark.parametrize(
    "condition",
    [
        "orders.id = 1",
        "id = 1 AND EXISTS (SELECT c.* FROM customers c WHERE c.id = orders.customer_id)",
        "id IN (SELECT id AS n FROM orders ORDER BY n LIMIT 1)",
        "id IN (WITH t AS (SELECT 1 AS n) SELECT n FROM t)",
    ],
)
async def test_a_rule_may_name_its_table_and_read_others(ask, condition):
    assert await ask("SELECT id FROM orders", {"rows": {"orders": condition}}) == [[1]]


async def test_text_compared_with_a_number_is_not_cast_on_hidden_rows(ask):
    more = "CREATE TABLE t AS FROM (VALUES ('1', 'xEU'), ('secret', 'US')) v (code, region)"
    rules = {"rows": {"t": "regexp_matches(region, '.E')"}}
    assert await ask("SELECT code FROM t WHERE code = 1", rules, more=more) == [["1"]]


async def test_a_filtered_table_has_no_rowid_on_sqlite(make_app, shop_on):
    with pytest.raises(Refused, match="no rowid"):
        await make_app(db=shop_on("sqlite"), access=ACCESS).gate.run("SELECT o.rowid FROM orders o", EU)


async def test_an_unknown_role_is_refused(make_app):
    with pytest.raises(Refused, match="no role `eu`"):
        await make_app().gate.run("SELECT 1", EU)


async def test_the_sql_shown_leaves_out_the_rules(make_app):
    gate = make_app(access=ACCESS).gate
    filtered, whole = [
        (await gate.run(f"SELECT id FROM {table}", EU)).query for table in ("orders", "products")
    ]
    assert "EU" not in filtered.shown
    assert (filtered.restricted, whole.restricted) == (True, False)


async def test_an_error_under_a_role_names_the_mistake_but_quotes_no_data(make_app):
    gate = make_app(access=ACCESS).gate
    with pytest.raises(QueryFailed, match=r"withhold.*amont"):
        await gate.run("SELECT amont FROM orders", EU)
    with pytest.raises(QueryFailed, match="withhold") as failure:
        await gate.run("SELECT status::INT FROM orders", EU)
    assert "paid" not in str(failure.value)


@pytest.mark.parametrize("engine", ["duckdb", "postgres", "redshift"])
async def test_a_hidden_row_cannot_make_a_query_fail(engine, shop_on, make_app):
    rules = {"rows": {"orders": "lower(region) || lower(region) || lower(region) = 'eueueu'"}}
    gate = make_app(db=shop_on(engine), access={"roles": {"eu": rules}}).gate
    assert (await gate.run("SELECT id FROM orders WHERE CAST(note AS INT) > 20", EU)).result.rows == [[6]]


@pytest.mark.parametrize("engine", ["athena", "redshift"])
async def test_rules_hold_on_aws(engine, shop_on, make_app):
    gate = make_app(db=shop_on(engine), access=ACCESS).gate
    assert (await gate.run("SELECT count(*), count(email) FROM order_contacts", EU)).result.rows == [[4, 0]]
    with pytest.raises(Refused):
        await gate.run("SELECT * FROM payroll", EU)


async def test_a_table_dropped_since_the_listing_suggests_no_hidden_one(make_app, tmp_path):
    path = tmp_path / "changing.duckdb"
    with duckdb.connect(path) as db:
        db.execute("CREATE TABLE salary_bands (a INT); CREATE TABLE salary_plans (a INT)")
    gate = make_app(db=f"duckdb:///{path}", access={"roles": {"eu": {"hide": "salary_plans"}}}).gate
    await gate.check("FROM salary_bands")
    with duckdb.connect(tmp_path / "next") as db:
        db.execute("CREATE TABLE salary_plans (a INT)")
    (tmp_path / "next").replace(path)
    with pytest.raises(QueryFailed, match="does not exist") as failure:
        await gate.run("FROM salary_bands", EU)
    assert "salary_plans" not in str(failure.value)
