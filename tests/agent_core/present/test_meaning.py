import random

import pytest

from agent_core.common.errors import ConfigError
from agent_core.knowledge.team import read_folder
from agent_core.present.formats import show_rows
from agent_core.types.format import total_rows
from agent_core.types.result import Result
from tests.agent_core.present.warehouse import run


def last_cell(sql, dialect="duckdb"):
    result, formats = run(sql, dialect)
    return show_rows(result.rows, formats)[0][-1]


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("SUM(revenue - cost) AS gross_margin", "$5,100.00"),
        ("SUM(revenue) / SUM(stars) AS rps", "$833.33"),
        ("SUM(revenue) / SUM(buyer) AS rpb", "517.24"),
        ("100.0 * SUM(cost) / SUM(revenue) AS cost_pct, SUM(revenue - cost) AS margin", "$5,100.00"),
        ("SUM(revenue - cost) / SUM(revenue) AS margin", "34%"),
        ("ROUND(100 * SUM(revenue - cost) / NULLIF(SUM(revenue), 0), 1) AS m", "34%"),
        ("COALESCE(SUM(cost) / SUM(revenue) * 100, 0) AS cost_share", "66%"),
        ("(1 - SUM(cost) / SUM(revenue)) * 100 AS margin", "34%"),
        ("SUM(cost) / SUM(revenue) AS cost_ratio", "66%"),
        ("SUM(revenue) / SUM(cost) AS roas", "1.52"),
        ("1.2 * SUM(revenue) / SUM(target) AS x", "1.2"),
        ("SUM(revenue) / SUM(target - 625) AS attainment_pct", "120%"),
        ("SUM(revenue) / SUM(target - 625) AS revenue_vs_target", "1.2"),
        ("SUM(revenue) / COUNT(*) AS order_rate", "$3,750.00"),
        ("SUM(revenue) / SUM(stars) AS revenue_per_star", "$833.33"),
        ("SUM(revenue) / 1000 AS revenue_k", "15"),
        ("SUM(qty) / COUNT(*) AS basket", "25"),
        ("COUNT(*) / COUNT(DISTINCT buyer) AS orders_each", "2"),
        ("100.0 * COUNT(*) / SUM(qty) AS orders_per_100_units", "4"),
        ("1000.0 * COUNT(*) FILTER (returned = 1) / COUNT(*) AS return_rate", "250"),
        ("COUNT(*) FILTER (returned = 1) / COUNT(*) AS x", "25%"),
        ("100::numeric * COUNT(*) FILTER (returned = 1) / (COUNT(*) + 121) AS returned_pct", "0.8%"),
        ("ROUND(10000 * COUNT_IF(returned = 1) / COUNT(*)) / 100 AS x", "25%"),
        ("AVG(CASE WHEN returned = 1 THEN 1 ELSE 0 END) AS x", "25%"),
        ("AVG(CASE WHEN returned = 1 THEN 100.0 ELSE 0 END) AS x", "25%"),
        ("AVG((returned = 1)::INT) AS x", "25%"),
        ("AVG(returned) AS return_rate", "25%"),
        ("SUM(returned) / COUNT(*) AS return_rate", "25%"),
        ("AVG(stars) AS star_rate", "4.5"),
        ("AVG(discount_pct) AS discount", "15%"),
        ("SUM(discount_pct * revenue) / SUM(revenue) AS discount_pct", "14%"),
        ("SUM(discount_pct) / COUNT(*) / 30 AS discount_pct", "0.5"),
        ("SUM(revenue * (1 - discount_pct / 100)) AS net_revenue", "$12,900.00"),
        ("COUNT(DISTINCT buyer) FILTER (returned = 1) / COUNT(DISTINCT buyer) AS x", "50%"),
        ("COUNT(*) // (COUNT(*) + 1) AS share", "0"),
        ("COUNT(*) * 1000 AS sales", "4,000"),
        ("SUM(qty) * 1.0 AS sales", "100"),
        ("SUM(revenue) AS revenue_last_year", "$15,000.00"),
        ("SUM(qty * 100) AS order_number", "10,000"),
        ("MAX(YEAR(sold_on)) AS latest", "2026"),
        ("MAX(qty) * 50 AS best_year", "2,000"),
        ("MAX(4000 - YEAR(sold_on)) AS age", "1,975"),
        ("MAX(id * 1000) AS x", "4000"),
        ("MIN(DATE_TRUNC('month', sold_on)) AS since", "2025-11"),
        ("PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY revenue) AS typical", "$3,500.00"),
    ],
)
def test_a_column_is_read_from_its_own_expression(output, shown):
    assert last_cell(f"SELECT {output} FROM sales") == shown


