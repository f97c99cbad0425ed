"""Questions that need no model, and those that only look as if they didn't."""

import random
from datetime import date, timedelta

import pytest

from agent_core.history.reviews import Vote
from agent_core.language.periods import Period, describe_period, find_periods
from agent_core.trusted.verified.store import VerifiedQuery
from agent_core.types.question import Caller
from tests.asking import TODAY, ask, rows
from tests.doubles.bedrock import say
from tests.shop import ACCESS, SHOP_SQL
from tests.support import duck

VERIFIED = "Who are the top 2 customers in Germany in 2025?"


@pytest.fixture
def app(make_app, knowledge):
    return make_app(knowledge=knowledge, access=ACCESS)


@pytest.mark.parametrize(
    ("thread", "expected"),
    [
        ("total revenue", "1921"),
        ("What were our SALES last year?", "250.25"),
        ("how many orders did we have in Q1 2025", "5"),
        ("number of buyers last month", "2"),
        ("orders in January 2025", "2"),
        ("orders from 2025-01-15 to 2025-01-31", "2"),
        ("orders ytd", "6"),
        ("orders before 2025", "2"),
        ("orders after 2024", "6"),
        ("orders in 2019", "0"),
        ("revenue and orders in germany", "50.25 2"),
        ("monthly revenue in the USA", "2025-01-01 1240"),
        ("revenue per year", "2024-01-01 250.25; 2025-01-01 1670.75"),
        ("top two countries by revenue", "USA 1240; France 610.25"),
        ("bottom 1 country by revenue", "China 20.50"),
        ("revenue by country for France and China", "France 610.25; China 20.50"),
        ("units by category in 2024", "Kitchen 2; Outdoor 1"),
        ("refund rate in Germany", "0.50"),
        ("2024年各国家的销售额", "France 200; Germany 50.25"),
        ("上个月的销售额是多少？", "410.25"),
        ("revenue last year | by country | what about 2025?", "USA 1240; France 410.25; China 20.50"),
        ("revenue by year | now only France", "2024-01-01 200; 2025-01-01 410.25"),
        ("revenue in France | and Germany?", "50.25"),
        ("revenue in France | what about orders", "2"),
        ("revenue in 2025 | what about February", "20.50"),
        ("revenue in 2024 by year | by month", "2024-11-01 50.25; 2024-12-01 200"),
        ("revenue by year | by region instead", "US 1240; EU 660.50; APAC 20.50"),
        ("top 3 countries by revenue | top 1", "USA 1240"),
        ("revenue in France | orders last year", "2"),
        ("revenue in France | total orders", "8"),
        ("revenue for the year 2024", "250.25"),
        ("orders in Q1, 2025", "5"),
        ("orders in the current year", "6"),
        ("revenue, orders in China", "20.50 1"),
        ("show us revenue", "1921"),
        ("revenue in US", "1240"),
        ("revenue by year as a bar chart | as a pie", "2024-01-01 250.25; 2025-01-01 1670.75"),
    ],
)
async def test_a_metric_question_is_compiled(app, thread, expected):
    answer = await ask(app, *thread.split(" | "))
    assert (rows(answer), answer.trust, answer.usage.model_calls) == (expected, "metric", 0)


@pytest.mark.parametrize(
    "thread",
    [
        "revenue excluding France",
        "revenue not in France",
        "revenue -France",
        "revenue > 100",
        "revenue %",
        "revenue in Atlantis",
        "revenue in Germny",
        "revenue in France and Germany",
        "revenue in 2024 and 2025",
        "revenue from 2024",
        "revenue by 2024",
        "revenue in March",
        "revenue in the last month",
        "revenue last 3 months",
        "revenue on 2025-02-30",
        "average revenue",
        "revenue per buyer",
        "how many sales",
        "revenue growth",
        "top countries by revenue",
        "top 0 countries by revenue",
        "top 2 countries by revenue by year",
        "revenue by category",
        "wages last year",
        "delete orders",
        "by country",
        "what about revenue",
        "revenue by year | by country",
        "revenue in France | what about APAC",
        "revenue in France | orders",
        "revenue in France | now orders by year",
        "show US revenue",
        "revenue in France and APAC",
        "orders on 2025-01-15 and 2025-03-09",
        "revenue in France | and overall revenue?",
        "revenue in 2025 | before March",
        "revenue in Q1 2025 | and last year?",
        "revenue by country in France and China | and Germany",
        "revenue | revenue excluding France | by year",
        "revenue in January 2025 | and the previous month?",
        "total refund rate",
        "revenue from EU buyers",
        "Who are the top 2 customers in Germany in Q1 2025? | what about 2024",
        "Who are the bottom 2 customers in Germany in 2025?",
        "Who are the top 2 customers in Atlantis in 2025?",
        "Who are the top 2 customers in Germany?",
        "Who are the top 2 customers in Germany since 2025?",
        "Who are the top 2 customers not in Germany in 2025?",
        f"{VERIFIED} | what about outside France",
    ],
)
async def test_a_stray_word_or_a_second_reading_goes_to_the_model(app, thread):
    answer = await ask(app, *thread.split(" | "))
    assert (answer.status, answer.parts) == ("declined", [])


