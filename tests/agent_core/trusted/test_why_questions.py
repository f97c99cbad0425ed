"""Which messages ask why a metric changed, and what about."""

import pytest

from agent_core.types.question import Question
from tests.asking import TODAY, ask
from tests.shop import KNOWLEDGE
from tests.support import folder

MARCH = "2025-03-01 2025-04-01"


async def read_after(app, earlier, text):
    question = Question(text, TODAY, thread="t")
    if earlier:
        await ask(app, earlier, thread="t")
    trusted = await app.analyst.trusted_queries()
    return await trusted.why(question, await app.analyst.threads.turns(question, trusted.view.policy))


@pytest.mark.parametrize(
    ("earlier", "text", "read"),
    [
        (None, "Why did revenue change in March 2025?", f"revenue {MARCH} None"),
        (None, "why are sales so low in Germany last month", f"revenue Germany {MARCH} fell"),
        (None, "What caused the drop in orders in December?", "orders 2024-12-01 2025-01-01 fell"),
        (None, "explain the increase in refund rate last quarter", "refund rate 2025-01-01 2025-04-01 rose"),
        (None, "why did revenue go up", f"revenue {MARCH} rose"),
        (None, "2024年销售额为什么增长了", "revenue 2024-01-01 2025-01-01 rose"),
        (None, "why?", None),
        (None, "why revenue", None),
        (None, "why did revenue and orders fall", None),
        (None, "why did revenue from tents fall", None),
        (None, "why didn't revenue rise", None),
        (None, "why is revenue lower in Germany than in France", None),
        ("revenue in Germany in 2024", "Why?", "revenue Germany 2024-01-01 2025-01-01 None"),
        ("revenue by quarter", "why is that", "revenue 2025-01-01 2025-04-01 None"),
        ("revenue by month in 2024", "why did it drop in May", "revenue 2024-05-01 2024-06-01 fell"),
        (
            "revenue in Germany by month",
            "why did revenue fall in March 2025",
            f"revenue Germany {MARCH} fell",
        ),
        (None, "为什么12月销售额下降", "revenue 2024-12-01 2025-01-01 fell"),
        ("revenue in December 2024", "why did it drop in January", "revenue 2025-01-01 2025-02-01 fell"),
        ("revenue in December 2024", "why did orders drop in March", f"orders {MARCH} fell"),
        ("revenue in January 2025", "why did it drop in December", "revenue 2024-12-01 2025-01-01 fell"),
        ("revenue in Germany in 2025", "why did total revenue drop in March 2025", None),
        ("revenue by country in March 2025", "why is it so low in Germany?", None),
        (None, "why is revenue higher in Germany?", None),
        ("revenue by month", "why is Ada so slow", None),
        ("revenue by country", "why?", None),
        ("revenue in 2024", "what about Germany?", None),
    ],
)
async def test_reading(make_app, knowledge, earlier, text, read):
    asked = await read_after(make_app(knowledge=knowledge), earlier, text)
    query = asked and asked.query
    words = query and [*query.metrics, *query.where.get("country", ()), query.start, query.end, asked.premise]
    assert (words and " ".join(map(str, words))) == read


@pytest.mark.parametrize(
    ("grain", "days"),
    [
        ("quarter", "2024-11-01 2025-02-01"),
        ("year", "2024-02-01 2025-02-01"),
        ("week", "2025-04-06 2025-04-13"),
    ],
)
async def test_a_bare_why_follows_the_teams_calendar(make_app, tmp_path, grain, days):
    calendar = (
        "{fiscal_year_starts: february, fiscal_year_named_by: end, year_means: fiscal, week_starts: sunday}"
    )
    app = make_app(knowledge=folder(tmp_path, a_yaml=KNOWLEDGE, b_yaml=f"calendar: {calendar}"))
    query = (await read_after(app, f"revenue by {grain}", "why?")).query
    assert f"{query.start} {query.end}" == days
