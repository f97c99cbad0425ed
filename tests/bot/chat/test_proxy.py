"""Every call to a chat platform follows the proxy variables."""

import os

import aiohttp
import pytest

from bot.chat.proxy import open_session
from tests.doubles.bedrock import look_at, say
from tests.doubles.proxy import Proxy
from tests.doubles.slack import APP_TOKEN
from tests.servers.process import wait_until


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Proxy() as server:
        yield server


@pytest.mark.parametrize("no_proxy", ["", "127.0.0.1"])
def test_replies_and_files_follow_the_proxy_variables(proxy, chat, start, bedrock, monkeypatch, no_proxy):
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    start()
    bedrock.script(look_at("SELECT range AS n FROM range(40), products WHERE id = 1"), say("Here."))
    assert chat.say("list them", private=True).file(".csv")
    paths = [b"/chat.postMessage", b"/upload/"] if chat.name == "slack" else [b"/activities", b"/onedrive/"]
    assert [path in proxy.sent for path in paths] == [not no_proxy] * 2


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
@pytest.mark.parametrize("no_proxy", ["", "127.0.0.1"])
def test_socket_mode_follows_the_proxy_variables(proxy, chat, start, monkeypatch, no_proxy):
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    chat.environment |= {"SLACK_APP_TOKEN": APP_TOKEN}
    start()
    wait_until(lambda: chat.api.sockets)
    assert (b"/socket" in proxy.sent) == (not no_proxy)


async def test_https_is_tunnelled_with_the_proxys_own_login(proxy, monkeypatch):
    address = proxy.url.removeprefix("http://")
    monkeypatch.setenv("HTTPS_PROXY", f"ada:secret@{address}")
    async with open_session() as session:
        with pytest.raises(aiohttp.ClientHttpProxyError):
            await session.get(f"https://{address}/", headers={"Authorization": "Bearer token"})
    assert proxy.sent.startswith(f"CONNECT {address} ".encode())
    assert b"Proxy-Authorization: Basic" in proxy.sent
    assert b"Bearer" not in proxy.sent
