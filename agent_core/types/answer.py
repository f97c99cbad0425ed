"""What goes into the core and what comes out: plain data that each surface renders."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import BaseModel

from agent_core.common.record import Record
from agent_core.common.text import pluralize
from agent_core.types.chart import ChartSpec
from agent_core.types.format import Format
from agent_core.types.result import Result

Status = Literal["answered", "clarify", "declined", "failed"]
Trust = Literal["verified", "metric", "generated"]

TRUST_LABELS: dict[Trust, str] = {
    "verified": "✅ Verified by the data team",
    "metric": "📐 From the data team's metrics",
    "generated": "🤖 Generated, not checked by a person",
}


class Step(BaseModel):
    kind: Literal["lookup", "reasoning", "query", "check"]
    text: str
    sql: str = ""
    error: str = ""
    seconds: float = 0


class Usage(BaseModel):
    model_calls: int = 0
    input_tokens: int = 0
    """Cached tokens included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    """None where the model's price isn't known."""

    def add(self, other: "Usage") -> None:
        for name, amount in other:
            if amount is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)


class Answer(Record):
    id: str
    question: str
    follows: list[str] = []
    """The thread's questions just before it."""
    today: date | None = None
    status: Status
    text: str
    sql: str | None = None
    """As the model or a reviewer wrote it, without the access rules."""
    source: str = ""
    tables: list[str] = []
    """Their catalog keys."""
    result: Result | None = None
    formats: list[Format] = []
    chart: ChartSpec | None = None
    trust: Trust | None = None
    counted: str = ""
    """The tables, filters and limit, read off the SQL."""
    notes: list[str] = []
    """What a reader must know before relying on the numbers."""
    wants_full_scan: bool = False
    rules: list[str] = []
    """`Policy.marks` of the audience that it was made for."""
    steps: list[Step] = []
    usage: Usage = Usage()
    seconds: float = 0

    @property
    def effort(self) -> str:
        usage = self.usage
        parts = [f"{self.seconds:.1f} s", pluralize(usage.model_calls, "model call")]
        if usage.model_calls:
            parts.append(
                f"{usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached), {usage.output_tokens:,} out"
            )
        return " · ".join([*parts, *([f"about ${usage.dollars:.3f}"] if usage.dollars else [])])


@dataclass(frozen=True)
class Progress:
    text: str


@dataclass(frozen=True)
class Preview:
    """The table, while the sentence is still being written."""

    answer: Answer


Listener = Callable[[Progress | Preview], None]
"""Called on the event loop, so it must not block."""
