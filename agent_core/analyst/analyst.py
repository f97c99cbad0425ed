"""Answers a question: from a trusted query if one fits, and otherwise through the agent."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from agent_core.agent.changes import explain_metric
from agent_core.agent.parts import missing_part_notes
from agent_core.agent.run import Agent, AgentRun, Reply, RunContext
from agent_core.analyst.charting import add_charts
from agent_core.analyst.compose import compose
from agent_core.analyst.coverage import measure_coverage
from agent_core.analyst.definitions import define
from agent_core.analyst.file_notes import add_file_notes
from agent_core.analyst.next_questions import add_next_questions
from agent_core.analyst.no_model import explain_decline
from agent_core.analyst.wording import add_text
from agent_core.common.errors import FullScan, GenbiError, QueryFailed, Refused, StateUnavailable
from agent_core.common.text import clip, pluralize
from agent_core.history.threads import Threads
from agent_core.history.usage import UsageLog
from agent_core.knowledge.service import KnowledgeService
from agent_core.metrics.compared_periods import NothingToCompare
from agent_core.settings.models import is_embedded
from agent_core.settings.root import Settings
from agent_core.sql.gate import Gate
from agent_core.store.audit import AuditLog, AuditRecord
from agent_core.trusted.queries import TrustedQueries
from agent_core.trusted.verified.store import VerifiedQueryStore
from agent_core.trusted.warnings import shortcut_issues
from agent_core.types.answer import Answer, Listener, Preview
from agent_core.types.question import Question
from agent_core.types.turn import Turn

_NAMES_LISTED = 12


@dataclass
class Analyst:
    """Turns a `Question` into an `Answer`, and records the turn, the usage and the audit entry."""

    gate: Gate
    knowledge: KnowledgeService
    verified_store: VerifiedQueryStore
    threads: Threads
    usage: UsageLog
    audit: AuditLog
    agent: Callable[[], Agent | None]
    """Called only for a question that needs a model, since loading one takes time."""
    settings: Settings
    _trusted_queries: dict[tuple[str, ...], TrustedQueries] = field(default_factory=dict)

    async def answer(self, question: Question, listener: Listener = lambda event: None) -> Answer:
        """Returns the answer, even for an expected failure. Cancelling the task also cancels its queries."""
        started = time.monotonic()
        try:
            run = await self._start_run(question, listener)
            reply = await self._solve(run)
            answer = compose(run, reply)
            answer.notes += reply.notes
            if answer.parts and not answer.pattern:
                answer.notes[:0] = await missing_part_notes(run)
                add_text(answer, run, await measure_coverage(answer, run))
                add_charts(answer, run)
            add_file_notes(answer, run)
            await add_next_questions(answer, run)
            if question.thread and answer.status != "silent":
                await self.threads.add(question, Turn.of(answer, _query_spec(run, answer)))
        except StateUnavailable:
            raise  # nothing can be recorded, so the caller must try again
        except GenbiError as error:
            answer = Answer(id=question.id, question=question.text, status="failed", text=str(error))
            answer.status = "declined" if isinstance(error, Refused) else "failed"
        answer.seconds = time.monotonic() - started
        await self.usage.add(question, answer)
        if not any(step.kind == "query" for step in answer.steps):  # the gate has recorded the others
            record = AuditRecord(**vars(question.caller), sql="", outcome=answer.status)
            record.question = clip(question.text, self.settings.limits.question_characters)
            await self.audit.add(record)
        return answer

    async def trusted_queries(self, roles: tuple[str, ...] = ()) -> TrustedQueries:
        """Returns the trusted queries for these roles, cached until their view of the knowledge changes."""
        view = await self.knowledge.view(roles)
        known = self._trusted_queries.get(view.policy.roles)
        if not known or known.view is not view:
            known = self._trusted_queries[view.policy.roles] = await asyncio.to_thread(
                TrustedQueries, view, self.verified_store, self.gate
            )
        return known

    async def introduction(self, roles: tuple[str, ...]) -> str:
        """Returns a description of what this audience can ask."""
        try:
            trusted_queries = await self.trusted_queries(roles)
        except GenbiError as error:
            return f"I answer questions about your data, but can't just now. {error}"
        tables = [table.name for table in trusted_queries.view.catalog]
        readable = f"{pluralize(len(tables), 'table')}: {_first_names(tables)}"
        lines = [f"Ask me about your data in plain words. I can read {readable}."]
        if metrics := list(trusted_queries.metrics.metrics):
            lines.append(f"The data team has defined: {_first_names(metrics)}.")
        if suggestions := await trusted_queries.suggestions():
            lines += ["", "Try:", *(f"• {suggestion}" for suggestion in suggestions)]
        return "\n".join(lines)

    async def _start_run(self, question: Question, listener: Listener) -> AgentRun:
        longest = self.settings.limits.question_characters
        if len(question.text) > longest:
            raise Refused(
                f"That question is longer than my limit of {longest:,} characters. Please shorten it."
            )
        if not question.text.strip():
            raise Refused("The question is empty.")
        trusted_queries = await self.trusted_queries(question.roles)
        turns = await self.threads.turns(question, trusted_queries.view.policy)

        def preview(run: AgentRun) -> None:
            listener(Preview(compose(run, Reply("answered"))))

        return AgentRun(RunContext(question, trusted_queries, turns, self.gate, listener, preview))

    async def _solve(self, run: AgentRun) -> Reply:
        seconds = self.settings.limits.question_seconds
        try:
            if reply := await self._explain_change(run) or await self._without_model(run):
                return reply
            agent = self.agent()
            if (not agent or is_embedded(self.settings.model)) and (reply := define(run)):
                return reply
            if not agent:
                return Reply("declined", await explain_decline(run.context))
            await agent.prepare()
            async with asyncio.timeout(seconds):
                return await agent.solve(run)
        except TimeoutError:
            problem = f"I ran out of time after {seconds:g} seconds. Try a narrower question."
        except StateUnavailable:
            raise
        except GenbiError as error:
            problem = str(error)
        return _after_interruption(run, problem)

    async def _explain_change(self, run: AgentRun) -> Reply | None:
        """Answers why a metric changed. Returns None for any other question."""
        asked = await run.context.trusted_queries.why(run.context.question, run.context.turns)
        if not asked:
            return None
        try:
            async with asyncio.timeout(self.settings.limits.question_seconds):
                return await explain_metric(run, asked.query, asked.premise)
        except FullScan:
            return Reply("clarify", "That would scan all of a large table. Confirm the scan to go on.")
        except Refused as refusal:
            return Reply("declined", str(refusal))

    async def _without_model(self, run: AgentRun) -> Reply | None:
        """Answers from a trusted query. Returns None if the question needs the agent."""
        question, trusted_queries = run.context.question, run.context.trusted_queries
        try:
            trusted = await trusted_queries.shortcut(question, run.context.turns)
        except NothingToCompare as nothing:
            return Reply("declined", nothing.describe(run.context.say))
        proposals = []
        for each in [trusted] if trusted else await trusted_queries.overview(question):
            try:
                proposal = await run.execute_trusted(each)
            except FullScan:
                run.state.pending_spec = each.spec.model_dump_json()
                return Reply(
                    "clarify", "That would scan all of a large table. Name a period, or confirm the scan."
                )
            except (Refused, QueryFailed) as error:
                # A generated query must not stand in for the team's own definition unnoticed.
                return Reply("failed", f"The data team's query for this didn't run. {error}")
            if each.doubtful_if_empty and not any(map(any, proposal.executed.result.rows)):
                return None
            issues = await shortcut_issues(
                proposal.executed, each.trust, question.text, run.context.view, run.context.say
            )
            run.mark_mixed(proposal.executed, issues)
            proposal.warnings += [issue.warning for issue in issues]
            proposals.append(proposal)
        run.state.proposals = proposals
        return Reply("answered") if proposals else None


def _after_interruption(run: AgentRun, problem: str) -> Reply:
    """Answers with the parts that no check had doubted, if there are any."""
    for slot in run.state.slots:
        if slot.is_open:
            slot.proposal = None
    if not (proposals := run.state.proposals):
        return Reply("failed", problem)
    proposals[-1].warnings.append(run.context.say("reply.interrupted", problem=problem))
    return Reply("answered")


def _query_spec(run: AgentRun, answer: Answer) -> str:
    """Returns what a follow-up may change without a model. Of several parts, only a model knows which is meant."""
    return (
        run.state.proposals[0].query_spec
        if len(answer.parts) == 1 and not answer.pattern
        else run.state.pending_spec
    )


def _first_names(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_LISTED]) + (" and more" if len(names) > _NAMES_LISTED else "")
