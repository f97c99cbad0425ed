"""What a model may call. Each tool is its arguments, its description and what it does."""

from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel, Field, ValidationError
from pydantic.json_schema import SkipJsonSchema

from agent_core.agent.conclusion import challenge, vetted
from agent_core.agent.result_text import result_for_model
from agent_core.agent.run import AgentRun, ProposedResult, Reply
from agent_core.common.errors import QueryFailed, Refused
from agent_core.common.yaml_file import describe_errors
from agent_core.metrics.query import MetricQuery
from agent_core.sql.gate import Executed
from agent_core.types.answer import Progress, Step
from agent_core.types.chart import ChartWish

_TABLES_FOUND = 8
_VALUES_FOUND = 20


class Tool(BaseModel):
    name: ClassVar[str]

    @abstractmethod
    async def run(self, run: AgentRun) -> str | Reply:
        """Returns text for the model, or a reply that ends the question."""


class RunSql(Tool):
    """Run one read-only SELECT and see its rows."""

    name = "run_sql"
    sql: str
    final: bool = Field(True, description="False for a look at the data or a step on the way to the answer.")
    look: SkipJsonSchema[bool] = False
    """Asks to see the rows before replying. The model always does, so it isn't offered."""
    chart: ChartWish = Field("auto", description="Leave as auto unless the asker wants a certain chart.")

    async def run(self, run: AgentRun) -> str:
        if self.final:
            run.state.proposals = []
            return await _propose(run, ProposedResult(await run.execute(self.sql), chart=self.chart))
        executed = await run.execute(self.sql)
        return _with_verdict(executed, await run.check_step(executed))


class QueryMetrics(Tool, MetricQuery):
    """Query the team's metrics. Use this rather than run_sql whenever they can express the question."""

    name = "query_metrics"
    chart: ChartWish = Field("auto", description="Leave as auto unless the asker wants a certain chart.")

    async def run(self, run: AgentRun) -> str:
        run.state.proposals = []
        trusted = await run.context.trusted_queries.compile(MetricQuery(**self.model_dump()))
        run.state.steps.append(Step(kind="lookup", text=trusted.step_text))
        return await _propose(run, ProposedResult.of(trusted, await run.execute(trusted.sql), self.chart))


class FindValues(Tool):
    """Find how a name, place or category is spelt in the data, and which column holds it."""

    name = "find_values"
    words: str

    async def run(self, run: AgentRun) -> str:
        name = run.context.view.catalog.short_name
        matches = (await run.context.view.find_values(self.words))[:_VALUES_FOUND]
        found = "; ".join(f"{name(match.table)}.{match.column} = {match.value!r}" for match in matches)
        run.state.steps.append(Step(kind="lookup", text=f"Looked up “{self.words}”: {found or 'nothing'}"))
        return found or "No indexed value matches. Columns of people's names and long lists aren't indexed."


class SearchTables(Tool):
    """Find tables that aren't shown, or all the columns of one that is shown in part."""

    name = "search_tables"
    words: str = Field(description="What the tables hold, or a table's name. English words work best.")

    async def run(self, run: AgentRun) -> str:
        run.context.listener(Progress("Looking for tables"))
        tables = await run.context.view.search(self.words, _TABLES_FOUND)
        names = ", ".join(map(run.context.view.catalog.short_name, tables)) or "nothing"
        run.state.steps.append(Step(kind="lookup", text=f"Searched the tables for “{self.words}”: {names}"))
        return await run.context.view.describe(tables, self.words) or "No table matches."


class AskUser(Tool):
    """Ask the person one short question, in their language, when theirs has no usual reading."""

    name = "ask_user"
    question: str = Field(min_length=1)

    async def run(self, run: AgentRun) -> str | Reply:
        return challenge(run, self.question, "clarify") or vetted(run, Reply("clarify", self.question))


class Decline(Tool):
    """Say, in the person's language, why the data can't answer this and what it can tell instead."""

    name = "decline"
    reason: str = Field(min_length=1)

    async def run(self, run: AgentRun) -> str | Reply:
        return challenge(run, self.reason, "declined") or vetted(run, Reply("declined", self.reason))


async def _propose(run: AgentRun, proposal: ProposedResult) -> str:
    return _with_verdict(proposal.executed, await run.propose(proposal))


def _with_verdict(executed: Executed, verdict: str) -> str:
    return f"{result_for_model(executed.result)}\n{verdict}".rstrip()


TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (RunSql, QueryMetrics, FindValues, SearchTables, AskUser, Decline)
}


def tools_for(run: AgentRun) -> list[type[Tool]]:
    return [
        tool
        for tool in TOOLS.values()
        if tool is not QueryMetrics or run.context.trusted_queries.metrics.metrics
    ]


async def call_tool(name: str, arguments: str | dict[str, Any] | None, run: AgentRun) -> str | Reply:
    """Validates the arguments and runs the tool. A model's mistake is returned as text for it to fix."""
    if name not in TOOLS:
        return f"Error: there is no tool `{name}`. Use one of: {', '.join(TOOLS)}."
    try:
        kind = TOOLS[name]
        tool = (
            kind.model_validate_json(arguments)
            if isinstance(arguments, str)
            else kind.model_validate(arguments or {})
        )
    except ValidationError as error:
        return f"Error in the arguments: {describe_errors(error)}"
    try:
        return await tool.run(run)
    except (Refused, QueryFailed) as error:
        return f"Error: {error}"
