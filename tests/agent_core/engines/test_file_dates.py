from datetime import date, datetime

import pytest

DAY = date(2025, 3, 1)


@pytest.mark.parametrize(
    ("heading", "text", "value"),
    [
        ("x", "Mar 1 2025", DAY),
        ("x", "March 1st, 2025", DAY),
        ("x", "Saturday, 1 March 2025", DAY),
        ("x", "01MAR2025", DAY),
        ("x", "2025-Mar-01", DAY),
        ("x", "Mar 2025", DAY),
        ("x", "1. März 2025", DAY),
        ("x", "1 de marzo de 2025", DAY),
        ("x", "2025年3月1日", DAY),
        ("x", "Sept. 3, 2024", date(2024, 9, 3)),
        ("x", "1er août 2025", date(2025, 8, 1)),
        ("x", "Mar 1, 2025 2:30 PM", datetime(2025, 3, 1, 14, 30)),
        ("x", "Mar-25", "Mar-25"),
        ("x", "March", "March"),
        ("x", "12 May Street", "12 May Street"),
        ("Order Date", "45717", DAY),
        ("paid_on", "45717.5", datetime(2025, 3, 1, 12)),
        ("Bestelldatum", "45717", DAY),
        ("salary", "45717", 45717),
        ("sales to date", "45717", 45717),
        ("date", "20250301", 20250301),
    ],
)
def test_month_names_and_serials_are_dates(load_csv, heading, text, value):
    assert load_csv(f'name,{heading}\nAl,"{text}"\n')[1] == [("Al", value)]
