import duckdb
import pytest

from agent_core.common.errors import Refused
from agent_core.types.question import Caller

pytest_plugins = ["tests.servers.warehouses"]


@pytest.fixture
def gate(make_app, sqlite_url, tmp_path):
    with duckdb.connect(tmp_path / "web.duckdb") as db:
        db.execute(
            "CREATE TABLE visits AS SELECT DATE '2025-01-02' AS day; CREATE TABLE products AS SELECT 'page' AS name"
        )
    access = {"roles": {"web": {"hide": "crm.main.products"}}}
    return make_app(db={"crm": sqlite_url, "web": f"duckdb:///{tmp_path}/web.duckdb"}, access=access).gate


@pytest.mark.parametrize(
    ("sql", "source", "value"),
    [
        ("SELECT strftime('%Y', min(ordered_on)) FROM [orders]", "crm", "2024"),
        ("SELECT monthname(day) FROM visits", "web", "January"),
        ("SELECT count(*) FROM crm.main.products", "crm", 3),
        ("SELECT count(*) FROM web.products", "web", 1),
        ("SELECT name FROM products, visits", "web", "page"),
        ("SELECT monthname(DATE '2025-01-01')", "web", "January"),
    ],
)
async def test_a_query_goes_to_the_source_of_its_tables(gate, sql, source, value):
    executed = await gate.run(sql, Caller())
    assert (executed.query.source, executed.result.rows) == (source, [[value]])


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT * FROM products", "Both crm and web hold these tables"),
        ("SELECT * FROM orders, visits", "One query can read only one source"),
        ("SELECT monthname(ordered_on) FROM orders", r"On crm: monthname\(\) isn't an allowed function"),
    ],
)
async def test_a_query_with_no_one_source_is_refused(gate, sql, reason):
    with pytest.raises(Refused, match=reason):
        await gate.run(sql, Caller())


async def test_a_hidden_table_plays_no_part_in_routing(gate):
    assert (await gate.run("SELECT name FROM products", Caller(roles=("web",)))).result.rows == [["page"]]
