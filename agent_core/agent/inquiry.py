"""The work on one question: what an agent may do, and the record of what it did."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from agent_core.answer import Listener, Progress, Question, Status, Step, Trust, Usage
from agent_core.errors import FullScan, QueryFailed, Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.present.chart_spec import ChartWish
from agent_core.result import Result
from agent_core.sql.gate import Executed, Gate
from agent_core.store.threads import Turn
from agent_core.text import clip, counted

_ROWS_FOR_MODEL = 40
_CHARACTERS_FOR_MODEL = 8_000


@dataclass
class Finding:
    """A query whose rows can be the answer."""

    executed: Executed
    trust: Trust = "generated"
    chart: ChartWish = "auto"
    recipe: str = ""
    doubts: list[str] = field(default_factory=list)
    """What the self-checks found, in words for the asker."""


@dataclass(frozen=True)
class Reply:
    """An agent's last word. Rows never come from here."""

    status: Status
    text: str = ""
    """Left empty for an answer, a sentence is built from the rows."""


@dataclass
class Inquiry:
    question: Question
    view: KnowledgeView
    turns: list[Turn]
    gate: Gate
    listener: Listener
    preview: Callable[["Inquiry"], None]
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    results: list[Result] = field(default_factory=list)
    finding: Finding | None = None
    """Set while the latest attempt at the answer stands."""
    wants_full_scan: bool = False
    restricted: bool = False

    async def execute(self, sql: str) -> Executed:
        """Run a query through the gate, as a step. Raises `Refused` or `QueryFailed`."""
        self.listener(Progress("Running a query"))
        started = time.monotonic()
        try:
            executed = await self.gate.run(sql, self.question.caller, full_scan=self.question.full_scan)
        except (Refused, QueryFailed) as error:
            self.wants_full_scan |= isinstance(error, FullScan)
            outcome = "Query refused" if isinstance(error, Refused) else "Query failed"
            self.steps.append(
                Step(
                    kind="query", text=outcome, sql=sql, error=str(error), seconds=time.monotonic() - started
                )
            )
            raise
        result = executed.result
        self.results.append(result)
        self.restricted |= executed.query.restricted
        returned = f"Query returned {counted(len(result.rows), 'row')}"
        self.steps.append(Step(kind="query", text=returned, sql=executed.query.shown, seconds=result.seconds))
        return executed

    async def propose(self, finding: Finding) -> str:
        """Take a result as the answer, and show its table. Returns what the model should read."""
        self.finding = finding
        self.preview(self)
        return result_for_model(finding.executed.result)

    def conclude(self, text: str) -> Reply:
        """What a model's closing words amount to."""
        if self.finding:
            return Reply("answered", text)
        if not text:
            return Reply("failed", "The model gave no answer. Ask again, perhaps in other words.")
        return Reply("clarify" if text.endswith(("?", "？")) else "declined", text)


class Agent(Protocol):
    async def prepare(self) -> None:
        """Load what is slow to load. It is outside the question's time budget, and quick once done."""

    async def solve(self, inquiry: Inquiry) -> Reply:
        """Work the question out. An `answered` reply needs `inquiry.finding`."""


def result_for_model(result: Result) -> str:
    """As many rows as a prompt can afford, and a plain word on what is left out."""
    lines, size = [], 0
    for row in result.model_copy(update={"rows": result.rows[:_ROWS_FOR_MODEL]}).plain_rows():
        line = json.dumps(
            [clip(cell, 200) if isinstance(cell, str) else cell for cell in row], ensure_ascii=False
        )
        size += len(line)
        if size > _CHARACTERS_FOR_MODEL:
            break
        lines.append(line)
    total = f"more than {len(result.rows):,} rows" if result.truncated else counted(len(result.rows), "row")
    if len(lines) < len(result.rows):
        total += f"; you see the first {len(lines)}, so claim nothing about the rest"
    return "\n".join([f"Columns: {json.dumps(result.columns, ensure_ascii=False)}", *lines, f"({total})"])
