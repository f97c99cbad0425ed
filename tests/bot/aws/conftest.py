"""Each managed path as a `Route`, so that one scenario can run on all of them."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from datetime import date
from functools import cache

import botocore.session
import pytest

from agent_core.settings.models import DEFAULT_MODEL
from agent_core.types.question import Question
from bot.aws.runtime_host import runtime_server
from bot.aws.sql_lambda import SqlAction
from tests.doubles import bedrock as converse
from tests.doubles.agentcore import HARNESS, RUNTIME, AgentCore
from tests.doubles.classic_agent import AGENT, ALIAS, ClassicAgent
from tests.shop import SHOP_SQL


@dataclass
class Route:
    app: object
    script: object
    """Takes the moves of a `ClassicAgent`."""
    sent: object
    """Gives everything that the model has been shown."""

    async def ask(self, text, *moves, listener=lambda event: None, **question):
        self.script(*moves)
        asked = Question(text, date(2025, 6, 1), **{"thread": "C1:1", "person": "ada"} | question)
        return await self.app.analyst.answer(asked, listener)


_one_loader = cache(botocore.session.create_loader)


@pytest.fixture(autouse=True)
def models_read_once(monkeypatch):
    """Each boto3 session would parse AWS's service models again, which is most of a test's time."""
    monkeypatch.setattr(botocore.session, "create_loader", _one_loader)


@pytest.fixture(scope="session")
def quick_shop(tmp_path_factory):
    """On SQLite, which starts no process."""
    path = tmp_path_factory.mktemp("shop") / "shop.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(SHOP_SQL)
    return f"sqlite:///{path}"


@pytest.fixture
def defaults(defaults, quick_shop):
    return defaults | {"db": quick_shop, "search": {"embeddings": "none"}}


@pytest.fixture
def classic(monkeypatch):
    with ClassicAgent() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_AGENT_RUNTIME", server.url)
        yield server
    assert not server.violations


@pytest.fixture
def agentcore(monkeypatch):
    with AgentCore() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_AGENTCORE", server.url)
        yield server
    assert not server.violations


@pytest.fixture
async def connect(make_app, classic, agentcore, bedrock):
    """Starts a path. `hosted` holds the settings in which the Lambda or the runtime differs from the bot."""
    loop = asyncio.get_running_loop()

    async def connect(path, hosted=(), **settings):
        if path == "harness":
            app = make_app(**{"model": f"agentcore-harness:{HARNESS}"} | settings)
            return Route(app, _as_blocks(agentcore), lambda: str(agentcore.requests))
        if path == "runtime":
            agentcore.container = await host(make_app(**settings | {"model": DEFAULT_MODEL} | dict(hosted)))
            app = make_app(**{"model": f"agentcore:{RUNTIME}"} | settings)
            return Route(app, _as_blocks(bedrock), lambda: bedrock.everything_sent)
        if path == "lambda":
            action = SqlAction(make_app(**settings | dict(hosted)))
            classic.function = lambda event: asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(action.reply_to(event), loop)
            )
        app = make_app(**{"model": f"bedrock-agent:{AGENT}/{ALIAS}"} | settings)
        return Route(app, classic.script, lambda: str([classic.requests, classic.replies]))

    async def host(app):
        server = runtime_server(app, "127.0.0.1", 0)
        server.config.load()
        server.lifespan = server.config.lifespan_class(server.config)
        await server.startup()  # `serve` would take over pytest's signals
        stack.push_async_callback(server.shutdown)
        return f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"

    async with AsyncExitStack() as stack:
        yield connect


def _as_blocks(server):
    kinds = {
        "query": lambda sql, final="true": converse.look_at(sql, final=final == "true"),
        "say": converse.say,
        "blocks": lambda *blocks: list(blocks),
        "raw": lambda reply: reply,
    }

    def script(*moves):
        server.replies[:] = [kinds[name](*arguments) for name, *arguments in moves]

    return script
