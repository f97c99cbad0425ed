"""What every agent with tools is held to, whoever runs its loop."""

from agent_core.agent.run import AgentRun
from agent_core.common.errors import GenbiError
from agent_core.settings.limits import Limits
from agent_core.types.answer import Step


class OverBudget(GenbiError):
    def __init__(self) -> None:
        super().__init__(
            "I couldn't work this out within my budget. Try a narrower question, or split it up."
        )


def check_budget(run: AgentRun, limits: Limits) -> None:
    """Call before each call to the model."""
    usage = run.usage
    tokens = usage.input_tokens + usage.output_tokens
    if usage.model_calls >= limits.model_calls or tokens >= limits.question_tokens:
        raise OverBudget


def challenge(run: AgentRun, sentence: str) -> str | None:
    """What to send back, once, when the closing words hold a number that no result bears out."""
    if "sentence" in run.challenged or not (objection := run.objection_to(sentence)):
        return None
    run.challenged.add("sentence")
    run.steps.append(Step(kind="check", text=objection))
    return f"Sent back: {objection} Write the answer again, with the result's own numbers."
