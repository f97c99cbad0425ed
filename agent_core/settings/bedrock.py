"""The `bedrock` settings. docs/aws.md explains each."""

from pydantic import ConfigDict, Field

from agent_core.common.section import Section


class Guardrail(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1)
    version: str = Field(pattern=r"^([1-9][0-9]{0,7}|DRAFT)$")


class BedrockSettings(Section):
    guardrail: Guardrail | None = None
    inference_profile: str = Field(default="", pattern="^(arn:.+)?$")
    """An application inference profile. `model` still names the model behind it, whose features it hides."""
