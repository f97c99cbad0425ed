from decimal import Decimal

import pytest

from agent_core.present.finding.figures import Figures
from agent_core.present.messages import Messages
from agent_core.types.format import Format
from tests.agent_core.present.finding.worded import is_worded_by_code, word

J = "FROM orders o JOIN customers c ON c.id = o.customer_id"
Y = "ordered_on >= '2025-01-01' AND ordered_on < '2026-01-01'"
MONTH = "date_trunc('month', ordered_on) AS month"


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (
            f"SELECT SUM(amount) AS revenue {J} WHERE country = 'Germany' AND {Y}",
            "Revenue in Germany was $80.00 in 2025.",
        ),
        ("SELECT COUNT(*) FROM orders WHERE status = 'paid'", "There are 5 paid orders."),
        (
            "SELECT COUNT(*) AS order_count FROM orders WHERE status = 'refunded'",
            "There is 1 refunded order.",
        ),
        (
            f"SELECT COUNT(*) AS orders, AVG(amount) AS avg_amount FROM orders WHERE {Y}",
            "In 2025, there were 6 orders, and average amount was $358.15.",
        ),
        ("SELECT MAX(ordered_on) AS latest_order FROM orders", "Latest order is 2 Apr 2025."),
        (
            "SELECT SUM(amount) FILTER (year(ordered_on) = 2025) AS revenue_2025, SUM(amount) FILTER (year(ordered_on) = 2024) AS revenue_2024 FROM orders",
            "Revenue 2025 is $1,790.75 and revenue 2024 is $250.25.",
        ),
        (
            "SELECT SUM(amount) FILTER (region = 'US') AS us_revenue, SUM(amount) FILTER (region = 'EU') AS eu_revenue FROM orders",
            "US revenue is $1,240.00 and EU revenue is $780.50. US revenue is $459.50 (59%) higher than EU revenue.",
        ),
        (
            "SELECT name, country, region FROM customers WHERE email = 'ada@example.com'",
            "For Ada, country is Germany and region is EU. Only customers whose email is ada@example.com are counted.",
        ),
        (
            "SELECT email FROM customers WHERE id = 4",
            "Email is empty. Only customers whose id is 4 are counted.",
        ),
        ("SELECT name FROM products ORDER BY price DESC LIMIT 1", "Tent has the highest price."),
        (
            "SELECT name FROM products ORDER BY price DESC NULLS FIRST LIMIT 1",
            "Sorted by price, highest first: Tent.",
        ),
        (
            "SELECT amount FROM orders WHERE id = 1 OR id = 2 LIMIT 1",
            "Amount is $50.25. There may be other rows. Only records where id is 1 or id is 2 are counted.",
        ),
        ("SELECT SUM(amount) AS revenue FROM orders WHERE region = 'Mars'", "No data was found in Mars."),
        ("SELECT id FROM orders WHERE ordered_on >= '2030-01-01'", "No data was found from 2030 onwards."),
    ],
)
def test_one_row(sql, finding):
    assert word(sql) == finding


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY 2 DESC",
            "USA has the highest revenue, at $1,280.00, or 63% of the total ($2,041.00). Next is France, at $610.25.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY 2 DESC LIMIT 3",
            "USA has the highest revenue, at $1,280.00. Next is France, at $610.25, then Germany, at $130.25.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY SUM(amount) LIMIT 1",
            "China has the lowest revenue, at $20.50, among the countries that have any.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY 1 LIMIT 3",
            "Of these 3, France has the highest revenue, at $610.25. China has the lowest, at $20.50.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY 2 DESC LIMIT 3 OFFSET 1",
            "Of these 3, France has the highest revenue, at $610.25. Next is Germany, at $130.25, then China, at $20.50.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY ROLLUP (1)",
            "USA has the highest revenue, at $1,280.00, or 63% of the total ($2,041.00). Next is France, at $610.25.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 HAVING COUNT(*) > 1 ORDER BY 2 DESC",
            "USA has the highest revenue, at $1,280.00. Next is France, at $610.25, then Germany, at $130.25. Only those with more than 1 order are counted.",
        ),
        (
            f"SELECT country, SUM(amount) - 200 AS profit {J} GROUP BY 1 ORDER BY 2 DESC",
            "USA has the highest profit, at $1,080.00. Next is France, at $410.25.",
        ),
        (
            f"SELECT country, AVG(amount) AS avg_amount {J} GROUP BY 1",
            "USA has the highest average amount, at $640.000. China has the lowest, at $20.500.",
        ),
        (
            f"SELECT country, COUNT(*) AS orders, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY revenue DESC",
            "USA has the highest revenue, at $1,280.00, or 63% of the total ($2,041.00). Next is France, at $610.25. USA, France and Germany are tied for the most orders, at 2 each.",
        ),
        (
            f"SELECT country, COUNT(*) AS orders {J} GROUP BY 1 ORDER BY 2 DESC, 1",
            "France, Germany and USA are tied for the most orders, at 2 each. Next is China, at 1.",
        ),
        (
            f"SELECT country, COUNT(*) AS orders {J} WHERE country <> 'China' GROUP BY 1",
            "Each of these 3 countries has 2 orders. Only customers whose country is not China are counted.",
        ),
        (
            "SELECT region, COUNT(*) AS orders FROM orders GROUP BY 1 ORDER BY 1",
            "EU has the most orders, at 5, or 63% of the total (8). APAC, US and unknown region are tied for the fewest, at 1.",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} WHERE country IN ('France', 'Germany') GROUP BY 1",
            "Revenue is $610.25 for France and $130.25 for Germany. France is $480.00 (369%) higher.",
        ),
        (
            f"SELECT * FROM (SELECT country, SUM(amount) AS revenue, RANK() OVER (ORDER BY SUM(amount)) AS place {J} GROUP BY 1) WHERE place <= 3 ORDER BY place",
            "China has the lowest revenue, at $20.50, among the countries that have any. Next is Germany, at $130.25, then France, at $610.25.",
        ),
        (
            "SELECT IF(amount > 40, '$41 and up', '$0 to $40') AS band, COUNT(*) AS orders FROM orders GROUP BY 1",
            "Band $41 and up has 5 orders, and band $0 to $40 has 3. Band $41 and up is 2 (67%) higher, with 63% of the total.",
        ),
        (
            "SELECT status, amount FROM orders ORDER BY amount DESC LIMIT 1",
            "The highest amount is $1,240.00, for Paid.",
        ),
        (
            f"SELECT status, o.region, SUM(amount) AS revenue {J} GROUP BY 1, 2 ORDER BY 1, 2",
            "Paid has the highest revenue, at $1,921.00, or 94% of the total ($2,041.00). By region, US has the highest revenue, at $1,240.00, or 61% of the total.",
        ),
    ],
)
def test_a_ranking(sql, finding):
    assert word(sql) == finding


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (
            f"SELECT {MONTH}, SUM(amount) AS revenue FROM orders WHERE {Y} GROUP BY 1",
            "Revenue was $1,790.75 in 2025, and highest in January at $1,320.00. It went from $1,320.00 in January to $450.25 in March, down 66%.",
        ),
        (
            f"SELECT {MONTH}, COUNT(*) AS orders FROM orders WHERE region = 'EU' GROUP BY 1 ORDER BY 1",
            "Orders in EU totalled 5 from November 2024 to March 2025, and were highest in March 2025 at 2. They went from 1 in November 2024 to 2 in March 2025, up 100%. Nothing is recorded for February 2025.",
        ),
        (
            f"SELECT {MONTH}, AVG(amount) AS avg_amount FROM orders WHERE ordered_on < '2025-02-01' GROUP BY 1",
            "Average amount rose every month from $50.25 in November 2024 to $660.00 in January 2025.",
        ),
        (
            f"SELECT {MONTH}, SUM(amount) AS revenue FROM orders WHERE ordered_on >= '2025-01-10' GROUP BY 1",
            "Revenue was $1,790.75 from 10 Jan 2025 onwards, and among complete months highest in March 2025 at $450.25. It went from $20.50 in February 2025 to $450.25 in March 2025, up 2,096%.",
        ),
        (
            f"SELECT {MONTH}, SUM(amount) AS revenue FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
            "January 2025 had the highest revenue, at $1,320.00.",
        ),
        (
            "SELECT year(ordered_on) AS year, SUM(amount) AS revenue FROM orders GROUP BY 1",
            "Revenue was $1,790.75 in 2025, up $1,540.50 (616%) from $250.25 in 2024.",
        ),
        (
            "SELECT year(ordered_on) AS year, AVG(CASE WHEN status = 'paid' THEN 1.0 ELSE 0 END) AS paid_rate FROM orders GROUP BY 1",
            "Paid rate was 50% in 2025, down 50 percentage points from 100% in 2024.",
        ),
        (
            "SELECT year(ordered_on) AS year, quarter(ordered_on) AS quarter, COUNT(*) AS orders FROM orders GROUP BY 1, 2",
            "Orders totalled 8 from Q4 2024 to Q2 2025, and were highest in Q1 2025 at 5. They went from 2 in Q4 2024 to 1 in Q2 2025, down 50%.",
        ),
        (
            "SELECT month(ordered_on) AS month, SUM(amount) AS revenue FROM orders GROUP BY 1",
            "January has the highest revenue, at $1,320.00, or 65% of the total ($2,041.00). February has the lowest, at $20.50.",
        ),
        (
            f"SELECT {MONTH}, country, SUM(amount) AS revenue {J} WHERE {Y} GROUP BY 1, 2",
            "Revenue was $1,790.75 in 2025, and highest in January at $1,320.00. It went from $1,320.00 in January to $450.25 in March, down 66%. Over the whole period, USA had the highest revenue, at $1,280.00, or 71% of the total.",
        ),
    ],
)
def test_a_series(sql, finding):
    assert word(sql) == finding


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (
            "SELECT name, price FROM products ORDER BY id",
            "There are 3 products: Kettle, Mug and Tent.",
        ),
        (
            "SELECT DISTINCT country FROM customers WHERE region = 'EU' ORDER BY 1",
            "There are 2 countries in EU: France and Germany.",
        ),
        ("SELECT country FROM customers", "There are 5 customers."),
        (
            "SELECT * FROM orders ORDER BY ordered_on DESC LIMIT 6",
            "Here are the latest 6 orders, by date ordered. Amount is between $20.50 and $1,240.00.",
        ),
        ("SELECT name FROM products ORDER BY price DESC LIMIT 2", "Highest by price: Tent and Kettle."),
        (
            "SELECT 'Revenue' AS metric, SUM(amount) AS value FROM orders UNION ALL SELECT 'Orders', COUNT(*) FROM orders",
            "There are 2 metrics: Revenue and Orders.",
        ),
    ],
)
def test_a_list(sql, finding):
    assert word(sql) == finding


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (
            f"SELECT SUM(amount) AS revenue {J} WHERE country = 'Germany' AND {Y}",
            "2025年，在 Germany，revenue 为 $80.00。",
        ),
        (
            f"SELECT COUNT(*) AS orders, AVG(amount) AS avg_amount FROM orders WHERE {Y}",
            "2025年，orders 为 6，amount 平均值为 $358.15。",
        ),
        (
            f"SELECT country, SUM(amount) AS revenue {J} GROUP BY 1 ORDER BY 2 DESC",
            "USA 的 revenue 最高，为 $1,280.00，占总计 $2,041.00 的 63%。其次是 France，为 $610.25。",
        ),
        (
            f"SELECT country, COUNT(*) AS orders {J} GROUP BY 1 ORDER BY 2 DESC, 1",
            "France、Germany 和 USA 的 orders 并列最多，均为 2。其次是 China，为 1。",
        ),
        (
            f"SELECT {MONTH}, SUM(amount) AS revenue FROM orders WHERE {Y} GROUP BY 1",
            "2025年，revenue 共计 $1,790.75，其中 1月最高，为 $1,320.00。从 1月的 $1,320.00 降至 3月的 $450.25，下降 66%。",
        ),
        (
            "SELECT year(ordered_on) AS year, SUM(amount) AS revenue FROM orders GROUP BY 1",
            "2025年的 revenue 为 $1,790.75，比 2024年的 $250.25 上升 $1,540.50（616%）。",
        ),
        (
            "SELECT DISTINCT country FROM customers WHERE region = 'EU' ORDER BY 1",
            "在 EU，共有 2 项结果：France 和 Germany。",
        ),
        ("SELECT SUM(amount) AS revenue FROM orders WHERE region = 'Mars'", "在 Mars，没有找到数据。"),
    ],
)
def test_chinese(sql, finding):
    assert word(sql, "zh") == finding


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (
            f"SELECT {MONTH}, SUM(amount) AS revenue FROM orders WHERE ordered_on < '2025-02-01' GROUP BY 1",
            "Revenue was $1,570.25 before February 2025, and among complete months highest in December 2024 at $200.00. It went from $50.25 in November 2024 to $200.00 in December 2024, up 298%.",
        ),
        (
            "SELECT year(ordered_on) AS year, SUM(amount) AS revenue FROM orders GROUP BY 1",
            "Revenue was $1,790.75 in 2025 and $250.25 in 2024. Only part of 2025 is counted.",
        ),
        (
            f"SELECT {MONTH}, SUM(amount) AS revenue FROM orders WHERE ordered_on < '2025-03-01' GROUP BY 1 ORDER BY 2",
            "February 2025 had the lowest revenue before March 2025, at $20.50, or 1.3% of the total ($1,590.75), among the months that have any. Next was November 2024, at $50.25. Only part of February 2025 is counted.",
        ),
    ],
)
def test_an_unfinished_period_gives_no_peak_or_trend(sql, finding):
    assert word(sql, last_period_is_partial=True) == finding