@pytest.mark.parametrize(
    ("sql", "shown"),
    [
        ("SELECT revenue / SUM(revenue) OVER () AS x FROM sales ORDER BY id", "40.0%"),
        ("SELECT revenue / (SELECT SUM(revenue) FROM sales) AS x FROM sales ORDER BY id", "40.0%"),
        ("SELECT revenue / LAG(revenue) OVER (ORDER BY id) - 1 AS x FROM sales ORDER BY id DESC", "-50.0%"),
        (
            "SELECT revenue - LAG(revenue) OVER (ORDER BY id) AS growth FROM sales ORDER BY id DESC",
            "-$2,000.00",
        ),
        ("WITH t(a, b) AS (SELECT SUM(qty), SUM(qty + 3 * qty) FROM sales) SELECT a / b FROM t", "25%"),
        ("SELECT SUM(revenue) AS a, SUM(revenue - cost) AS b, b / a AS c FROM sales", "34%"),
        ("SELECT SUM(revenue) AS v FROM sales UNION ALL SELECT COUNT(*) FROM sales ORDER BY 1", "4"),
        (
            "SELECT AVG(load) AS pct FROM trips UNION ALL SELECT 100 * AVG(load) FROM trips ORDER BY 1",
            "0.375",
        ),
        ("WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n", "1"),
        ("SELECT growth_pct FROM payments WHERE country = 'France'", "1.2"),
        ("SELECT 100 * growth_pct AS growth FROM payments WHERE country = 'France'", "120%"),
        ("SELECT SUM(amount) AS revenue FROM payments WHERE currency = 'JPY'", "11,000.00"),
        ("SELECT SUM(amount_usd) AS revenue FROM payments", "$207.00"),
        (
            "SELECT SUM(amount) / SUM(amount_usd) AS exchange_rate FROM payments WHERE currency = 'EUR'",
            "0.9158",
        ),
        ("SELECT AVG(fee_cents) AS cost FROM payments", "133.33"),
        ("SELECT AVG(load) AS x FROM trips", "37.5%"),
        ("SELECT 100 * AVG(load) AS x FROM trips", "37.5%"),
        ("SELECT AVG(wait) AS x FROM trips", "3.25 minutes"),
        ("SELECT SUM(wait) * 60 AS x FROM trips", "390"),
        ("SELECT SUM(takings) AS x FROM trips", "€1,500"),
        ("SELECT came - due AS delay FROM trips ORDER BY line", "-30 minutes"),
        ("SELECT MAX(came - due) AS delay FROM trips", "1 day 2 hours"),
        ("SELECT MAX(came::TIME) AS latest FROM trips", "14:00:00"),
    ],
)
def test_meaning_passes_through_any_shape_of_query(sql, shown):
    assert last_cell(sql) == shown


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("SUM(returned = 1) / COUNT(*) AS return_pct", "0"),
        ("SUM(returned = 1) / COUNT(*) * 100.0 AS return_pct", "0"),
        ("100 * SUM(returned = 1) / (COUNT(*) * 50) AS return_pct", "0"),
        ("100 * SUM(returned = 1) / COUNT(*) AS return_pct", "25%"),
        ("1.0 * SUM(returned = 1) / COUNT(*) AS return_pct", "25%"),
        ("CAST(SUM(returned = 2) AS REAL) / COUNT(*) AS return_pct", "0%"),
    ],
)
def test_a_truncated_division_is_no_percentage(output, shown):
    assert last_cell(f"SELECT {output} FROM sales", "sqlite") == shown


def test_wrapping_a_query_changes_no_meaning():
    outputs = [
        "SUM(revenue)",
        "AVG(qty)",
        "COUNT(*)",
        "SUM(cost) / SUM(revenue + cost)",
        "100.0 * AVG(returned)",
    ]
    wrappers = [
        "SELECT * FROM ({}) AS t",
        "WITH t AS ({}) SELECT region, x FROM t",
        "SELECT region, COALESCE(x, 0) AS x FROM ({}) AS t",
        "SELECT region, ROUND(CAST(x AS DOUBLE), 4) AS x FROM ({}) AS t",
    ]
    generator = random.Random(1)
    for _ in range(40):
        plain = sql = f"SELECT region, {generator.choice(outputs)} AS x FROM sales GROUP BY 1"
        for wrapper in generator.choices(wrappers, k=3):
            sql = wrapper.format(sql)
        meanings = [[(form.role, form.unit, form.additive) for form in run(each)[1]] for each in (plain, sql)]
        assert meanings[0] == meanings[1], sql


