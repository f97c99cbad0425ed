"""Sends the chat clients' requests through the proxy that the environment names.

aiohttp's `trust_env` isn't used: it also reads `.netrc`, whose logins clash with our Authorization headers.
"""

from functools import lru_cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

_TIMEOUT_SECONDS = 30


def proxy_for(url: URL) -> str | None:
    """Returns `HTTPS_PROXY` or `HTTP_PROXY`, by the URL's scheme, or None if `NO_PROXY` names its host."""
    proxy = getproxies().get("https" if url.scheme in ("https", "wss") else "http")
    if not proxy or proxy_bypass(f"{url.host}:{url.port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def open_session() -> aiohttp.ClientSession:
    """Opens an HTTP session that follows `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`."""
    proxy_of_origin = lru_cache(proxy_for)  # reading the environment is slow

    class ProxiedRequest(aiohttp.ClientRequest):
        """Chooses the proxy for each request. It overrides Slack's SDK, whose own choice ignores `NO_PROXY`."""

        def __init__(self, method: str, url: URL, **options: Any) -> None:
            proxy = proxy_of_origin(url.origin())
            options["proxy"] = URL(proxy) if proxy else None
            super().__init__(method, url, **options)

    timeout = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)
    return aiohttp.ClientSession(timeout=timeout, request_class=ProxiedRequest)
