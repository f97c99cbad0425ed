"""What code makes of a small model's draft. The drafts are scripted, so no model is downloaded."""

import pytest

from agent_core.agent.models.local import Completion, LocalModel
from tests.asking import ask, rows


class Drafts(LocalModel):
    def __init__(self, text, doubt=1):
        super().__init__("")
        self.draft = Completion(text, doubt)

    async def load(self):
        pass

    async def complete(self, chat, usage, *, shape=None):
        return self.draft


async def answer_from(make_app, question, *draft):
    app = make_app()
    app.model = Drafts(*draft)
    return await ask(app, question)


@pytest.mark.parametrize(
    ("question", "draft", "expected"),
    [
        ("total amount in germny", "SELECT SUM(amount) FROM orders WHERE country = 'germny';", "130.25"),
        (
            "Ids of pending ones in the USA",
            "SELECT c.id FROM orders c JOIN customers o ON c.id = o.id WHERE o.status = 'pending' AND c.country = 'USA';",
            "7",
        ),
        ("how many customers in France", "SELECT COUNT(*) FROM customers WHERE region = 'France';", "1"),
        ("amount last year", "SELECT SUM(amount) FROM orders WHERE ordered_on >= '2023-01-01';", "250.25"),
        (
            "the dearest price",
            "SELECT MAX(p.price) FROM products p JOIN order_items i ON i.order_id = p.id;",
            "200",
        ),
    ],
)
async def test_joins_values_and_periods_are_mended(make_app, question, draft, expected):
    assert rows(await answer_from(make_app, question, draft)) == expected


@pytest.mark.parametrize(
    ("question", "draft", "doubt"),
    [
        ("delete old orders", "DELETE", 1),
        ("how many customers", "SELECT COUNT(*) FROM customers;", 30),
        ("how many customers", "SELECT COUNT(*) FROM customers WHERE name = 'John';", 1),
        ("how many customers in France", "SELECT COUNT(*) FROM customers;", 1),
        ("our forecast for May", "SELECT SUM(amount) FROM orders;", 1),
        ("the largest order", "SELECT id FROM orders;", 1),
        ("orders above 100", "SELECT id FROM orders WHERE id > 1;", 1),
        ("shoe sizes", "SELECT shoe_size FROM customers;", 1),
        ("shoe sizes", "SELECT a b c (", 1),
    ],
)
async def test_a_doubtful_draft_is_declined(make_app, question, draft, doubt):
    answer = await answer_from(make_app, question, draft, doubt)
    assert (answer.status, answer.result) == ("declined", None)


async def test_a_question_that_lacks_its_measure_is_asked_back(make_app):
    assert (await answer_from(make_app, "who is our best customer", "SELECT 1;")).status == "clarify"