@pytest.mark.parametrize(
    ("question", "sql", "expected"),
    [
        ("revenue by country", f"SELECT country, SUM(amount) {J} GROUP BY 1", True),
        ("Can you show revenue by country?", f"SELECT country, SUM(amount) {J} GROUP BY 1", True),
        ("Is France ahead of Germany?", f"SELECT country, SUM(amount) {J} GROUP BY 1", False),
        ("¿Cuántos pedidos hay por país?", f"SELECT country, COUNT(*) {J} GROUP BY 1", False),
        ("order amounts", "SELECT amount FROM orders", False),
        (
            "key figures",
            "SELECT 'Revenue' AS metric, SUM(amount) FROM orders UNION ALL SELECT 'Orders', COUNT(*) FROM orders",
            False,
        ),
    ],
)
def test_what_code_words_badly_is_left_to_the_model(question, sql, expected):
    assert is_worded_by_code(sql, question) is expected


def test_a_small_difference_that_rounding_would_contradict_is_given_in_percent():
    figures = Figures(Format(kind="money", places=2), Messages(), [])
    assert figures.difference(Decimal("2.6857"), Decimal("2.6744")) == "0.4%"
    assert figures.difference(Decimal("2.69"), Decimal("2.67")) == "0.02 (0.7%)"
