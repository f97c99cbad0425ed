"""The tools that run a query, as a part of the answer or as a step towards it."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property

from pydantic import Field

from agent_core.agent.parts import MOST_PARTS, propose
from agent_core.agent.result_text import result_for_model
from agent_core.agent.run import AgentRun
from agent_core.agent.state import PartSlot, ProposedResult
from agent_core.agent.tools.base import Line, Tool
from agent_core.common.errors import Refused
from agent_core.common.text import clip
from agent_core.metrics.query import MetricQuery
from agent_core.types.chart import ChartWish

_LONGEST_TITLE = 80
_LONGEST_READING = 300


class Query(Tool):
    """What the query tools share: whether the result is a part of the answer, and how to show it."""

    final: bool = Field(
        default=True, description="False for a step on the way: you see its rows, and the asker doesn't."
    )
    look: bool = Field(default=False, description="True to see the rows and word the reply yourself.")
    title: Line = Field(default="", description="What the result shows, in a few words. No findings.")
    reading: Line = Field(
        default="",
        description="Only if you chose a meaning that the team hasn't defined, one sentence such as "
        "“Active means rented in the last 90 days.”",
    )
    chart: ChartWish = Field(
        default="auto", description="Leave as auto unless the asker wants a certain chart."
    )
    chart_columns: list[str] = Field(default=[], description="The columns to draw, if not all of them.")

    @cached_property
    def slot(self) -> PartSlot:
        """Its place in the answer, if it is final."""
        request = self.model_dump_json(exclude=set(Query.model_fields))
        return PartSlot(clip(self.title, _LONGEST_TITLE), request)

    @abstractmethod
    async def execute(self, run: AgentRun) -> ProposedResult:
        """Runs the query. Raises `Refused` or `QueryFailed`."""

    async def run(self, run: AgentRun) -> str:
        if self.slot in run.state.slots[MOST_PARTS:]:
            raise Refused(f"An answer has at most {MOST_PARTS} parts, so this one is left out.")
        proposal = await self.execute(run)
        if self.final:
            verdict = await propose(run, self.slot, self._as_asked(proposal))
        else:
            verdict = await run.check_step(proposal.executed)
        return f"{result_for_model(proposal.executed.result)}\n{verdict}".rstrip()

    def _as_asked(self, proposal: ProposedResult) -> ProposedResult:
        return replace(
            proposal,
            title=self.slot.title,
            reading=clip(self.reading, _LONGEST_READING),
            look=self.look,
            chart=self.chart,
            chart_columns=self.chart_columns or proposal.chart_columns,
        )


class RunSql(Query):
    """Run one read-only SELECT."""

    name = "run_sql"
    sql: str

    async def execute(self, run: AgentRun) -> ProposedResult:
        return ProposedResult(await run.execute(self.sql))


class QueryMetrics(Query, MetricQuery):
    """Query the team's metrics. Use this rather than run_sql whenever they can express the question."""

    name = "query_metrics"

    @classmethod
    def is_offered(cls, run: AgentRun) -> bool:
        return bool(run.context.trusted_queries.metrics.metrics)

    async def execute(self, run: AgentRun) -> ProposedResult:
        query, today = MetricQuery(**self.model_dump()), run.context.question.today
        return await run.execute_trusted(await run.context.trusted_queries.compile(query, today))


class MalformedQuery(Query):
    """Stands for a query whose arguments are invalid, so that its part counts as missing."""

    problem: str

    async def execute(self, run: AgentRun) -> ProposedResult:
        raise Refused(self.problem)
