"""Opens the model or the agent that the settings name. Each loads its library at first use."""

from typing import TYPE_CHECKING

from agent_core.common.errors import ConfigError
from agent_core.settings.models import CLASSIC, HARNESS, is_managed
from agent_core.settings.root import Settings
from agent_core.store.base import Store

if TYPE_CHECKING:
    from agent_core.agent.models.base import ChatModel
    from agent_core.agent.run import Agent


def open_model(name: str, settings: Settings) -> "ChatModel | None":
    """Returns the model of that name. It is None for `none`, and for an agent that AWS runs."""
    if is_managed(name):
        return None
    provider, _, model_name = name.partition(":")
    match provider, model_name:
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


def open_agent(model: "ChatModel | None", settings: Settings, store: Store) -> "Agent | None":
    """Returns the agent that drives `model`, or the one that AWS runs. It is None if there is neither."""
    if is_managed(settings.model):
        return _open_managed(settings, store)
    if not model:
        return None
    if not model.calls_tools:
        from agent_core.backends.local.agent import SmallAgent
        from agent_core.backends.local.model import LocalModel

        assert isinstance(model, LocalModel)
        return SmallAgent(model)
    from agent_core.agent.loop import ToolAgent
    from agent_core.agent.voting import VotingAgent

    agent = ToolAgent(model, settings.limits)
    if settings.candidates > 1:
        return VotingAgent(agent, settings.candidates, settings.limits.question_seconds)
    return agent


def _open_managed(settings: Settings, store: Store) -> "Agent":
    """Returns the AWS-run agent that `settings.model` names. It connects on first use."""
    kind, _, name = settings.model.partition(":")
    if kind == CLASSIC:
        from agent_core.backends.aws.classic import ClassicAgent

        return ClassicAgent(name, settings, store)
    if kind == HARNESS:
        from agent_core.backends.aws.harness import HarnessAgent

        return HarnessAgent(name, settings)
    from agent_core.backends.aws.runtime import RuntimeAgent

    return RuntimeAgent(name, settings)
