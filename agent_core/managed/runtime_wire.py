"""What the bot and genbi's agent on AgentCore Runtime say to each other."""

from typing import Self

from pydantic import BaseModel

from agent_core.agent.inquiry import Finding, Inquiry, Reply
from agent_core.answer import Question, Step, Trust, Usage
from agent_core.present.chart_spec import ChartWish
from agent_core.result import Result
from agent_core.sql.gate import Executed
from agent_core.store.record import Record
from agent_core.store.threads import Turn


class Assignment(Record):
    question: Question
    turns: list[Turn]
    rules: list[str]
    """The bot's `Policy.marks`, which the runtime's must equal."""
    warehouses: str
    """Likewise, its `warehouses_digest`."""


class Found(BaseModel):
    sql: str
    result: Result
    trust: Trust
    chart: ChartWish
    recipe: str
    warnings: list[str]


class Work(BaseModel):
    """An inquiry's record so far."""

    steps: list[Step]
    usage: Usage
    results: list[Result]
    """Without their rows: only their cost is still needed."""
    found: Found | None
    restricted: bool
    wants_full_scan: bool

    @classmethod
    def of(cls, inquiry: Inquiry) -> Self:
        finding = inquiry.finding
        return cls(
            steps=inquiry.steps,
            usage=inquiry.usage.model_copy(),
            results=[result.model_copy(update={"rows": []}) for result in inquiry.results],
            found=Found(sql=finding.executed.query.written, result=finding.executed.result, **vars(finding))
            if finding
            else None,
            restricted=inquiry.restricted,
            wants_full_scan=inquiry.wants_full_scan,
        )

    async def copy_to(self, inquiry: Inquiry) -> None:
        inquiry.steps, inquiry.usage, inquiry.results = self.steps, self.usage, self.results
        inquiry.restricted, inquiry.wants_full_scan = self.restricted, self.wants_full_scan
        inquiry.finding = None
        if found := self.found:
            executed = Executed(await inquiry.gate.check(found.sql, inquiry.question.roles), found.result)
            inquiry.finding = Finding(executed, found.trust, found.chart, found.recipe, found.warnings)


class Update(Record):
    """One server-sent event. The last has a reply or a failure; an empty one is a heartbeat."""

    progress: str = ""
    work: Work | None = None
    reply: Reply | None = None
    failure: str = ""
