"""Any server that speaks OpenAI's chat completions, at `OPENAI_BASE_URL`."""

import os

from openai import AsyncOpenAI
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from agent_core.agent.models.base import MAX_REPLY_TOKENS, ChatModel


class OpenAIModel(ChatModel):
    def _connect(self) -> Model:
        # A server of one's own needs no key, but the client does.
        client = AsyncOpenAI(api_key=os.environ.get("OPENAI_API_KEY") or "none", max_retries=4, timeout=120)
        provider = OpenAIProvider(openai_client=client)
        return OpenAIChatModel(self.name, provider=provider, settings={"max_tokens": MAX_REPLY_TOKENS})

    def _explain(self, error: BaseException) -> str:
        status = error.status_code if isinstance(error, ModelHTTPError) else 0
        if status in (401, 403):
            return "The model's server rejected the key. Check OPENAI_API_KEY and OPENAI_BASE_URL."
        if status == 404:
            return f"The server has no model `{self.name}`. Check `model` and OPENAI_BASE_URL."
        return super()._explain(error)
