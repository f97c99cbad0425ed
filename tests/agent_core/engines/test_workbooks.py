import sys
from contextlib import closing
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter

from agent_core.engines import open_engine
from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.settings.limits import Limits


@pytest.fixture
def engine(tmp_path):
    with closing(open_engine("db", f"files:///{tmp_path}")) as opened:
        yield opened


def add_sheet(book, name, rows, top=0, left=0):
    sheet = book.add_worksheet(name)
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)
    return sheet


def test_each_visible_sheet_with_data_is_a_table(engine, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "Shop.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        rows = [
            ["Orders of the shop"],
            ["region", "code", "day", "weight", "units"],
            ["", "007", date(2025, 2, 1), 1.234, 3],
            ["", "010", date(2025, 2, 3), 1.1 + 2.2 + 0.001, 4],
            ["Totaal", "", "", "", 7],
        ]
        add_sheet(book, "Orders", rows, top=1, left=1).merge_range(3, 1, 4, 1, "North")
        add_sheet(book, "Pay", [["who", "pay"], ["Al", 5]]).hide()
        add_sheet(book, "Blank", [])
        add_sheet(book, "Rates", [["who", "rate"], ["Al", 1.5], ["Bo", 2.5], ["Cy"]]).write_formula(
            3, 1, "=Z9", None, "#REF!"
        )
    orders, rates = engine.tables()
    assert (orders.name, rates.name) == ("shop_orders", "shop_rates")
    assert "the sheet `Rates` of `Shop.xlsx`: in row 4, the `rate`" in rates.problem
    assert collect(engine, "FROM shop_orders", QueryRun(60), Limits()).rows == [
        ["North", "007", date(2025, 2, 1), Decimal("1.234"), 3],
        ["North", "010", date(2025, 2, 3), Decimal("3.301"), 4],
    ]
    assert engine.warnings() == ["Left out of the sheet `Orders` of `Shop.xlsx` as totals or notes: row 6."]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is the kernel's")
def test_a_huge_or_false_workbook_fails_alone(engine, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        add_sheet(book, "A", [["a"], [1]]).write(60000, 1000, "stray")
    with xlsxwriter.Workbook(tmp_path / "good.xlsx") as book:
        add_sheet(book, "A", [["a"], [1]])
    (tmp_path / "page.xls").write_text("<html><table></table></html>")
    far, good, page = engine.tables()
    assert "needs more than 512 MiB" in far.problem
    assert (good.name, good.problem) == ("good", "")
    assert "no workbook" in page.problem
