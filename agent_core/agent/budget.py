"""Limits the model calls and tokens of one question, whichever agent runs it."""

from agent_core.agent.run import AgentRun
from agent_core.common.errors import GenbiError
from agent_core.settings.limits import Limits


class OverBudget(GenbiError):
    """The question has used up its model calls or tokens."""

    def __init__(self) -> None:
        super().__init__(
            "I couldn't work this out within my budget. Try a narrower question, or split it up."
        )


def check_budget(run: AgentRun, limits: Limits) -> None:
    """Raises `OverBudget` if the question may make no more model calls."""
    usage = run.state.usage
    tokens = usage.input_tokens + usage.output_tokens
    if usage.model_calls >= limits.model_calls or tokens >= limits.question_tokens:
        raise OverBudget
