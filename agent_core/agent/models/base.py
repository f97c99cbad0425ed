"""A model, with its library's errors turned into ours."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from opentelemetry import trace
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelConnectionError, ModelHTTPError
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from agent_core.common.errors import Unavailable
from agent_core.common.text import before_any_quotation
from agent_core.common.throttle import LoopThrottle
from agent_core.types.answer import Usage

log = logging.getLogger(__name__)

# Left unset, Bedrock would reserve the model's maximum against the account's quota. Many models allow little more.
MAX_REPLY_TOKENS = 4096
# What the libraries raise for a reply that isn't of the shape that they expect.
_UNREADABLE = (LookupError, TypeError, ValueError, AttributeError, AssertionError)


class ChatModel(ABC):
    calls_tools = True

    def __init__(self, name: str) -> None:
        self.name = name
        self._connected: Model | None = None
        self._connecting = asyncio.Lock()
        self._throttle = LoopThrottle()

    async def request(
        self, messages: Sequence[ModelMessage], usage: Usage, tools: Sequence[ToolDefinition] = ()
    ) -> ModelResponse:
        """One call, added to `usage`. Raises `Unavailable`, with the cause and the remedy."""
        failures: tuple[type[Exception], ...] = (AgentRunError, *_UNREADABLE, *self._own_errors())
        parameters = ModelRequestParameters(function_tools=list(tools))
        try:
            with trace.get_tracer("genbi").start_as_current_span(
                "model",
                attributes={"gen_ai.request.model": self.name},
                record_exception=False,
                set_status_on_exception=False,
            ):
                response = await model_request(
                    await self._wire(), messages, model_request_parameters=parameters
                )
        except failures as error:
            log.warning("The model failed: %s", _reason(error))
            raise Unavailable(self._explain(error)) from error
        await self._throttle.wait()  # replies come in waves
        _count(response, usage)
        # Bedrock sends blank text blocks, and then refuses to take them back.
        parts = [part for part in response.parts if not isinstance(part, TextPart) or part.content.strip()]
        return replace(response, parts=parts)

    async def load(self) -> None:
        """Do the slow part of the first call ahead of it, off the event loop."""
        try:
            await self._wire()
        except self._own_errors() as error:
            raise Unavailable(self._explain(error)) from error

    async def _wire(self) -> Model:
        async with self._connecting:
            self._connected = self._connected or await asyncio.to_thread(self._connect)
            return self._connected

    @abstractmethod
    def _connect(self) -> Model: ...

    def _own_errors(self) -> tuple[type[Exception], ...]:
        return ()

    def _explain(self, error: BaseException) -> str:
        status = error.status_code if isinstance(error, ModelHTTPError) else 0
        if status == 429:
            return (
                "The model is still throttled after several tries. Ask again in a minute, or raise its quota."
            )
        if status >= 500:
            return "The model's service is failing. Ask again in a few minutes."
        if isinstance(error, ModelConnectionError):
            return f"Can't reach the model `{self.name}`. Check the network and the model's address."
        if status:
            return (
                f"The model `{self.name}` rejected the request (HTTP {status}). genbi's log has its reason."
            )
        return "The model's reply couldn't be read. Ask again."


def _reason(error: Exception) -> str:
    if not isinstance(error, ModelHTTPError):
        return f"{type(error).__name__} {before_any_quotation(error)}"
    match error.body:
        case {"Error": {"Message": message}} | {"message": message} | str(message):
            return f"HTTP {error.status_code} {before_any_quotation(message)}"
    return f"HTTP {error.status_code}"


def _count(response: ModelResponse, usage: Usage) -> None:
    usage.model_calls += 1
    usage.input_tokens += response.usage.input_tokens
    usage.cached_tokens += response.usage.cache_read_tokens
    usage.output_tokens += response.usage.output_tokens
    with suppress(LookupError, AssertionError, ValueError):  # no price is published
        usage.dollars = (usage.dollars or 0) + float(response.cost().total_price)
