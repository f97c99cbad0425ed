"""Decides whether a question continues a Bedrock agent's session or starts a new one."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from uuid import uuid4

from agent_core.agent.run import AgentRun
from agent_core.common.digest import digest
from agent_core.common.durations import HOUR
from agent_core.store.base import Store
from agent_core.types.turn import Turn

_KEPT_SECONDS = 1.5 * HOUR  # the longest that Bedrock keeps an idle session


@asynccontextmanager
async def session_for(run: AgentRun, store: Store) -> AsyncIterator[str]:
    """Yields the session id for a question, and stores it for the thread's next turn.

    A session is reused only for the same audience and rules, directly after the turn that it answered. So a
    reset ends it, and so does an error, which may leave it waiting for a result. Nothing is lost, because
    the prompt recaps the thread.
    """
    if not run.context.question.thread:
        yield uuid4().hex
        return
    key, turns, session = f"agent-session:{run.context.question.thread}", run.context.turns, None
    if turns and all(part.trust == "generated" for part in turns[-1].parts):
        session = await store.get(key, _turn_digest(run, turns[:-1], turns[-1].question))
    session = session or uuid4().hex
    await store.remove(key)
    yield session
    await store.put(key, {_turn_digest(run, turns, run.context.question.text): session}, _KEPT_SECONDS)


def _turn_digest(run: AgentRun, before: Sequence[Turn], question: str) -> str:
    """Returns a digest of the audience, its rules and the position in the thread."""
    policy = run.context.view.policy
    return digest([policy.roles, policy.marks, [turn.at for turn in before[-1:]], question])
