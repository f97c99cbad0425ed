"""The messages between the bot and genbi's agent on AgentCore Runtime."""

from typing import Self

from pydantic import BaseModel

from agent_core.agent.run import AgentRun, Reply
from agent_core.agent.state import PartSlot, ProposedResult, QueryRecord, RunState
from agent_core.common.record import Record
from agent_core.language.periods import Period
from agent_core.sql.gate import Executed
from agent_core.types.answer import Step, Trust, Usage
from agent_core.types.chart import ChartWish
from agent_core.types.question import Question
from agent_core.types.result import Result
from agent_core.types.turn import Turn


class RuntimeRequest(Record):
    """A question and its thread, as the bot sends them to the runtime."""

    format: int = 2
    question: Question
    turns: list[Turn]
    rules: list[str]
    """The bot's `Policy.marks`, which the runtime's must equal."""
    warehouses: str
    """Likewise, its `deployment_digest`."""


class RemoteResult(BaseModel):
    """A `ProposedResult` as JSON. The bot passes its SQL through its own gate again."""

    sql: str
    result: Result
    trust: Trust
    chart: ChartWish
    query_spec: str
    warnings: list[str]
    title: str
    reading: str
    question: str
    chart_columns: list[str]
    is_sent_back: bool
    period: Period | None
    cut_by_limit: bool
    total_rows: int | None

    @classmethod
    def of(cls, proposal: ProposedResult, state: RunState) -> Self:
        executed = proposal.executed
        record = next(each for each in state.queries if each.executed is executed)
        return cls(sql=executed.query.written, result=executed.result, **vars(record) | vars(proposal))

    async def restore(self, run: AgentRun) -> ProposedResult:
        """Returns the proposal, and records its query in the run."""
        executed = Executed(await run.context.gate.check(self.sql, run.context.question.roles), self.result)
        run.state.queries.append(
            QueryRecord(executed, run.formats(executed), [], self.cut_by_limit, self.total_rows)
        )
        shared = {name: value for name, value in self if name in ProposedResult.__dataclass_fields__}
        return ProposedResult(executed, **shared)


class RunSnapshot(BaseModel):
    """A `RunState` as JSON."""

    steps: list[Step]
    usage: Usage
    results: list[Result]
    """Without their rows: only their cost is still needed."""
    slots: list[tuple[str, RemoteResult | None]]
    """Each part's title and result."""
    restricted: bool
    wants_full_scan: bool

    @classmethod
    def of(cls, state: RunState) -> Self:
        return cls(
            steps=state.steps,
            usage=state.usage.model_copy(),
            results=[result.model_copy(update={"rows": []}) for result in state.results],
            slots=[
                (slot.title, RemoteResult.of(slot.proposal, state) if slot.proposal else None)
                for slot in state.slots
            ],
            restricted=state.restricted,
            wants_full_scan=state.wants_full_scan,
        )

    async def copy_to(self, run: AgentRun) -> None:
        """Replaces the run's state with this snapshot, checking each proposed query at the local gate."""
        state = run.state
        state.steps, state.usage, state.results = self.steps, self.usage, self.results
        state.restricted, state.wants_full_scan = self.restricted, self.wants_full_scan
        state.slots, state.queries = [], []
        for title, result in self.slots:
            state.slots.append(PartSlot(title, proposal=await result.restore(run) if result else None))


class RuntimeEvent(Record):
    """One server-sent event. The last has a reply or a failure; an empty one is a heartbeat."""

    format: int = 3
    progress: str = ""
    work: RunSnapshot | None = None
    reply: Reply | None = None
    failure: str = ""
