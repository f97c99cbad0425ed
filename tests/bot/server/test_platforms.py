"""Slack and Teams throttle, fail and hang up on a real process. Each question is answered once."""

import asyncio
import threading

from tests.bot.chat.seen import Thread
from tests.bot.chat.slack_user import envelope
from tests.bot.server.conftest import BOTH_ANSWERED, analyst, on_teams, settled
from tests.doubles import slack, teams
from tests.servers.process import wait_until


def test_a_long_slack_outage_is_outlasted(chat, serve):
    replica = serve()
    for method in ("chat.postMessage", "chat.update"):
        chat.api.faults[method] = [slack.rate_limited(1), *(slack.outage() for _ in range(5))]
    thread = chat.say("second", chat.say("first"))
    assert settled(replica, thread) == BOTH_ANSWERED
    assert replica.metric("genbi_answers_total") == 2


def test_a_revoked_token_fails_the_health_check_and_loses_no_question(chat, serve):
    replica = serve()
    for method in ("auth.test", "users.info"):
        chat.api.faults[method] = [slack.refused("token_revoked") for _ in range(50)]
    thread = chat.say("first")
    wait_until(lambda: "token_revoked" in replica.log.read_text())
    assert replica.health() == 503
    chat.api.faults.clear()
    assert (settled(replica, thread), replica.health()) == ((["Answer to first"], 1), 200)


def test_refusals_and_failing_uploads_leave_nobody_waiting(chat, serve, bedrock):
    replica = serve({"waiting_questions": 1})
    chat.api.faults["chat.update"] = [slack.refused("message_not_found") for _ in range(2)]
    chat.api.faults["files.getUploadURLExternal"] = [slack.outage() for _ in range(8)]
    thread = chat.say("first")
    wait_until(lambda: "files.getUploadURLExternal" in chat.api.calls)
    chat.api.faults["chat.postMessage"] = [slack.outage() for _ in range(4)]
    assert "too many questions" in chat.say("one too many").answer().text
    replies, files = settled(replica, thread)
    assert (replies[-1], files, replica.metric("genbi_unanswered_total")) == ("Answer to first", 1, 1)


@on_teams
def test_a_long_teams_outage_is_outlasted(chat, serve):
    replica = serve()
    for call in ("member", "send", "update"):
        chat.api.faults[call] = [teams.throttled(1), *(teams.outage() for _ in range(5))]
    thread = chat.say("second", chat.say("first", times=2))
    assert settled(replica, thread) == BOTH_ANSWERED
    assert replica.metric("genbi_answers_total") == 2
    assert not any(chat.api.faults.values())


@on_teams
def test_another_replica_finishes_a_teams_reply(chat, serve, bedrock):
    doomed = serve()

    def kill_during_the_sentence(request):
        if len(request["messages"]) > 1:
            doomed.process.kill()
        return analyst(request)

    bedrock.always = kill_during_the_sentence
    thread = chat.say("first")
    doomed.process.wait(60)
    heir = serve()
    assert settled(heir, chat.say("second", thread)) == BOTH_ANSWERED


def test_a_dropped_socket_loses_and_repeats_nothing(chat, serve, bedrock):
    api, dropped = chat.api, threading.Event()
    chat.environment = api.environment | {"SLACK_APP_TOKEN": slack.APP_TOKEN}
    replica = serve()

    def send(id, event):
        frame = {"type": "events_api", "envelope_id": id, "payload": envelope(event)}
        api.call(wait_until(lambda: api.sockets)[0].send_json(frame))
        wait_until(lambda: id in api.acks)

    async def after_the_drop(request):
        await asyncio.to_thread(dropped.wait, 60)
        return analyst(request)

    assert chat.deliver(envelope(chat.event("by HTTP")), secret="any").status_code == 404
    bedrock.script(after_the_drop)
    first = chat.event("first")
    thread = Thread(chat, first["channel"], first["ts"])
    send("first", first)
    api.refuses_sockets = True
    api.call(api.sockets[0].close())
    wait_until(lambda: replica.health() == 503)
    dropped.set()
    assert thread.answer().text == "Answer to first"

    api.refuses_sockets = False
    wait_until(lambda: replica.health() == 200)
    send("first again", first)
    send("second", chat.event("second", thread))
    assert settled(replica, thread) == BOTH_ANSWERED