@pytest.mark.parametrize(
    ("output", "additive"),
    [
        *((each, True) for each in ("SUM(revenue) - SUM(cost)", "COUNT(*)", "COUNT(DISTINCT id)")),
        ("SUM(revenue) / SUM(SUM(revenue)) OVER ()", True),
        *((each, False) for each in ("AVG(qty)", "MAX(qty)", "COUNT(DISTINCT buyer)", "SUM(DISTINCT qty)")),
        *((each, False) for each in ("SUM(revenue) / COUNT(*)", "SUM(cost) / SUM(revenue)", "SUM(qty) + 1")),
        ("SUM(SUM(qty)) OVER (ORDER BY region)", False),
        ("(SELECT SUM(qty) FROM sales)", False),
    ],
)
def test_only_parts_of_a_whole_add_up(output, additive):
    assert run(f"SELECT region, {output} AS total FROM sales GROUP BY 1")[1][1].additive is additive


@pytest.mark.parametrize(
    ("sql", "additive"),
    [
        ("SELECT r, MAX(q) FROM (SELECT region r, SUM(qty) q FROM sales GROUP BY 1) GROUP BY 1", True),
        (
            "SELECT r, MAX(q) FROM (SELECT region r, channel, SUM(qty) q FROM sales GROUP BY 1, 2) GROUP BY 1",
            False,
        ),
        (
            "SELECT s.region, COUNT(DISTINCT t.buyer) FROM sales t JOIN sales s ON s.id = t.buyer GROUP BY 1",
            True,
        ),
        ("SELECT 'Revenue', SUM(revenue) FROM sales UNION ALL SELECT 'Cost', SUM(cost) FROM sales", False),
        ("SELECT region, qty FROM sales", True),
        ("SELECT region, discount_pct FROM sales", False),
        ("SELECT * FROM (VALUES ('A', 70), ('B', 30)) t(brand, market_pct)", True),
    ],
)
def test_adding_up_follows_the_shape_of_the_query(sql, additive):
    assert run(sql)[1][1].additive is additive


@pytest.mark.parametrize(
    ("sql", "totals"),
    [
        ("SELECT region, SUM(qty) FROM sales GROUP BY ROLLUP (region)", [100]),
        ("SELECT COALESCE(region, 'Alle') AS r, AVG(qty) FROM sales GROUP BY ROLLUP (region)", [25]),
        (
            "SELECT COALESCE(r, 'All'), q FROM (SELECT region r, SUM(qty) q FROM sales GROUP BY CUBE (1))",
            [100],
        ),
        ("SELECT region, channel, SUM(qty) FROM sales GROUP BY ROLLUP (region, channel)", [30, 70, 100]),
        ("SELECT region, channel, SUM(qty) FROM sales GROUP BY region, ROLLUP (channel)", [30, 70]),
        ("SELECT stars, SUM(qty) FROM sales GROUP BY GROUPING SETS ((stars), ())", [100]),
        ("SELECT country, COUNT(*) FROM payments GROUP BY ROLLUP (country)", [3]),
        (
            "SELECT IF(GROUPING(country) = 1, 'All', COALESCE(country, '?')), COUNT(*) FROM payments "
            "GROUP BY ROLLUP (country)",
            [3],
        ),
        ("SELECT IF(qty > 10, 'Big', 'Small') AS s, SUM(qty) FROM sales GROUP BY ROLLUP (s)", [100]),
        ("SELECT region, AVG(qty) FROM sales GROUP BY 1 UNION ALL SELECT 'All', AVG(qty) FROM sales", [25]),
        ("SELECT region, SUM(qty) FROM sales GROUP BY 1 UNION ALL SELECT NULL, SUM(qty) FROM sales s", [100]),
        (
            "SELECT region, qty FROM sales WHERE id < 3 UNION ALL SELECT 'Rest', SUM(qty) FROM sales WHERE id > 2",
            [],
        ),
        ("SELECT COALESCE(country, 'Total'), COUNT(*) FROM payments GROUP BY 1", []),
    ],
)
def test_total_rows_are_found(sql, totals):
    result, formats = run(sql)
    assert sorted(result.rows[position][-1] for position in total_rows(formats)) == totals


def test_mysqls_rollup_and_athenas_interval_are_read():
    rows = [["A", "-0 00:30:00.000"], [None, "2 00:00:00.000"]]
    sql = "SELECT line, MAX(came - due) AS delay FROM trips GROUP BY line WITH ROLLUP"
    result, formats = run(sql, "mysql", Result(columns=["line", "delay"], rows=rows))
    assert total_rows(formats) == {1}
    assert show_rows(result.rows, formats) == [["A", "-30 minutes"], ["—", "2 days"]]


def test_an_unknown_format_is_a_mistake_with_its_line(tmp_path):
    (tmp_path / "a.yaml").write_text("tables:\n  t:\n    columns:\n      c: {format: dollars}\n")
    with pytest.raises(ConfigError, match=r"a\.yaml:4.*money €"):
        read_folder(tmp_path)
