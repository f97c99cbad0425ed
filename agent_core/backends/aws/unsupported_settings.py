"""Settings that a managed agent can't honour."""

from agent_core.common.errors import ConfigError
from agent_core.settings.bedrock import BedrockSettings
from agent_core.settings.root import Settings


def refuse_unsupported_settings(settings: Settings) -> None:
    """Raises `ConfigError` for settings, such as a guardrail, that would be silently ignored."""
    if settings.bedrock != BedrockSettings() or settings.candidates > 1:
        raise ConfigError(
            "`bedrock` and `candidates` don't apply to an agent that AWS runs. "
            "Remove them, and set any guardrail or inference profile on the agent itself."
        )
