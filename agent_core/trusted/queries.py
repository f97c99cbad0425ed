"""The data team's metrics and verified queries, as one audience may use them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from agent_core.common.errors import Refused
from agent_core.knowledge.view import KnowledgeView
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import MetricQuery
from agent_core.metrics.text_dates import TextDates
from agent_core.sql.gate import Gate
from agent_core.trusted.shortcut.metric_questions import MetricQuestions
from agent_core.trusted.shortcut.verified_questions import match_verified
from agent_core.trusted.verified.index import VerifiedQueryIndex, masked_column, nearest
from agent_core.trusted.verified.store import VerifiedQuery, VerifiedQueryStore
from agent_core.types.answer import Trust
from agent_core.types.question import Question
from agent_core.types.turn import Turn


class QuerySpec(BaseModel):
    """How a trusted query was made, for a follow-up to change."""

    metrics: MetricQuery | None = None
    verified_question: str = ""


@dataclass(frozen=True)
class TrustedQuery:
    """SQL that comes from a metric, a verified query or a reviewer's correction."""

    sql: str
    trust: Trust
    spec: QuerySpec
    step_text: str
    """For the trace."""
    note: str = ""
    fragile: bool = False
    """It can't be trusted if it finds nothing."""
    full_scan: bool = False
    """A reviewer has allowed it to scan every partition."""


class TrustedQueries:
    """Matches questions to the metrics and verified queries that one audience may use."""

    def __init__(self, view: KnowledgeView, verified_store: VerifiedQueryStore, gate: Gate) -> None:
        self.view = view
        self.metrics = MetricLayer(view)
        self.verified_index = VerifiedQueryIndex(verified_store, gate, view)
        self._gate = gate
        self._text_dates = TextDates(view, gate)
        self._questions = MetricQuestions(view, self.metrics)

    async def shortcut(self, question: Question, turns: Sequence[Turn]) -> TrustedQuery | None:
        """Returns the trusted query that answers the question without a model, if there is one."""
        if question.correction:
            try:
                await self._check(question.correction)
            except Refused:  # its message would name what the reviewer can read and this audience can't
                raise Refused("The corrected query reads data that isn't available here.") from None
            return TrustedQuery(question.correction, "verified", QuerySpec(), "Took a reviewer's correction")
        last = turns[-1] if turns else None
        if last and self._may_build_on(last, question.text):
            return None
        earlier = QuerySpec.model_validate_json(last.query_spec) if last and last.query_spec else QuerySpec()
        entries = await self.verified_index.entries(question.withheld_sql)
        templates = [entry.template for entry in entries if entry.template]
        if fit := await match_verified(
            question.text, question.today, earlier.verified_question, templates, self.view
        ):
            spec = QuerySpec(verified_question=fit.question)
            full_scan = any(entry.verified.full_scan for entry in entries if entry.template is fit.template)
            step_text = "Matched a verified query"
            return TrustedQuery(
                fit.sql, "verified", spec, step_text, fragile=fit.fragile, full_scan=full_scan
            )
        query = await self._questions.read(question.text, question.today, earlier.metrics)
        try:
            return await self.compile(query) if query else None
        except Refused:
            return None

    async def compile(self, query: MetricQuery) -> TrustedQuery:
        """Compiles a metric query to SQL. Raises `Refused` if this audience may not run it."""
        sql = await self.metrics.sql(query)
        await self._check(sql)
        if query.grain or query.start or query.end:
            for time in (time for name in query.metrics for time in self.metrics.metrics[name].times):
                await self._text_dates.check(time)
        note = "Those with no rows at all aren't ranked." if query.lowest and query.by else ""
        return TrustedQuery(
            sql,
            "metric",
            QuerySpec(metrics=query),
            f"Compiled the metric {' and '.join(query.metrics)}",
            note,
        )

    async def examples(self, question: Question) -> list[VerifiedQuery]:
        return nearest(question.text, await self.verified_index.entries(question.withheld_sql))

    async def suggestions(self) -> list[str]:
        """Returns example questions that need no model."""
        entries = await self.verified_index.entries()
        verified = [entry.verified.question for entry in entries if entry.quotable and entry.template]
        metrics = [f"{name} by month" for name, metric in self.metrics.metrics.items() if metric.dated]
        return [*metrics[:2], *verified[:3]]

    def _may_build_on(self, last: Turn, text: str) -> bool:
        """Whether the text may depend on the last turn in a way that only the agent can resolve."""
        if "previous" in text.lower():  # to today's period, or to the thread's?
            return True
        # Only the agent knows what its own question or query meant.
        return not last.query_spec and (
            last.status == "clarify" or (last.status == "answered" and self._questions.is_only_a_metric(text))
        )

    async def _check(self, sql: str) -> None:
        if masked := masked_column(await self._gate.check(sql, self.view.policy.roles)):
            raise Refused(masked)
