"""What code makes of a small model's drafts. They are scripted, so no model is downloaded."""

import duckdb
import pytest

from agent_core.backends.local.model import Completion, LocalModel
from tests.asking import ask, rows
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
        ("total amount in germny", "SELECT SUM(amount) FROM orders WHERE country = 'germny';", "130.25"),
        (
            "Ids of pending ones in the USA",
            "SELECT c.id FROM orders c JOIN customers o ON c.id = o.id WHERE o.status = 'pending' AND c.country = 'USA';",
            "7",
        ),
        ("how many customers in France", "SELECT COUNT(*) FROM customers WHERE region = 'France';", "1"),
        ("how many customers in France", "SELECT COUNT(*) FROM customers WHERE country = France;", "1"),
        ("how many customers", "```sql\nSELECT COUNT(*) AS 2025_total FROM customers```", "5"),
        ("amount last year", "SELECT SUM(amount) FROM orders WHERE ordered_on >= '2023-01-01';", "250.25"),
        (
            "the dearest price",
            "SELECT MAX(p.price) FROM products p JOIN order_items i ON i.order_id = p.id;",
            "200",
        ),
        ("how many customers bought something", "SELECT COUNT(*) FROM orders;", "4"),
        (
            "amount in Germany",
            f"{AMOUNT} customer_id = (SELECT id FROM customers WHERE country = 'Germany' ORDER BY id DESC);",
            "130.25",
        ),
        ("the different categories", "SELECT category FROM products WHERE id < 3;", "Kitchen"),
    ],
)
async def test_joins_values_and_periods_are_mended(drafting, question, draft, expected):
    assert rows(await ask(drafting(draft), question)) == expected


@pytest.mark.parametrize(
    ("question", "draft", "expected"),
    [
        (
            "amount by year",
            "SELECT YEAR(ordered_on), SUM(amount) FROM orders GROUP BY YEAR(ordered_on) ORDER BY YEAR(ordered_on);",
            "2024-01-01 250.25; 2025-01-01 1790.75",
        ),
        (
            "how many products in each category",
            "SELECT COUNT(*) FROM products GROUP BY category ORDER BY category;",
            "Kitchen 2; Outdoor 1",
        ),
        (
            "how many products in each category",
            "SELECT category, COUNT(*) FROM products GROUP BY category, price ORDER BY category;",
            "Kitchen 2; Outdoor 1",
        ),
        ("how many products", "SELECT COUNT(*) FROM products GROUP BY category;", "3"),
        (
            "the ids, dearest first",
            "SELECT id FROM products GROUP BY category ORDER BY price DESC;",
            "3; 1; 2",
        ),
        ("the ids sorted by price", "SELECT id FROM products GROUP BY category ORDER BY price;", "2; 1; 3"),
        (
            "which customer has the largest amount",
            "SELECT customer_id FROM orders GROUP BY customer_id ORDER BY SUM(amount) DESC LIMIT 1;",
            "3 Carla",
        ),
    ],
)
async def test_groups_are_whole_and_labelled(drafting, question, draft, expected):
    assert rows(await ask(drafting(draft), question)) == expected


