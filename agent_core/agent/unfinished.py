"""What the agents do about a reply that the model didn't finish: discard it, and try once more."""

from agent_core.agent.inquiry import Inquiry
from agent_core.answer import Step
from agent_core.errors import Unavailable


class UnfinishedReply(Unavailable):
    """The model's reply was cut off at the token limit, or held a malformed tool call."""

    def __init__(self) -> None:
        super().__init__("The model couldn't finish its reply. Ask again, or try a narrower question.")


def note_retry(inquiry: Inquiry) -> None:
    inquiry.steps.append(
        Step(kind="check", text="The model's reply was cut off or malformed, so it was asked again")
    )
