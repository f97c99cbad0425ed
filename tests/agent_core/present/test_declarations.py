import duckdb
import pytest

from agent_core.present.formats import show_rows
from tests.asking import ask
from tests.doubles.bedrock import look_at, say

WAREHOUSE = """
CREATE TABLE deals AS FROM (VALUES ('East', 1200, 1000, 0.5, 12), ('West', 300, 500, 0.25, 7)) t(zone, won, goal, odds, cut);
CREATE TABLE visits AS FROM (VALUES ('East', 3), ('West', 1)) t(zone, pages);
CREATE SCHEMA "old.data"; CREATE TABLE "old.data".visits AS SELECT 'East' AS zone, 5 AS "Margin %";
"""
KNOWLEDGE = """
tables:
  deals: {columns: {odds: {format: share}}}
metrics:
  bookings: {table: deals, agg: sum, of: won, format: money}
  quota: {table: deals, agg: sum, of: goal, format: money}
  deals: {table: deals, agg: count}
  big deals: {table: deals, agg: count, filter: won > 1000}
  attainment: {numerator: bookings, denominator: quota}
  pace: {numerator: quota, denominator: bookings, format: percent}
  deal size: {numerator: bookings, denominator: deals}
  bigness: {numerator: big deals, denominator: deals}
  likelihood: {table: deals, agg: average, of: odds}
  commission: {table: deals, agg: average, of: cut, format: percent}
dimensions:
  zone: {column: deals.zone}
"""


@pytest.fixture
def settings(tmp_path):
    with duckdb.connect(tmp_path / "deals.duckdb") as db:
        db.execute(WAREHOUSE)
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge" / "deals.yaml").write_text(KNOWLEDGE)
    return {"db": f"duckdb:///{tmp_path}/deals.duckdb", "knowledge": tmp_path / "knowledge", "currency": "£"}


def first_row(answer):
    (part,) = answer.parts
    return show_rows(part.result.rows, part.formats)[0]


async def test_a_metric_is_shown_as_it_is_defined_and_declared(make_app, settings):
    app = make_app(**settings)
    expected = {
        "bookings": ["£1,500"],
        "attainment by zone": ["East", "120%"],
        "pace": ["100%"],
        "deal size": ["£750.00"],
        "bigness": ["50%"],
        "likelihood": ["37.5%"],
        "commission": ["9.5%"],
        "bookings and attainment by zone": ["East", "£1,200", "120%"],
    }
    assert {question: first_row(await ask(app, question)) for question in expected} == expected


async def test_sums_with_different_filters_are_still_parts_of_a_whole(make_app, settings):
    answer = await ask(make_app(**settings), "bookings and big deals and deal size by zone")
    assert [form.additive for form in answer.parts[0].formats] == [False, True, True, False], answer.parts[
        0
    ].sql


async def test_a_metrics_name_on_another_expression_rescales_nothing(make_app, bedrock, settings):
    sql = (
        "SELECT AVG(cut) / 100 AS commission, COUNT(*) AS bookings, 100 * AVG(odds) AS likelihood FROM deals"
    )
    bedrock.script(look_at(sql), say("Here."))
    assert first_row(await ask(make_app(**settings), "how is it going?")) == ["0.095", "2", "37.5%"]


async def test_namesakes_and_quoted_names_are_told_apart(make_app, bedrock, settings):
    sql = """SELECT COUNT(*) AS n FROM main.visits v JOIN "old.data".visits o ON v.zone = o.zone
             WHERE o."Margin %" > 1 AND v.zone = 'East' AND abs(v.pages) > 0"""
    bedrock.script(look_at(sql), say("Here."))
    assert (await ask(make_app(**settings), "how is it going?")).parts[0].counted == (
        "From main.visits, old.data.visits, where Margin % is over 1; main.visits zone is East; ABS(pages) is over 0."
    )
