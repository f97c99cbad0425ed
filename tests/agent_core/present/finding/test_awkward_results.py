import random
from datetime import date, datetime
from decimal import Decimal

from agent_core.language.periods import Period
from agent_core.present.finding import Scope, Table, write_finding
from agent_core.present.messages import Messages
from agent_core.present.outline import Limit, Outline, SortKey
from agent_core.types.completeness import Completeness
from agent_core.types.format import Format
from agent_core.types.result import Result
from tests.agent_core.present.finding.worded import TODAY

COLUMNS = [
    ("name", Format(kind="text"), ["Ada", "", "{value}", "大卫", "x" * 500, "a\nb", True, [1], {"a": 1}]),
    ("country", Format(kind="text"), ["Chile", "Kenya", "Japan"]),
    ("id", Format(kind="id"), [1, 2, 3, 4]),
    (
        "month",
        Format(kind="month"),
        [date(2025, 1, 1), date(2025, 2, 1), "2025-04-01", date(9999, 12, 1), "infinity"],
    ),
    ("week", Format(kind="day"), [date(2025, 1, 6), date(2025, 1, 13), date(2025, 1, 27), date(1, 1, 1)]),
    ("at", Format(kind="time"), [datetime(2025, 1, 1, 8), datetime(2025, 1, 1)]),
    ("year", Format(kind="period", pattern="%Y"), [2024, 2025, 2026.0, "Total"]),
    ("month", Format(kind="period", pattern="%m"), [1, 2, 12, 13, "March"]),
    ("quarter", Format(kind="period"), ["FY2026 Q1", "FY2026 Q2", "2025-Q3", "2025-Q7"]),
    ("stars", Format(kind="number", is_group=True), [1, 2, 3]),
    ("rank", Format(kind="count"), [1, 2, 3]),
    (
        "revenue",
        Format(kind="money", places=2, additive=True),
        [0, 0.1 + 0.2, 0.3, 1e300, 1e-300, Decimal("12345.678"), -5, "inf"],
    ),
    ("orders", Format(kind="count", additive=True), [0, 1, 2, 10**30]),
    ("", Format(kind="fraction"), [0, 0.5, 1, -2]),
    ("delay", Format(kind="interval", additive=True), ["1 day, 0:00:00", "0:30:00", "0:30:00.1", "2 mons"]),
]


def awkward_table(rng):
    columns = rng.sample(COLUMNS, rng.randint(1, 4))
    pools = [rng.sample([*cells, None], rng.randint(1, min(4, len(cells)))) for _, _, cells in columns]
    rows = [list(map(rng.choice, pools)) for _ in range(rng.choice([0, 1, 2, 2, 3, 3, 4, 7]))]
    key = SortKey(
        "key",
        rng.random() < 0.5,
        rng.choice([None, 9, *range(len(columns))]),
        rng.choice(["count", "time"]),
        True,
    )
    outline = Outline(
        is_read=rng.random() < 0.9,
        is_aggregated=rng.random() < 0.6,
        sort_key=rng.choice([None, key]),
        limits=rng.choice([[], [], [Limit("3", "1", key, True, False)]]),
        row_noun=rng.choice(["", "", "orders"]),
    )
    result = Result(columns=[name for name, _, _ in columns], rows=rows, truncated=rng.random() < 0.1)
    is_limited, has_partial, cuts_a_tie = (rng.random() < 0.3 for _ in range(3))
    partial = {index: [len(rows) - 1] for index in range(len(columns)) if has_partial}
    formats = [form for _, form, _ in columns]
    return Table(result, formats, outline, is_limited, Completeness(partial=partial), cuts_a_tie)


def test_any_result_gets_a_finding_on_one_line():
    for seed in range(3000):
        rng = random.Random(seed)
        table, say = awkward_table(rng), Messages(rng.choice(["en", "zh"]))
        period = rng.choice(
            [None, Period(date(2025, 1, 1), date(2026, 1, 1)), Period(None, date(2025, 2, 10))]
        )
        finding = write_finding(table, Scope(period), say, TODAY)
        text = say.sentences(finding.sentences)
        assert text and "\n" not in text and "None" not in text, (seed, text)
        assert "x" * 100 not in text, (seed, text)
        assert set(finding.named_rows) <= set(range(len(table.result.rows))), seed
