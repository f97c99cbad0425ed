"""Groups in different currencies are neither ranked, added up nor drawn."""

import pytest

from tests.asking import ask, notes
from tests.doubles.bedrock import run_sql, say
from tests.support import duck, folder

DATA = """
CREATE TABLE plans AS FROM (VALUES ('Japan', 'JPY', 16000), ('Japan', 'JPY', 9000), ('France', 'EUR', 210),
    ('Germany', 'EUR', 120)) AS t(market, currency, amount);
CREATE TABLE fx AS FROM (VALUES ('JPY', 0.006), ('EUR', 1)) AS t(currency, rate)
"""
KNOWLEDGE = """
metrics: {bookings: {table: plans, agg: sum, of: amount}}
dimensions: {market: {column: plans.market}}
"""
BY_MARKET = "SELECT market, SUM(amount) AS amount FROM plans {} GROUP BY 1".format
WARNING = "The rows give amount in different currencies, so they can't be compared or added up."


@pytest.fixture
def app(make_app, bedrock, tmp_path):
    return make_app(db=duck(tmp_path / "w.duckdb", DATA), knowledge=folder(tmp_path, team_yaml=KNOWLEDGE))


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("bookings by market", ""),
        ("what does each market bring?", BY_MARKET("")),
        ("what does each market bring?", f"WITH t AS ({BY_MARKET('')}) SELECT * FROM t"),
    ],
)
async def test_yen_are_not_added_to_euros(app, bedrock, question, sql):
    bedrock.script(run_sql(sql), say("Here."))
    answer = await ask(app, question)
    (part,) = answer.parts
    assert (part.formats[1].mixed, part.chart, WARNING in notes(answer)) == (True, None, True)
    assert "highest" not in answer.text and "total" not in answer.text


@pytest.mark.parametrize(
    "sql",
    [
        BY_MARKET("WHERE currency = 'EUR'"),
        """SELECT market, SUM(amount * rate) AS amount FROM fx
        JOIN (SELECT market, currency, SUM(amount) AS amount FROM plans GROUP BY 1, 2) AS t USING (currency) GROUP BY 1""",
    ],
)
async def test_amounts_in_one_currency_are_compared(app, bedrock, sql):
    bedrock.script(run_sql(sql))
    answer = await ask(app, "what does each market bring?")
    assert (answer.parts[0].formats[1].mixed, notes(answer)) == (False, [])
