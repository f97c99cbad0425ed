"""What code makes of a small model's drafts. They are scripted, so no model is downloaded."""

import pytest

from agent_core.backends.local.agent import SMALL_MODEL_NOTE
from agent_core.backends.local.model import Completion, LocalModel
from tests.asking import ask, notes, rows
from tests.shop import ACCESS, KNOWLEDGE
from tests.support import folder

AMOUNT = "SELECT SUM(amount) FROM orders WHERE"
TWO_MONTHS = "ordered_on >= '2025-01-01' AND ordered_on < '2025-03-01'"
IN_GERMANY = "SELECT COUNT(*) FROM customers WHERE country = 'Germany';"


class Drafts(LocalModel):
    """Writes each in turn, and then the last again."""

    def __init__(self, *drafts):
        super().__init__("")
        self.drafts = [sure(each) if isinstance(each, str) else each for each in drafts]
        self.chats = []

    async def load(self):
        pass

    async def complete(self, chat, usage, *, pattern=None):
        self.chats.append(chat)
        return self.drafts[min(len(self.chats), len(self.drafts)) - 1]


def sure(text, **options):
    return Completion(text, [(text, -0.1)], **options)


@pytest.fixture
def drafting(make_app):
    def make(*drafts, **settings):
        app = make_app(**settings)
        app.model = Drafts(*drafts)
        return app

    return make


@pytest.mark.parametrize(
    ("question", "draft", "expected"),
    [
        ("total amount in germny", f"{AMOUNT} country = 'Germany';", "130.25"),
        (
            "Ids of pending ones in the USA",
            "SELECT c.id FROM orders c JOIN customers o ON c.id = o.id WHERE o.status = 'pending' AND c.country = 'USA';",
            "7",
        ),
        (
            "amount in Germany",
            "SELECT SUM(amount) FROM orders o JOIN customers c ON c.id = o.id AND c.country = 'Germany';",
            "130.25",
        ),
        (
            "amount by year",
            "SELECT SUM(amount) FROM orders GROUP BY YEAR(ordered_on) ORDER BY YEAR(ordered_on);",
            "2024-01-01 250.25; 2025-01-01 1790.75",
        ),
        (
            "how many products in each category",
            "SELECT COUNT(*) FROM products GROUP BY category ORDER BY category;",
            "Kitchen 2; Outdoor 1",
        ),
        (
            "which customer has the largest amount",
            "SELECT customer_id FROM orders GROUP BY customer_id ORDER BY SUM(amount) DESC LIMIT 1;",
            "3 Carla",
        ),
    ],
)
async def test_joins_date_parts_and_labels_are_repaired(drafting, question, draft, expected):
    assert rows(await ask(drafting(draft), question)) == expected


@pytest.mark.parametrize(
    ("question", "draft", "expected"),
    [
        ("how many customers", "```sql\nSELECT COUNT(1) FROM customers```", "5"),
        ("amount between January and February 2025", f"{AMOUNT} {TWO_MONTHS}", "1340.50"),
        ("amount in 2024", f"{AMOUNT} YEAR(ordered_on) = 2024", "250.25"),
        ("the largest group", "SELECT COUNT(*) FROM products GROUP BY category ORDER BY 1 DESC LIMIT 1", "2"),
        (
            "how many made a purchase",
            "SELECT COUNT(DISTINCT c.id) FROM customers c JOIN orders o ON o.customer_id = c.id",
            "4",
        ),
        (
            "how many never ordered",
            "SELECT COUNT(*) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE o.id IS NULL",
            "1",
        ),
        (
            "amount by day of the month",
            "SELECT DAY(ordered_on), SUM(amount) FROM orders GROUP BY DAY(ordered_on) ORDER BY 1 LIMIT 1",
            "1 20.50",
        ),
    ],
)
async def test_a_right_draft_keeps_its_result(drafting, question, draft, expected):
    assert rows(await ask(drafting(draft), question)) == expected


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("delete old orders", "DELETE"),
        ("how many customers", Completion("SELECT COUNT(*) FROM customers;", [("SELECT COUNT(*)", -30)])),
        ("list the customers", sure("SELECT name FROM customers", is_truncated=True)),
        ("how many customers", "SELECT COUNT(*) FROM customers WHERE country = 'Atlantis';"),
        ("amount last year", "SELECT SUM(amount) FROM orders;"),
        ("how much did we grow", "SELECT (24 - 25) / 25 * 100;"),
        ("how much did we grow", "SELECT a - b FROM (SELECT 24 AS a, 25 AS b) AS t;"),
        ("how much did we grow", "SELECT (24 - 25) / 25 * 100 FROM orders LIMIT 1;"),
        ("shoe sizes", "SELECT shoe_size FROM customers;"),
        ("shoe sizes", "SELECT a b c ("),
    ],
)
async def test_a_doubtful_draft_is_declined(drafting, question, draft):
    answer = await ask(drafting(draft), question)
    assert (answer.status, answer.parts) == ("declined", [])
    assert "small model" in answer.text


async def test_the_asker_is_not_blamed_for_a_draft_that_changes_data(drafting):
    assert "only read" not in (await ask(drafting("UPDATE"), "ralston")).text


async def test_an_answer_says_that_a_small_model_wrote_it(drafting):
    assert notes(await ask(drafting(IN_GERMANY), "how many customers in Germany")) == [SMALL_MODEL_NOTE]


async def test_a_follow_up_is_shown_the_query_before_it(drafting):
    app = drafting(IN_GERMANY)
    await ask(app, "how many customers in Germany", "and by region")
    assert app.model.chats[1][-2] == ("assistant", IN_GERMANY)


async def test_a_follow_up_to_a_declined_question_is_declined(drafting):
    app = drafting("SELECT shoe_size FROM customers;", IN_GERMANY)
    assert "ask it in full" in (await ask(app, "shoe sizes", "only Germany")).text


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        ("customers in germny", "'Germany' is in customers.country"),
        ("orders last month", ">= '2025-03-01' AND < '2025-04-01'"),
        ("products of each customer", "order_items.product_id = products.id"),
    ],
)
async def test_the_model_is_told_what_code_can_look_up(drafting, question, hint):
    app = drafting(IN_GERMANY)
    await ask(app, question)
    assert hint in app.model.chats[0][-1][1]


async def test_the_prompt_holds_nothing_that_the_role_hides(drafting, tmp_path):
    app = drafting(IN_GERMANY, access=ACCESS, knowledge=folder(tmp_path, shop_yaml=KNOWLEDGE))
    await ask(app, "Do wages grow with what Zelda and Carla buy?", roles=("eu",))
    prompts = str(app.model.chats)
    assert "customers" in prompts
    assert not [
        secret for secret in ("salaries", "@example", "'Zelda'", "'Carla'", "USA") if secret in prompts
    ]
