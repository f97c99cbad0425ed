import pytest

from agent_core.present.meaning.events import adds_over_time
from agent_core.present.meaning.quantity import Quantity
from agent_core.types.catalog import Column, Table
from tests.agent_core.present.finding.worded import run
from tests.asking import ask
from tests.support import duck, folder

MONTHLY = "WITH m AS (SELECT date_trunc('month', ordered_on) AS month, {} FROM orders GROUP BY {})"
ITEMS = "FROM order_items i JOIN products p ON p.id = i.product_id"
FUNNEL = (
    "SELECT 'Placed' AS stage, {0} FROM orders UNION ALL SELECT 'Paid', {0} FROM orders WHERE status = 'paid'"
)


@pytest.mark.parametrize(
    "sql",
    [
        FUNNEL.format("COUNT(*)"),
        f"SELECT stage, COUNT(*) FROM ( {FUNNEL.format('id')} ) GROUP BY 1",
        "SELECT 'Orders', COUNT(*) FROM orders UNION ALL SELECT 'Customers', COUNT(*) FROM customers",
        MONTHLY.format("customer_id", "1, 2") + " SELECT month, COUNT(*) AS buyers FROM m GROUP BY 1",
        MONTHLY.format("SUM(amount) AS a", "1")
        + " SELECT m.month, SUM(n.a) FROM m JOIN m n ON n.month <= m.month GROUP BY 1",
        MONTHLY.format("region, COUNT(DISTINCT customer_id) AS n", "1, 2")
        + " SELECT region, SUM(n) FROM m GROUP BY 1",
        f"SELECT category, COUNT(*) AS n FROM (SELECT DISTINCT order_id, category {ITEMS} ) GROUP BY 1",
        f"SELECT category, COUNT(*) AS orders {ITEMS} GROUP BY 1",
        "SELECT DISTINCT ON (region) region, status, SUM(amount) FROM orders GROUP BY 1, 2",
        "SELECT letter, COUNT(*) FROM orders , UNNEST(string_split(status, '')) t(letter) GROUP BY 1",
    ],
)
def test_rows_that_may_overlap_have_no_total(sql):
    assert not run(sql)[1][-1].additive


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT region, SUM(amount) FROM orders GROUP BY 1 UNION ALL SELECT 'All', SUM(amount) FROM orders",
        "SELECT region, SUM(amount) FROM orders WHERE amount > (SELECT MIN(amount) FROM orders) GROUP BY 1",
        "SELECT n, COUNT(*) AS customers FROM (SELECT customer_id, COUNT(*) AS n FROM orders GROUP BY 1) GROUP BY 1",
        f"SELECT category, COUNT(*) AS items {ITEMS} GROUP BY 1",
        "SELECT country, COUNT(*) AS customers FROM (SELECT id, country FROM customers GROUP BY 1, 2) GROUP BY 1",
        MONTHLY.format("COUNT(*) AS orders", "1") + " SELECT * FROM m",
    ],
)
def test_parts_of_one_whole_have_a_total(sql):
    assert run(sql)[1][-1].additive


@pytest.mark.parametrize(
    ("table", "columns", "summed", "expected"),
    [
        ("orders", "date total", "total", True),
        ("rides", "ended_at fare", "fare", True),
        ("daily", "day revenue", "revenue", True),
        ("tickets", "id date", "", True),
        ("hr", "month employees", "employees", False),
        ("hr", "id month hired_on", "", False),
        ("plans", "created_at mrr", "mrr", False),
        ("ledger", "snapshot_date amount", "amount", False),
        ("balances", "day amount", "amount", False),
        ("tanks", "measured_at litres", "litres", False),
    ],
)
def test_only_events_add_up_over_time(table, columns, summed, expected):
    stored = Table("db", "main", table, tuple(map(Column, columns.split())))
    assert adds_over_time("figure", Quantity(sources=frozenset(summed.split())), [stored]) is expected


@pytest.mark.parametrize(("notes", "is_totalled"), [("{}", False), ("{hr: {snapshot: false}}", True)])
async def test_a_team_says_which_tables_are_snapshots(make_app, tmp_path, notes, is_totalled):
    script = "CREATE TABLE hr AS SELECT make_date(2024, i::INT, 1) AS month, 100 + i AS seats FROM range(1, 6) t(i)"
    team = f"tables: {notes}\nmetrics: {{seats: {{table: hr, agg: sum, of: seats, time: month}}}}"
    app = make_app(db=duck(tmp_path / "hr.duckdb", script), knowledge=folder(tmp_path, team_yaml=team))
    answer = await ask(app, "seats by month")
    assert ("515" in answer.text) is is_totalled


def test_a_grouped_difference_of_dates_is_a_label():
    _, formats = run(
        "SELECT year(ordered_on) AS cohort, date_diff('month', DATE '2024-11-01', ordered_on) AS months_since, "
        "COUNT(*) AS orders FROM orders GROUP BY 1, 2"
    )
    assert [form.role for form in formats] == ["time", "label", "measure"]


def test_an_orders_total_is_money():
    assert run("SELECT AVG(id * 1.5) AS average_order_total FROM events")[1][0].symbol == "$"
