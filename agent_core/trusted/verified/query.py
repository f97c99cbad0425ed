"""The record of a verified query."""

import time
from hashlib import sha256

from pydantic import Field

from agent_core.common.record import Record
from agent_core.language.tokens import to_phrase
from agent_core.trusted.verified.staleness import may_go_stale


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
