"""Replies with no result: answers from the knowledge, questions back with choices, and silence."""

from datetime import date

import pytest

from agent_core.history.reviews import Vote
from agent_core.types.question import Caller
from handlers.features.usage import UsageService
from tests.asking import ask
from tests.doubles.bedrock import call, run_sql
from tests.shop import ACCESS, KNOWLEDGE
from tests.support import folder

NOTES = f"""
terms:
  active customer: a customer with an order in the last 90 days
  high earner: anyone in salaries with pay over 80,000
rules: [Amounts are before a tax of 19%.]
tables:
  products: {"It lists what we sell. " * 40}Prices are reviewed every 45 days.
"""
PAGE = "# Returns\n## Policy\nGoods may be returned within 30 days.\n# Staff\nThe salaries table is paid on day 25.\n"


@pytest.fixture
def defaults(defaults, tmp_path):
    knowledge = folder(tmp_path, shop_yaml=KNOWLEDGE, notes_yaml=NOTES, handbook_md=PAGE)
    return defaults | {"knowledge": knowledge, "access": ACCESS}


def explain(text, *cites):
    return call("explain", text=text, cites=cites)


def told(bedrock, number):
    return bedrock.requests[number]["messages"][-1]["content"][0]["toolResult"]["content"][0]["text"]


@pytest.mark.parametrize(
    ("text", "cited", "shown"),
    [
        ("They have ordered in the last 90 days.", "Active Customers", "active customer"),
        ("It adds up the amounts of paid orders.", "sales", "revenue"),
        ("Orders go back to 3 November 2024.", "orders.ordered_on", "orders.ordered_on"),
        ("Prices are reviewed every 45 days.", "products", "products"),
        ("Goods may be returned within 30 days.", "Policy", "Returns > Policy"),
        ("Amounts are before a tax of 19%.", "rules", "the team's rules"),
    ],
)
async def test_an_answer_from_the_knowledge_names_its_source(make_app, bedrock, text, cited, shown):
    bedrock.script(explain(text, cited))
    answer = await ask(make_app(), "what does that mean?", roles=("everything",))
    assert (answer.status, answer.text, answer.cites, answer.parts) == ("answered", text, [shown], [])
    assert answer.can_be_rated


@pytest.mark.parametrize(
    "name", ["nothing", "salaries", "salaries.pay", "wages", "high earner", "Staff", "."]
)
async def test_a_hidden_source_is_the_same_as_an_unknown_one(make_app, bedrock, name):
    bedrock.script(
        call("read_knowledge", entry=name), explain("It is pay.", name), call("decline", reason="No.")
    )
    answer = await ask(make_app(), "what does that mean?", roles=("eu",))
    assert (answer.status, answer.cites, told(bedrock, 1)) == ("declined", [], "Nothing has that name.")
    assert told(bedrock, 2).startswith(f"Sent back: nothing here is called “{name}”")


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("They have ordered in the last 60 days.", "active customer"),
        ("They have ordered in the last 90 days.", "products"),
        ("Orders go back to March 2019.", "orders"),
        ("There are 8 orders.", "orders"),
        ("Mostly in Brazil.", "customers"),
        ("Refunds are negligible and we are profitable.", "revenue"),
    ],
)
async def test_its_numbers_and_its_subject_must_be_those_of_its_sources(make_app, bedrock, text, cited):
    bedrock.script(run_sql("SELECT COUNT(*) AS orders FROM orders", final=False), *[explain(text, cited)] * 2)
    answer = await ask(make_app(), "what does that mean?", roles=("everything",))
    assert (answer.status, answer.cites, text in answer.text) == ("failed", [], False)


@pytest.mark.parametrize(
    ("text", "cited", "quoted"),
    [
        ("Amounts include tax.", "rules", "“the team's rules”: Amounts are before a tax of 19%."),
        ("Prices are reviewed often.", "products", "Prices are reviewed every 45 days."),
        ("Churn is the share of customers who left.", "customers", "“customers” has no description."),
    ],
)
async def test_the_sources_own_words_stand_under_the_models(make_app, bedrock, text, cited, quoted):
    bedrock.script(explain(text, cited))
    label, quotation = (await ask(make_app(), "what does that mean?", roles=("everything",))).notes
    assert label.startswith("The model wrote this") and quoted in quotation


async def test_a_long_description_can_be_read_whole(make_app, bedrock):
    bedrock.script(call("read_knowledge", entry="products"), explain("Every 45 days.", "products"))
    await ask(make_app(), "how often do prices change?", roles=("eu",))
    assert ("45 days" in str(bedrock.requests[0]), "45 days" in told(bedrock, 1)) == (False, True)


async def test_an_answer_with_no_query_is_reviewed_only_if_disputed(make_app, bedrock):
    bedrock.script(explain("It adds up paid orders.", "revenue"))
    app = make_app()
    answer = await ask(app, "where does revenue come from?", roles=("eu",))
    assert await app.reviews.vote(answer, "ada", Vote(up=True)) is None
    review = await app.reviews.vote(answer, "bruno", Vote(up=False))
    assert (review.answer, review.sql) == (answer.text, "")


@pytest.mark.parametrize(
    ("choices", "kept"),
    [
        (["By revenue", "Last 12 months", "Top 10", "Over $100", "By units"], [0, 1, 2, 3]),
        (["By revenue", "By revenue", " ", "x" * 200, "The 7,777 from March"], [0]),
    ],
)
async def test_a_question_back_keeps_up_to_four_sound_choices(make_app, bedrock, choices, kept):
    bedrock.script(call("ask_user", question="Best by what?", choices=choices))
    answer = await ask(make_app(), "who is best?", roles=("eu",))
    assert (answer.status, answer.next_questions) == ("clarify", [choices[index] for index in kept])


async def test_chatter_is_neither_a_turn_nor_an_unanswered_question(make_app, bedrock):
    bedrock.script(call("stay_silent"))
    app, where = make_app(), {"thread": "t", "roles": ("everything",)}
    await ask(app, "revenue by country", **where)
    silence = await ask(app, "brb lunch", **where)
    follow_up = await ask(app, "only 2025", **where)
    assert (silence.status, silence.text, silence.can_be_rated) == ("silent", "", False)
    assert (follow_up.trust, follow_up.follows) == ("metric", ["revenue by country"])
    summary = await UsageService(app.analyst.usage, app.reviews, app.gate).summary(Caller(), date.min)
    assert summary.unanswered == []


@pytest.mark.parametrize(
    ("text", "is_overheard", "status"),
    [
        ("brb lunch", False, "silent"),
        ("those refunds worry me", True, "silent"),
        ("refunds by weather", False, "declined"),
        ("how much did we make", False, "declined"),
        ("how much did we make?", True, "declined"),
        ("show me the best ones", True, "declined"),
        ("我们赚了多少", False, "declined"),
    ],
)
async def test_a_question_or_a_request_is_never_met_with_silence(
    make_app, bedrock, text, is_overheard, status
):
    bedrock.script(call("stay_silent"), call("decline", reason="No."))
    assert (await ask(make_app(), text, roles=("everything",), is_overheard=is_overheard)).status == status
