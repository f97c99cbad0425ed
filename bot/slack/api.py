"""Calls Slack's Web API: waits out rate limits, retries outages, and turns the rest into our errors."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from agent_core.errors import Unavailable
from handlers.chat import Undeliverable

_TRIES = 4
_MOST_WAITS = 20
_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}


class SlackRefusal(Undeliverable):
    def __init__(self, code: str, needed: str = "") -> None:
        super().__init__(
            f"Slack answered `{code}`." + (f" Give the app the scope {needed}." if needed else "")
        )
        self.code = code


async def call(
    request: Callable[[], Awaitable[AsyncSlackResponse]],
    already_done: Callable[[], Awaitable[Any]] | None = None,
) -> Any:
    """`already_done` is asked after a failure that may have hidden a success. What it finds is returned."""
    failures = waits = 0
    while failures < _TRIES and waits < _MOST_WAITS:
        try:
            return await request()
        except SlackApiError as error:
            response = error.response
            status = getattr(response, "status_code", 500)  # a reply that isn't JSON comes as aiohttp's own
            if status == 429 or getattr(response, "status", None) == 429:
                waits += 1
                await asyncio.sleep(float(response.headers.get("Retry-After", 1)) + random.random() / 2)
                continue
            body = response.data if status < 500 and isinstance(response.data, dict) else {}
            if body.get("error") and body["error"] not in _PASSING:
                raise SlackRefusal(body["error"], body.get("needed", "")) from None
        except (aiohttp.ClientError, TimeoutError, SlackRequestError):
            pass
        await asyncio.sleep(0.2 * 2**failures)
        failures += 1
        if already_done and (found := await already_done()):
            return found
    raise Unavailable("Slack isn't answering. Check the network and Slack's status page.")
