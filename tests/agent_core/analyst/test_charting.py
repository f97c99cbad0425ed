import math

import pytest

from agent_core import chart_data
from agent_core.present.charts import fonts
from tests.asking import ask, notes
from tests.doubles.bedrock import run_sql, say
from tests.shop import ACCESS

BY_STATUS = "SELECT status, COUNT(*) AS orders FROM orders GROUP BY 1"
BY_MONTH = "SELECT date_trunc('month', ordered_on) AS month, {} AS figure FROM orders WHERE {} GROUP BY 1 {}"


@pytest.fixture
def app(make_app, knowledge, bedrock):
    bedrock.always = say("Here it is.")
    return make_app(knowledge=knowledge)


def kinds(answer):
    return [part.chart and part.chart.kind for part in answer.parts]


@pytest.mark.parametrize(
    ("questions", "kind"),
    [
        (["revenue by region as a pie", "in 2025"], "pie"),
        (["revenue by region as a pie", "by country"], "pie"),
        (["revenue by region", "as a pie", "in 2025"], "pie"),
        (["revenue by region as a pie", "revenue by region in 2025"], "pie"),
        (["revenue by region as a pie", "in 2024", "in 2025"], "pie"),
        (["revenue by region, no chart", "in 2025"], None),
        (["revenue by region as a pie", "orders by country"], "bar"),
        (["revenue by region as a pie", "orders by country", "in 2025"], "bar"),
        (["revenue by region as a pie", "revenue by month"], "line"),
    ],
)
async def test_a_wish_lasts_through_follow_ups_but_not_into_a_new_question(app, questions, kind):
    answer = await ask(app, *questions)
    assert (kinds(answer), notes(answer), answer.trust) == ([kind], [], "metric")


async def test_a_wish_is_met_on_a_verified_answer_and_lasts(make_app, tmp_path):
    sql = "SELECT status, COUNT(*) AS orders FROM orders WHERE region = 'EU' GROUP BY 1"
    (tmp_path / "team").mkdir()
    (tmp_path / "team/team.yaml").write_text(f"verified: [{{question: Order states in EU, sql: {sql!r}}}]")
    app = make_app(knowledge=tmp_path / "team")
    for questions in (
        ["Order states in EU as a pie"],
        ["Order states in EU", "as a pie"],
        ["Order states in US", "in EU as a pie"],
        ["Order states in EU as a pie", "Order states in EU"],
    ):
        answer = await ask(app, *questions, thread=str(questions))
        assert (kinds(answer), answer.trust) == (["pie"], "verified")


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("buyers by region as a pie", "Not drawn as a pie: these figures don't add up to a whole."),
        ("top 2 countries by revenue as a pie", "Not drawn as a pie: these rows are only part of the whole."),
        ("revenue as a bar chart", "Not drawn as bars: a chart needs at least two values to compare."),
        ("各国家的销售额 热力图", "未画成热力图：需要两个维度，例如月份和渠道。"),
    ],
)
async def test_a_wish_that_cant_be_met_is_explained_and_not_kept(app, question, note):
    answer = await ask(app, question)
    assert (notes(answer), answer.parts[0].chart_wish) == ([note], "auto")


async def test_a_kind_that_isnt_offered_is_explained(app, bedrock):
    bedrock.script(run_sql(BY_STATUS))
    answer = await ask(app, "orders by status as a funnel chart")
    assert (kinds(answer), notes(answer)[0][:31]) == (["bar"], "I can't draw that kind of chart")


async def test_of_several_parts_a_wish_goes_to_those_that_it_suits(app, bedrock):
    bedrock.script(
        run_sql(BY_STATUS, title="A") + run_sql(BY_MONTH.format("COUNT(*)", "true", ""), title="B")
    )
    answer = await ask(app, "the states as a pie, and the trend")
    assert (kinds(answer), notes(answer)) == (["pie", "line"], [])


@pytest.mark.parametrize(
    ("measure", "condition", "ending", "february"),
    [
        ("COUNT(*)", "region = 'EU'", "", 0),
        ("COUNT(*)", "region = 'EU' AND ordered_on >= '2024-01-01'", "", 0),
        ("AVG(amount)", "region = 'EU'", "", None),
        ("COUNT(*)", "month(ordered_on) <> 2", "", None),
        ("COUNT(*)", "dayofweek(ordered_on) BETWEEN 0 AND 5", "", None),
        ("SUM(amount)", "true", "HAVING SUM(amount) > 30", None),
        ("COUNT(*)", "region <> 'APAC' OR region IS NULL", "ORDER BY 1 DESC LIMIT 4", None),
    ],
)
async def test_an_empty_period_is_zero_only_if_nothing_hid_it(
    app, bedrock, measure, condition, ending, february
):
    bedrock.script(run_sql(BY_MONTH.format(measure, condition, ending)))
    data = chart_data((await ask(app, "how has it gone?")).parts[0])
    value = data.series["Figure"][data.labels.index("2025-02")]
    assert (None if math.isnan(value) else value) == february


@pytest.mark.parametrize(
    ("order", "subtitle"),
    [("2 DESC", "Top 2"), ("SUM(amount) DESC", "Top 2"), ("status", "Limited to 2 rows")],
)
async def test_a_limit_is_called_a_top_only_if_it_is_one(app, bedrock, order, subtitle):
    bedrock.script(
        run_sql(f"SELECT status, SUM(amount) AS amount FROM orders GROUP BY 1 ORDER BY {order} LIMIT 2")
    )
    assert chart_data((await ask(app, "show a couple of states")).parts[0]).subtitle == subtitle


async def test_a_chart_uses_the_askers_language(app):
    data = chart_data((await ask(app, "每月的销售额")).parts[0])
    assert list(data.series) == ["销售额"]
    assert data.subtitle.startswith("2024年11月")


async def test_a_first_week_that_the_period_cuts_is_marked(app):
    data = chart_data((await ask(app, "weekly orders since 2025-01-15")).parts[0])
    assert data.partial[0] == 0
    assert "incomplete" in data.subtitle


async def test_with_no_font_there_is_a_note_and_no_chart(app, bedrock, monkeypatch):
    monkeypatch.setattr(fonts, "FOLDERS", [])
    monkeypatch.setattr(fonts, "_found", {})
    bedrock.script(
        run_sql(
            "SELECT name, COUNT(*) AS orders FROM customers c JOIN orders o ON customer_id = c.id GROUP BY 1"
        )
    )
    answer = await ask(app, "who orders most?")
    assert (kinds(answer), notes(answer)) == (
        [None],
        ["There is no chart, because the server has no font for some of its text."],
    )


async def test_a_chart_says_that_access_rules_applied(make_app, knowledge):
    app = make_app(knowledge=knowledge, access=ACCESS)
    for role in ("eu", "everything"):
        data = chart_data((await ask(app, "revenue by month", roles=(role,))).parts[0])
        assert ("Access rules" in data.subtitle) == (role == "eu")


async def test_a_chart_repeats_the_answers_warning(app):
    answer = await ask(app, "top 2 countries by orders")
    assert notes(answer)[0].rstrip(".") in chart_data(answer.parts[0]).subtitle
