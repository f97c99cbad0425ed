"""Opens the model or the agent that the settings name. Each loads its library at first use."""

from typing import TYPE_CHECKING

from agent_core.common.errors import ConfigError
from agent_core.settings.models import is_managed
from agent_core.settings.root import Settings

if TYPE_CHECKING:
    from agent_core.agent.models.base import ChatModel


def open_model(name: str, settings: Settings) -> "ChatModel | None":
    """None for `none`, and for an agent that AWS runs."""
    if is_managed(name):
        return None
    match name.partition(":")[::2]:
        case "none", "":
            return None
        case "bedrock", model if model:
            from agent_core.agent.models.bedrock import BedrockModel

            return BedrockModel(model, settings)
        case "openai", model if model:
            from agent_core.agent.models.openai import OpenAIModel

            return OpenAIModel(model)
        case "local", repository:
            from agent_core.backends.local.model import LocalModel

            return LocalModel(repository)
    raise ConfigError(
        f"`{name}` isn't a model. Use bedrock:ID, openai:NAME, local, local:REPO, none, or an agent from docs/aws.md."
    )
