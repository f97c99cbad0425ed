"""Which messages ask why a metric changed, and what about."""

import pytest

from agent_core.types.question import Question
from tests.asking import TODAY, ask

MARCH = "2025-03-01 2025-04-01"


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
        ("revenue by month", "why is Ada so slow", None),
        ("revenue by country", "why?", None),
        ("revenue in 2024", "what about Germany?", None),
    ],
)
async def test_reading(make_app, knowledge, earlier, text, read):
    app = make_app(knowledge=knowledge)
    question = Question(text, TODAY, thread="t")
    if earlier:
        await ask(app, earlier, thread="t")
    trusted = await app.analyst.trusted_queries()
    asked = await trusted.why(question, await app.analyst.threads.turns(question, trusted.view.policy))
    query = asked and asked.query
    words = query and [*query.metrics, *query.where.get("country", ()), query.start, query.end, asked.premise]
    assert (words and " ".join(map(str, words))) == read
