import io
from datetime import date, datetime
from decimal import Decimal

import pytest
from PIL import Image

from agent_core.present.chart_data import arrange
from agent_core.present.chart_spec import choose_chart, wish_in
from agent_core.present.draw import cjk_fonts, draw
from agent_core.present.formats import choose_formats, show_rows
from agent_core.types.result import Result

MONTHS = [date(2025, month, 1) for month in range(1, 7)]


@pytest.mark.parametrize(
    ("name", "values", "sql", "shown"),
    [
        ("revenue", [523.0600000000003, None], "", ["$523.06", "—"]),
        (
            "amount",
            [Decimal("12345678901234567890.10"), Decimal("-5")],
            "",
            ["$12,345,678,901,234,567,890.10", "-$5.00"],
        ),
        ("customer_id", [12345.0], "", ["12345"]),
        ("year", [2024], "", ["2024"]),
        ("orders", [12345], "", ["12,345"]),
        ("refund_pct", [12.3456], "100 * a / b", ["12.3%"]),
        ("refund_pct", [0.5], "100.0 * a / b", ["0.5%"]),
        ("share", [0.125], "a / b", ["12.5%"]),
        ("error", [0.00000123, 5.123456], "", ["1.2e-06", "5.12"]),
        ("month", [datetime(2025, 3, 1)], "", ["2025-03"]),
        ("quarter", ["2025-04-01"], "", ["2025 Q2"]),
    ],
)
def test_a_column_is_shown_as_an_analyst_would(name, values, sql, shown):
    result = Result(columns=[name], rows=[[value] for value in values])
    assert [cell for (cell,) in show_rows(result.rows, choose_formats(result, sql, "$"))] == shown


def chart(columns, rows, question=""):
    result = Result(columns=columns.split(), rows=rows)
    formats = choose_formats(result)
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
