"""What every agent with tools is held to, whoever runs its loop."""

from agent_core.agent.inquiry import Inquiry
from agent_core.answer import Step
from agent_core.errors import GenbiError
from agent_core.settings import Limits


class OverBudget(GenbiError):
    def __init__(self) -> None:
        super().__init__(
            "I couldn't work this out within my budget. Try a narrower question, or split it up."
        )


def check_budget(inquiry: Inquiry, limits: Limits) -> None:
    """Call before each call to the model."""
    usage = inquiry.usage
    tokens = usage.input_tokens + usage.output_tokens
    if usage.model_calls >= limits.model_calls or tokens >= limits.question_tokens:
        raise OverBudget


def challenge(inquiry: Inquiry, sentence: str) -> str | None:
    """What to send back, once, when the closing words hold a number that no result bears out."""
    if "sentence" in inquiry.challenged or not (objection := inquiry.objection_to(sentence)):
        return None
    inquiry.challenged.add("sentence")
    inquiry.steps.append(Step(kind="check", text=objection))
    return f"Sent back: {objection} Write the answer again, with the result's own numbers."
