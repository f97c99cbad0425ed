"""Suggests follow-ups that are known to work."""

from agent_core.agent.run import AgentRun
from agent_core.types.answer import Answer


async def add_next_questions(answer: Answer, run: AgentRun) -> None:
    """Changes the answer in place."""
