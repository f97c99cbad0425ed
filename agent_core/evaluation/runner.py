"""Runs a suite: threads concurrently, and each thread's turns in order."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from agent_core.evaluation.checkpoint import Checkpoint
from agent_core.evaluation.compare import Comparer
from agent_core.evaluation.grading import grade
from agent_core.evaluation.report import CaseResult
from agent_core.evaluation.subjects import Subject
from agent_core.evaluation.suites.case import Case, Suite, Thread


@dataclass(frozen=True)
class Runner:
    """Asks the subject each case, grades its answers, and checkpoints each finished thread."""

    subject: Subject
    comparer: Callable[[Case], Comparer]
    checkpoint: Checkpoint
    on_result: Callable[[CaseResult], None]

    async def run(self, suite: Suite, *, repeat: int, jobs: int) -> list[CaseResult]:
        """Runs the suite `repeat` times, skipping checkpointed threads. Returns results in suite order."""
        work = {(thread[0].id, run): thread for run in range(1, repeat + 1) for thread in suite.threads}
        done = {key: results for key, results in self.checkpoint.finished().items() if key in work}
        for result in (result for results in done.values() for result in results):
            self.on_result(result)
        waiting = iter([key for key in work if key not in done])

        async def worker() -> None:
            for key in waiting:
                done[key] = await self._ask(work[key], run=key[1])

        workers = [asyncio.create_task(worker()) for _ in range(jobs)]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()
            await asyncio.wait(workers)
        return [result for key in work for result in done[key]]

    async def _ask(self, thread: Thread, run: int) -> list[CaseResult]:
        conversation = f"eval:{uuid4().hex}" if len(thread) > 1 else None
        results = []
        for turn, case in enumerate(thread):
            answer = await self.subject.answer(case, conversation)
            result = await grade(case, thread[:turn], answer, self.comparer(case))
            result.run = run
            results.append(result)
            self.on_result(result)
        if not any(result.status == "failed" for result in results):  # a resumed run retries failed threads
            self.checkpoint.add(results)
        return results
