"""What only Teams has: its tokens, its errors, its kinds of chat and its files."""

import asyncio
import time

import pytest
import requests

from agent_core.common.errors import ConfigError
from bot.chat.platforms import open_platforms
from tests.bot.chat.teams_user import MENTION
from tests.doubles.bedrock import look_at, say
from tests.doubles.teams import CONSENT, outage, refusal, throttled
from tests.servers.process import wait_until

pytestmark = pytest.mark.parametrize("chat", ["teams"], indirect=True)

OTHER = "0c0c0c0c-0000-4000-8000-000000000003"
TOTAL = "SELECT SUM(amount) AS revenue FROM orders"
LONG = "SELECT range AS n FROM range(40), products WHERE id = 1"


def test_bad_tokens_get_401(chat, start):
    bot = start()
    api, activity = chat.api, chat.message("help")
    tokens = {
        "malformed": "not.a.token",
        "expired": api.token(exp=time.time() - 600),
        "not yet valid": api.token(nbf=time.time() + 600),
        "another app's": api.token(aud=OTHER),
        "another issuer's": api.token(iss=f"https://sts.windows.net/{OTHER}/"),
        "for another service URL": api.token(serviceurl=f"{api.url}/amer/"),
        "for no service URL": api.token(serviceurl=None),
        "wrongly signed": api.token(signer="stranger"),
        "of an unknown key": api.token(signer="stranger", kid="stranger"),
    }
    statuses = {name: chat.deliver(activity, token).status_code for name, token in tokens.items()}
    statuses["none"] = requests.post(f"{chat.url}/api/messages", json=activity).status_code
    statuses["unendorsed"] = chat.deliver(activity | {"channelId": "directline"}).status_code
    assert statuses == dict.fromkeys(statuses, 401)
    bot.settle()
    assert not api.messages


def test_a_good_token_is_not_enough(chat, start):
    bot = start()
    activity, elsewhere = chat.message("help"), f"{chat.url}/emea/"
    responses = [
        chat.deliver(activity | {"channelData": {"tenant": {"id": OTHER}}}),
        chat.deliver(activity | {"channelData": {}}),
        chat.deliver(activity | {"channelId": "webchat"}),
        chat.deliver(activity | {"serviceUrl": elsewhere}, chat.api.token(serviceurl=elsewhere)),
    ]
    assert [response.status_code for response in responses] == [403] * 4
    bot.settle()
    assert not chat.api.messages


def test_malformed_and_unknown_activities_get_no_answer(chat, start):
    bot = start()

    def status(kind, **more):
        return chat.deliver(chat.activity(kind, chat.channel, "ada", **more)).status_code

    assert chat.deliver([]).status_code == status("message", text=7) == 400
    assert status("invoke", name="task/fetch", value={"data": {"action": "drop", "id": "1"}}) == 400
    assert status("invoke", name="fileConsent/invoke", value=None) == 400
    assert status("invoke", name="composeExtension/query") == 501
    assert status("conversationUpdate") == status("messageUpdate", text="help") == 200
    bot.settle()
    assert not chat.api.messages


def test_with_no_app_id_the_route_is_off(chat, slack, start):
    chat.environment |= slack.environment | {"MICROSOFT_APP_ID": ""}
    start()
    assert chat.deliver(chat.message("help")).status_code == 404


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("MICROSOFT_APP_PASSWORD", "", "Teams needs"),
        ("MICROSOFT_APP_TENANT_ID", "common", "MICROSOFT_APP_TENANT_ID must be a GUID"),
        ("MICROSOFT_APP_TENANT_ID", OTHER, "rejected the bot's sign-in"),
        ("MICROSOFT_APP_PASSWORD", "expired", "rejected the bot's sign-in"),
    ],
)
async def test_a_wrong_registration_is_named(chat, make_app, monkeypatch, name, value, problem):
    for variable, setting in (chat.environment | {name: value}).items():
        monkeypatch.setenv(variable, setting)
    app = make_app()
    with pytest.raises(ConfigError, match=problem):
        (teams,) = open_platforms(app.settings, app.store)
        try:
            await teams.check()
        finally:
            await teams.close()


def test_a_key_outage_is_not_a_bad_token(chat, start):
    start()
    chat.api.faults["keys"] = [outage()]
    assert chat.deliver(chat.message("help")).status_code == 503
    assert "Ask me" in chat.say("help").answer().text


