"""Whether a query covers the period that was asked, and what is said where the data doesn't."""

from datetime import date

import pytest

from tests.asking import ask, notes, rows
from tests.doubles.bedrock import look_at, say
from tests.support import duck, folder

TODAY = date(2025, 4, 15)
TRIPS = """
CREATE TABLE trips AS SELECT DATE '2024-01-01' + i::INT AS day, day + INTERVAL 20 HOUR AS ended_at,
    strftime(day, '%Y/%m/%d') AS dt, strftime(day, '%d/%m/%Y') AS local_day,
    strftime(day, '%Y%m%d')::INT AS day_key, 2 AS fare
FROM range(471) t(i);
CREATE TABLE leases AS SELECT DATE '2024-06-10' + i::INT AS signed_on, 7 AS rent FROM range(179) t(i);
CREATE TABLE budget AS SELECT make_date(2024, i::INT, 1) AS month, 9 AS planned FROM range(1, 13) t(i);
"""
FARES = "SELECT SUM(fare) AS fares FROM trips"
RENT = "SELECT SUM(rent) AS rent FROM leases"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return duck(tmp_path_factory.mktemp("trips") / "trips.duckdb", TRIPS)


@pytest.fixture
def answer_with(make_app, bedrock, url):
    async def answer(question, sql, **settings):
        bedrock.script(look_at(sql), say("Here it is."))
        return await ask(make_app(db=url, **settings), question, today=TODAY)

    return answer


def doubts(answer):
    return [step.text for step in answer.steps if step.kind == "check"]


@pytest.mark.parametrize(
    ("question", "where"),
    [
        ("fares last month", "day >= '2025-03-01' AND day < '2025-04-01'"),
        ("fares last month", "day BETWEEN '2025-03-01' AND '2025-03-31'"),
        ("fares last month", "year(day) = 2025 AND month(day) = 3"),
        ("fares last month", "date_trunc('month', ended_at) = DATE '2025-03-01'"),
        ("fares last month", "dt LIKE '2025/03/%'"),
        ("fares last month", "day_key BETWEEN 20250301 AND 20250331"),
        ("fares last month", "strptime(local_day, '%d/%m/%Y') >= '2025-03-01' AND day < '2025-04-01'"),
        ("fares this year", "day >= '2025-01-01'"),
        ("fares this month", "day >= '2025-04-01' AND day < '2025-04-15'"),
        ("fares in the last 7 days", "day >= DATE '2025-04-15' - 7"),
        ("fares in the past three months", "day >= '2025-01-01' AND day < '2025-04-01'"),
        ("fares in January and February 2025", "day >= '2025-01-01' AND day < '2025-03-01'"),
        ("fares at Christmas last year", "day = '2024-12-25'"),
        ("fares on the first day of last month", "day = '2025-03-01'"),
        ("weekend fares in 2024", "year(day) = 2024 AND dayofweek(day) IN (0, 6)"),
        ("evening fares in 2024", "year(ended_at) = 2024 AND extract(hour FROM ended_at) >= 18"),
        ("fares until March 2025", "day < '2025-04-01'"),
        ("fares in 2024 or later", "day >= '2024-01-01'"),
        ("fares in 2024 and 2025", "year(day) IN (2024, 2025)"),
    ],
)
async def test_a_right_period_is_not_doubted(answer_with, question, where):
    answer = await answer_with(question, f"{FARES} WHERE {where}")
    assert (doubts(answer), notes(answer)) == ([], [])


@pytest.mark.parametrize(
    ("question", "where", "evidence"),
    [
        ("fares last month", "month(day) = 3", "admits 31 rows outside"),
        ("fares last month", "ended_at BETWEEN '2025-03-01' AND '2025-03-31'", "leaves out 1 of"),
        ("fares last quarter", "day >= '2024-10-01' AND day < '2025-01-01'", "leaves out 90 of"),
        ("fares in March 2025", "local_day >= '01/03/2025' AND local_day <= '31/03/2025'", "admits"),
        ("fares in March 2025", "dt >= '2025-03-01' AND dt < '2025-04-01'", "holds dates as yyyy/MM/dd"),
        ("fares in the last 2 weeks", "day >= DATE '2025-04-15' - INTERVAL 2 MONTH", "admits"),
        ("fares in 2024", "fare > 0", "names the period"),
    ],
)
async def test_a_wrong_period_is_sent_back_with_the_evidence(answer_with, bedrock, question, where, evidence):
    answer = await answer_with(question, f"{FARES} WHERE {where}")
    assert doubts(answer)
    assert evidence in str(bedrock.requests[-1])


