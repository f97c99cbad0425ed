"""Suggests follow-ups that are known to work."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from agent_core.agent.run import AgentRun
from agent_core.common.errors import GenbiError
from agent_core.language.tokens import to_phrase
from agent_core.metrics.query import MetricQuery
from agent_core.trusted.queries import QuerySpec
from agent_core.types.answer import Answer

_MOST = 3
_LONGEST = 75
_BUDGET_SECONDS = 1
"""A suggestion may need a probe of the warehouse, and isn't worth a longer wait."""


async def add_next_questions(answer: Answer, run: AgentRun) -> None:
    """Changes the answer in place. Each is a whole question, so it still works once the thread has moved on."""
    if not answer.parts or answer.pattern:
        return
    asked = {to_phrase(text) for text in (answer.question, *(turn.question for turn in run.context.turns))}
    with suppress(TimeoutError, GenbiError):
        async with asyncio.timeout(_BUDGET_SECONDS), aclosing(_candidates(answer, run)) as candidates:
            async for question in candidates:
                if to_phrase(question) not in asked and len(question) <= _LONGEST:
                    asked.add(to_phrase(question))
                    answer.next_questions.append(question)
                if len(answer.next_questions) == _MOST:
                    return


async def _candidates(answer: Answer, run: AgentRun) -> AsyncGenerator[str, None]:
    """Yields other views of the answer's metric. Without one, verified questions and a metric of its tables."""
    context, trusted_queries = run.context, run.context.trusted_queries
    spec = run.state.proposals[0].query_spec
    query = QuerySpec.model_validate_json(spec).metrics if spec else None
    if not query:
        # With no period, a metric of a partitioned table would have to ask for a full scan.
        tables = {
            table.key
            for each in run.state.proposals
            for table in each.executed.query.tables
            if not table.partitions
        }
        shown = {part.sql for part in answer.parts}
        for entry in await trusted_queries.verified_index.nearest(answer.question, _MOST):
            if entry.verified.sql not in shown:
                yield entry.verified.question
        names = [name for name, metric in trusted_queries.metrics.metrics.items() if metric.tables & tables]
        names.sort(key=lambda name: name.lower() not in answer.question.lower())
        query = MetricQuery(metrics=names[:1]) if names else None
    if query and not answer.parts[0].has_figures:  # any other view of the same rows would be empty too
        query = MetricQuery(metrics=query.metrics)
    if query:
        async for question in trusted_queries.follow_ups.of(query, context.question.today, answer.language):
            yield question
