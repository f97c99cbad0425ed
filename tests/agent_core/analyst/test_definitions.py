"""With no model, a question about a name's meaning gets the team's own words."""

import pytest

from tests.asking import ask
from tests.shop import ACCESS, KNOWLEDGE
from tests.support import folder

TERMS = """
terms:
  active customer: a customer with an order in the last 90 days
  ARR: annual recurring revenue
  high earner: anyone in salaries with pay over 80,000
  大客户: 年消费超过一万元的客户
"""


@pytest.fixture
def app(make_app, tmp_path):
    return make_app(knowledge=folder(tmp_path, shop_yaml=KNOWLEDGE, terms_yaml=TERMS), access=ACCESS)


@pytest.mark.parametrize(
    ("question", "cited", "said"),
    [
        ("What is an active customer?", "active customer", "in the last 90 days."),
        ("What counts as an “active customer”?", "active customer", "in the last 90 days."),
        ("what's ARR", "ARR", "annual recurring revenue."),
        ("How is revenue defined?", "revenue", "sum of amount in orders where status = 'paid'"),
        ("What does sales mean?", "revenue", "sum of amount"),
        ("how do we calculate the refund rate", "refund rate", "refunds / orders"),
        ("大客户是什么？", "大客户", "年消费超过一万元的客户。"),
        ("什么是大客户", "大客户", "一万元"),
        ("销售额是怎么计算的？", "revenue", "计算方式为"),
    ],
)
async def test_a_term_or_metric_is_defined(app, question, cited, said):
    answer = await ask(app, question, roles=("eu",))
    assert (answer.status, answer.cites, answer.parts, answer.can_be_rated) == ("answered", [cited], [], True)
    assert said in answer.text


@pytest.mark.parametrize(
    "question",
    [
        "What is revenue?",
        "What is our ARR?",
        "What is ARR in Germany?",
        "How many active customers are there?",
        "What is a customer?",
        "What is a high earner?",
        "How are wages defined?",
    ],
)
async def test_a_question_for_a_figure_or_a_hidden_name_gets_no_definition(app, question):
    assert (await ask(app, question, roles=("eu",))).cites == []
