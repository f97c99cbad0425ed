"""The core's front door: a question in, an Answer out."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from agent_core.agent.compose import compose
from agent_core.agent.inquiry import Agent, Finding, Inquiry, Reply
from agent_core.answer import Answer, Listener, Preview, Question, Step
from agent_core.errors import FullScan, GenbiError, QueryFailed, Refused, StateUnavailable
from agent_core.expertise import Expertise
from agent_core.knowledge.library import Library
from agent_core.settings import Settings
from agent_core.sql.gate import Gate
from agent_core.store.audit import AuditLog, AuditRecord
from agent_core.store.threads import Threads, Turn
from agent_core.store.usage import UsageLog
from agent_core.text import clip, counted
from agent_core.verified.book import VerifiedBook

_NO_MODEL = "I can't match that to a metric or a verified query, and no model is set to work it out."
_NAMED = 12


@dataclass
class Analyst:
    gate: Gate
    library: Library
    book: VerifiedBook
    threads: Threads
    usage: UsageLog
    audit: AuditLog
    agent: Callable[[], Agent | None]
    """Called only for a question that needs a model, since loading one takes time."""
    settings: Settings
    _expertise: dict[tuple[str, ...], Expertise] = field(default_factory=dict)

    async def answer(self, question: Question, listener: Listener = lambda event: None) -> Answer:
        """An expected failure is an Answer too. Cancelling the task stops the work, on the warehouse as well."""
        started = time.monotonic()
        try:
            inquiry = await self._open(question, listener)
            answer = compose(inquiry, await self._solve(inquiry), self.settings.currency)
            if question.thread:
                recipe = inquiry.finding.recipe if inquiry.finding and answer.sql else inquiry.pending_recipe
                await self.threads.add(question, Turn.of(answer, recipe))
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

    async def expertise(self, roles: tuple[str, ...] = ()) -> Expertise:
        view = await self.library.view(roles)
        known = self._expertise.get(view.policy.roles)
        if not known or known.view is not view:
            known = self._expertise[view.policy.roles] = await asyncio.to_thread(
                Expertise, view, self.book, self.gate
            )
        return known

    async def introduction(self, roles: tuple[str, ...]) -> str:
        """What this audience can ask."""
        try:
            expertise = await self.expertise(roles)
        except GenbiError as error:
            return f"I answer questions about your data, but can't just now. {error}"
        tables = [table.name for table in expertise.view.catalog]
        lines = [
            f"Ask me about your data in plain words. I can read {counted(len(tables), 'table')}: {_some(tables)}."
        ]
        if metrics := list(expertise.metrics.metrics):
            lines.append(f"The data team has defined: {_some(metrics)}.")
        if suggestions := await expertise.suggestions():
            lines += ["", "Try:", *(f"• {suggestion}" for suggestion in suggestions)]
        return "\n".join(lines)

    async def _open(self, question: Question, listener: Listener) -> Inquiry:
        longest = self.settings.limits.question_characters
        if len(question.text) > longest:
            raise Refused(
                f"That question is longer than my limit of {longest:,} characters. Please shorten it."
            )
        if not question.text.strip():
            raise Refused("The question is empty.")
        expertise = await self.expertise(question.roles)
        turns = await self.threads.turns(question, expertise.view.policy)

        def preview(inquiry: Inquiry) -> None:
            listener(Preview(compose(inquiry, Reply("answered"), self.settings.currency)))

        return Inquiry(question, expertise, turns, self.gate, listener, preview)

    async def _solve(self, inquiry: Inquiry) -> Reply:
        seconds = self.settings.limits.question_seconds
        try:
            if reply := await self._without_model(inquiry):
                return reply
            if not (agent := self.agent()):
                return Reply("declined", _NO_MODEL)
            await agent.prepare()
            async with asyncio.timeout(seconds):
                return await agent.solve(inquiry)
        except TimeoutError:
            problem = f"I ran out of time after {seconds:g} seconds. Try a narrower question."
        except StateUnavailable:
            raise
        except GenbiError as error:
            problem = str(error)
        if inquiry.finding and not inquiry.finding.warnings:  # only the sentence is missing
            inquiry.finding.warnings.append(
                f"I was interrupted, so this may not be the whole answer. {problem}"
            )
            return Reply("answered")
        return Reply("failed", problem)

    async def _without_model(self, inquiry: Inquiry) -> Reply | None:
        if not (trusted := await inquiry.expertise.shortcut(inquiry.question, inquiry.turns)):
            return None
        inquiry.steps.append(Step(kind="lookup", text=trusted.account))
        try:
            executed = await inquiry.execute(trusted.sql, full_scan=trusted.full_scan)
        except FullScan:
            inquiry.pending_recipe = trusted.recipe.model_dump_json()
            return Reply(
                "clarify", "That would scan all of a large table. Name a period, or confirm the scan."
            )
        except (Refused, QueryFailed) as error:
            # A generated query must not stand in for the team's own definition unnoticed.
            return Reply("failed", f"The data team's query for this didn't run. {error}")
        if trusted.fragile and not any(map(any, executed.result.rows)):
            return None
        inquiry.finding = Finding.of(trusted, executed)
        return Reply("answered")


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (" and more" if len(names) > _NAMED else "")