async def test_a_table_that_holds_only_the_period_needs_no_filter(answer_with):
    assert not doubts(await answer_with("rent in 2024", RENT))


async def test_a_period_that_the_team_defines_in_prose_is_left_to_the_model(answer_with, tmp_path):
    sql = f"{FARES} WHERE day >= '2024-04-01' AND day < '2025-04-01'"
    assert not doubts(
        await answer_with(
            "fares last year", sql, knowledge=folder(tmp_path, team_yaml="rules: [Our year starts in April.]")
        )
    )


@pytest.mark.parametrize(
    ("question", "sql", "statement"),
    [
        ("rent in 2024", f"{RENT} WHERE year(signed_on) = 2024", "runs only from 10 Jun 2024 to 5 Dec 2024."),
        ("rent in December 2024", f"{RENT} WHERE signed_on >= '2024-12-01'", "The data ends on 5 Dec 2024."),
        ("fares this month", f"{FARES} WHERE day >= '2025-04-01' AND day < '2025-05-01'", "isn't over yet."),
        (
            "fares by month",
            "SELECT date_trunc('month', day) AS month, SUM(fare) FROM trips GROUP BY 1",
            "over yet.",
        ),
        ("2024年12月的租金", f"{RENT} WHERE signed_on >= '2024-12-01'", None),
    ],
)
async def test_a_period_that_the_data_does_not_fill_is_named(answer_with, question, sql, statement):
    answer = await answer_with(question, sql)
    assert answer.text.endswith(statement or "数据截至 2024年12月5日。")
    assert answer.parts[0].counted.endswith(statement or "数据截至 2024年12月5日。")
    assert not notes(answer)


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("rent in July 2024", f"{RENT} WHERE signed_on >= '2024-07-01' AND signed_on < '2024-08-01'"),
        ("budget in 2024", "SELECT SUM(planned) FROM budget WHERE year(month) = 2024"),
        ("all rent", RENT),
    ],
)
async def test_nothing_is_said_of_a_period_that_the_data_fills(answer_with, question, sql):
    answer = await answer_with(question, sql)
    assert "data" not in answer.text + answer.parts[0].counted


async def test_a_count_after_the_data_ends_is_not_given_as_zero(answer_with):
    sql = "SELECT COUNT(*) AS leases FROM leases WHERE signed_on >= '2025-03-01' AND signed_on < '2025-04-01'"
    answer = await answer_with("how many leases last month?", sql)
    assert answer.text == "There is no data for that period. The data ends on 5 Dec 2024."


@pytest.mark.parametrize(
    "stored", ["epoch(moment)::BIGINT", "strftime(moment, '%Y-%m-%dT%H:%M:%SZ')", "moment AT TIME ZONE 'UTC'"]
)
async def test_the_last_day_is_the_teams(make_app, tmp_path, stored):
    script = f"""CREATE TABLE rides AS SELECT {stored} AS ended_at, 2 AS fare
        FROM (SELECT TIMESTAMP '2024-06-30 22:30' - to_days(i::INT) AS moment FROM range(9) t(i))"""
    metrics = "metrics: {fares: {table: rides, agg: sum, of: fare, time: ended_at}}"
    url, team = duck(tmp_path / "rides.duckdb", script), folder(tmp_path, team_yaml=metrics)
    answer = await ask(make_app(db=url, knowledge=team, timezone="Europe/Berlin"), "fares in July 2024")
    assert rows(answer) == "2"
    assert answer.text.endswith("The data ends on 1 Jul 2024.")
    assert "2024-07-01 to 2024-07-31" in answer.parts[0].counted
