import asyncio
from contextlib import ExitStack

import pytest

from tests.bot.chat.slack_user import SlackChat
from tests.bot.chat.teams_user import TeamsChat
from tests.doubles.bedrock import look_at, say
from tests.doubles.slack import SlackApi
from tests.doubles.teams import TeamsApi
from tests.servers.process import wait_until
from tests.servers.replica import Replica

BY_REGION = "SELECT region, SUM(amount) AS revenue FROM orders GROUP BY 1 ORDER BY 2 DESC"
BOTH_ANSWERED = (["Answer to first", "Answer to second"], 2)


async def hang(_):
    await asyncio.sleep(600)


def analyst(request):
    """A model that queries, and then repeats the question."""
    if len(request["messages"]) == 1:
        return look_at(BY_REGION)
    return say(f"Answer to {request['messages'][0]['content'][0]['text'].rpartition('Question: ')[2]}")


def settled(replica, thread):
    """The thread's replies and its number of files, once the inbox is empty."""
    wait_until(lambda: not replica.metric("genbi_inbox_messages"))
    return [reply.text for reply in thread.replies], len(thread.files)


on_teams = pytest.mark.parametrize("chat", [(TeamsApi, TeamsChat)], ids=["teams"], indirect=True)


@pytest.fixture
def chat(request, bedrock):
    """Slack, unless the test is marked `on_teams`."""
    platform, people = getattr(request, "param", (SlackApi, SlackChat))
    bedrock.always = analyst
    with platform() as api:
        yield people(api)
    assert not api.violations


@pytest.fixture
def serve(chat, defaults, redis_url, tmp_path):
    """Starts a replica, which then gets the chat's events."""
    with ExitStack() as stack:

        def serve(limits=(), started=lambda replica: None, **settings):
            own = {"state": redis_url, "limits": {"takeover_seconds": 3, **dict(limits)}}
            replica = Replica(tmp_path, defaults | own | settings, chat.environment)
            started(stack.push(replica))
            chat.url = replica.__enter__().url
            return replica

        yield serve
