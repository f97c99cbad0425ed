"""Passes the Lambda's full results to the bot through the store, never through the agent."""

import time

from agent_core.backends.aws.action import ActionResult
from agent_core.store.base import Store

_KEPT_SECONDS = 600


class ResultMailbox:
    """A short-lived queue of one question's action results."""

    def __init__(self, store: Store, mailbox_id: str) -> None:
        self._store = store
        self._key = f"receipts:{mailbox_id}"

    async def leave(self, outcome: ActionResult) -> None:
        await self._store.put(self._key, {str(time.time_ns()): outcome.dump()}, _KEPT_SECONDS)

    async def collect(self) -> ActionResult | None:
        """Removes and returns the oldest result, if there is one."""
        if not (waiting := await self._store.read(self._key)):
            return None
        oldest = min(waiting)
        await self._store.remove(self._key, oldest)
        return ActionResult.load(waiting[oldest])
