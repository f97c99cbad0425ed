"""The `bedrock` settings. docs/aws.md explains each."""

from pydantic import ConfigDict, Field

from agent_core.common.section import Section


class Guardrail(Section):
    """The Bedrock guardrail to apply to model calls."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1)
    version: str = Field(pattern=r"^([1-9][0-9]{0,7}|DRAFT)$")


class BedrockSettings(Section):
    """Options for models on Amazon Bedrock."""

    guardrail: Guardrail | None = None
    inference_profile: str = Field(default="", pattern="^(arn:.+)?$")
    """An application inference profile. Its ARN doesn't identify the model, so `model` must still name it."""