async def test_slack_is_answered_while_a_key_fetch_hangs(chat, slack, start):
    chat.environment |= slack.environment
    slack.url = start().url
    keys = asyncio.Event()
    chat.api.hooks["keys"] = keys.wait
    asking = asyncio.get_running_loop().run_in_executor(None, chat.say, "help")
    wait_until(lambda: "keys" in chat.api.calls)
    slack.say("help")
    assert not chat.api.messages
    chat.api.loop.call_soon_threadsafe(keys.set)
    assert "Ask me" in (await asking).answer().text


def test_rate_limits_and_outages_are_waited_out(chat, start, bedrock):
    bot = start()
    bedrock.script(look_at(TOTAL), say("Here."))
    chat.api.faults["member"] = [throttled(), outage()]
    chat.api.faults["send"] = [throttled(1), refusal(412, "PreconditionFailed"), outage()]
    chat.api.faults["update"] = [outage() for _ in range(5)]  # more than one call's retries
    thread = chat.say("revenue?")
    assert thread.answer().table == [["Revenue"], ["2,041.00"]]
    bot.settle()
    assert (len(thread.replies), len(bedrock.requests)) == (1, 2)
    assert chat.api.calls.count("token") == 1


def test_a_refused_reply_gets_one_short_try_and_no_more(chat, start):
    bot = start()
    chat.api.faults["send"] = [refusal(403, "BotNotInConversationRoster") for _ in range(5)]
    chat.say("help")
    bot.settle()
    assert chat.api.calls.count("send") == 2
    chat.api.faults["send"] = [refusal(400, "BadArgument")]
    assert "won't take it" in chat.say("help").answer().text


def test_a_card_that_is_too_big_is_sent_as_text(chat, start, bedrock):
    start()
    chat.api.most_bytes = 5_000
    bedrock.script(
        look_at("SELECT range AS n, 'x' AS mark FROM range(15), products WHERE id = 1"), say("Here.")
    )
    answer = chat.say("list them").answer()
    assert not answer.table
    assert "14 | x" in answer.sql
    assert "👍" in answer.buttons


def test_a_cell_is_not_expanded_as_a_date_function(chat, start, bedrock):
    start()
    cell = "{{DATE(2025-01-01T00:00:00Z)}}"
    bedrock.script(look_at(f"SELECT '{cell}' AS note FROM products LIMIT 1"), say("Here."))
    assert chat.say("show it").answer().table[1] == ["{\u200b" + cell[1:]]


def test_only_the_bots_mention_leaves_the_question(chat, start, bedrock):
    start()
    bedrock.always = say("Which?")
    thread = chat.say("help")
    other = {"type": "mention", "text": "<at>Bo</at>", "mentioned": {"id": "29:bo"}}
    text = "<at>genbi</at>&nbsp;did <at>Bo</at> buy “genbi” for &lt; 5 &amp; more?\n"
    chat.deliver(chat.message("", thread) | {"text": text, "entities": [MENTION, other]})
    thread.answer(2)
    assert 'did Bo buy "genbi" for < 5 & more?' in str(bedrock.requests[0])


def test_a_channel_thread_needs_no_second_mention_but_a_group_chat_does(chat, start, bedrock):
    bot = start()
    bedrock.always = say("Which?")
    threads = [chat.say("revenue?", channel=channel) for channel in (chat.channel, chat.group_chat)]
    for thread in threads:
        chat.say("last year", thread, mention=False)
    chat.say("lunch?", mention=False)
    bot.settle()
    assert [len(thread.replies) for thread in threads] == [2, 1]
    assert len(bedrock.requests) == 3


def test_memory_expires_soon_where_there_are_no_threads(chat, start, bedrock):
    bot = start(retention={"chat_hours": 1})
    bedrock.always = say("Which?")
    for where in ({"channel": chat.channel}, {"channel": chat.group_chat}, {"private": True}):
        chat.say("last year", chat.say("revenue?", **where)).answer(2)
        assert "Q: revenue?" in str(bedrock.requests[-1])
    store = bot.app.store
    hours = [round(bot.call(store.ttl(key)) / 3600) for key in bot.call(store.keys("thread:"))]
    assert sorted(hours) == [1, 1, 30 * 24]


def test_whoever_teams_does_not_vouch_for_is_an_outsider(chat, start):
    start()
    for name, profile in {
        "bo": {"tenantId": OTHER},
        "cy": {"userRole": None},
        "di": {"userRole": "anonymous"},
        "ed": {"userPrincipalName": "ed_example.org#EXT#@example.com"},
    }.items():
        chat.api.users[chat.person(name)] = profile
        assert "guests" in chat.say("help", by=name).answer().text
        chat.api.rosters[group := f"19:{name}@thread.v2"] = [chat.person("ada"), chat.person(name)]
        assert "other organisations" in chat.say("help", channel=group).answer().text
    chat.api.faults["member"] = [refusal(404, "MemberNotFoundInConversation")]
    assert "can't check who reads here" in chat.say("help").answer().text


