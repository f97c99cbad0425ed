from datetime import date
from zoneinfo import ZoneInfo

import pytest

from agent_core.dialects import get_dialect
from agent_core.present.counted import what_was_counted, what_was_done
from agent_core.present.finding import Scope
from agent_core.present.messages import Messages
from agent_core.types.catalog import Column
from agent_core.types.date_format import DateFormat
from tests.agent_core.present.finding.worded import outline_of

JOINED = "SELECT SUM(amount) FROM orders o JOIN customers c ON c.id = o.customer_id"


def summary(sql, dialect="duckdb", columns=("revenue",), language="en"):
    return Scope.of_query(outline_of(sql, dialect, language), columns).summary(Messages(language))


@pytest.mark.parametrize(
    ("dialect", "condition", "expected"),
    [
        ("duckdb", "ordered_on >= DATE '2025-01-01' AND ordered_on < DATE '2025-04-01'", "Q1 2025"),
        ("duckdb", "ordered_on BETWEEN '2025-02-01' AND '2025-02-28'", "February 2025"),
        ("duckdb", "ordered_on > '2024-12-31' AND ordered_on <= '2025-05-31'", "January to May 2025"),
        ("duckdb", "ordered_on = '2025-12-05'", "5 Dec 2025"),
        ("duckdb", "ordered_on >= '2024-12-05' AND ordered_on < '2025-01-05'", "5 Dec 2024 to 4 Jan 2025"),
        ("duckdb", "year(ordered_on) IN (2024, 2025)", "2024 to 2025"),
        ("duckdb", "year(ordered_on) IN (2023, 2025)", "Year of ordered on is 2023 or 2025"),
        ("duckdb", "year(ordered_on) = 2025 AND month(ordered_on) = 3", "March 2025"),
        (
            "duckdb",
            "NOT ordered_on BETWEEN '2025-02-01' AND '2025-02-28'",
            "Ordered on is not 2025-02-01 to 2025-02-28",
        ),
        (
            "duckdb",
            "ordered_on < '2024-01-01' OR ordered_on >= '2025-01-01'",
            "Ordered on is before 2024-01-01 or ordered on is from 2025-01-01",
        ),
        ("duckdb", "ordered_on >= CURRENT_DATE - INTERVAL 30 DAY", "In the last 30 days"),
        ("duckdb", "ordered_on >= CURRENT_DATE - 30", "In the last 30 days"),
        ("postgres", "ordered_on > now() - interval '3 months'", "In the last 3 months"),
        ("mysql", "ordered_on >= DATE_SUB(CURDATE(), INTERVAL 2 YEAR)", "In the last 2 years"),
        ("sqlite", "ordered_on >= date('now', '-7 days')", "In the last 7 days"),
        ("trino", "ordered_on >= date_add('day', -7, current_date)", "In the last 7 days"),
        ("trino", "ordered_on >= date_add('day', 7, current_date)", "Some rows are left out"),
        ("duckdb", "ordered_on < CURRENT_DATE - 30", "Ordered on is before 30 days ago"),
        (
            "duckdb",
            "ordered_on >= date_trunc('month', today())",
            "Ordered on is from the start of this month",
        ),
        ("duckdb", "ordered_on + INTERVAL 1 DAY >= '2025-01-01'", "Ordered on + 1 day is from 2025-01-01"),
        ("postgres", "EXTRACT(YEAR FROM ordered_on) = 2025", "2025"),
        ("postgres", "DATE_TRUNC('month', ordered_on) = '2025-03-01'", "March 2025"),
        ("postgres", "TO_CHAR(ordered_on, 'YYYY-MM') = '2025-03'", "March 2025"),
        ("mysql", "DATE_FORMAT(ordered_on, '%Y-%m') = '2025-03'", "March 2025"),
        ("mysql", "YEAR(ordered_on) >= 2024", "From 2024 onwards"),
        ("sqlite", "strftime('%Y', ordered_on) = '2025'", "2025"),
        ("sqlite", "date(ordered_on) BETWEEN '2025-01-01' AND '2025-12-31'", "2025"),
        ("sqlite", "ordered_on >= date('2025-01-01') AND ordered_on < date('2025-02-01')", "January 2025"),
        ("sqlite", "ordered_on >= date('2025-01-01', '-1 month')", "Some rows are left out"),
        ("sqlite", "date(ordered_on, '+1 day') = '2025-01-01'", "Some rows are left out"),
        ("sqlite", "ordered_on LIKE '2025-03%'", "March 2025"),
        ("sqlite", "ordered_on >= '1900-01-01' AND ordered_on < '2025-01-01'", "Before 2025"),
        (
            "sqlite",
            "ordered_on >= '2024-12-30' AND ordered_on < '2026-01-03' AND CAST(strftime('%s', ordered_on) AS INTEGER) >= 1735689600 AND CAST(strftime('%s', ordered_on) AS INTEGER) < 1767225600",
            "2025",
        ),
    ],
)
def test_a_period_is_read_however_it_is_written(dialect, condition, expected):
    assert summary(f"SELECT SUM(amount) FROM orders WHERE {condition}", dialect) == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT COUNT(*) FROM events WHERE dt BETWEEN '2025/12/01' AND '2025/12/31'", "December 2025"),
        ("SELECT COUNT(*) FROM events WHERE year = '2025' AND month = '03'", "March 2025"),
        (
            "SELECT COUNT(*) FROM events WHERE zip >= 200001 AND zip < 200101",
            "Events whose zip is at least 200001 · Events whose zip is under 200101",
        ),
        # A timestamp's last day is whole only if the bound says so.
        (
            "SELECT COUNT(*) FROM events WHERE created_at BETWEEN '2025-01-01' AND '2025-12-31 23:59:59'",
            "2025",
        ),
        (
            "SELECT COUNT(*) FROM events WHERE created_at BETWEEN '2025-01-01' AND '2025-12-31'",
            "Created at is 2025-01-01 to 2025-12-31",
        ),
        # A date or a place that isn't plainly the rows' own is named.
        (
            "SELECT SUM(fare) FROM trips WHERE year(booked_on) = 2025 AND origin_city = 'Oslo'",
            "2025 · Origin city: Oslo",
        ),
        (
            "SELECT SUM(amount) FROM orders o JOIN accounts a ON a.id = o.customer_id WHERE year(a.created_at) = 2025",
            "Accounts created in 2025",
        ),
        (f"{JOINED} WHERE country = 'Germany' OR country = 'France'", "Germany, France"),
        (
            f"{JOINED} WHERE c.name = 'Ada' AND amount > 100",
            "Customer: Ada · Orders whose amount is over 100",
        ),
        # A filter of only a part never passes for one of the whole.
        ("SELECT SUM(CASE WHEN region = 'EU' THEN amount END) FROM orders", "EU"),
        (
            "SELECT SUM(amount) FROM orders o LEFT JOIN customers c ON c.id = o.customer_id AND country = 'USA'",
            "Some rows are left out",
        ),
        (
            "SELECT amount FROM orders WHERE region = 'EU' UNION ALL SELECT amount FROM orders",
            "Some rows are left out",
        ),
        (
            "SELECT SUM(amount) FROM orders WHERE region = 'EU' AND amount > (SELECT AVG(amount) FROM orders WHERE year(ordered_on) = 2024)",
            "EU · Some rows are left out",
        ),
        ("WITH eu AS (SELECT * FROM orders WHERE region = 'EU') SELECT SUM(amount) FROM eu", "EU"),
    ],
)
def test_a_filter_is_named_only_where_it_is_true_of_the_whole(sql, expected):
    assert summary(sql) == expected