@pytest.mark.parametrize(
    ("question", "draft", "expected"),
    [
        ("amount prior to 2025", f"{AMOUNT} ordered_on < '2025-01-01'", "250.25"),
        ("amount in 2024 and later", f"{AMOUNT} ordered_on >= '2024-01-01'", "2041"),
        ("amount in the first two months of 2025", f"{AMOUNT} {TWO_MONTHS}", "1340.50"),
        ("amount between January and February 2025", f"{AMOUNT} {TWO_MONTHS}", "1340.50"),
        (
            "amount in 2024 or pending",
            f"{AMOUNT} ordered_on BETWEEN '2024-01-01' AND '2024-12-31' OR status = 'pending'",
            "290.25",
        ),
        (
            "how many customers made a purchase",
            "SELECT COUNT(DISTINCT c.id) FROM customers c JOIN orders o ON o.customer_id = c.id",
            "4",
        ),
        ("how many customer orders", "SELECT COUNT(*) FROM orders", "8"),
        ("how many customers’ purchases", "SELECT COUNT(*) FROM orders", "8"),
        (
            "how many customers and purchases",
            "SELECT COUNT(DISTINCT customer_id), COUNT(*) FROM orders",
            "4 8",
        ),
        (
            "the categories",
            "SELECT category FROM products GROUP BY category ORDER BY category",
            "Kitchen; Outdoor",
        ),
        (
            "amount by day of the month",
            "SELECT DAY(ordered_on), SUM(amount) FROM orders GROUP BY DAY(ordered_on) ORDER BY 1 LIMIT 1",
            "1 20.50",
        ),
    ],
)
async def test_a_right_draft_is_left_alone(drafting, question, draft, expected):
    assert rows(await ask(drafting(draft), question)) == expected


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("delete old orders", "DELETE"),
        ("how many customers", Completion("SELECT COUNT(*) FROM customers;", [("SELECT COUNT(*)", -30)])),
        ("list the customers", sure("SELECT name FROM customers", is_truncated=True)),
        ("how many customers", "SELECT COUNT(*) FROM customers WHERE name = 'John';"),
        ("how many customers in France", "SELECT COUNT(*) FROM customers;"),
        ("our forecast for May", "SELECT SUM(amount) FROM orders;"),
        ("the largest order", "SELECT id FROM orders;"),
        ("orders above 100", "SELECT id FROM orders WHERE id > 1;"),
        ("customers who never ordered", "SELECT name FROM customers;"),
        ("how many orders in each country", "SELECT country, COUNT(*) FROM customers GROUP BY country;"),
        ("list the ids", "SELECT id FROM orders WHERE substr(note, 1, 1) = 't';"),
        (
            "products that were sold",
            "SELECT name FROM products WHERE id NOT IN (SELECT quantity FROM order_items);",
        ),
        ("amount by month", "SELECT SUM(amount) FROM orders;"),
        ("shoe sizes", "SELECT shoe_size FROM customers;"),
        ("shoe sizes", "SELECT a b c ("),
    ],
)
async def test_a_doubtful_draft_is_declined(drafting, question, draft):
    answer = await ask(drafting(draft), question)
    assert (answer.status, answer.parts) == ("declined", [])


@pytest.mark.parametrize(
    ("question", "draft", "expected"),
    [
        (
            "points of each player",
            "SELECT name, SUM(points) FROM players GROUP BY name ORDER BY 2",
            "Kim 1; Kim 2",
        ),
        ("points by player name", "SELECT name, SUM(points) FROM players GROUP BY name", "Kim 3"),
        ("the best finishes", "SELECT best_finish FROM players ORDER BY id", "5; 6"),
        ("the weekly rank", "SELECT weekly_rank FROM players ORDER BY id", "9; 8"),
    ],
)
async def test_namesakes_stay_apart_and_column_names_are_no_cues(
    drafting, tmp_path, question, draft, expected
):
    with duckdb.connect(tmp_path / "club.duckdb") as db:
        db.execute(
            "CREATE TABLE players (id INT PRIMARY KEY, name TEXT, points INT, best_finish INT, weekly_rank INT);"
            "INSERT INTO players VALUES (1, 'Kim', 1, 5, 9), (2, 'Kim', 2, 6, 8)"
        )
    assert rows(await ask(drafting(draft, db=f"duckdb:///{tmp_path}/club.duckdb"), question)) == expected


async def test_a_second_draft_is_told_why_the_first_failed(drafting):
    app = drafting("SELECT COUNT(*) FROM customers;", IN_GERMANY)
    assert rows(await ask(app, "how many customers in Germany")) == "2"
    assert "leaves out “Germany”" in app.model.chats[1][-1][1]


async def test_a_follow_up_may_not_lose_the_filter_before_it(drafting):
    app = drafting(IN_GERMANY, "SELECT region, COUNT(*) FROM customers GROUP BY region;")
    assert (await ask(app, "how many customers in Germany", "and by region")).status == "declined"


async def test_a_follow_up_to_a_declined_question_is_declined(drafting):
    app = drafting("SELECT shoe_size FROM customers;", "SELECT shoe_size FROM customers;", IN_GERMANY)
    assert "ask it in full" in (await ask(app, "shoe sizes", "only Germany")).text


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        ("customers in germny", "'Germany' is in customers.country"),
        ("orders last month", ">= '2025-03-01' AND < '2025-04-01'"),
        ("monthly orders", "group by MONTH(orders.ordered_on)"),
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


async def test_a_question_that_lacks_its_measure_is_asked_back(drafting):
    assert (await ask(drafting("SELECT 1;"), "who is our best customer")).status == "clarify"
