"""The sentence, the table and the chart agree on which periods are whole. Today is 15 April 2025."""

import math

import pytest

from agent_core import chart_data
from tests.asking import ask, notes
from tests.doubles.bedrock import run_sql, say
from tests.support import duck, folder

DATA = """
CREATE TABLE sales AS SELECT DATE '2023-03-11' + i::INT AS sold_on, 10 AS amount, ['web', 'shop'][1 + i % 2] AS channel
    FROM range(767) t(i);
CREATE TABLE complaints AS SELECT DATE '2025-01-02' + i::INT AS opened_on FROM range(104) t(i);
CREATE TABLE clubs AS SELECT * FROM (VALUES (1, 'Bath', 'West'), (2, 'York', 'North')) t(id, name, region);
CREATE TABLE members AS SELECT DATE '2025-01-01' + i::INT AS joined_on, 1 + i % 2 AS club_id,
    CASE WHEN i = 5 THEN DATE '2025-04-15' END AS cancelled_on FROM range(102) t(i);
"""
TEAM = """
joins: [members.club_id = clubs.id]
metrics:
  revenue: {table: sales, agg: sum, of: amount, time: sold_on}
  complaints: {table: complaints, agg: count, time: opened_on}
  joiners: {table: members, agg: count, time: joined_on}
dimensions:
  channel: {column: sales.channel}
  club: {column: clubs.name}
  region: {column: clubs.region}
"""
THIS_YEAR = "sold_on >= '2025-01-01' AND sold_on < '2026-01-01'"
MONTHS = f"SELECT date_trunc('month', sold_on) AS month, SUM(amount) AS amount FROM sales WHERE {THIS_YEAR} GROUP BY 1"
SPINE = "generate_series(DATE '2025-01-01', DATE '2025-12-01', INTERVAL 1 MONTH) t(m)"


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    path = tmp_path_factory.mktemp("completeness")
    return {"db": duck(path / "data.duckdb", DATA), "knowledge": folder(path, team_yaml=TEAM)}


@pytest.fixture
def app(make_app, settings, bedrock):
    bedrock.always = say("Here it is.")
    return make_app(**settings)


@pytest.fixture
def run(app, bedrock):
    async def run(sql, question="show me", **arguments):
        bedrock.script(run_sql(sql, **arguments))
        answer = await ask(app, question)
        return answer, chart_data(answer.parts[0])

    return run


@pytest.mark.parametrize(
    "sql",
    [
        MONTHS,
        f"SELECT m::DATE AS month, COALESCE(amount, 0) AS amount FROM {SPINE} LEFT JOIN ({MONTHS}) s ON month = m",
        f"SELECT m::DATE AS month, COALESCE(SUM(amount), 0) AS amount FROM {SPINE} LEFT JOIN sales ON date_trunc('month', sold_on) = m GROUP BY 1",
        f"SELECT month(sold_on) AS month, SUM(amount) AS amount FROM sales WHERE {THIS_YEAR} GROUP BY 1",
        "SELECT strftime(sold_on, '%B') AS month, SUM(amount) AS amount FROM sales WHERE year(sold_on) = 2025 GROUP BY 1",
        f"WITH s AS (SELECT date_trunc('month', sold_on) AS month, amount FROM sales WHERE {THIS_YEAR}) SELECT month, SUM(amount) AS amount FROM s GROUP BY 1",
        f"WITH a AS ({MONTHS}), b AS ({MONTHS}) SELECT COALESCE(a.month, b.month) AS month, a.amount FROM a FULL JOIN b ON a.month = b.month",
    ],
)
async def test_the_same_months_get_the_same_trend_however_they_are_written(run, sql):
    answer, chart = await run(sql)
    assert "both in January" in answer.text and "and in March" in answer.text
    assert ("so far in 2025" in answer.text) != ("The latest period isn't over yet." in answer.text)
    assert chart.partial == [3]
    assert [value for value in chart.series["Amount"] if not math.isnan(value)] == [310, 280, 310, 150]


@pytest.mark.parametrize(
    ("part", "incomplete"),
    [("month(sold_on) AS month", 1), ("monthname(sold_on) AS month", 1), ("week(sold_on) AS week", 0)],
)
async def test_the_finished_parts_of_this_year_are_whole(run, part, incomplete):
    sql = f"SELECT year(sold_on) AS year, {part}, SUM(amount) AS amount FROM sales WHERE sold_on >= '2024-01-01' GROUP BY 1, 2"
    answer, _ = await run(sql)
    assert len(answer.parts[0].completeness.partial.get(2, [])) == incomplete


async def test_the_same_days_of_two_years_are_both_parts_of_a_year(run):
    days = " OR ".join(f"(sold_on >= '{year}-01-01' AND sold_on < '{year}-04-16')" for year in (2024, 2025))
    sql = f"SELECT year(sold_on) AS year, SUM(amount) AS amount FROM sales WHERE {days} GROUP BY 1 ORDER BY 1"
    answer, chart = await run(sql, "Are we up on last year so far?")
    assert (chart.partial, notes(answer), "left out" in chart.subtitle) == ([0, 1], [], False)


async def test_a_total_after_a_top_three_is_not_the_leaders(app, bedrock):
    top = "SELECT year(sold_on)::TEXT || ' season' AS season, SUM(amount) AS amount FROM sales GROUP BY 1 ORDER BY 2 DESC"
    bedrock.script(
        run_sql(top, title="Seasons") + run_sql("SELECT SUM(amount) AS amount FROM sales", title="All")
    )
    text = (await ask(app, "top seasons, and the total")).text
    assert ", then " in text and "Overall, amount is 7,670" in text


