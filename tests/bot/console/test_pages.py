"""The operator's console, in a real browser."""

import json

from playwright.sync_api import expect

from tests.doubles.bedrock import look_at, run_sql, say

QUESTION = "How much did customers in France pay?"
WRONG = "SELECT SUM(o.amount) AS paid FROM orders o JOIN customers c ON c.id = o.customer_id"
RIGHT = f"{WRONG} WHERE c.country = 'France' AND o.status = 'paid'"
BY_REGION = (
    "SELECT region, SUM(amount) AS revenue FROM orders WHERE region IS NOT NULL GROUP BY 1 ORDER BY 2 DESC"
)
MARKUP = "[a](/nowhere/a) ![b](/nowhere/b) <img src=c><b>d</b> **e** :red[f] $g$"


def test_a_wrong_answer_is_voted_down_corrected_and_then_verified(bedrock, console, open_tab):
    bedrock.script(run_sql("SELECT SUM(amt) FROM orders"), look_at(BY_REGION), say("US leads."))
    bedrock.script(look_at(WRONG), say("They paid 2,041.00."))
    tab = open_tab(console())

    tab.ask("revenue by region?")
    tab.sees("US leads.", "Generated", "Query failed", "SUM(amt)", "3 model calls")
    assert tab.table == [["Region", "Revenue"], ["US", "1,240.00"], ["EU", "780.50"], ["APAC", "20.50"]]
    expect(tab.main.locator("img")).to_have_js_property("naturalWidth", 800)
    assert tab.download("CSV").split() == ["region,revenue", "US,1240.00", "EU,780.50", "APAC,20.50"]

    tab.ask(QUESTION)
    tab.sees("They paid 2,041.00.")
    assert "Q: revenue by region?" in str(bedrock.requests[3])
    tab.click("Wrong")
    tab.type("What was wrong", "That is every country.")
    tab.click("Send")
    tab.sees("The data team will have a look")

    tab.go("Review")
    tab.sees("That is every country.", "This was a follow-up")
    tab.type("The question", QUESTION)
    tab.type("The SQL", "DROP TABLE orders")
    tab.click("Verify")
    tab.sees("⚠️")
    tab.type("The SQL", RIGHT)
    tab.click("Run")
    tab.sees("610.25")
    tab.click("Verify")
    tab.sees("Verified for", "Nothing is waiting")

    tab.go("Ask", showing="They paid")
    tab.click("New conversation")
    tab.sees("Ask your data")
    tab.ask(QUESTION)
    tab.sees("Verified by the data team")
    assert (tab.table, len(bedrock.requests)) == ([["Paid"], ["610.25"]], 5)

    tab.go("Usage")
    assert {"Questions": "3", "Verified answers": "33%", "👎 Votes": "1"}.items() <= tab.figures.items()


def test_data_stays_text_on_every_page(bedrock, console, open_tab, genbi, tmp_path):
    sql = f"SELECT '{MARKUP}' AS \"{MARKUP}\" FROM products LIMIT 1"
    (tmp_path / "knowledge").mkdir()
    notes = {
        "tables": {"orders": {"description": MARKUP}},
        "verified": [{"question": MARKUP, "sql": "SELECT 1"}],
    }
    (tmp_path / "knowledge/notes.yaml").write_text(json.dumps(notes))
    bedrock.script(look_at(sql), say(MARKUP))
    assert genbi("eval", "--judge", "none", knowledge="knowledge").returncode == 0
    bedrock.script(look_at(sql), say(f"Here: {MARKUP}"), say(f"{MARKUP}?"))
    tab = open_tab(console(knowledge="knowledge"))

    def sees_only_text(*texts):
        tab.sees(MARKUP, *texts)
        expect(tab.main.locator("a[href*=nowhere], img, b, strong, .katex")).to_have_count(0)

    sees_only_text("Ask your data")
    tab.ask(f"Show me the odd one, {MARKUP}")
    sees_only_text(f"Here: {MARKUP}")
    assert tab.table == [[MARKUP], [MARKUP]]
    tab.click("Wrong")
    tab.type("What was wrong", MARKUP)
    tab.click("Send")
    tab.sees("The data team will have a look")
    tab.ask("and the other?")
    sees_only_text(f"{MARKUP}?")

    tab.go("Review")
    tab.type("The SQL", f'SELECT * FROM "{MARKUP}"')
    tab.click("Run")
    sees_only_text("⚠️")
    tab.click("Reject")
    tab.sees("Closed with no change", "Nothing is waiting")
    for title, text in (("Catalog", "7 tables"), ("Usage", "Asked back"), ("Evaluations", "Not right")):
        tab.go(title)
        sees_only_text(text)
    assert "Accuracy" in tab.download("The whole report")


def test_stop_ends_a_running_query(bedrock, console, open_tab):
    bedrock.script(
        run_sql("WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r) SELECT MAX(n) FROM r")
    )
    bedrock.script(look_at("SELECT 41 + MIN(id) AS n FROM orders"), say("Here it is."))
    tab = open_tab(console(limits={"queries_at_once": 1, "query_seconds": 600}))
    tab.ask("count for ever")
    expect(tab.main).to_contain_text("Running")
    tab.page.get_by_test_id("stChatInputStopButton").click()
    tab.ask("a quick one")  # it needs the only slot
    tab.sees("Here it is.")


def test_the_demo_opens_on_the_shop(console, open_tab):
    tab = open_tab(console("--demo"))
    tab.sees("Which 5 products have the highest margin?")
    tab.click("Try")
    tab.sees("Verified by the data team")
    assert len(tab.table) == 6
    tab.go("Catalog")
    tab.type("Search", "reason")
    tab.sees("best first")
    assert tab.main.get_by_test_id("stText").first.inner_text() == "returns"
