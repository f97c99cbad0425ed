from datetime import date, datetime

import pytest

from agent_core.present.charts.arrange import chart_data
from agent_core.present.charts.choice import choose_chart
from agent_core.present.charts.wish import wish_in, without_wish
from agent_core.types.answer import Part
from agent_core.types.chart import ChartSpec
from tests.agent_core.present.warehouse import run, unread

MONTHS = [date(2025, month, 1) for month in range(1, 7)]
BY_REGION = [[month, region, 1] for month in MONTHS for region in ("EU", "US")]


def part_of(columns, rows, **fields):
    result, formats = unread(columns.split(), rows)
    return Part(sql="", result=result, formats=formats, **fields)


def queried(sql):
    result, formats = run(sql)
    return Part(sql=sql, result=result, formats=formats)


def chart(part, wish="auto", wanted=()):
    part.chart = choose_chart(part, wish, wanted).spec
    return chart_data(part)


@pytest.mark.parametrize(
    ("question", "wish", "rest"),
    [
        ("revenue by month as stacked bars", "stacked", "revenue by month"),
        ("as a stacked bar chart", "stacked", ""),
        ("orders as a heat map", "heatmap", "orders"),
        ("a donut chart of orders", "pie", "a of orders"),
        ("as bars instead of a pie chart", "bar", "instead of a pie chart"),
        ("orders, not as a pie", "auto", "orders, not as a pie"),
        ("orders, no chart", "none", "orders,"),
        ("销售额堆叠柱状图", "stacked", "销售额"),
        ("sales of stacked chairs in bars", "auto", "sales of stacked chairs in bars"),
    ],
)
def test_a_wish_is_read_and_taken_out(question, wish, rest):
    found, left = wish_in(question)
    assert (found, " ".join(left.split())) == (wish, rest)


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("orders as of May, as a pie?", "orders as of May"),
        ("As a pie", ""),
        ("订单数，用饼图", "订单数"),
        ("orders in Pie", "orders in Pie"),
        ("orders as a pie for Spain", "orders as a pie for Spain"),
    ],
)
def test_only_a_plain_closing_wish_is_taken_off(question, rest):
    assert without_wish(question) == rest


@pytest.mark.parametrize(
    ("columns", "rows", "kind"),
    [
        ("month orders", [[month, 1] for month in MONTHS], "line"),
        ("year orders", [[year, 1] for year in range(2021, 2026)], "bar"),
        ("month region orders", BY_REGION, "line"),
        ("month shop orders", [[month, f"S{n}", 1] for month in MONTHS for n in range(9)], "stacked"),
        ("shop team orders", [[f"S{m}", f"T{n}", 1] for m in range(9) for n in range(8)], "heatmap"),
        ("price quantity", [[n % 7 + 0.5, n % 5] for n in range(30)], "scatter"),
        ("orders", [[5]], None),
        ("name", [["a"], ["b"]], None),
        ("name amount", [["a", 1], ["a", 2]], None),
    ],
)
def test_the_kind_follows_the_results_shape(columns, rows, kind):
    data = chart(part_of(columns, rows))
    assert (data and data.kind) == kind


@pytest.mark.parametrize(
    ("columns", "rows", "wish", "kind", "reason"),
    [
        ("region orders", [["EU", 1], ["US", 3]], "pie", "pie", ""),
        ("region profit", [["EU", -1], ["US", 3]], "pie", "bar", "negative"),
        ("month region orders", BY_REGION, "pie", "stacked", "two_groupings"),
        ("region orders", [["EU", 1], ["US", 3]], "stacked", "bar", "one_grouping"),
        ("region orders", [["EU", 1], ["US", 3]], "line", "bar", "no_order"),
        ("region orders", [["EU", 1], ["US", 3]], "scatter", "bar", "one_measure"),
        ("revenue cost", [[5, 3]], "bar", "bar", ""),
        ("orders", [[5]], "bar", None, "one_row"),
        ("name", [["a"], ["b"]], "bar", None, "no_measure"),
    ],
)
def test_a_wish_is_met_or_has_a_reason(columns, rows, wish, kind, reason):
    choice = choose_chart(part_of(columns, rows), wish)
    assert (choice.spec and choice.spec.kind, choice.reason) == (kind, reason)


@pytest.mark.parametrize(
    ("output", "kind"),
    [("SUM(qty)", "pie"), ("AVG(qty)", "bar"), ("SUM(cost) / SUM(revenue)", "bar"), ("MAX(qty)", "bar")],
)
def test_a_pie_holds_only_what_adds_up_and_no_total(output, kind):
    data = chart(queried(f"SELECT region, {output} AS x FROM sales GROUP BY ROLLUP (region)"), "pie")
    assert (data.kind, sorted(data.labels)) == (kind, ["North", "South"])


def test_amounts_in_several_currencies_get_no_chart():
    assert chart(queried("SELECT currency, SUM(amount) FROM payments GROUP BY 1")) is None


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
    data = chart(queried(f"SELECT {period}, SUM(qty) AS x FROM sales GROUP BY {keys} ORDER BY {order}"))
    assert (data.kind, data.series) == ("line", {"X": [10, 20, 30, 40]})


