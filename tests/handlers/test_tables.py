"""How a result is shaped into a table."""

import random

import pytest

from agent_core import Format, Part, Result
from handlers.delivery.tables import TableLimits, lay_out_part

TEXT, MONTH, COUNT = Format(kind="text"), Format(kind="period", pattern="%Y-%m"), Format(kind="count")
AGE = Format(kind="number", is_group=True)
LIMITS = TableLimits(rows=5, columns=8)
SALES = [["2025-02", "Peru", 3], ["2025-01", "Chile", 1], ["2025-02", "Chile", 2], ["2025-03", "Peru", 4]]


def lay_out(columns, formats, rows, language="en", limits=LIMITS, truncated=False, **fields):
    result = Result(columns=columns, rows=rows, truncated=truncated)
    return lay_out_part(Part(sql="", result=result, formats=formats, **fields), limits, language)


def lines(table):
    return [" ".join(row) for row in (table.grid.headings, *table.grid.rows)]


def test_two_dimensions_are_pivoted_with_time_in_order():
    table = lay_out(["month", "country", "orders"], [MONTH, TEXT, COUNT], SALES)
    assert lines(table) == ["Month Peru Chile", "2025-01 — 1", "2025-02 3 2", "2025-03 4 —"]
    assert (table.caption, table.cut) == ("Orders by month (rows) and country (columns)", "")


def test_cohorts_make_a_triangle():
    rows = [[f"2025-0{month}", age, 10 - age] for month in (1, 2, 3) for age in reversed(range(4 - month))]
    table = lay_out(["cohort", "months_since", "users"], [MONTH, AGE, COUNT], rows)
    assert lines(table) == ["Cohort 0 1 2", "2025-01 10 9 8", "2025-02 10 9 —", "2025-03 10 — —"]


@pytest.mark.parametrize(
    ("rows", "fields"),
    [
        (SALES, {"is_limited": True}),
        (SALES, {"truncated": True}),
        ([*SALES, SALES[0]], {}),
        ([["2025-01", "Peru", 1], ["2025-01", "Chile", 2]], {}),
        ([["2025-01", "Peru", 1], ["2025-02", "Chile", 2], ["2025-03", "Peru", 2]], {}),
    ],
    ids=["limited", "truncated", "repeated pair", "one month", "one row a month"],
)
def test_what_is_no_whole_grid_stays_a_list(rows, fields):
    table = lay_out(["month", "country", "orders"], [MONTH, TEXT, COUNT], rows, **fields)
    assert (table.grid.headings, len(table.grid.rows)) == (["Month", "Country", "Orders"], len(rows))


@pytest.mark.parametrize("seed", range(30))
def test_every_pivoted_cell_is_its_rows_value(seed):
    chance = random.Random(seed)
    height, width = chance.randint(2, 20), chance.randint(2, 9)
    pairs = [(f"a{a}", f"b{b}") for a in range(height) for b in range(width)]
    values = {pair: chance.randint(0, 999) for pair in chance.sample(pairs, len(pairs) - len(pairs) // 5)}
    rows = [[*pair, value] for pair, value in values.items()]
    grid = lay_out(["a", "b", "n"], [TEXT, TEXT, COUNT], rows, limits=TableLimits()).grid
    shown = {
        tuple(sorted([row[0], heading])): int(cell)
        for row in grid.rows
        for heading, cell in zip(grid.headings[1:], row[1:], strict=True)
        if cell != "—"
    }
    assert shown == values


def test_one_wide_row_is_turned_on_its_side():
    columns = ["name", "city", "orders", "refunds", "visits"]
    table = lay_out(columns, [TEXT, TEXT, COUNT, COUNT, COUNT], [["Ada", "Lima", 1200, 2, None]], "zh")
    assert lines(table) == ["字段 值", "Name Ada", "City Lima", "Orders 1,200", "Refunds 2", "Visits —"]


@pytest.mark.parametrize(
    ("count", "named_rows", "shown", "cut"),
    [
        (7, [], "0 1 2 3 4 5 6", ""),
        (8, [], "0 1 2 3 4", "Showing 5 of 8 rows."),
        (20, [1], "0 1 2 3 4", "Showing 5 of 20 rows."),
        (20, [19, 12], "0 1 2 … 12 … 19", "Showing 5 of 20 rows."),
    ],
)
def test_a_long_table_keeps_the_rows_that_the_sentence_names(count, named_rows, shown, cut):
    table = lay_out(["n"], [COUNT], [[n] for n in range(count)], named_rows=named_rows)
    assert (" ".join(lines(table)[1:]), table.cut) == (shown, cut)
