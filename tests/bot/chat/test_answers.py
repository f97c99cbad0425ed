"""What a reply holds besides its sentence: the SQL, the next questions and the labels. On every platform."""

from tests.doubles.bedrock import call, run_sql, say
from tests.servers.process import wait_until
from tests.shop import ACCESS

LONG_SQL = "\nUNION ALL\n".join(
    f"SELECT 'order {n}' AS name, amount FROM orders WHERE id = {n}" for n in range(1, 9)
)


def test_long_sql_is_behind_a_button(chat, start, bedrock):
    start()
    bedrock.script(
        run_sql("SELECT COUNT(*) AS orders FROM orders") + run_sql(LONG_SQL), say("Here they are.")
    )
    thread = chat.say("how many orders, and each one's amount?")
    first, second = thread.answer(), thread.answer(2)
    assert "Show SQL" not in first.buttons
    assert (second.sql.count("\n"), second.sql[-1]) == (12, "…")
    assert chat.click(second, "Show SQL").sql.split() == LONG_SQL.split()


def test_a_next_question_is_asked_in_the_thread_even_after_it_has_moved_on(chat, start, knowledge):
    bot = start(knowledge=knowledge)
    thread = chat.say("revenue in 2024")
    first = thread.answer()
    chat.say("orders in Germany in 2025", thread).answer(2)
    chat.follow(first, "Revenue by country in 2024", by="bob")
    assert thread.answer(3).text == "Asked: Revenue by country in 2024"
    assert thread.answer(4).table[1:] == [["France", "200.00"], ["Germany", "50.25"]]
    chat.follow(first, "Revenue by country in 2024")
    bot.settle()
    assert len(thread.replies) == 4


def test_a_next_question_is_refused_to_someone_who_may_not_see_the_answer(chat, start, knowledge):
    users = {chat.person("ada"): "everything", chat.person("bob"): "eu"}
    start(knowledge=knowledge, access=ACCESS | {"users": users, "channels": {chat.channel: "everything"}})
    thread = chat.say("revenue")
    assert "follow in the thread" not in chat.click(thread.answer(), "Revenue by month", by="bob").text
    assert len(thread.replies) == 1


def test_a_choice_answers_the_bots_question_only_while_it_is_open(chat, start, bedrock):
    start()
    question = call("ask_user", question="By count or by amount?", choices=["By count", "By amount"])
    bedrock.script(question, run_sql("SELECT SUM(amount) AS amount FROM orders"))
    thread = chat.say("how big is the business?")
    asked = thread.answer()
    chat.follow(asked, "By amount")
    assert thread.answer(3).table == [["Amount"], ["2,041.00"]]
    assert "Question: By amount" in str(bedrock.requests[1])
    assert "moved on" in chat.click(asked, "By count").text


def test_labels_follow_the_askers_language(chat, start, knowledge):
    start(knowledge=knowledge)
    answer = chat.say("2025年销售额").answer()
    assert "📐 来自数据团队定义的指标。" in answer.notes
    assert list(answer.buttons) == ["👍", "👎", "查看步骤"]


def test_an_answer_with_no_query_names_its_source_and_takes_votes(chat, start, knowledge):
    start(knowledge=knowledge, model="none")
    answer = chat.say("how is revenue defined?").answer()
    assert "📖 Source:" in answer.notes
    assert "revenue" in answer.notes
    assert "Thanks" in chat.click(answer, "👍").text


def test_chatter_leaves_no_reply(chat, start, bedrock):
    bot = start()
    bedrock.script(call("stay_silent"))
    thread = chat.say("brb lunch")
    wait_until(lambda: bedrock.requests)
    bot.settle()
    assert thread.replies == []
