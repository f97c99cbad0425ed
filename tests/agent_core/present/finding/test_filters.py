"""Where a finding says each filter and its period, and what it leaves to the model."""

import pytest

from agent_core.present.finding import Scope
from agent_core.present.messages import Messages
from tests.agent_core.present.finding.worded import is_worded_by_code, outline_of, word

J = "FROM orders o JOIN customers c ON c.id = o.customer_id"
REVENUE = "SELECT SUM(amount) AS revenue FROM orders"
TO_DATE = "{0} >= '2025-01-01' AND {0} < '2025-04-16'"
PAID_RATE = (
    "100.0 * COUNT(*) FILTER (status = 'paid') / COUNT(*) FILTER (status <> 'refunded') AS success_rate_pct"
)
BY_YEAR = ", ".join(
    f"SUM(amount) FILTER (year(ordered_on) = {y}) AS {n}" for n, y in (("now", 2025), ("past", 2024))
)


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (f"{REVENUE} WHERE status = 'paid'", "Revenue is $1,921.00. Only paid orders are counted."),
        (
            f"{REVENUE} WHERE status <> 'refunded' AND amount > 100",
            "Revenue is $1,850.25. Only orders that aren't refunded and whose amount is over 100 are counted.",
        ),
        (
            "SELECT SUM(amount) AS paid_revenue FROM orders WHERE status = 'paid'",
            "Paid revenue is $1,921.00.",
        ),
        (
            "SELECT SUM(amount) AS unpaid_revenue FROM orders WHERE status <> 'paid'",
            "Unpaid revenue is $120.00.",
        ),
        (
            "SELECT SUM(amount) AS paid_revenue FROM orders WHERE status <> 'paid'",
            "Paid revenue is $120.00. Only orders that aren't paid are counted.",
        ),
        (f"SELECT SUM(amount) AS revenue {J} WHERE c.name = 'Ada'", "Revenue for Ada is $130.25."),
        (
            "SELECT 100.0 * COUNT(*) FILTER (country IN ('France', 'China')) / COUNT(*) AS france_china_share_pct FROM customers",
            "France and China share is 40%.",
        ),
        ("SELECT SUM(amount) AS revenue_usd FROM orders", "Revenue is $2,041.00."),
        (
            "SELECT COUNT(*) AS large_orders FROM orders WHERE status = 'paid'",
            "There are 5 large orders. Only paid orders are counted.",
        ),
        (f"SELECT {PAID_RATE.replace('success', 'on_time')} FROM orders", "On-time rate is 71.4%."),
        (
            "SELECT COUNT(*) AS orders_in_transit FROM orders WHERE status = 'in_transit'",
            "There are no orders in transit.",
        ),
        (f"{REVENUE} WHERE region = 'West' GROUP BY status", "No data was found for the West region."),
        (f"SELECT {PAID_RATE} FROM orders", "Success rate is 71.4%."),
        (
            "SELECT SUM(amount) FILTER (status = 'paid') AS revenue FROM orders",
            "Revenue is $1,921.00. Only paid orders are counted.",
        ),
        (f"{REVENUE} WHERE {TO_DATE.format('ordered_on')}", "Revenue is $1,790.75 so far in 2025."),
        (
            f"{REVENUE} WHERE ordered_on >= '2025-04-01' AND ordered_on <= '2025-04-15'",
            "No data was found so far in April 2025.",
        ),
        (
            "SELECT SUM(minutes) AS usage FROM visits v JOIN members m ON m.id = v.member_id WHERE year(joined_on) = 2025",
            "Usage is 70. Only members that joined in 2025 are counted.",
        ),
        (
            "SELECT AVG(date_diff('day', joined_on, cancelled_on)) AS avg_days_to_cancel FROM members WHERE cancelled_on IS NOT NULL",
            "Average time to cancel is 390 days.",
        ),
        (
            "SELECT COUNT(*) AS customers FROM (SELECT customer_id FROM orders GROUP BY 1 HAVING COUNT(*) >= 2) t",
            "There are 3 customers with at least 2 orders.",
        ),
        (
            "SELECT status, COUNT(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
            "The most common status is Paid, with 5 orders.",
        ),
        (
            f"SELECT date_trunc('month', ordered_on) AS month, {PAID_RATE} FROM orders WHERE {TO_DATE.format('ordered_on')} GROUP BY 1",
            "Success rate went from 100% in January 2025 to 50% in March, down 50 percentage points, and is 0% so far in April.",
        ),
    ],
)
def test_each_filter_is_said_once(sql, finding):
    assert word(sql, last_period_is_partial="GROUP BY 1" in sql and "month" in sql) == finding


