"""Asks the shortcut thousands of generated questions, whose meaning the generator knows."""

import json
import random
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta

import pytest

from agent_core.trusted.shortcut.metric_questions import MetricQuestions
from agent_core.trusted.shortcut.terms import Terms
from tests.asking import ask, result
from tests.support import duck

TODAY = date(2026, 1, 14)
THREADS = 3_000
THREADS_RUN = 40
VALUES = {
    "country": ["MY", "AT", "NO", "IN", "US", "IT", "ME", "TO", "BY", "DE", "FR", "BR"],
    "state": ["OR", "OK", "HI", "CA", "WA", "so", "my"],
    "campaign": ["Spring Sale", "Spring Sale 2025", "May", "Top 3", "Back to School", "Bed and Bath", "2024"],
    "category": [
        "Pie",
        "Bar",
        "Total",
        "All",
        "No",
        "Cake",
        "Bed",
        "Bath",
        "Average",
        "Net",
        "Great",
        "O'Neill",
    ],
}
PERIODS = {
    "in 2025": (date(2025, 1, 1), date(2026, 1, 1)),
    "last year": (date(2025, 1, 1), date(2026, 1, 1)),
    "for 2023": (date(2023, 1, 1), date(2024, 1, 1)),
    "in May 2025": (date(2025, 5, 1), date(2025, 6, 1)),
    "in Q2 2024": (date(2024, 4, 1), date(2024, 7, 1)),
    "last month": (date(2025, 12, 1), date(2026, 1, 1)),
    "this month": (date(2026, 1, 1), date(2026, 2, 1)),
    "since 2025": (date(2025, 1, 1), None),
    "from 2025-02-10 to 2025-03-09": (date(2025, 2, 10), date(2025, 3, 10)),
}
METRICS = {"revenue": "revenue", "sales": "revenue", "orders": "orders"}
PLAIN_OPENINGS = ["", "", "what was ", "show me ", "total ", "What is our ", "please show "]
# These leave the meaning as it is, though each holds a stored value.
EVERYDAY_OPENINGS = [
    "what was my ",
    "My ",
    "hi, ",
    "so ",
    "No, ",
    "ok ",
    "show us ",
    "all ",
    "Great, ",
    "is it ",
]
ENDINGS = [
    "?",
    " please",
    " as a pie",
    " as a bar chart",
    " for me",
    " for us",
    " in total",
    " at all",
    " or so",
]
# These ask for something that no metric gives.
OTHER_MEASURES = ["average ", "Average ", "net ", "Net ", "no "]


@dataclass(frozen=True)
class Meaning:
    metric: str
    by: str | None = None
    where: tuple[tuple[str, str], ...] = ()
    period: tuple[date | None, date | None] = (None, None)


@dataclass(frozen=True)
class Message:
    text: str
    meaning: Meaning | None
    """None if no metric query answers it."""
    plain: bool
    """Whether it has no everyday word that is also stored."""


def pick_value(rng):
    dimension = rng.choice(list(VALUES))
    return dimension, rng.choice(VALUES[dimension])


def question(rng):
    name = rng.choice(list(METRICS))
    meaning, clauses = Meaning(METRICS[name]), []
    if rng.random() < 0.4:
        meaning = replace(meaning, by=rng.choice(list(VALUES)))
        clauses.append(f"{rng.choice(['by', 'per', 'for each'])} {meaning.by}")
    if rng.random() < 0.6:
        dimension, value = pick_value(rng)
        meaning = replace(meaning, where=((dimension, value),))
        clauses.append(f"{rng.choice(['in', 'for'])} {value if rng.random() < 0.8 else value.lower()}")
    if rng.random() < 0.6:
        words = rng.choice(list(PERIODS))
        meaning = replace(meaning, period=PERIODS[words])
        clauses.append(words)
    rng.shuffle(clauses)
    text, chance = " ".join([name, *clauses]), rng.random()
    if chance < 0.05:
        return Message(rng.choice(OTHER_MEASURES) + text, None, False)
    if chance < 0.2:
        text = rng.choice(EVERYDAY_OPENINGS) + text
        return Message(text.upper() if rng.random() < 0.2 else text, meaning, False)
    if chance < 0.35:
        return Message(text + rng.choice(ENDINGS), meaning, False)
    return Message(rng.choice(PLAIN_OPENINGS) + text, meaning, True)


