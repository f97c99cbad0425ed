import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from tests.bot.console.tab import Tab
from tests.servers.process import free_port, program, wait_until

_PATIENCE_MS = 60_000


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def console(defaults, tmp_path, port):
    """Starts the installed command in `tmp_path`, with settings given as keywords. Gives its address."""
    with ExitStack() as stack:

        def start(*arguments, environment=(), **settings):
            (tmp_path / "genbi.yaml").write_text(json.dumps(defaults | settings, default=str))
            command = [Path(sys.executable).with_name("genbi"), "console", "--port", str(port), *arguments]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, env=os.environ | dict(environment))
            )
            stack.callback(process.terminate)
            url = f"http://127.0.0.1:{port}"
            wait_until(lambda: process.poll() is not None or requests.get(f"{url}/_stcore/health").ok, 180)
            assert process.poll() is None
            return url

        yield start


@pytest.fixture
def open_tab():
    """Each tab is in a fresh profile of a real Chromium. None may ask anything of another machine."""
    path = program("chromium", "apt-get install chromium")
    expect.set_options(timeout=_PATIENCE_MS)
    requested = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])

        def open_tab(url):
            page = browser.new_page(viewport={"width": 1100, "height": 900})
            page.set_default_timeout(_PATIENCE_MS)
            page.on("request", lambda request: requested.append(request.url))
            page.goto(url)
            return Tab(page)

        yield open_tab
        browser.close()
    assert [url for url in requested if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []
