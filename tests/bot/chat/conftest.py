import asyncio
import threading
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from agent_core.engines.duckdb import DuckDB
from agent_core.settings.root import Settings
from bot.chat.platforms import open_platforms
from bot.server.serving import serving
from bot.wiring.app import App
from tests.bot.chat.slack_user import SlackChat
from tests.bot.chat.teams_user import TeamsChat
from tests.doubles.slack import SlackApi
from tests.doubles.teams import TeamsApi
from tests.servers.process import wait_until


class RunningBot:
    """The real server, on a thread of its own so that a test can wait as a person would."""

    def __init__(self, settings):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stack = AsyncExitStack()
        self.url = self.call(self._start(settings))

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    def settle(self):
        """Wait until nothing is left in the inbox."""
        wait_until(lambda: not self.call(self.app.inbox.size()))

    def stop(self):
        if self._thread.is_alive():
            self.call(self._stack.aclose())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    async def _start(self, settings):
        self.app = await self._stack.enter_async_context(App(settings))
        return await self._stack.enter_async_context(
            serving(self.app, open_platforms(settings, self.app.store), "127.0.0.1", 0)
        )


@pytest.fixture
def slack():
    with SlackApi() as api:
        yield SlackChat(api)
    assert not api.violations


@pytest.fixture
def teams(monkeypatch):
    with TeamsApi() as api:
        api.stand_in_for_sign_in(monkeypatch)
        yield TeamsChat(api)
    assert not api.violations


@pytest.fixture(params=["slack", "teams"])
def chat(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def start(chat, bedrock, defaults, monkeypatch):
    """Starts the bot for `chat`, with settings given as keywords."""
    bots = []

    def start(**settings):
        for name, value in chat.environment.items():
            monkeypatch.setenv(name, value)
        bots.append(RunningBot(Settings(**defaults | settings)))
        chat.url = bots[-1].url
        return bots[-1]

    yield start
    for bot in bots:
        bot.stop()


@pytest.fixture
def partitioned_orders(monkeypatch):
    """Makes the shop a warehouse that bills by the scan, with `orders` partitioned by day."""
    listed = DuckDB.tables
    monkeypatch.setattr(DuckDB, "bills_by_scan", True)
    monkeypatch.setattr(
        DuckDB,
        "tables",
        lambda engine: [
            replace(table, partitions=("ordered_on",)) if table.name == "orders" else table
            for table in listed(engine)
        ],
    )