@pytest.mark.parametrize(
    ("column", "periods", "labels"),
    [
        ("month", [1, 2, 5], "1,2,3,4,5"),
        ("month", [1, 3, 5], "1,2,3,4,5"),
        ("month", ["Nov", "Dec", "Mar"], "Nov,Dec,Jan,Feb,Mar"),
        ("month", ["2024-11", "2025-02", "2025-03"], "2024-11,2024-12,2025-01,2025-02,2025-03"),
        ("month", [202411, 202502, 202503], "202411,202412,202501,202502,202503"),
        ("quarter", ["2024-Q3", "2025-Q1", "2025-Q2"], "2024-Q3,2024-Q4,2025-Q1,2025-Q2"),
        ("week", ["2024-W51", "2025-W01", "2025-W03"], "2024-W51,2024-W52,2025-W01,2025-W02,2025-W03"),
        ("weekday", ["Monday", "Tuesday", "Thursday"], "Monday,Tuesday,Wednesday,Thursday"),
        ("year", [2020, 2021, 2023], "2020,2021,2022,2023"),
        ("year", [2000, 2010, 2020], "2000,2010,2020"),
        ("month", [date(2025, 3, 1), date(2026, 3, 1)], "2025-03,2026-03"),
        (
            "day",
            [date(2025, 1, 31), date(2025, 2, 28), date(2025, 4, 30)],
            "2025-01-31,2025-02-28,2025-03-31,2025-04-30",
        ),
        ("day", [date(2025, 1, 2), date(2025, 2, 9), date(2025, 7, 5)], "2025-01-02,2025-02-09,2025-07-05"),
        ("day", [date(2025, 1, 2), date(2025, 1, 3), "infinity"], "2025-01-02,2025-01-03,infinity"),
    ],
)
def test_an_empty_period_keeps_its_place(column, periods, labels):
    assert ",".join(chart(part_of(f"{column} orders", [[each, 1] for each in periods])).labels) == labels


def test_a_weekday_and_an_hour_make_a_grid():
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    data = chart(
        part_of("weekday hour orders", [[day, hour, 1] for day in sorted(days) for hour in range(24)])
    )
    assert (data.kind, list(data.series), len(data.labels)) == ("heatmap", days, 24)


def test_cohorts_are_the_rows_of_a_heatmap():
    rows = [[month, age, 9 - age] for number, month in enumerate(MONTHS) for age in range(6 - number)]
    data = chart(part_of("cohort_month months_since customers", rows))
    assert (data.kind, data.labels, data.series["Jan 2025"]) == ("heatmap", [*"012345"], [9, 8, 7, 6, 5, 4])


def test_readings_keep_their_spacing():
    rows = [
        [datetime(2025, 1, 1, 0, minute, second), 1] for minute, second in [(0, 0), (0, 7), (5, 0), (9, 1)]
    ]
    assert chart(part_of("seen_at load", rows)).axis.positions == [0, 7, 300, 541]


def test_the_best_days_are_a_ranking():
    rows = [[date(2025, 3, day), orders] for day, orders in [(9, 50), (2, 40), (30, 30), (11, 20)]]
    data = chart(part_of("day orders", rows, is_limited=True))
    assert (data.kind, data.labels[0], data.subtitle) == ("bar", "9 Mar 2025", "Limited to 4 rows")


def test_a_ranking_keeps_its_order_and_an_alphabetical_list_becomes_one():
    assert chart(part_of("land orders", [["Peru", 2], ["USA", 5], ["Chile", 9]])).labels == [
        "Peru",
        "USA",
        "Chile",
    ]
    assert chart(part_of("land orders", [["Chile", 5], ["Peru", 2], ["USA", 9]])).labels == [
        "USA",
        "Chile",
        "Peru",
    ]


def test_measures_share_a_panel_only_if_they_share_a_unit():
    part = queried(
        "SELECT region, SUM(revenue) AS revenue, COUNT(*) AS orders, SUM(cost) AS cost FROM sales GROUP BY 1"
    )
    assert [list(panel.series) for panel in chart(part).panels] == [["Revenue", "Cost"], ["Orders"]]
    data = chart(part, wanted=["region", "Orders", "unknown"])
    assert (list(data.series), data.subtitle) == (["Orders"], "Not drawn: Revenue and Cost")


def test_series_that_read_the_same_are_both_drawn():
    rows = [[month, name, 1] for month in MONTHS for name in (None, "")]
    assert list(chart(part_of("month region orders", rows)).series) == ["(blank)", "(blank) (2)"]


def test_intervals_are_drawn_in_one_unit():
    data = chart(queried("SELECT line, came - due AS delay FROM trips ORDER BY 1"))
    assert (data.series, data.panels[0].form.show(26)) == ({"Delay": [-0.5, 26]}, "26.0 hours")


@pytest.mark.parametrize(("stored", "series"), [(None, ["Orders"]), (1, ["EU", "US"])])
def test_a_spec_that_an_earlier_release_stored_is_still_drawn(stored, series):
    spec = ChartSpec.model_validate({"kind": "line", "x": [0], "y": [2], "series": stored, "over_time": True})
    part = part_of("month region orders", BY_REGION if stored else BY_REGION[::2], chart=spec)
    assert list(chart_data(part).series) == series
