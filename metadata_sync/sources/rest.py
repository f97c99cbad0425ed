"""The HTTP client that the REST catalogs share, with retries, paging and per-table errors."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from agent_core import Table, Unavailable
from metadata_sync.sources.base import MALFORMED, Unreadable

_CONCURRENT_REQUESTS = 8
_TIMEOUTS = (10, 60)


class Denied(Unavailable):
    """The server is reachable, but refused or failed this one request."""


class TokenRejected(Unavailable):
    """The server doesn't accept the token."""


class RestClient:
    """A JSON client for one catalog server."""

    def __init__(self, url: str, remedy: str) -> None:
        """`remedy` tells the operator where credentials go."""
        self.url = url.rstrip("/")
        self.session = requests.Session()
        self._remedy = remedy
        retry = Retry(3, backoff_factor=0.2, status_forcelist=(429, 502, 503, 504), raise_on_status=False)
        self.session.mount(self.url, HTTPAdapter(max_retries=retry))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def use_token(self, token: str) -> None:
        self.session.headers["Authorization"] = f"Bearer {token.strip()}"

    def get(self, path: str, **query: str) -> dict[str, Any]:
        return self.request("GET", path, params=query)

    def request(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            reply = self.session.request(method, f"{self.url}/{path}", timeout=_TIMEOUTS, **options)
            if reply.status_code in (401, 419):
                raise TokenRejected(f"The catalog rejected the credentials. {self._remedy}")
            if not reply.ok:
                raise Denied(f"The catalog answered {reply.status_code} {reply.reason} for {path}.")
            return dict(reply.json())
        except requests.JSONDecodeError as error:
            raise Denied(f"The catalog's answer for {path} isn't JSON. Check its `url`.") from error
        except requests.RequestException as error:  # its text may hold the token
            raise Unavailable(
                f"The catalog can't be reached ({type(error).__name__}). Check its `url`."
            ) from error

    def pages(self, path: str, key: str, tokens: tuple[str, str], **query: str) -> Iterator[Any]:
        """Yields the items under `key` from every page. An empty page may not be the last.

        `tokens` holds the page token's name in the request and in the reply.
        """
        request_token, reply_token = tokens
        seen = set()
        while True:
            page = self.get(path, **query)
            yield from page.get(key) or ()
            if not (token := page.get(reply_token)):
                return
            if token in seen:
                raise Denied(f"The catalog gives the same page of {path} over and over.")
            seen.add(token)
            query[request_token] = token


def load_each(
    schema: str, names: Iterable[str], load: Callable[[str], Table]
) -> Iterator[Table | Unreadable]:
    """Loads the tables concurrently, yielding `Unreadable` for those that fail.

    Listings leave out details, so each table needs its own request.
    """

    def attempt(name: str) -> Table | Unreadable:
        try:
            return load(name)
        except Denied as error:
            return Unreadable(schema, name, str(error))
        except MALFORMED as error:
            return Unreadable(schema, name, f"Its metadata isn't in the expected form ({error!r}).")

    with ThreadPoolExecutor(_CONCURRENT_REQUESTS) as pool:
        yield from pool.map(attempt, names)
