"""Real processes are killed, stopped and cut off from Redis. Each question is answered once."""

import json
import signal
import time
from contextlib import suppress

import pytest

from tests.chat.seen import Thread
from tests.chat.slack_user import envelope
from tests.doubles.bedrock import run_sql, say
from tests.faults.conftest import analyst, settled
from tests.servers.process import wait_until
from tests.servers.redis import RedisServer


@pytest.mark.parametrize(
    "stage",
    [
        "users.info",
        "chat.postMessage",
        "query",
        "sentence",
        "answer",
        "files.getUploadURLExternal",
        "files.completeUploadExternal",
    ],
)
def test_another_replica_takes_over_from_one_killed_at_any_stage(chat, serve, bedrock, stage):
    doomed = serve()

    async def kill(_=None):
        doomed.process.kill()  # Slack has done its part, and the worker never hears so

    async def kill_at_the_answer(arguments):
        if arguments["text"].startswith("Answer"):
            await kill()

    def kill_during(request):
        if stage == ("query" if len(request["messages"]) == 1 else "sentence"):
            doomed.process.kill()
        return analyst(request)

    bedrock.always = kill_during
    chat.api.hooks = {"chat.update": kill_at_the_answer} if stage == "answer" else {stage: kill}
    first = chat.event("first")
    with suppress(OSError):  # it may die before it can acknowledge
        chat.deliver(envelope(first))
    doomed.process.wait(60)
    heir = serve()
    chat.deliver(envelope(first))
    thread = chat.say("second", Thread(chat, first["channel"], first["ts"]))
    assert settled(heir, thread) == (["Answer to first", "Answer to second"], 2)


def test_sigterm_finishes_the_question_and_logs_no_data(chat, serve, bedrock):
    replica = serve()
    bedrock.delay = 0.5
    thread = chat.say("a private matter")
    wait_until(lambda: bedrock.requests)
    replica.process.terminate()
    assert replica.process.wait(60) == 0
    assert ([reply.text for reply in thread.replies], len(thread.files)) == (
        ["Answer to a private matter"],
        1,
    )
    log = replica.log.read_text()
    assert (
        len({line["question_id"] for line in map(json.loads, log.splitlines()) if "question_id" in line}) == 1
    )
    assert not [secret for secret in ("private matter", "1240", "xoxb", "signing-secret") if secret in log]


def test_a_replica_that_wakes_after_a_takeover_repeats_nothing(chat, serve, bedrock):
    frozen = serve()

    def freeze(request):
        frozen.process.send_signal(signal.SIGSTOP)
        return run_sql("SELECT 1 AS stale")

    bedrock.script(freeze)
    thread = chat.say("first")
    wait_until(lambda: bedrock.requests)
    heir = serve()
    assert settled(heir, thread) == (["Answer to first"], 1)
    frozen.process.send_signal(signal.SIGCONT)
    wait_until(lambda: not frozen.metric("genbi_questions_in_progress"))
    assert settled(heir, thread) == (["Answer to first"], 1)
    assert "stale" not in thread.answer().sql


def test_a_message_that_keeps_killing_its_worker_gets_an_apology(chat, serve, bedrock):
    replicas = [serve({"takeover_seconds": 1})]
    bedrock.always = lambda _: replicas[-1].process.kill() or say("never read")
    thread = chat.say("poison")
    for _ in range(3):
        replicas[-1].process.wait(60)
        with suppress(AssertionError):  # it may take the message and die before it is seen to be up
            serve({"takeover_seconds": 1}, started=replicas.append)
    assert thread.answer().text.startswith("Sorry, I tried several times")
    assert len(thread.replies) == 1


def test_redis_away_for_a_minute_loses_nothing(chat, serve, bedrock, tmp_path):
    redis = RedisServer(tmp_path, "--appendfsync", "always")
    with redis:
        replica = serve(state=redis.url)
        bedrock.delay = 2
        before = chat.say("before")
        wait_until(lambda: before.replies)
    during = chat.event("during")
    assert chat.deliver(envelope(during)).status_code == 500  # so that Slack sends it again
    meanwhile = Thread(chat, during["channel"], during["ts"])
    assert "as soon as it's back" in meanwhile.answer().text
    assert replica.health() == 503
    bedrock.delay = 0
    time.sleep(60)
    with redis:
        assert meanwhile.answer(2).text == "Answer to during"
        chat.deliver(envelope(during))
        assert settled(replica, before) == (["Answer to before"], 1)
        assert (len(meanwhile.replies), replica.health()) == (2, 200)
