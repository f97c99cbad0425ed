"""How the Lambda's rows reach the bot: through the store, whole, and never by way of the agent."""

import time

from agent_core.backends.aws.action import ActionResult
from agent_core.store.base import Store

_KEPT_SECONDS = 600


class ResultMailbox:
    def __init__(self, store: Store, ticket: str) -> None:
        self._store = store
        self._key = f"receipts:{ticket}"

    async def leave(self, outcome: ActionResult) -> None:
        await self._store.put(self._key, {str(time.time_ns()): outcome.dump()}, _KEPT_SECONDS)

    async def collect(self) -> ActionResult | None:
        """The oldest, which is then gone."""
        if not (waiting := await self._store.read(self._key)):
            return None
        oldest = min(waiting)
        await self._store.remove(self._key, oldest)
        return ActionResult.load(waiting[oldest])
