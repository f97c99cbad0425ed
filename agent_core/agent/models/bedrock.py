"""Amazon Bedrock's Converse API, through boto3."""

from collections.abc import Mapping, Sequence
from typing import Any

import anyio.to_thread
from botocore.exceptions import BotoCoreError, ClientError, NoRegionError, ReadTimeoutError
from pydantic_ai.exceptions import ModelConnectionError, ModelHTTPError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.models.bedrock import BedrockConverseModel, BedrockModelSettings
from pydantic_ai.providers.bedrock import BedrockProvider
from pydantic_ai.tools import ToolDefinition

from agent_core.agent.models.base import MAX_REPLY_TOKENS, ChatModel
from agent_core.agent.models.bedrock_access import access_remedy
from agent_core.common.aws import ClientOptions, create_client
from agent_core.common.errors import ConfigError
from agent_core.settings.root import Settings
from agent_core.types.answer import Usage

_BAD_CREDENTIALS = {"UnrecognizedClientException", "ExpiredTokenException", "InvalidSignatureException"}
# Thinking counts against maxTokens, so a lower cap can be used up before the answer begins.
_MAX_TOKENS_WITH_THINKING = 16_000


class BedrockModel(ChatModel):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name)
        if name.startswith("arn:"):  # it hides the model, so reasoning and the cap on tokens would be lost
            raise ConfigError(
                "Set `model` to the model's id, and put the ARN in `bedrock.inference_profile`."
            )
        self._guardrail = settings.bedrock.guardrail
        is_main = settings.model == f"bedrock:{name}"  # a judge may be another model than the profile's
        self._profile = settings.bedrock.inference_profile if is_main else ""
        self._at_once = settings.limits.questions_at_once
        # Converse sends nothing until the reply is whole, and a long one takes minutes.
        self._read_timeout = settings.limits.question_seconds + 1

    async def request(
        self, messages: Sequence[ModelMessage], usage: Usage, tools: Sequence[ToolDefinition] = ()
    ) -> ModelResponse:
        threads = anyio.to_thread.current_default_thread_limiter()  # each call holds one, and there are 40
        threads.total_tokens = max(threads.total_tokens, self._at_once)
        return await super().request(messages, usage, tools)

    def _connect(self) -> Model:
        options = ClientOptions(
            connect_timeout=5, read_timeout=self._read_timeout, attempts=5, connections=self._at_once
        )
        client = create_client("bedrock-runtime", options)
        client.meta.events.register_first("needs-retry.bedrock-runtime", _no_retry_after_read_timeout)
        abilities: Mapping[str, Any] = BedrockProvider.model_profile(self.name) or {}
        settings = BedrockModelSettings(
            max_tokens=_max_tokens(abilities),
            bedrock_cache_tool_definitions=True,
            bedrock_cache_instructions=True,
            bedrock_cache_messages=True,
            bedrock_inference_profile=self._profile,
        )
        if abilities.get("bedrock_supports_effort"):
            settings["thinking"] = "medium"
        if guardrail := self._guardrail:
            settings["bedrock_guardrail_config"] = {
                "guardrailIdentifier": guardrail.id,
                "guardrailVersion": guardrail.version,
            }
        return BedrockConverseModel(
            self.name, provider=BedrockProvider(bedrock_client=client), settings=settings
        )

    def _own_errors(self) -> tuple[type[Exception], ...]:
        return (BotoCoreError,)

    def _explain(self, error: BaseException) -> str:
        cause = error.__cause__ or error
        details = cause.response.get("Error", {}) if isinstance(cause, ClientError) else {}
        if isinstance(error, NoRegionError):
            return "No AWS region is set for Bedrock. Set AWS_DEFAULT_REGION, or pick another `model`."
        if details.get("Code") in _BAD_CREDENTIALS:
            return "AWS rejected the credentials, which are wrong or expired. Renew them and ask again."
        if isinstance(cause, BotoCoreError) and not isinstance(error, ModelConnectionError):
            return (
                "No usable AWS credentials were found for Bedrock. Set AWS_PROFILE or AWS_ACCESS_KEY_ID, "
                "or pick another `model`."
            )
        if remedy := access_remedy(details.get("Message", "")):
            return remedy
        if self._guardrail and "guardrail" in details.get("Message", "").lower():
            return "Bedrock can't apply the guardrail. Check `bedrock.guardrail`, and allow bedrock:ApplyGuardrail."
        denied = isinstance(error, ModelHTTPError) and error.status_code in (403, 404)
        if denied or any(
            words in details.get("Message", "") for words in ("model identifier", "inference profile")
        ):
            name = "bedrock.inference_profile" if self._profile else self.name
            return (
                f"This AWS account can't use `{name}` in this region. Allow "
                "bedrock:InvokeModel on it, or set `model` to an inference profile that it can use."
            )
        return super()._explain(error)


def _max_tokens(abilities: Mapping[str, Any]) -> int:
    """Returns the higher cap for current Claude models and those that always think. Others may refuse it."""
    signs = ("anthropic_max_output_tokens", "thinking_enabled_by_default", "thinking_always_enabled")
    return _MAX_TOKENS_WITH_THINKING if any(abilities.get(sign) for sign in signs) else MAX_REPLY_TOKENS


def _no_retry_after_read_timeout(caught_exception: Exception | None, **_: object) -> bool | None:
    """Stops botocore from sending, and paying for, a request whose question has run out of time."""
    return False if isinstance(caught_exception, ReadTimeoutError) else None
