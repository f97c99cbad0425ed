"""Proposes other views of a metric query, each as a whole question that the shortcut is known to answer."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from datetime import date, timedelta

from agent_core.common.errors import Refused
from agent_core.common.text import CJK
from agent_core.language.calendar import Calendar
from agent_core.language.periods import Period, describe_period
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import DimensionTerm, MetricQuery, MetricTerm
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.dates import period_name
from agent_core.trusted.shortcut.metric_questions import MetricQuestions
from agent_core.types.answer import Language

_DIMENSIONS_TRIED = 6
_LONGEST_BY_DAY = timedelta(62)
_FRESH_SECONDS = 300


class FollowUps:
    """Proposes a metric's trend, and its breakdown by other dimensions, for one audience."""

    def __init__(
        self,
        layer: MetricLayer,
        calendar: Calendar,
        questions: MetricQuestions,
        compile: Callable[[MetricQuery], Awaitable[object]],
    ) -> None:
        self._layer = layer
        self._calendar = calendar
        self._questions = questions
        self._compile = compile
        self._verdicts: dict[str, tuple[float, bool]] = {}

    async def of(self, query: MetricQuery, today: date, language: Language) -> AsyncIterator[str]:
        """Yields questions that keep the query's filters and period, and that read back as they were meant."""
        for variant in self._variants(query):
            text = self._in_chinese(variant) if language == "zh" else _in_english(variant, self._calendar)
            if await self._questions.read(text, today, None) == variant and await self._compiles(variant):
                yield text

    def _variants(self, query: MetricQuery) -> Iterator[MetricQuery]:
        total = MetricQuery(metrics=query.metrics, where=query.where, start=query.start, end=query.end)
        length = query.end - query.start if query.start and query.end else timedelta.max
        if not query.grain and length > timedelta(1):
            yield total.model_copy(update={"grain": "month" if length > _LONGEST_BY_DAY else "day"})
        dimensions = self._layer.dimensions_beside(query.metrics[0])
        for name in [each for each in dimensions if each not in (*query.by, *query.where)][
            :_DIMENSIONS_TRIED
        ]:
            yield total.model_copy(update={"by": [name]})

    async def _compiles(self, query: MetricQuery) -> bool:
        """Whether queries of this shape compile, whatever their values and dates."""
        shape = repr((query.metrics, query.by, query.grain, sorted(query.where), query.is_dated))
        expires, verdict = self._verdicts.get(shape, (0, False))
        if expires < time.monotonic():
            try:
                await self._compile(query)
                verdict = True
            except Refused:
                verdict = False
            self._verdicts[shape] = time.monotonic() + _FRESH_SECONDS, verdict
        return verdict

    def _in_chinese(self, query: MetricQuery) -> str:
        metrics = "和".join(_chinese_name(self._layer.metrics[name]) for name in query.metrics)
        groups = [_chinese_name(self._layer.dimensions[name]) for name in query.by]
        group = groups[0] if groups else {"month": "月", "day": "天"}[str(query.grain)]
        values = [value for each in query.where.values() for value in each]
        period = _period_in_chinese(Period(query.start, query.end))
        return " ".join([period, *values, f"按{group}的{metrics}"]).strip()


def _in_english(query: MetricQuery, calendar: Calendar) -> str:
    metrics = " and ".join(query.metrics)
    values = [f"for {' and '.join(each)}" for each in query.where.values()]
    text = f"{metrics} by {query.grain or query.by[0]}".replace("_", " ")
    period = [describe_period(Period(query.start, query.end), calendar)] if query.start or query.end else []
    return " ".join([capitalize(text), *values, *period])


def _chinese_name(term: MetricTerm | DimensionTerm) -> str:
    return next((name for name in (term.name, *term.synonyms) if CJK.search(name)), f" {term.name} ")


def _period_in_chinese(period: Period) -> str:
    return period_name(period, Messages("zh")).replace(" ", "")