def follow_up(rng, earlier):
    kind = rng.randrange(6)
    if kind == 0:
        dimension, value = pick_value(rng)
        where = tuple(sorted((dict(earlier.where) | {dimension: value}).items()))
        return Message(
            f"{rng.choice(['only', 'now only', 'just'])} {value}", replace(earlier, where=where), True
        )
    if kind == 1:
        by = rng.choice(list(VALUES))
        return Message(f"by {by} instead", replace(earlier, by=by), True)
    if kind == 2:
        words = rng.choice(list(PERIODS))
        return Message(f"what about {words}?", replace(earlier, period=PERIODS[words]), True)
    if kind == 3:
        words = rng.choice(list(PERIODS))
        opening = rng.choice(["no, ", "No, ", "ok so ", "or ", "and at ", "great, and "])
        return Message(opening + words, replace(earlier, period=PERIODS[words]), False)
    if kind == 4:
        return Message("and overall in 2025?", Meaning(earlier.metric, period=PERIODS["in 2025"]), False)
    return Message(
        rng.choice(["no", "No", "ok", "Great", "great!", "hi", "so?", "ok great", "is it"]), None, False
    )


def threads(count):
    rng = random.Random(0)
    for _ in range(count):
        thread = [question(rng)]
        while thread[-1].meaning and len(thread) < 4 and rng.random() < 0.7:
            thread.append(follow_up(rng, thread[-1].meaning))
        yield thread


@pytest.fixture(scope="module")
def orders():
    rng = random.Random(1)
    return [
        {name: rng.choice(values) for name, values in VALUES.items()}
        | {"day": date(2023, 1, 1) + timedelta(rng.randrange(1_110)), "amount": rng.randint(1, 999)}
        for _ in range(1_500)
    ]


@pytest.fixture
def app(make_app, tmp_path, orders):
    (tmp_path / "orders.json").write_text(json.dumps(orders, default=str))
    (folder := tmp_path / "knowledge").mkdir()
    team = {
        "metrics": {
            "revenue": {"table": "orders", "agg": "sum", "of": "amount", "time": "day", "synonyms": "sales"},
            "orders": {"table": "orders", "agg": "count", "time": "day"},
        },
        "dimensions": {name: {"column": f"orders.{name}"} for name in VALUES},
    }
    (folder / "team.yaml").write_text(json.dumps(team))
    db = duck(tmp_path / "orders.duckdb", f"CREATE TABLE orders AS FROM '{tmp_path}/orders.json'")
    return make_app(db=db, knowledge=folder)


async def test_no_generated_question_is_misread(app):
    trusted = await app.analyst.trusted_queries()
    reader = MetricQuestions(trusted.view, trusted.metrics, Terms([], []))
    asked, answered = Counter(), Counter()
    for thread in threads(THREADS):
        query = None
        for message in thread:
            query = await reader.read(message.text, TODAY, query)
            asked[message.plain] += 1
            if not query:
                break
            answered[message.plain] += 1
            where = tuple(sorted((name, *values) for name, values in query.where.items()))
            read = Meaning(*query.metrics, *query.by or [None], where, (query.start, query.end))
            assert (read, query.grain, query.top) == (message.meaning, None, None), [m.text for m in thread]
    print(f"asked {asked}, answered {answered}")
    assert asked.total() > 3_000
    assert answered[True] / asked[True] > 0.75
    assert answered.total() / asked.total() > 0.5


def calculate(meaning, orders):
    start, end = meaning.period
    totals = Counter()
    for order in orders:
        is_in_period = (start or date.min) <= order["day"] < (end or date.max)
        if is_in_period and all(order[name] == value for name, value in meaning.where):
            totals[order.get(meaning.by)] += order["amount"] if meaning.metric == "revenue" else 1
    return dict(totals)


async def test_generated_questions_get_the_figures_that_python_calculates(app, orders):
    checked = 0
    for number, thread in enumerate(threads(THREADS_RUN)):
        for message in thread:
            answer = await ask(app, message.text, today=TODAY, thread=str(number))
            if answer.status != "answered":
                break
            shown = {
                row[0] if message.meaning.by else None: row[-1] for row in result(answer).rows if row[-1]
            }
            assert shown == calculate(message.meaning, orders), message.text
            checked += 1
    assert checked >= THREADS_RUN / 2
