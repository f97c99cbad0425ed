"""The work on one question: what an agent may do, and the record of what it did."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from opentelemetry import trace

from agent_core.checks import check_query
from agent_core.checks.issue import CheckIssue
from agent_core.checks.sentence import unfounded_number
from agent_core.common.errors import FullScan, QueryFailed, Refused
from agent_core.common.text import clip, pluralize
from agent_core.knowledge.view import KnowledgeView
from agent_core.sql.gate import Executed, Gate
from agent_core.trusted.queries import TrustedQueries, TrustedQuery
from agent_core.types.answer import Listener, Progress, Status, Step, Trust, Usage
from agent_core.types.chart import ChartWish
from agent_core.types.question import Question
from agent_core.types.result import Result
from agent_core.types.turn import Turn

_ROWS_FOR_MODEL = 40
_CHARACTERS_FOR_MODEL = 8_000


@dataclass
class ProposedResult:
    """A query whose rows can be the answer."""

    executed: Executed
    trust: Trust = "generated"
    chart: ChartWish = "auto"
    recipe: str = ""
    warnings: list[str] = field(default_factory=list)
    """Doubts that remain, in words for the asker."""

    @classmethod
    def of(cls, trusted: TrustedQuery, executed: Executed, chart: ChartWish = "auto") -> "ProposedResult":
        return cls(
            executed,
            trusted.trust,
            chart,
            trusted.recipe.model_dump_json(),
            [trusted.note] if trusted.note else [],
        )


@dataclass(frozen=True)
class Reply:
    """An agent's last word. Rows never come from here."""

    status: Status
    text: str = ""
    """Left empty for an answer, a sentence is built from the rows."""


@dataclass
class AgentRun:
    question: Question
    trusted_queries: TrustedQueries
    turns: list[Turn]
    gate: Gate
    listener: Listener
    preview: Callable[["AgentRun"], None]
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    results: list[Result] = field(default_factory=list)
    proposal: ProposedResult | None = None
    """Set while the latest attempt at the answer stands."""
    wants_full_scan: bool = False
    restricted: bool = False
    challenged: set[str] = field(default_factory=set)
    """The kinds of doubt that the model has had its chance at."""
    pending_recipe: str = ""
    """Of a trusted query that awaits a period or a confirmation."""
    _sent_back: list[Result] = field(default_factory=list)

    @property
    def view(self) -> KnowledgeView:
        return self.trusted_queries.view

    def fork(self) -> "AgentRun":
        """For a separate try, which shows nothing and has a budget of its own."""
        return AgentRun(
            self.question, self.trusted_queries, self.turns, self.gate, lambda _: None, lambda _: None
        )

    def absorb(self, fork: "AgentRun") -> None:
        self.usage.add(fork.usage)
        self.steps += fork.steps
        self.results += fork.results
        self.restricted |= fork.restricted
        self.wants_full_scan |= fork.wants_full_scan

    async def execute(self, sql: str, *, full_scan: bool = False) -> Executed:
        """Run a query through the gate, as a step. Raises `Refused` or `QueryFailed`."""
        full_scan = full_scan or self.question.full_scan
        self.listener(Progress("Running a query"))
        started = time.monotonic()
        try:
            with trace.get_tracer("genbi").start_as_current_span(
                "query", record_exception=False, set_status_on_exception=False
            ):
                executed = await self.gate.run(sql, self.question.caller, full_scan=full_scan)
        except (Refused, QueryFailed) as error:
            self.note_failure(sql, error, time.monotonic() - started)
            raise
        self.note_result(executed)
        return executed

    def note_failure(self, sql: str, error: Refused | QueryFailed, seconds: float = 0) -> None:
        self.wants_full_scan |= isinstance(error, FullScan)
        outcome = "Query refused" if isinstance(error, Refused) else "Query failed"
        self.steps.append(Step(kind="query", text=outcome, sql=sql, error=str(error), seconds=seconds))

    def note_result(self, executed: Executed) -> None:
        result = executed.result
        self.results.append(result)
        self.restricted |= executed.query.restricted
        returned = f"Query returned {pluralize(len(result.rows), 'row')}"
        self.steps.append(Step(kind="query", text=returned, sql=executed.query.shown, seconds=result.seconds))

    async def propose(self, proposal: ProposedResult) -> str:
        """Take a result as the answer and show its table, unless a check sends it back. Returns text for the model."""
        issues = await self.check(proposal.executed)
        rows = result_for_model(proposal.executed.result)
        if fresh := {issue.kind for issue in issues} - self.challenged:
            self.challenged |= fresh
            self._sent_back.append(proposal.executed.result)
            advice = " ".join(issue.advice for issue in issues)
            return f"{rows}\nSent back: {advice} Correct it or, if it is right as it is, make the same call again."
        proposal.warnings += [issue.warning for issue in issues if issue.warning]
        self.proposal = proposal
        self.preview(self)
        return rows

    async def check(self, executed: Executed) -> list[CheckIssue]:
        issues = await check_query(executed, self.question.text, self.question.today, self.view)
        self.steps += [Step(kind="check", text=issue.advice) for issue in issues]
        return issues

    def objection_to(self, sentence: str) -> str | None:
        """What to tell a model whose closing words hold a number that no result bears out."""
        if not self.proposal:
            return None
        context = [
            self.question.text,
            str(self.question.today),
            *(step.sql for step in self.steps if not step.error),
        ]
        results = [each for each in self.results if not any(each is other for other in self._sent_back)]
        if not (number := unfounded_number(sentence, results, " ".join(context))):
            return None
        return f"{number} is neither in the result nor computed from it."

    def conclude(self, text: str) -> Reply:
        """What a model's closing words amount to."""
        if objection := self.objection_to(text):
            self.steps.append(Step(kind="check", text=f"Replaced the model's sentence: {objection}"))
            return Reply("answered")
        if self.proposal:
            return Reply("answered", text)
        if not text:
            return Reply("failed", "The model gave no answer. Ask again, perhaps in other words.")
        if text.endswith(("?", "？")):
            return Reply("clarify", text)
        earlier = [f"{turn.question} {turn.text} {turn.sql} {turn.first_rows}" for turn in self.turns]
        if unfounded_number(text, [], " ".join([self.question.text, str(self.question.today), *earlier])):
            return Reply(
                "failed", "I couldn't back an answer with a query, so I won't give a number. Try other words."
            )
        return Reply("declined", text)


class Agent(Protocol):
    async def prepare(self) -> None:
        """Load what is slow to load. It is outside the question's time budget, and quick once done."""

    async def solve(self, run: AgentRun) -> Reply:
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
    total = f"more than {len(result.rows):,} rows" if result.truncated else pluralize(len(result.rows), "row")
    if len(lines) < len(result.rows):
        total += f"; you see the first {len(lines)}, so claim nothing about the rest"
    return "\n".join([f"Columns: {json.dumps(result.columns, ensure_ascii=False)}", *lines, f"({total})"])