def test_a_place_that_other_organisations_may_read_is_refused(chat, start):
    start()
    chat.api.rosters[chat.group_chat] = [chat.person(name) for name in ("ada", "bo", "cy")]
    group = chat.say("help", channel=chat.group_chat)
    assert "Ask me" in group.answer().text
    chat.api.users[chat.person("cy")]["tenantId"] = OTHER
    assert "other organisations" in chat.say("help", group).answer(2).text
    assert "other organisations" in chat.say("help", channel="19:unlisted@thread.tacv2").answer().text

    thread = chat.say("help")
    marked = chat.message("help", thread)
    marked["channelData"]["channel"]["type"] = "shared"
    chat.deliver(marked)
    assert "other organisations" in thread.answer(2).text

    chat.share_channel(chat.channel)
    assert "other organisations" in chat.say("help").answer().text


def test_a_channel_is_offered_the_csv_in_private(chat, start, bedrock):
    start()
    bedrock.script(look_at(LONG), say("Here."))
    offer = chat.say("list them").answer(2)
    assert "private chat" in chat.click(offer, "Send me the CSV", by="bo").text
    assert chat.personal_chat("bo").file(".csv").decode("utf-8-sig").split() == ["n", *map(str, range(40))]
    assert not chat.personal_chat("ada").files


def test_long_sql_reaches_a_channel_whole(chat, start, bedrock):
    bot = start()
    sql = f"{TOTAL} WHERE id NOT IN ({', '.join(map(str, range(1000, 2500)))})"
    bedrock.script(look_at(sql), say("Here."))
    thread = chat.say("revenue?")
    bot.settle()
    assert "".join("".join(each.sql for each in thread.replies[1:]).split()) == "".join(sql.split())


def test_a_file_is_kept_for_one_person_and_one_day(chat, start, bedrock, state_url):
    bot = start(state=state_url)
    bedrock.script(look_at(LONG), say("Here."))
    thread = chat.say("list them", private=True)
    (offer,) = wait_until(lambda: chat.api.in_conversation(thread.id, CONSENT))
    (key,) = bot.call(bot.app.store.keys("file:"))
    assert 0 < bot.call(bot.app.store.ttl(key)) <= 24 * 3600

    chat.consent(offer, by="bo")
    assert "no longer have" in chat.personal_chat("bo").answer().text
    chat.consent(offer, uploadUrl=f"{chat.url}/healthz")
    assert "isn't OneDrive's" in thread.answer(2).text
    chat.consent(offer, "decline")
    wait_until(lambda: not bot.call(bot.app.store.keys("file:")))
    assert not chat.api.uploads


def test_a_like_is_a_vote(chat, start, bedrock):
    bot = start()
    bedrock.script(look_at(TOTAL), say("Here."))
    answer = chat.say("revenue?").answer()
    chat.like(answer, by="bo")
    (review,) = wait_until(lambda: bot.call(bot.app.reviews.queue()))
    assert review.votes[chat.person("bo")].up
    chat.like(answer, by="bo", added=False)
    wait_until(lambda: not bot.call(bot.app.reviews.queue()))


def test_a_refused_form_keeps_what_was_typed(chat, start, bedrock):
    start(review={"channel": chat.review_channel, "reviewers": [chat.person("rita")]})
    bedrock.script(look_at(TOTAL), say("Here."))
    chat.click(chat.say("revenue?").answer(), "👎")
    editor = chat.click(chat.review_thread().answer(), "Review", by="rita")
    again = chat.submit(editor, by="rita", sql="SELECT amt FROM orders", question="All revenue?")
    assert again.inputs == {"question": "All revenue?", "sql": "SELECT amt FROM orders"}
    assert chat.submit(again, by="rita", sql=TOTAL).text == "Verified for “All revenue?”."


def test_a_slow_click_ends_in_the_private_chat(chat, start, bedrock, monkeypatch):
    monkeypatch.setattr("bot.chat.teams.clicks._RESPONSE_TIMEOUT_SECONDS", 0.01)
    start()
    bedrock.script(look_at(TOTAL), say("Here."))
    answer = chat.say("revenue?").answer()
    directory = asyncio.Event()
    chat.api.hooks["member"] = directory.wait
    assert "taking a while" in chat.click(answer, "👍").text
    chat.api.loop.call_soon_threadsafe(directory.set)
    assert "Your vote is in" in chat.personal_chat("ada").answer().text
