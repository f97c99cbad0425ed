"""What is being evaluated: genbi's own agent, or SQL that was written elsewhere."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Protocol

from agent_core.analyst.analyst import Analyst
from agent_core.common.durations import DAY
from agent_core.common.errors import QueryFailed, Refused
from agent_core.evaluation.suites.case import Case
from agent_core.sql.gate import Gate
from agent_core.types.answer import Answer, Part
from agent_core.types.question import Caller, Question


class Subject(Protocol):
    async def answer(self, case: Case, thread: str | None) -> Answer: ...


class LiveAgent:
    def __init__(self, analyst: Callable[[Case], Analyst], today: date) -> None:
        self._analyst = analyst
        self._today = today

    async def answer(self, case: Case, thread: str | None) -> Answer:
        question = Question(
            case.question,
            case.today or self._today,
            place="eval",
            roles=case.roles,
            thread=thread,
            memory_seconds=DAY,
            withheld_sql=case.gold,
        )
        return await self._analyst(case).answer(question)


class Predictions:
    def __init__(self, gate: Callable[[Case], Gate], queries: Mapping[str, str]) -> None:
        self._gate = gate
        self._queries = queries

    async def answer(self, case: Case, thread: str | None) -> Answer:
        answer = Answer(id=case.id, question=case.question, status="declined", text="No query was predicted.")
        if sql := self._queries[case.id]:
            answer.parts = [part := Part(sql=sql)]
            try:
                executed = await self._gate(case).run(sql, Caller(place="eval", roles=case.roles))
                answer.status, answer.text, part.result = "answered", "", executed.result
            except (Refused, QueryFailed) as error:
                answer.status, answer.text = "failed", f"The query doesn't run: {error}"
        return answer
