"""Agents that AWS runs. Their SQL passes the gate too."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_core.agent.inquiry import Agent
    from agent_core.settings import Settings
    from agent_core.store.base import Store

CLASSIC, HARNESS, RUNTIME = "bedrock-agent", "agentcore-harness", "agentcore"


def is_managed(model: str) -> bool:
    return model.partition(":")[0] in (CLASSIC, HARNESS, RUNTIME)


def open_managed(settings: "Settings", store: "Store") -> "Agent":
    """The agent that `settings.model` names. It connects at its first use."""
    kind, _, name = settings.model.partition(":")
    if kind == CLASSIC:
        from agent_core.managed.classic import ClassicAgent

        return ClassicAgent(name, settings, store)
    if kind == HARNESS:
        from agent_core.managed.harness import HarnessAgent

        return HarnessAgent(name, settings)
    from agent_core.managed.runtime import RuntimeAgent

    return RuntimeAgent(name, settings)
