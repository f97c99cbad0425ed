"""What the bot and genbi's agent on AgentCore Runtime say to each other."""

from typing import Self

from pydantic import BaseModel

from agent_core.agent.run import AgentRun, ProposedResult, Reply
from agent_core.common.record import Record
from agent_core.sql.gate import Executed
from agent_core.types.answer import Step, Trust, Usage
from agent_core.types.chart import ChartWish
from agent_core.types.question import Question
from agent_core.types.result import Result
from agent_core.types.turn import Turn


class RuntimeRequest(Record):
    question: Question
    turns: list[Turn]
    rules: list[str]
    """The bot's `Policy.marks`, which the runtime's must equal."""
    warehouses: str
    """Likewise, its `warehouses_digest`."""


class RemoteResult(BaseModel):
    sql: str
    result: Result
    trust: Trust
    chart: ChartWish
    recipe: str
    warnings: list[str]


class RunSnapshot(BaseModel):
    """An inquiry's record so far."""

    steps: list[Step]
    usage: Usage
    results: list[Result]
    """Without their rows: only their cost is still needed."""
    found: RemoteResult | None
    restricted: bool
    wants_full_scan: bool

    @classmethod
    def of(cls, run: AgentRun) -> Self:
        proposal = run.proposal
        return cls(
            steps=run.steps,
            usage=run.usage.model_copy(),
            results=[result.model_copy(update={"rows": []}) for result in run.results],
            found=RemoteResult(
                sql=proposal.executed.query.written, result=proposal.executed.result, **vars(proposal)
            )
            if proposal
            else None,
            restricted=run.restricted,
            wants_full_scan=run.wants_full_scan,
        )

    async def copy_to(self, run: AgentRun) -> None:
        run.steps, run.usage, run.results = self.steps, self.usage, self.results
        run.restricted, run.wants_full_scan = self.restricted, self.wants_full_scan
        run.proposal = None
        if found := self.found:
            executed = Executed(await run.gate.check(found.sql, run.question.roles), found.result)
            run.proposal = ProposedResult(executed, found.trust, found.chart, found.recipe, found.warnings)


class RuntimeEvent(Record):
    """One server-sent event. The last has a reply or a failure; an empty one is a heartbeat."""

    progress: str = ""
    work: RunSnapshot | None = None
    reply: Reply | None = None
    failure: str = ""
