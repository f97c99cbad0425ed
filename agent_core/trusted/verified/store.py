"""The verified queries: those in the knowledge folder, and those that reviewers have added."""

import time
from collections.abc import Awaitable, Callable
from hashlib import sha256

from pydantic import Field

from agent_core.common.record import Record
from agent_core.knowledge.team import TeamKnowledge
from agent_core.language.tokens import to_phrase
from agent_core.store.base import Store
from agent_core.trusted.verified.staleness import may_go_stale

_KEY = "verified"


class VerifiedQuery(Record):
    """A question, with SQL that the data team has confirmed answers it."""

    question: str
    sql: str
    reviewer: str = ""
    """Empty for one from the knowledge folder."""
    at: float = Field(default_factory=time.time)
    rules: list[str] = []
    """`Policy.marks` of the audience that the question came from."""
    full_scan: bool = False
    """The reviewer accepted that it scans every partition, so askers needn't confirm that."""

    @property
    def reusable(self) -> bool:
        """Whether its SQL may be run for later questions. If not, it is only an example for the model."""
        return not may_go_stale(self.question, self.sql)

    @property
    def caveat(self) -> str:
        """A warning to show its reviewer, or an empty string."""
        if not self.reusable:
            return "It is only an example for the model: its SQL has dates that its question doesn't."
        return "It scans every partition each time that it is asked." if self.full_scan else ""

    @property
    def id(self) -> str:
        return sha256(" ".join(to_phrase(self.question)).encode()).hexdigest()[:12]


class VerifiedQueryStore:
    """Stores reviewers' queries, and reads them together with the knowledge folder's."""

    def __init__(self, store: Store, team: Callable[[], Awaitable[TeamKnowledge]]) -> None:
        self._store = store
        self._team = team

    async def all(self) -> list[VerifiedQuery]:
        """Returns one query per question. A reviewer's replaces the folder's, as the later correction."""
        written = [
            VerifiedQuery(question=each.question, sql=each.sql, at=0)
            for each in (await self._team()).verified
        ]
        reviewed = sorted(
            map(VerifiedQuery.load, (await self._store.read(_KEY)).values()), key=lambda each: each.at
        )
        return list({each.id: each for each in (*written, *reviewed)}.values())

    async def add(self, verified: VerifiedQuery) -> None:
        await self._store.put(_KEY, {verified.id: verified.dump()})

    async def remove(self, id: str) -> bool:
        """Removes a reviewer's query. Returns False if no reviewer added one with this id."""
        known = await self._store.get(_KEY, id) is not None
        await self._store.remove(_KEY, id)
        return known
