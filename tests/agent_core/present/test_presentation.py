from datetime import date, datetime
from decimal import Decimal

import pytest

from agent_core.present.formats import show_rows
from tests.agent_core.present.warehouse import unread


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
