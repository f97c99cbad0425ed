"""An AWS service that streams its reply, read without blocking and with its errors turned into ours."""

import asyncio
import logging
import threading
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import closing, suppress
from functools import cached_property
from typing import Any, TypeVar

from botocore import exceptions
from botocore.eventstream import ParserError
from urllib3.exceptions import HTTPError

from agent_core.agent.models.bedrock_access import access_remedy
from agent_core.common.aws import ClientOptions, create_client
from agent_core.common.errors import Unavailable
from agent_core.common.text import before_any_quotation
from agent_core.settings.limits import Limits

log = logging.getLogger(__name__)

Event = TypeVar("Event")

_FAILURES = (exceptions.BotoCoreError, exceptions.ClientError, HTTPError, ParserError)
_END = object()
# By how the error's code begins. Inside a stream, the same codes start with a small letter.
_REMEDIES = {
    ("unrecognizedclient", "expiredtoken", "invalidsignature"): (
        "rejected the AWS credentials, which are wrong or expired. Renew them and ask again."
    ),
    (
        "accessdenied",
    ): "was denied something. Check the IAM policies of genbi and of the agent, and its model.",
    ("resourcenotfound",): "doesn't exist in this account and region. Check `model`.",
    ("throttling", "servicequota"): "is throttled. Ask again in a minute, or raise its quota.",
    ("validation",): "rejected the request. genbi's log has its reason.",
    ("dependencyfailed", "badgateway"): "couldn't use its model, Lambda or Knowledge Base. Check their logs.",
    ("runtimeclient",): "failed inside AgentCore. Check its log in CloudWatch.",
}


class Service:
    def __init__(self, name: str, title: str, limits: Limits, region: str | None = None) -> None:
        """`title` begins each error's sentence."""
        self._name = name
        self._title = title
        self._region = region
        self._options = ClientOptions(
            connect_timeout=5,
            read_timeout=limits.question_seconds,
            attempts=4,
            connections=limits.questions_at_once,
        )

    async def connect(self) -> Any:
        try:
            return await asyncio.to_thread(lambda: self._client)
        except _FAILURES as error:
            raise self._explain(error) from error

    async def events(self, read: Callable[[Any], Generator[Event]]) -> AsyncGenerator[Event]:
        """What `read(client)` yields. Once this is closed, `read` is closed at its next event."""
        client, loop, unwanted = await self.connect(), asyncio.get_running_loop(), threading.Event()
        arrivals: asyncio.Queue[Any] = asyncio.Queue()

        def hand_over(arrival: object) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(arrivals.put_nowait, arrival)

        def pump() -> None:
            try:
                with closing(read(client)) as events:
                    for event in events:
                        if unwanted.is_set():
                            return
                        hand_over(event)
                hand_over(_END)
            except Exception as error:
                hand_over(error)

        # A read can't be interrupted, and a pool's thread would hold up the exit.
        threading.Thread(target=pump, name=f"genbi-{self._name}", daemon=True).start()
        try:
            while (arrival := await arrivals.get()) is not _END:
                if isinstance(arrival, Exception):
                    raise arrival
                yield arrival
        except _FAILURES as error:
            raise self._explain(error) from error
        finally:
            unwanted.set()

    def cut_short(self) -> Unavailable:
        return Unavailable(f"{self._title} broke off its reply. Ask again.")

    @cached_property
    def _client(self) -> Any:
        return create_client(self._name, self._options, region=self._region)

    def _explain(self, error: Exception) -> Unavailable:
        """AWS's own words may name accounts and roles, so they go only to the log."""
        log.warning("%s failed: %s", self._title, before_any_quotation(error))
        if isinstance(error, exceptions.ClientError) and (about_access := access_remedy(str(error))):
            return Unavailable(about_access)
        match error:
            case exceptions.ClientError():
                code = error.response.get("Error", {}).get("Code", "").lower()
                known = (remedy for codes, remedy in _REMEDIES.items() if code.startswith(codes))
                remedy = next(known, "is failing. Ask again in a few minutes.")
            case exceptions.NoRegionError():
                remedy = "has no AWS region. Set AWS_DEFAULT_REGION."
            case exceptions.ConnectionError():
                remedy = "can't be reached. Check the network and the region."
            case exceptions.HTTPClientError() | HTTPError() | ParserError():
                return self.cut_short()
            case _:
                remedy = (
                    "has no usable AWS credentials. Set AWS_PROFILE or AWS_ACCESS_KEY_ID, or attach a role."
                )
        return Unavailable(f"{self._title} {remedy}")
