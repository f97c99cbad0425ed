"""Redis goes away, hangs and fills up under a real process."""

import signal
import time

import redis as client

from tests.bot.chat.seen import Thread
from tests.bot.chat.slack_user import envelope
from tests.bot.server.conftest import on_teams, settled
from tests.servers.process import wait_until
from tests.servers.redis import RedisServer


def unacknowledged(chat, text):
    event = chat.event(text)
    assert chat.deliver(envelope(event)).status_code == 500
    return Thread(chat, event["channel"], event["ts"])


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
    assert (replica.health(), replica.health("livez")) == (503, 200)
    chat.deliver(envelope(chat.event("", before) | {"type": "message", "text": "with no mention"}))
    bedrock.delay = 0
    time.sleep(60)
    with redis:
        assert meanwhile.answer(2).text == "Answer to during"
        chat.deliver(envelope(during))
        assert settled(replica, before) == (["Answer to before", "Answer to with no mention"], 2)
        assert (len(meanwhile.replies), replica.health()) == (2, 200)


def test_a_redis_that_hangs_or_is_full_is_noticed_and_the_asker_told(chat, serve, tmp_path):
    with RedisServer(tmp_path) as redis, client.Redis.from_url(redis.url) as admin:
        replica = serve(state=redis.url)
        redis.signal(signal.SIGSTOP)
        hung = unacknowledged(chat, "first")
        assert "as soon as it's back" in hung.answer().text
        redis.signal(signal.SIGCONT)
        assert hung.answer(2).text == "Answer to first"
        settled(replica, hung)

        admin.config_set("maxmemory", 1000)
        full = unacknowledged(chat, "second")
        assert replica.health() == 503
        replica.process.terminate()
        assert "please ask again" in full.answer(2).text


@on_teams
def test_a_teams_reply_that_redis_missed_is_not_posted_twice(chat, serve, tmp_path):
    redis = RedisServer(tmp_path, "--appendfsync", "always")

    async def kill_redis(*_):
        chat.api.hooks.clear()
        redis.signal(signal.SIGKILL)

    with redis:
        replica = serve(state=redis.url)
        chat.api.hooks["send"] = kill_redis
        thread = chat.say("first")
        wait_until(lambda: thread.replies and not replica.metric("genbi_questions_in_progress"))
    with redis:
        assert settled(replica, thread) == (["Answer to first"], 1)
