"""Whatever is drawn agrees with the rows or says what it leaves out, and no labels collide."""

import io
import math
import random
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import combinations, count, product
from typing import get_args

import pytest
from PIL import Image

from agent_core.present.charts.arrange import chart_data
from agent_core.present.charts.choice import choose_chart
from agent_core.present.charts.drawing import draw
from agent_core.types.answer import Part
from agent_core.types.chart import ChartWish
from agent_core.types.completeness import Completeness
from agent_core.types.format import Format
from agent_core.types.result import Result
from tests.agent_core.present.warehouse import unread

KINDS = [kind for kind in get_args(ChartWish) if kind not in ("auto", "none")]


def month(n):
    return date(2023 + (n + 9) // 12, (n + 9) % 12 + 1, 1)


def period(pattern=""):
    return Format(kind="period", pattern=pattern)


# The formats of a way to write time, and the cells of its nth period.
TIMES = [
    ([Format(kind="month")], lambda n: [month(n)]),
    ([Format(kind="day")], lambda n: [date(2024, 12, 20) + timedelta(n)]),
    ([Format(kind="day")], lambda n: [date(2024, 12, 2) + timedelta(7 * n)]),
    ([Format(kind="quarter")], lambda n: [month(3 * n)]),
    ([Format(kind="time")], lambda n: [datetime(2025, 1, 1, 20) + timedelta(hours=n)]),
    ([period("%Y")], lambda n: [1950 + n]),
    ([period("%b %Y")], lambda n: [f"{month(n):%b %Y}"]),
    ([period()], lambda n: [f"{month(n):%Y-%m}"]),
    ([period()], lambda n: [f"Q{n % 4 + 1} {2001 + n // 4}"]),
    ([period("%m"), period("%Y")], lambda n: [month(n).month, month(n).year]),
]
MEASURES = [
    Format(kind="money", symbol="$", places=2, additive=True),
    Format(kind="count", additive=True),
    Format(kind="number", places=2),
    Format(kind="fraction", places=1),
    Format(kind="duration", places=1, suffix=" days"),
]
NAMES = [
    "{}",
    "{} Müller & Söhne",
    "$x_{{{}}}$ *a*",
    "A name that runs on well past any room there is for it {}",
]


@dataclass
class Case:
    part: Part
    origins: dict
    """For each number in the rows: its column, its period's number, and its categories."""


def generate(chance, wish):
    dimensions, formats = [], []
    has_time = chance.random() < 0.6
    if has_time:
        time_formats, cells = chance.choice(TIMES)
        density = chance.choice([1, 1, 0.7, 0.15])
        numbers = [n for n in range(chance.choice([2, 5, 13, 40, 130])) if n < 2 or chance.random() < density]
        dimensions.append([(n, cells(n)) for n in numbers])
        formats += time_formats
    for letter in "pq"[: chance.choice([0, 1, 1, 2]) or int(not has_time)]:
        size, name = chance.choice([2, 3, 7, 12, 40] if len(dimensions) < 2 else [2, 3]), chance.choice(NAMES)
        size = min(size, 900 // math.prod(map(len, dimensions)) + 2)
        dimensions.append([(f"{letter}{n}z", [name.format(f"{letter}{n}z")]) for n in range(size)])
        formats.append(Format(kind="text"))
    measures = chance.choices(MEASURES, k=chance.choice([1, 1, 1, 2, 3, 7]))
    scales = [(chance.choice([0.001, 1, 1, 1e3, 1e9]), chance.choice([0, 0, 0, 0.3])) for _ in measures]
    rows, origins, density = [], {}, chance.choice([1, 1, 0.8])
    for number, combination in enumerate(product(*dimensions)):
        if number > 1 and has_time and chance.random() > density and combination[0][0] > 1:
            continue
        row, keys = [cell for _, cells in combination for cell in cells], [key for key, _ in combination]
        for column, (scale, negatives) in enumerate(scales):
            value = chance.uniform(1, 999) * scale * (-1 if chance.random() < negatives else 1)
            row.append(None if number > 1 and chance.random() < 0.03 else value)
            if row[-1] is not None:
                origins[value] = column, keys[0] if has_time else None, keys[has_time:]
        rows.append(row)
    chance.shuffle(rows)
    if chance.random() < 0.3:
        rows.sort(key=lambda row: -(row[len(formats)] or 0))
    columns = [f"label_{n}" for n in range(len(formats))] + [
        f"figure_{'abcdefg'[n]}" for n in range(len(measures))
    ]
    part = Part(
        sql="",
        title=chance.choice(["", "Figures", "A title that goes on and on " * 4]),
        scope=chance.choice(["", "Germany", "Germany, France and twelve more countries besides " * 3]),
        result=Result(columns=columns, rows=rows, truncated=chance.random() < 0.1),
        formats=formats + measures,
        is_limited=chance.random() < 0.1,
        completeness=Completeness(is_unfinished=has_time and chance.random() < 0.3),
    )
    part.chart, reason = choose_chart(part, wish)
    assert wish == "auto" or reason or part.chart.kind == wish
    if part.chart:
        part.chart.empty_is_zero = not (part.is_limited or part.result.truncated)
    return Case(part, origins)


def check_values(case, data):
    """Each number is a cell under that cell's own labels, a zero for an empty period, or the sum of the others."""
    drawn, periods = set(), {}
    for panel in data.panels:
        for name, values in panel.series.items():
            for point, (label, value) in enumerate(zip(data.labels, values, strict=True)):
                if value in case.origins:
                    column, period, categories = case.origins[value]
                    assert value not in drawn
                    drawn.add(value)
                    assert f"figure {'abcdefg'[column]}" in f"{panel.title} {name}".lower()
                    is_other = re.fullmatch(r"\d+ others", name)
                    assert is_other or all(each in f"{label} {name}" for each in categories)
                    assert periods.setdefault(point, period) == period or not case.part.chart.over_time
                elif value == 0:
                    assert panel.form.additive and data.is_whole and case.part.chart.over_time
                elif not math.isnan(value):
                    assert panel.form.additive and "others" in f"{label} {name}"
    return drawn, periods


def check_omissions(case, data, drawn):
    part, subtitle = case.part, data.subtitle.lower()
    for column in {origin[0] for value, origin in case.origins.items() if value not in drawn}:
        cells = [value for value, origin in case.origins.items() if origin[0] == column]
        name = f"figure {'abcdefg'[column]}"
        is_named = name in subtitle.partition("not drawn")[2]
        is_counted = re.search(r"\d+ (largest )?of [\d,]+", subtitle)
        panels = [panel for panel in data.panels if name in panel.title.lower()]
        adds_up = data.has_others and panels and math.isclose(sum(panels[0].values), sum(cells))
        assert is_named or adds_up or (is_counted and panels)
    assert not part.result.truncated or "only the first" in subtitle
    assert not part.is_limited or re.search("limited to|top |only the first", subtitle)
    assert not part.completeness.is_unfinished or "over yet" in subtitle
    if data.kind == "pie":
        assert data.is_whole and data.panels[0].form.additive and min(data.panels[0].values) >= 0


def check_time(data, periods):
    """Periods are in order, and as far apart as they are in time."""
    points = sorted(periods)
    assert [periods[point] for point in points] == sorted(periods.values())
    if "Only periods with data" not in data.subtitle and len(data.labels) > 2 and len(points) > 1:
        first, positions = points[0], data.axis.positions
        paces = {
            round((positions[each] - positions[first]) / (periods[each] - periods[first]), 6)
            for each in points[1:]
        }
        assert len(paces) == 1


def check_scatter(case, data):
    pairs = {
        tuple(row[index] for index in case.part.chart.x + case.part.chart.y) for row in case.part.result.rows
    }
    drawn = set(zip(data.axis.positions, data.panels[0].values, strict=True))
    assert drawn == {pair for pair in pairs if None not in pair}
    assert drawn == pairs or "missing value" in data.subtitle


def check_picture(data):
    canvas = draw(data)
    width, height = Image.open(io.BytesIO(canvas.png())).size
    assert max(width, height) <= 1024
    for text, box in canvas.written:
        assert 0 <= box.left <= box.right <= width and 0 <= box.top <= box.bottom <= height, text
    for (text, box), (other, other_box) in combinations(canvas.written, 2):
        assert not box._replace(top=box.top + 1, bottom=box.bottom - 1).touches(other_box), (text, other)
    written = " ".join(text for text, _ in canvas.written)
    caveats = [phrase for phrase in data.subtitle.split(" · ") if len(phrase) < 60]
    assert all(phrase in written for phrase in caveats)


def check(seed):
    chance = random.Random(seed)
    wish = chance.choice(["auto"] * 4 + KINDS)
    cases = (generate(chance, wish) for _ in count())
    case = next(each for each in cases if each.part.chart and wish in ("auto", each.part.chart.kind))
    data = chart_data(case.part)
    if data.kind == "scatter":
        check_scatter(case, data)
    else:
        drawn, periods = check_values(case, data)
        check_omissions(case, data, drawn)
        if case.part.chart.over_time and data.kind != "pie":
            check_time(data, periods)
    check_picture(data)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 400, 100))
