"""The messages between the bot and genbi's agent on AgentCore Runtime."""

from typing import Self

from pydantic import BaseModel

from agent_core.agent.run import AgentRun, ProposedResult, Reply, RunState
from agent_core.common.record import Record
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


class RunSnapshot(BaseModel):
    """A `RunState` as JSON."""

    steps: list[Step]
    usage: Usage
    results: list[Result]
    """Without their rows: only their cost is still needed."""
    proposals: list[RemoteResult]
    restricted: bool
    wants_full_scan: bool

    @classmethod
    def of(cls, state: RunState) -> Self:
        return cls(
            steps=state.steps,
            usage=state.usage.model_copy(),
            results=[result.model_copy(update={"rows": []}) for result in state.results],
            proposals=[
                RemoteResult(sql=each.executed.query.written, result=each.executed.result, **vars(each))
                for each in state.proposals
            ],
            restricted=state.restricted,
            wants_full_scan=state.wants_full_scan,
        )

    async def copy_to(self, run: AgentRun) -> None:
        """Replaces the run's state with this snapshot, checking each proposed query at the local gate."""
        state = run.state
        state.steps, state.usage, state.results = self.steps, self.usage, self.results
        state.restricted, state.wants_full_scan = self.restricted, self.wants_full_scan
        state.proposals = []
        for each in self.proposals:
            query = await run.context.gate.check(each.sql, run.context.question.roles)
            executed = Executed(query, each.result)
            state.proposals.append(
                ProposedResult(executed, each.trust, each.chart, each.query_spec, each.warnings, each.title)
            )


class RuntimeEvent(Record):
    """One server-sent event. The last has a reply or a failure; an empty one is a heartbeat."""

    format: int = 2
    progress: str = ""
    work: RunSnapshot | None = None
    reply: Reply | None = None
    failure: str = ""