@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "sqlite", "mysql", "trino", "redshift"])
@pytest.mark.parametrize(
    "stored",
    [
        DateFormat("yyyy-MM-dd", False, "THH:mm:ss", True),
        DateFormat("dd/MM/yyyy"),
        DateFormat("epoch seconds"),
        DateFormat("yyyyMMdd", True),
    ],
    ids=str,
)
def test_a_metrics_period_reads_back_in_every_stored_format(dialect, stored):
    july = get_dialect(dialect).in_period(
        "dt", Column("dt", "VARCHAR"), stored, date(2024, 7, 1), date(2024, 8, 1), ZoneInfo("UTC")
    )
    outline = outline_of(f"SELECT COUNT(*) FROM events WHERE {july}", dialect)
    assert what_was_counted(outline, Messages()) == "From events, where dt is 2024-07-01 to 2024-07-31."


def test_a_column_may_name_its_own_filter():
    assert summary("SELECT COUNT(*) FILTER (status = 'paid') AS paid_orders, COUNT(*) FROM orders") == ""


def test_the_counted_line_follows_the_language():
    sql = f"{JOINED} WHERE country = 'Germany' AND year(ordered_on) = 2025 ORDER BY 1 DESC LIMIT 5"
    assert what_was_counted(outline_of(sql, language="zh"), Messages("zh")) == (
        "数据来自 orders、customers，条件：country 为 Germany；ordered on 为 2025-01-01 至 2025-12-31；按 amount 总和从高到低取前 5 行。"
    )
    assert summary(sql, language="zh") == "2025年 · Germany"


def test_the_step_says_what_was_added_up_grouped_and_carried_over():
    before = outline_of("SELECT SUM(amount) FROM orders WHERE year(ordered_on) = 2025 AND status = 'paid'")
    after = outline_of(
        "SELECT country, SUM(amount), COUNT(*) FROM orders o JOIN customers c ON c.id = o.customer_id "
        "WHERE o.ordered_on >= '2025-01-01' AND o.ordered_on < '2026-01-01' AND status = 'refunded' GROUP BY 1"
    )
    assert what_was_done(after, before, Messages()) == (
        "Worked out the total amount and number of orders from orders and customers. Grouped by country. "
        "Kept only rows where ordered on is in 2025 and status is refunded. "
        "Carried over from the previous question: ordered on is in 2025."
    )