async def test_of_two_years_only_the_current_ones_month_is_incomplete(run):
    years = [f"SUM(amount) FILTER (year(sold_on) = {year}) AS amount_{year}" for year in (2024, 2025)]
    answer, chart = await run(f"SELECT month(sold_on) AS month, {', '.join(years)} FROM sales GROUP BY 1")
    assert chart.partial_by_series == {"Amount 2024": [], "Amount 2025": [3]}
    assert "(Amount 2025) is incomplete" in chart.subtitle and "over yet" in answer.text


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT CASE WHEN sold_on >= '2025-04-01' THEN 'This month' ELSE 'Last month' END AS period, SUM(amount) AS amount FROM sales WHERE sold_on >= '2025-03-01' AND sold_on < '2025-05-01' GROUP BY 1",
        "SELECT SUM(amount) FILTER (sold_on >= '2025-04-01') AS this_month, SUM(amount) FILTER (sold_on >= '2025-03-01' AND sold_on < '2025-04-01') AS last_month FROM sales",
        f"SELECT quarter(sold_on) AS quarter, SUM(amount) AS amount FROM sales WHERE {THIS_YEAR} GROUP BY 1",
    ],
)
async def test_an_unfinished_period_is_not_compared(run, sql):
    answer, _ = await run(sql)
    assert "over yet" in answer.text and "%" not in answer.text


@pytest.mark.parametrize(("months", "is_whole"), [("= 1", True), ("<= 3", True), ("IN (3, 4)", False)])
async def test_a_year_is_judged_by_the_months_that_are_picked(run, months, is_whole):
    answer, chart = await run(
        f"SELECT year(sold_on) AS year, SUM(amount) AS amount FROM sales WHERE month(sold_on) {months} GROUP BY 1"
    )
    assert ("over yet" not in answer.text) == is_whole
    assert (len(chart.labels) - 1 not in chart.partial) == is_whole


async def test_mondays_are_days_with_no_gaps_between_them(run):
    _, chart = await run(
        "SELECT sold_on, SUM(amount) AS amount FROM sales WHERE dayofweek(sold_on) = 1 GROUP BY 1"
    )
    assert "week " not in chart.subtitle and 0 not in chart.series["Amount"]


async def test_a_weekly_charts_span_ends_with_its_last_week(run):
    _, chart = await run(
        "SELECT date_trunc('week', sold_on) AS week, SUM(amount) AS amount FROM sales GROUP BY 1"
    )
    assert "to the week of 14 Apr 2025" in chart.subtitle


async def test_each_measure_is_judged_by_its_own_table(app):
    answer = await ask(app, "revenue and complaints by year")
    (part,) = answer.parts
    assert "Only part of 2025 is counted. Complaints were 104 in 2025." in answer.text
    assert "The sales data starts on 11 Mar 2023. The complaints data starts on 2 Jan 2025." in answer.text
    assert (part.result.column(2), part.shown_result.column(2)) == ([0, 0, 104], [None, None, 104])
    assert chart_data(part).partial_by_series == {"Revenue": [0, 2], "Complaints": [2]}


async def test_a_count_from_before_its_data_is_not_called_zero(app):
    answer = await ask(app, "revenue and complaints in 2024")
    assert answer.text.endswith("3,660 in 2024. The complaints data starts on 2 Jan 2025.")


async def test_quiet_days_are_not_missing_data(app):
    text = (await ask(app, "joiners this week")).text
    assert "no joiners" in text and text.endswith("The period asked for isn't over yet.")


async def test_a_running_total_is_given_to_date(run):
    answer, _ = await run(f"SELECT month, SUM(amount) OVER (ORDER BY month) AS running_units FROM ({MONTHS})")
    assert "reached 1,050" in answer.text and "highest" not in answer.text


async def test_the_sentence_is_about_the_columns_that_are_drawn(run):
    sql = MONTHS.replace("SUM(amount) AS amount", "COUNT(*) AS orders, SUM(amount) AS amount")
    assert "Amount totalled 1,050" in (await run(sql))[0].text
    text = (await run(sql, chart_columns=["month", "amount"]))[0].text
    assert text.startswith("Amount") and "rders" not in text


@pytest.mark.parametrize(
    ("first", "kind"),
    [
        ("SUM(amount) FILTER (channel = 'shop')", "stacked"),
        ("SUM(CASE WHEN channel IN ('shop', 'phone') THEN amount ELSE 0 END)", "stacked"),
        ("SUM(CASE WHEN channel = 'shop' THEN 0 ELSE amount END)", "bar"),
        ("SUM(amount) FILTER (channel IN ('shop', 'web'))", "bar"),
        ("SUM(amount)", "bar"),
    ],
)
async def test_columns_are_stacked_only_if_they_cant_overlap(run, first, kind):
    columns = f"{first} AS other_amount, SUM(amount) FILTER (channel = 'web') AS web_amount"
    answer, chart = await run(
        f"SELECT year(sold_on) AS year, {columns} FROM sales GROUP BY 1", "as stacked bars"
    )
    assert (chart.kind, "may overlap" in "".join(notes(answer))) == (kind, kind == "bar")


async def test_a_chart_with_no_time_axis_says_that_its_period_is_unfinished(app):
    pie = await ask(app, "revenue by channel in 2025 as a pie")
    assert "over yet" in chart_data(pie.parts[0]).subtitle


async def test_next_questions_lead_somewhere(app):
    empty = await ask(app, "revenue in 2030")
    assert empty.next_questions == ["Revenue by month", "Revenue by channel"]
    assert not any("region" in each for each in (await ask(app, "joiners in Bath")).next_questions)
