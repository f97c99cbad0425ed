import re
from decimal import Decimal

import pytest

from agent_core.present.finding.figures import Figures, percentage
from agent_core.present.messages import TABLES, Messages
from agent_core.present.messages.asker import asker_language, is_yes_or_no, question_language
from agent_core.types.format import Format


def test_each_language_has_every_message_and_names_the_same_scope():
    assert list(TABLES["zh"].keys() ^ TABLES["en"].keys()) == []
    scope = re.compile(r"{(where|when|value|total|share|difference)}")
    assert [
        key
        for key, text in TABLES["en"].items()
        if set(scope.findall(text)) != set(scope.findall(TABLES["zh"][key]))
    ] == []


@pytest.mark.parametrize(
    ("thread", "language"),
    [
        (["revenue by country"], "en"),
        (["revenue for 北京字节跳动科技有限公司"], "en"),
        (["How many orders did 大卫 place?"], "en"),
        (["sales of 美的 last year"], "en"),
        (["销售额"], "zh"),
        (["Germany 销售额"], "zh"),
        (["上个月 Germany 的 revenue 是多少"], "zh"),
        (["Gone with the Wind 的销量是多少"], "zh"),
        (["先月の売上はいくらですか"], "en"),
        (["売上合計"], "en"),
        (["지난달 매출"], "en"),
        (["去年的销售额", "Germany"], "zh"),
        (["去年的销售额", "2024", "top 5"], "zh"),
        (["去年的销售额", "and how about the year before?"], "en"),
        (["revenue by city", "北京"], "en"),
        (["revenue by city", "北京呢"], "zh"),
    ],
)
def test_the_language_follows_the_grammar_and_then_the_thread(thread, language):
    assert asker_language(thread[-1], thread[:-1]) == language


@pytest.mark.parametrize(
    ("question", "is_other"),
    [
        ("先月の売上はいくらですか", True),
        ("売上合計", True),
        ("ventas por país", True),
        ("Wie viele Kunden gibt es in Deutschland?", True),
        ("chiffre d'affaires par pays", True),
        ("выручка по странам", True),
        ("revenue in São Paulo and Los Angeles", False),
        ("sales of the café in Rio de Janeiro", False),
        ("orders for さくら last month", False),
        ("revenue", False),
    ],
)
def test_other_languages_are_recognised(question, is_other):
    assert (question_language(question) == "other") is is_other


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is revenue up on last year?", True),
        ("Thanks. And did Germany grow?", True),
        ("tell me whether we hit the target", True),
        ("德国的销售额增长了吗？", True),
        ("是否超过去年", True),
        ("Could you list our top customers?", False),
        ("do it by month", False),
        ("What is the revenue?", False),
        ("可以按月显示吗", False),
    ],
)
def test_yes_or_no(question, expected):
    assert is_yes_or_no(question) is expected


@pytest.mark.parametrize(
    ("language", "values", "texts"),
    [
        ("en", ["684321.55"], ["$684,321.55"]),
        ("en", ["684500", "90049.99", "9604.27", "450.25"], ["$685K", "$90K", "$9.6K", "$450"]),
        ("en", ["999500", "-1254999", "2500000000"], ["$1M", "-$1.25M", "$2.5B"]),
        ("en", ["684100", "684200"], ["$684,100.00", "$684,200.00"]),
        ("en", ["1.001", "1.002"], ["$1.001", "$1.002"]),
        ("zh", ["684321", "123456789"], ["$68.4万", "$1.23亿"]),
    ],
)
def test_amounts_round_only_where_they_stay_apart(language, values, texts):
    amounts = list(map(Decimal, values))
    figures = Figures(Format(kind="money", symbol="$", places=2), Messages(language), amounts)
    assert list(map(figures, amounts)) == texts


@pytest.mark.parametrize(
    ("ratio", "text"),
    [
        ("0.225", "23%"),
        ("0.0512", "5.1%"),
        ("0.9996", "99.96%"),
        ("1", "100%"),
        ("0.00004", "0.004%"),
        ("12.5", "1,250%"),
    ],
)
def test_a_percentage_reads_as_none_or_all_only_if_it_is(ratio, text):
    assert percentage(Decimal(ratio)) == text