@pytest.mark.parametrize(
    ("thread", "expected"),
    [
        ("who are the top 2 customers in germany in 2025", "Ada 80"),
        ("Who are the top 1 customers in the USA in 2025?", "Carla 1280"),
        ("Who are the top 2 customers in France last year?", "Bruno 200"),
        (f"{VERIFIED} | what about France? | and in 2024", "Bruno 200"),
    ],
)
async def test_a_verified_query_takes_other_values_and_dates(app, thread, expected):
    answer = await ask(app, *thread.split(" | "))
    assert (rows(answer), answer.trust) == (expected, "verified")


@pytest.mark.parametrize(
    ("question", "sql", "asked"),
    [
        (
            "Signups last month",
            "SELECT COUNT(*) FROM orders WHERE ordered_on >= '2025-03-01'",
            "signups last month",
        ),
        (
            "Signups in France",
            "SELECT COUNT(*) AS in_france FROM customers WHERE country = 'France'",
            "signups in China",
        ),
        (
            "Signups in 2025",
            "SELECT COUNT(*) FROM orders WHERE ordered_on >= '2025-01-01'",
            "signups in 2024",
        ),
        (
            "Signups in the past 30 days",
            "SELECT COUNT(*) FROM orders WHERE ordered_on >= '2025-03-16'",
            "signups in the past 30 days",
        ),
        (
            "Signups outside France",
            "SELECT COUNT(*) FROM customers WHERE country <> 'France'",
            "signups outside France | only China",
        ),
        (
            "Signups in France",
            "SELECT COUNT(*) FROM customers WHERE country = 'France' AND region = 'EU'",
            "signups in China",
        ),
        ("Items over 2 dozen", "SELECT * FROM order_items WHERE quantity > 24 LIMIT 2", "items over 3 dozen"),
        (
            "Daily rate in February 2025",
            "SELECT COUNT(*) / 28 FROM orders WHERE ordered_on >= '2025-02-01' AND ordered_on < '2025-03-01'",
            "daily rate in 2025",
        ),
        (
            "Monthly rate in 2024",
            "SELECT COUNT(*) / 12.0 FROM orders WHERE ordered_on >= '2024-01-01' AND ordered_on < '2025-01-01'",
            "monthly rate in December 2024",
        ),
        (
            "Signups outside France",
            "SELECT COUNT(*) FROM customers WHERE NOT country = 'France'",
            "signups outside France | only China",
        ),
        (
            "Signups with nothing paid",
            "SELECT COUNT(*) FROM customers WHERE id NOT IN (SELECT customer_id FROM orders WHERE status = 'paid')",
            "signups with nothing paid | only pending",
        ),
        (
            "Signups last month",
            "SELECT COUNT(*) FROM orders WHERE strftime(ordered_on, '%Y%m') = '202503'",
            "signups last month",
        ),
        (
            "Signups in the past 30 days of those from 2024",
            "SELECT COUNT(*) FROM orders WHERE ordered_on >= '2025-03-16'",
            "signups in the past 30 days of those from 2024",
        ),
        ("Signups", "SELECT COUNT(*) FROM dropped", "signups"),
        ("Signups", "SELECT COUNT(dropped) FROM orders", "signups"),
    ],
)
async def test_a_verified_query_that_would_mislead_is_not_reused(app, question, sql, asked):
    await app.verified.add(VerifiedQuery(question=question, sql=sql))
    assert (await ask(app, *asked.split(" | "))).status == "declined"


