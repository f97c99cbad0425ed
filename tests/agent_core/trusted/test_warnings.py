"""What an answer from a metric or a verified query says of currencies and ties."""

import pytest

from tests.asking import ask, notes
from tests.support import duck, folder, sqlite

DATA = """
CREATE TABLE sales (sold_on DATE, country TEXT, currency TEXT, amount INT, amount_usd INT, quantity INT);
INSERT INTO sales VALUES ('2024-01-05', 'Peru', 'PEN', 50, 9, 1), ('2024-02-05', 'Spain', 'EUR', 20, 22, 4),
    ('2024-03-05', 'Italy', 'EUR', 20, 23, 4);
CREATE TABLE visits (seen_on DATE, minutes INT); INSERT INTO visits VALUES ('2024-01-05', 3), ('2024-02-05', 5);
CREATE TABLE calls (made_on DATE); INSERT INTO calls VALUES ('2024-01-05')
"""
TEAM = """
metrics:
  revenue: {table: sales, agg: sum, of: amount, time: sold_on}
  largest sale: {table: sales, agg: max, of: amount}
  dollar revenue: {table: sales, agg: sum, of: amount_usd}
  euro revenue: {table: sales, agg: sum, of: amount, filter: "currency = 'EUR'"}
  units: {table: sales, agg: sum, of: quantity, time: sold_on}
  visits: {table: visits, agg: count, time: seen_on}
  stay: {table: visits, agg: average, of: minutes, time: seen_on}
  calls: {table: calls, agg: count, time: made_on}
dimensions:
  country: {column: sales.country}
  currency: {column: sales.currency}
verified:
  - {question: Best country, sql: "SELECT country FROM sales GROUP BY country ORDER BY SUM(quantity) DESC LIMIT 1"}
"""


@pytest.fixture(params=[duck, sqlite])
def app(make_app, tmp_path, request):
    return make_app(db=request.param(tmp_path / "a.db", DATA), knowledge=folder(tmp_path, team_yaml=TEAM))


async def noted(app, word, questions):
    answers = {question: await ask(app, question) for question in questions}
    assert all(answer.parts for answer in answers.values())
    return [question for question, answer in answers.items() if word in " ".join(notes(answer))]


async def test_amounts_in_several_currencies_are_flagged(app):
    mixed = [
        "revenue",
        "largest sale",
        "revenue and visits by year",
        "revenue in 2024 yoy",
        "revenue by country",
    ]
    clean = [
        "revenue by currency",
        "revenue in Spain",
        "revenue since February 2024",
        "dollar revenue",
    ]
    assert await noted(app, "different currencies", [*mixed, *clean, "euro revenue", "units"]) == mixed
    assert await noted(app, "币种", ["2024年的revenue是多少"])


async def test_a_tie_that_the_limit_cuts_is_named(app):
    cut = ["top 1 countries by units", "top 1 months by units", "Best country"]
    assert await noted(app, "tie", [*cut, "top 2 countries by units", "bottom 1 countries by units"]) == cut


@pytest.mark.parametrize(
    ("question", "additive"),
    [
        ("units and visits by month", [True, True]),
        ("units and stay and visits and calls by month", [True, False, True, True]),
    ],
)
async def test_metrics_of_several_tables_still_add_up(app, question, additive):
    (part,) = (await ask(app, question)).parts
    assert [form.additive for form in part.formats[1:]] == additive
