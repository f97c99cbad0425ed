"""Which of a Bedrock agent's sessions a question may carry on."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from uuid import uuid4

from agent_core.agent.inquiry import Inquiry
from agent_core.knowledge.digest import digest
from agent_core.store.base import HOUR, Store
from agent_core.store.threads import Turn

_KEPT_SECONDS = 1.5 * HOUR  # the longest that Bedrock keeps an idle session


@asynccontextmanager
async def session_for(inquiry: Inquiry, store: Store) -> AsyncIterator[str]:
    """A session goes on only for the same audience and rules, straight after the turn that it gave.

    So a reset ends it, and so does an error, which may leave it waiting for a result. Nothing is lost by
    that: the briefing recaps the thread.
    """
    if not inquiry.question.thread:
        yield uuid4().hex
        return
    key, turns, session = f"agent-session:{inquiry.question.thread}", inquiry.turns, None
    if turns and turns[-1].trust in (None, "generated"):
        session = await store.get(key, _place(inquiry, turns[:-1], turns[-1].question))
    session = session or uuid4().hex
    await store.remove(key)
    yield session
    await store.put(key, {_place(inquiry, turns, inquiry.question.text): session}, _KEPT_SECONDS)


def _place(inquiry: Inquiry, before: Sequence[Turn], question: str) -> str:
    policy = inquiry.view.policy
    return digest([policy.roles, policy.marks, [turn.at for turn in before[-1:]], question])