@pytest.mark.parametrize(
    ("last_day", "stored"),
    [("2025-12-31", "Takings in 2025"), ("2025-04-15", "Takings in 2025 (as of 2025-04-15)")],
)
async def test_a_verified_question_is_stored_with_the_days_that_it_meant(app, last_day, stored):
    review = await app.reviews.vote(await ask(app, "Takings this year"), "ada", Vote(up=False))
    sql = f"SELECT SUM(amount) FROM orders WHERE ordered_on BETWEEN '2025-01-01' AND '{last_day}'"
    assert (await app.reviews.verify(review, Caller(), sql)).question == stored


async def test_the_lowest_is_named_when_it_was_asked_for(app):
    assert (
        await ask(app, "bottom 2 countries by revenue")
    ).text == "China has the lowest revenue, at 20.50, among the countries that have any."


@pytest.mark.parametrize(
    ("view", "sql"),
    [
        ("SELECT id, email FROM customers", "SELECT COUNT(email) FROM mailing"),
        ("SELECT c.id, lower(c.email) AS contact FROM customers c", "SELECT COUNT(contact) FROM mailing"),
        ("SELECT * FROM (SELECT id, email AS contact FROM customers)", "SELECT COUNT(contact) FROM mailing"),
        ("SELECT id FROM customers WHERE email IS NOT NULL", "SELECT COUNT(*) FROM mailing"),
    ],
)
async def test_a_mask_behind_a_view_gives_no_trusted_zero(make_app, tmp_path, view, sql):
    db = duck(tmp_path / "shop.duckdb", f"{SHOP_SQL} CREATE VIEW mailing AS {view}")
    app = make_app(db=db, access={"roles": {"masked": {"mask": ["customers.email"]}}})
    await app.verified.add(VerifiedQuery(question="Mail count", sql=sql))
    assert rows(await ask(app, "mail count")) == "4"
    assert (await ask(app, "mail count", roles=("masked",))).status == "declined"


async def test_a_reply_to_the_agents_question_goes_back_to_the_agent(make_app, knowledge, bedrock):
    bedrock.always = say("By revenue or by orders?")
    assert (
        await ask(make_app(knowledge=knowledge), "best country in 2024?", "revenue")
    ).usage.model_calls == 1


async def test_a_correction_that_needs_a_masked_column_gives_no_number(app):
    answer = await ask(app, "mails", correction="SELECT COUNT(email) FROM customers", roles=("eu",))
    assert (answer.status, answer.parts) == ("failed", [])


async def test_roles_hold_with_no_model(app):
    await app.verified.add(VerifiedQuery(question="Mail count", sql="SELECT COUNT(email) FROM customers"))
    assert rows(await ask(app, "revenue", roles=("eu",))) == "660.50"
    for question in ("wages", "revenue in China", "mail count"):
        assert (await ask(app, question)).status == "answered"
        assert (await ask(app, question, roles=("eu",))).status == "declined"


async def test_an_evaluations_own_gold_is_not_reused(app):
    (verified,) = await app.verified.all()
    assert (await ask(app, VERIFIED, withheld_sql=(verified.sql,))).status == "declined"


async def test_any_unknown_word_anywhere_ends_the_shortcut(app):
    rng = random.Random(0)
    questions = ["top 2 countries by revenue in Q1 2025", "monthly orders in France last year", VERIFIED]
    for _ in range(60):
        words = rng.choice(questions).split()
        words.insert(
            rng.randint(0, len(words)),
            rng.choice(["not", "except", "vs", "new", "<", "/", "不", "average", "or"]),
        )
        assert (await ask(app, " ".join(words))).status == "declined", words


def test_a_period_survives_being_put_in_words():
    rng = random.Random(0)
    for _ in range(300):
        start = date(2020, 1, 1) + timedelta(rng.randrange(2000))
        relative = rng.choice(
            ["last year", "this quarter", "last month", "last week", "ytd", "yesterday", "since last month"]
        )
        for period in (
            Period(start, start + timedelta(rng.randint(1, 400))),
            find_periods(relative, start)[0].period,
        ):
            assert [each.period for each in find_periods(describe_period(period).lower(), TODAY)] == [period]
