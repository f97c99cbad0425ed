"""The core's front door: a question in, an Answer out."""

import asyncio
import time
from collections.abc import Callable

from agent_core.agent.compose import compose
from agent_core.agent.inquiry import Agent, Inquiry, Reply
from agent_core.answer import Answer, Listener, Preview, Question
from agent_core.errors import GenbiError, Refused
from agent_core.knowledge.library import Library
from agent_core.settings import Settings
from agent_core.sql.gate import Gate
from agent_core.store.threads import Threads, Turn


class Analyst:
    def __init__(
        self,
        gate: Gate,
        library: Library,
        threads: Threads,
        agent: Callable[[], Agent | None],
        settings: Settings,
    ) -> None:
        """`agent` is called only for a question that needs a model, since loading one takes time."""
        self._gate = gate
        self._library = library
        self._threads = threads
        self._agent = agent
        self._settings = settings

    async def answer(self, question: Question, listener: Listener = lambda event: None) -> Answer:
        """An expected failure is an Answer too. Cancelling the task stops the work, on the warehouse as well."""
        started = time.monotonic()
        try:
            inquiry = await self._open(question, listener)
            answer = compose(inquiry, await self._solve(inquiry), self._settings.currency)
            if question.thread and answer.status != "failed":
                recipe = inquiry.finding.recipe if inquiry.finding and answer.sql else ""
                await self._threads.add(question.thread, question.id, Turn.of(answer, recipe))
        except GenbiError as error:
            answer = Answer(id=question.id, question=question.text, status="failed", text=str(error))
            answer.status = "declined" if isinstance(error, Refused) else "failed"
        answer.seconds = time.monotonic() - started
        return answer

    async def _open(self, question: Question, listener: Listener) -> Inquiry:
        longest = self._settings.limits.question_characters
        if len(question.text) > longest:
            raise Refused(
                f"That question is longer than my limit of {longest:,} characters. Please shorten it."
            )
        if not question.text.strip():
            raise Refused("The question is empty.")
        view = await self._library.view(question.roles)
        turns = (
            await self._threads.turns(question.thread, view.policy, question.id) if question.thread else []
        )

        def preview(inquiry: Inquiry) -> None:
            listener(Preview(compose(inquiry, Reply("answered"), self._settings.currency)))

        return Inquiry(question, view, turns, self._gate, listener, preview)

    async def _solve(self, inquiry: Inquiry) -> Reply:
        seconds = self._settings.limits.question_seconds
        try:
            if not (agent := self._agent()):
                return Reply(
                    "declined", "This question needs a model, and none is set. Set `model` in genbi.yaml."
                )
            await agent.prepare()
            async with asyncio.timeout(seconds):
                return await agent.solve(inquiry)
        except TimeoutError:
            problem = f"I ran out of time after {seconds:g} seconds. Try a narrower question."
        except GenbiError as error:
            problem = str(error)
        if inquiry.finding and not inquiry.finding.doubts:  # only the sentence is missing
            inquiry.finding.doubts.append(
                f"I was interrupted, so this may not be the whole answer. {problem}"
            )
            return Reply("answered")
        return Reply("failed", problem)
