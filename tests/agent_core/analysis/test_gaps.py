"""Days that a table lacks, as against rows that a segment lacks."""

from datetime import date

import pytest

from tests.agent_core.analysis.planted import KNOWLEDGE, MARCH, sales, when, write
from tests.asking import ask

CONVERSION = "  visits: {table: visits, agg: count, time: day}\n  conversion: {numerator: orders, denominator: visits}\n"
VISITS = "CREATE TABLE visits AS SELECT DATE '2024-10-01' + (n % 196)::INT AS day FROM range(196000) t(n)"


@pytest.fixture
def shop(make_app, tmp_path):
    return lambda *arguments: make_app(**write(tmp_path, *arguments))


def without(first, last):
    return sales(lambda row: 0 if first <= row["sold_on"] <= last else None)


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (date(2025, 3, 10), date(2025, 3, 16), "There is no data from 10 Mar to 16 Mar 2025"),
        (date(2025, 3, 25), date(2025, 4, 5), "There is no data from 25 Mar to 31 Mar 2025"),
        (date(2025, 3, 25), date.max, "The data stops on 24 Mar 2025"),
        (date.min, date(2025, 2, 9), "The data starts only on 10 Feb 2025"),
    ],
)
async def test_missing_days_come_before_any_segment(shop, first, last, words):
    answer = await ask(shop(without(first, last)), "Why did revenue change in March 2025?")
    assert (answer.pattern, answer.drivers) == ("incomplete", [])
    assert words in answer.text


async def test_days_that_are_always_closed_are_not_missing(shop):
    app = shop(sales(lambda row: 0 if row["sold_on"].weekday() > 4 else None))
    assert (await ask(app, "Why did revenue change in March 2025?")).pattern == "noise"


async def test_a_gap_that_spans_both_periods_is_left_out_of_both(shop):
    rows = without(date(2025, 4, 4), date(2025, 4, 10))
    answer = await ask(shop(rows), "why did orders drop last week")
    early, late = (
        sum(date(2025, *first) <= row["sold_on"] <= date(2025, *last) for row in rows)
        for first, last in (((3, 31), (4, 3)), ((4, 11), (4, 13)))
    )
    assert "There is no data from 4 Apr to 10 Apr 2025" in answer.text
    per_day = float(answer.text.partition("the change is about ")[2].partition("%")[0])
    assert per_day == pytest.approx(100 * (late / 3 / (early / 4) - 1), abs=8)


async def test_one_side_of_a_ratio_has_stalled(shop):
    knowledge = KNOWLEDGE.replace("dimensions:", CONVERSION + "dimensions:")
    answer = await ask(
        shop(without(date(2025, 3, 20), date.max), knowledge, VISITS), "why did conversion fall"
    )
    assert answer.pattern == "incomplete"
    assert "For orders, the data stops on 19 Mar 2025" in answer.text
    assert str(answer.parts[1].result.rows[-1][0]) == "2025-03-19"


@pytest.mark.parametrize(
    ("is_gone", "words"),
    [
        (lambda day: day >= MARCH, "It has no rows in that period, though the table has data for it"),
        (lambda day: day < MARCH, "It had no rows in the earlier period"),
    ],
)
async def test_a_segment_that_ends_or_begins_is_no_fault_of_the_load(shop, is_gone, words):
    app = shop(sales(lambda row: 0 if row["country"] == "Chile" and is_gone(row["sold_on"]) else None))
    assert (await ask(app, "why did revenue change in March 2025")).next_questions == []
    answer = await ask(app, "why did revenue in Chile change in March 2025")
    assert (answer.pattern, words in answer.text) == ("broad", True)


async def test_a_vanished_segments_line_falls_to_zero(shop):
    answer = await ask(shop(sales(when(0, country="Chile"))), "why did revenue change in March 2025")
    assert answer.parts[1].result.rows[-1][1] == 0


async def test_a_segment_that_stops_midway_is_examined_within_six_queries(shop):
    def cause(row):
        return 0 if row["country"] == "Chile" and row["sold_on"] > date(2025, 3, 12) else None

    answer = await ask(shop(sales(cause)), "why did revenue in Chile fall in March 2025")
    assert (answer.pattern, "stalled" in answer.text) == ("broad", False)
    assert sum(step.kind == "query" for step in answer.steps) <= 6


async def test_a_comparison_tells_of_a_gap_and_gives_no_pace(shop):
    app = shop(without(date(2025, 3, 5), date(2025, 3, 9)))
    text = (await ask(app, "revenue vs last month")).text
    assert "There is no data from 5 Mar to 9 Mar 2025" in text
    assert "pace" not in text
    assert "no data" not in (await ask(app, "revenue in February 2025 vs January 2025")).text
