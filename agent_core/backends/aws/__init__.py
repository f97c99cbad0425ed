"""Agents that AWS runs. Their SQL passes the gate too."""

from typing import TYPE_CHECKING

from agent_core.settings.models import CLASSIC, HARNESS

if TYPE_CHECKING:
    from agent_core.agent.run import Agent
    from agent_core.settings.root import Settings
    from agent_core.store.base import Store


def open_managed(settings: "Settings", store: "Store") -> "Agent":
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
