"""Proposes other views of a metric query, each as a whole question that the shortcut is known to answer."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from datetime import date, timedelta

from agent_core.common.errors import Refused
from agent_core.common.text import CJK
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import DimensionTerm, MetricQuery, MetricTerm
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
        questions: MetricQuestions,
        compile: Callable[[MetricQuery], Awaitable[object]],
    ) -> None:
        self._layer = layer
        self._questions = questions
        self._compile = compile
        self._verdicts: dict[str, tuple[float, bool]] = {}

    async def of(self, query: MetricQuery, today: date, language: Language) -> AsyncIterator[str]:
        """Yields questions that keep the query's filters and period, and that read back as they were meant."""
        for variant in self._variants(query):
            text = self._in_chinese(variant) if language == "zh" else _in_english(variant)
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
        return " ".join([*_period(query, "zh"), *values, f"按{group}的{metrics}"])


def _in_english(query: MetricQuery) -> str:
    metrics = " and ".join(query.metrics)
    values = [f"for {' and '.join(each)}" for each in query.where.values()]
    text = f"{metrics} by {query.grain or query.by[0]}".replace("_", " ")
    return " ".join([text[:1].upper() + text[1:], *values, *_period(query, "en")])


def _chinese_name(term: MetricTerm | DimensionTerm) -> str:
    return next((name for name in (term.name, *term.synonyms) if CJK.search(name)), f" {term.name} ")


def _period(query: MetricQuery, language: Language) -> list[str]:
    """Returns the words for the query's period, in a form that the shortcut reads."""
    start, end = query.start, query.end
    if not start or not end:
        return [f"since {start}"] if start else [f"before {end}"] if end else []
    months = (end.year - start.year) * 12 + end.month - start.month if start.day == end.day == 1 else 0
    quarter = (start.month + 2) // 3
    if months == 12 and start.month == 1:
        english, chinese = f"in {start.year}", f"{start.year}年"
    elif months == 3 and start.month % 3 == 1:
        english, chinese = f"in Q{quarter} {start.year}", f"{start.year}年第{quarter}季度"
    elif months == 1:
        english, chinese = f"in {start:%B %Y}", f"{start.year}年{start.month}月"
    else:
        last = end - timedelta(1)
        english, chinese = f"from {start} to {last}", f"{start}至{last}"
    return [chinese if language == "zh" else english]