@pytest.mark.parametrize(
    ("condition", "reading", "is_repeated"),
    [
        ("status = 'paid'", "Revenue is from paid orders.", False),
        ("status = 'paid'", "Revenue is before tax.", True),
        ("status = 'paid'", "Orders that aren't paid are included.", True),
        ("status <> 'refunded'", "Refunds aren't counted.", False),
        ("status <> 'refunded'", "Refunds are counted.", True),
        ("amount >= 200", "Big means 200 or more.", False),
    ],
)
def test_a_filter_that_the_reading_states_is_not_repeated(condition, reading, is_repeated):
    assert ("Only" in word(f"{REVENUE} WHERE {condition}", reading=reading)) == is_repeated


def test_a_text_with_no_note_gets_every_filter_after_its_measure():
    scope = Scope.of_query(outline_of(f"{REVENUE} WHERE status = 'paid' AND region = 'EU'"), ["revenue"])
    assert scope.where(Messages()) == " in EU (paid orders only)"


@pytest.mark.parametrize(
    ("sql", "language", "expected"),
    [
        (f"{REVENUE} WHERE status = 'paid'", "en", True),
        (f"{REVENUE} WHERE amount > (SELECT AVG(amount) FROM orders)", "en", False),
        (f"SELECT SUM(amount) AS revenue {J} WHERE status = 'paid' AND country <> 'USA'", "en", False),
        ("SELECT region, COUNT(*) AS orders FROM orders GROUP BY 1 HAVING COUNT(*) > 99", "en", False),
        (
            "SELECT region, COUNT(*) AS orders, SUM(amount) AS revenue FROM orders WHERE region IN ('EU', 'US') GROUP BY 1",
            "en",
            False,
        ),
        (f"SELECT region, {BY_YEAR} FROM orders GROUP BY 1", "en", False),
        ("SELECT id, ordered_on, amount FROM orders ORDER BY amount DESC LIMIT 1", "en", False),
        ("SELECT name, price FROM products WHERE name = 'Tent'", "en", True),
        ("SELECT COUNT(*) AS how_many FROM orders", "en", False),
        ("SELECT AVG(amount) AS avg_cost_to_return FROM orders", "en", True),
        ("SELECT COUNT(*) AS orders FROM orders WHERE amount > 30 AND year(ordered_on) = 2025", "en", False),
        ("SELECT amount > 100 AS is_big, COUNT(*) AS orders FROM orders GROUP BY 1", "en", False),
        ("SELECT region, COUNT(*) AS orders FROM orders WHERE amount > 30 GROUP BY 1", "en", False),
        (
            "SELECT floor(amount / 100) * 100 AS size_from, COUNT(*) AS orders FROM orders GROUP BY 1",
            "en",
            False,
        ),
        ("SELECT region, -SUM(amount) AS revenue_change FROM orders GROUP BY 1", "en", False),
        (REVENUE, "zh", False),
        ("SELECT SUM(amount) AS 收入 FROM orders WHERE region = 'EU'", "zh", True),
        ("SELECT SUM(amount) AS 收入 FROM orders WHERE status = 'paid'", "zh", False),
    ],
)
def test_what_would_read_badly_is_left_to_the_model(sql, language, expected):
    assert is_worded_by_code(sql, language=language) is expected