def test_what_is_drawn_is_true_and_legible(first):
    for seed in range(first, first + 100):
        check(seed)


AWKWARD_LABELS = {
    "month": [month(0), month(1), month(7), None],
    "day": [date(2025, 1, 5), date(2025, 1, 6), date(1, 1, 1), date.max, "infinity", None],
    "year": [2019, 2024, 2025],
    "quarter": [1, 2, 4, None],
    "week": [0, 1, 9, 53],
    "hour": [0, 7, 23],
    "month_name": ["May", "June", "Sep", "March 2025"],
    "name": ["a", "", " ", None, "x" * 900, "a\nb", "\u202eabc", "e\u0301", "\x00", True, ["list"]],
    "user_id": [1, 2, 3, 50],
}
AWKWARD_FIGURES = {
    "orders": [0, 1, 5, None],
    "zero": [0],
    "size": [1e300, -1e18, 1e-12, 10**30, "inf"],
    "nil": [None, 3],
}


@pytest.mark.slow
def test_awkward_cells_never_break_a_chart():
    chance, drawn = random.Random(1), 0
    for _ in range(300):
        labels = chance.sample(sorted(AWKWARD_LABELS), chance.randint(0, 3))
        columns = labels + chance.sample(sorted(AWKWARD_FIGURES), chance.randint(1, 3))
        rows = [
            [chance.choice((AWKWARD_LABELS | AWKWARD_FIGURES)[name]) for name in columns] for _ in range(20)
        ]
        result, formats = unread(
            columns, list({repr(row[: len(labels) or None]): row for row in rows}.values())
        )
        partial = {index: [0] for index in range(len(formats))} if chance.random() < 0.3 else {}
        part = Part(sql="", result=result, formats=formats, completeness=Completeness(partial=partial))
        part.chart = choose_chart(part, chance.choice(["auto", *KINDS])).spec
        if data := chart_data(part):
            check_picture(data)
            drawn += 1
    assert drawn > 200
