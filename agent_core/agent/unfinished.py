"""What the agents do about a reply that the model didn't finish: discard it, and try once more."""

from agent_core.agent.run import AgentRun
from agent_core.common.errors import Unavailable
from agent_core.types.answer import Step


class UnfinishedReply(Unavailable):
    """The model's reply was cut off at the token limit, or held a malformed tool call."""

    def __init__(self) -> None:
        super().__init__("The model couldn't finish its reply. Ask again, or try a narrower question.")


def note_retry(run: AgentRun) -> None:
    run.state.steps.append(
        Step(kind="check", text="The model's reply was cut off or malformed, so it was asked again")
    )
