import io
import math
import random
from datetime import date, datetime
from decimal import Decimal
from itertools import product

import pytest
from PIL import Image

from agent_core.present.chart_data import arrange
from agent_core.present.chart_spec import choose_chart, wish_in
from agent_core.present.draw import cjk_fonts, draw
from agent_core.present.formats import show_rows
from agent_core.types.chart import ChartSpec
from tests.agent_core.present.warehouse import run, unread

MONTHS = [date(2025, month, 1) for month in range(1, 7)]


@pytest.mark.parametrize(
    ("name", "values", "shown"),
    [
        ("revenue", [523.0600000000003, None], ["$523.06", "—"]),
        (
            "amount",
            [Decimal("12345678901234567890.10"), Decimal("-5")],
            ["$12,345,678,901,234,567,890.10", "-$5.00"],
        ),
        ("customer_id", [12345.0], ["12345"]),
        ("year", [2024], ["2024"]),
        ("orders", [12345], ["12,345"]),
        ("refund_pct", [12.3456], ["12.3%"]),
        ("refund_pct", [0.5], ["0.5"]),
        ("orders_last_year", [2024], ["2,024"]),
        ("valid_to", [date(2026, 6, 30), "infinity"], ["2026-06-30", "infinity"]),
        ("error", [0.00000123, 5.123456], ["1.2e-06", "5.12"]),
        ("month", [datetime(2025, 3, 1)], ["2025-03"]),
        ("quarter", ["2025-04-01"], ["2025 Q2"]),
    ],
)
def test_a_column_is_shown_as_an_analyst_would(name, values, shown):
    result, formats = unread([name], [[value] for value in values])
    assert [cell for (cell,) in show_rows(result.rows, formats)] == shown


def chart(columns, rows, question=""):
    return chart_of(*unread(columns.split(), rows), question)


def chart_of(result, formats, question=""):
    spec = choose_chart(result, formats, wish_in(question)[0])
    return spec and arrange(spec, result, formats)


def test_time_is_a_line_in_time_order():
    data = chart("month orders", [[month, 10 - month.month] for month in reversed(MONTHS)])
    assert (data.kind, data.labels[0], data.series) == ("line", "2025-01", {"Orders": [9, 8, 7, 6, 5, 4]})


def test_a_ranking_keeps_the_querys_order():
    data = chart("country orders", [["USA", 9], ["Chile", 5], ["Peru", 2]])
    assert (data.kind, data.labels) == ("bar", ["USA", "Chile", "Peru"])


def test_a_second_dimension_gives_series():
    assert list(
        chart(
            "month region orders", [[month, region, 1] for month in MONTHS for region in ("EU", "US")]
        ).series
    ) == ["EU", "US"]


def test_a_single_value_or_a_list_of_names_has_no_chart():
    assert chart("orders", [[5]]) is chart("name", [["a"], ["b"]]) is None


def test_a_pie_is_honoured_where_the_values_are_parts():
    assert chart("region orders", [["EU", 1], ["US", 3]], "as a pie").kind == "pie"
    assert chart("region profit", [["EU", -1], ["US", 3]], "as a pie").kind == "bar"


@pytest.mark.parametrize(
    ("output", "kind"),
    [("SUM(qty)", "pie"), ("AVG(qty)", "bar"), ("SUM(cost) / SUM(revenue)", "bar"), ("MAX(qty)", "bar")],
)
def test_a_pie_holds_only_what_adds_up_and_no_total(output, kind):
    data = chart_of(*run(f"SELECT region, {output} AS x FROM sales GROUP BY ROLLUP (region)"), "as a pie")
    assert (data.kind, sorted(data.labels)) == (kind, ["North", "South"])


def test_amounts_in_several_currencies_get_no_chart():
    assert chart_of(*run("SELECT currency, SUM(amount) FROM payments GROUP BY 1")) is None


@pytest.mark.parametrize(
    ("period", "order"),
    [
        ("MONTH(sold_on) AS a, YEAR(sold_on) AS b", "x DESC"),
        ("MONTHNAME(sold_on) AS a, DATE_PART('year', sold_on) AS b", "1"),
        ("STRFTIME(sold_on, '%b %Y') AS a", "1"),
        ("STRFTIME(sold_on, '%m/%y') AS a", "1"),
        ("STRFTIME(sold_on, '%d.%m.%Y') AS a", "1"),
        ("MONTHNAME(sold_on) || ' ' || YEAR(sold_on) AS a", "1"),
        ("MONTH(sold_on) AS a", "MIN(sold_on)"),
        ("MONTHNAME(sold_on) AS a", "MIN(sold_on)"),
    ],
)
def test_time_is_in_order_however_it_is_written(period, order):
    keys = "a, b" if " AS b" in period else "a"
    data = chart_of(*run(f"SELECT {period}, SUM(qty) AS x FROM sales GROUP BY {keys} ORDER BY {order}"))
    assert (data.kind, data.series) == ("line", {"X": [10, 20, 30, 40]})


def test_no_row_overwrites_another():
    generator = random.Random(1)
    for _ in range(100):
        choices = [MONTHS[:4], ["EU", None, "—"], ["Web", "Shop"]]
        rows = [
            [*labels, generator.randint(1, 99)] for labels in product(*choices) if generator.random() < 0.7
        ]
        data = chart("month region channel orders", rows)
        plotted = [value for values in data.series.values() for value in values if not math.isnan(value)]
        assert sorted(plotted) == sorted(row[-1] for row in rows)


def test_intervals_are_drawn_in_one_unit():
    data = chart_of(*run("SELECT line, came - due AS delay FROM trips ORDER BY 1"))
    assert (data.series, data.form.show(26)) == ({"Delay": [-0.5, 26]}, "26.0 hours")


@pytest.mark.parametrize(("stored", "series"), [(None, []), (0, [0])])
def test_a_stored_spec_with_one_series_column_still_opens(stored, series):
    assert ChartSpec.model_validate({"kind": "bar", "x": [1], "y": [2], "series": stored}).series == series


@pytest.mark.parametrize("question", ["", "as a pie", "as a line"])
def test_any_label_is_drawn_within_teams_size(question):
    labels = ["$10_to_$20", "_hidden", "x" * 500, None, "a\nb", "\\frac{"]
    png = draw(chart("band orders", [[label, number] for number, label in enumerate(labels, 1)], question))
    assert max(Image.open(io.BytesIO(png)).size) <= 1024


def test_chinese_labels_are_drawn_as_themselves():
    if not cjk_fonts():
        pytest.skip("No CJK font: apt-get install fonts-noto-cjk")
    # Missing glyphs would all be the same box.
    assert draw(chart("国家 销售额", [["德国", 2], ["法国", 1]])) != draw(
        chart("国家 销售额", [["中国", 2], ["美国", 1]])
    )
