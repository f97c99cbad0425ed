from tests.asking import ask
from tests.doubles.bedrock import run_sql
from tests.shop import ACCESS

BY_REGION = (
    "SELECT region, SUM(amount) AS revenue FROM orders WHERE region IS NOT NULL GROUP BY 1 ORDER BY 2 DESC"
)


async def test_a_metric_names_the_askers_filters_and_not_its_own(make_app, knowledge):
    answer = await ask(make_app(knowledge=knowledge, currency="$"), "revenue in Q1 2025", "only France")
    (part,) = answer.parts
    assert answer.text == "Revenue in France was $410.25 in Q1 2025."
    assert (part.title, part.scope) == ("Revenue", "Q1 2025 · France")
    assert "status is paid" in part.counted
    assert answer.steps[-1].kind == "lookup"
    assert answer.steps[-1].text.endswith("previous question: ordered on is in Q1 2025 and status is paid.")


async def test_a_trusted_top_is_no_whole_if_it_fills_its_limit(make_app, knowledge):
    app = make_app(knowledge=knowledge)
    cut, whole = [await ask(app, f"top {count} countries by revenue") for count in (3, 10)]
    assert (cut.parts[0].is_limited, cut.parts[0].named_rows) == (True, [0, 1, 2])
    assert (
        cut.text
        == "USA has the highest revenue, at 1,240.00. Next is France, at 610.25, then Germany, at 50.25."
    )
    assert not whole.parts[0].is_limited
    assert "or 65% of the total (1,921.00)" in whole.text


async def test_chinese_reaches_the_footer_the_notes_and_a_short_follow_up(make_app, knowledge):
    answer = await ask(
        make_app(knowledge=knowledge, access=ACCESS), "2025年1月的销售额", "2025-03", roles=("eu",)
    )
    assert answer.language == "zh"
    assert answer.text.startswith("2025年3月，销售额为 410.25。")
    assert answer.parts[0].counted.startswith("数据来自 orders，条件：")
    assert answer.notes == ["已应用访问规则：部分行或列可能未包含在内。"]


async def test_a_limit_that_cut_nothing_leaves_a_whole(make_app, bedrock):
    bedrock.script(run_sql(f"{BY_REGION} LIMIT 3"))
    answer = await ask(make_app(), "best 3 regions")
    assert not answer.parts[0].is_limited
    assert "61% of the total" in answer.text


async def test_a_tie_that_the_limit_cut_is_named(make_app, bedrock):
    sql = "SELECT customer_id, COUNT(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    bedrock.always = run_sql(sql)
    answer = await ask(make_app(), "who orders most?")
    assert answer.text.endswith("and others are tied for the most orders, at 2 each.")


async def test_each_part_gets_one_sentence_and_the_reading_follows(make_app, bedrock):
    count = "SELECT COUNT(*) AS big_orders FROM orders WHERE amount >= 200"
    bedrock.script(
        [
            *run_sql(BY_REGION, title="Regions"),
            *run_sql(count, title="Big orders", reading="big means 200 or more"),
        ]
    )
    answer = await ask(make_app(), "regions, and how many big orders?")
    assert answer.text == (
        "US has the highest revenue, at 1,240.00, or 61% of the total (2,041.00). Next is EU, at 780.50, then APAC, at 20.50. "
        "Only orders with a recorded region are counted. There are 3 big orders. How I read it: big means 200 or more."
    )
    assert [part.title for part in answer.parts] == ["Regions", "Big orders"]


async def test_a_year_that_the_data_only_partly_covers_gives_no_growth(make_app, knowledge):
    answer = await ask(make_app(knowledge=knowledge), "revenue by year")
    assert answer.text.startswith(
        "Revenue was 1,670.75 in 2025 and 250.25 in 2024. Only part of 2024 and 2025 is counted."
    )
