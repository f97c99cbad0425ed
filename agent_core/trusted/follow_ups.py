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
from agent_core.trusted.shortcut.comparisons import against_previous
from agent_core.trusted.shortcut.metric_questions import MetricQuestions
from agent_core.types.answer import Language

_DIMENSIONS_TRIED = 6
_LONGEST_BY_DAY = timedelta(62)
_FRESH_SECONDS = 300
_NAMES = ("name", "title", "id")
_BASELINES = {"previous": "vs the previous period", "last_year": "vs a year earlier"}


class FollowUps:
    """Proposes a metric's trend, its change and its breakdown by other dimensions, for one audience."""

    def __init__(
        self,
        layer: MetricLayer,
        calendar: Calendar,
        questions: MetricQuestions,
        compile: Callable[[MetricQuery, date], Awaitable[object]],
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
            if await self._questions.read(text, today, None) == variant and await self._compiles(
                variant, today
            ):
                yield text

    def _variants(self, query: MetricQuery) -> Iterator[MetricQuery]:
        total = MetricQuery(metrics=query.metrics, where=query.where, start=query.start, end=query.end)
        length = query.end - query.start if query.start and query.end else timedelta.max
        if not query.grain and length > timedelta(1):
            yield total.model_copy(update={"grain": "month" if length > _LONGEST_BY_DAY else "day"})
        if query.start and query.end and not query.is_comparison:
            yield against_previous(total.model_copy(update={"by": query.by[:1] if not query.top else []}))
        if query.is_comparison and not query.grain and not query.baseline:
            total.compare = query.compare
        dimensions = self._layer.dimensions_beside(query.metrics[0])
        unused = [each for each in dimensions if each not in query.by and not self._is_settled(each, query)]
        for name in unused[:_DIMENSIONS_TRIED]:
            yield total.model_copy(update={"by": [name]})

    def _is_settled(self, dimension: str, query: MetricQuery) -> bool:
        """Whether a filter fixes its value, as one on a club's name fixes that club's region."""
        terms = self._layer.dimensions
        filtered = [terms[name] for name in query.where if name in terms]
        return dimension in query.where or any(
            each.table.key == terms[dimension].table.key and each.column.lower() in _NAMES
            for each in filtered
        )

    async def _compiles(self, query: MetricQuery, today: date) -> bool:
        """Whether queries of this shape compile, whatever their values. Only a comparison's dates matter."""
        dates = (query.start, query.end, today) if query.is_comparison else query.is_dated
        shape = repr((query.metrics, query.by, query.grain, sorted(query.where), dates))
        expires, verdict = self._verdicts.get(shape, (0, False))
        if expires < time.monotonic():
            try:
                await self._compile(query, today)
                verdict = True
            except Refused:
                verdict = False
            self._verdicts[shape] = time.monotonic() + _FRESH_SECONDS, verdict
        return verdict

    def _in_chinese(self, query: MetricQuery) -> str:
        metrics = "和".join(_chinese_name(self._layer.metrics[name]) for name in query.metrics)
        groups = [_chinese_name(self._layer.dimensions[name]) for name in query.by]
        group = groups[0] if groups else {"month": "月", "day": "天"}.get(str(query.grain))
        values = [value for each in query.where.values() for value in each]
        period = _period_in_chinese(Period(query.start, query.end))
        compared = {"previous": "环比", "last_year": "同比"}.get(str(query.compare), "")
        return " ".join([period, *values, f"{f'按{group}的' if group else ''}{metrics}{compared}"]).strip()


def _in_english(query: MetricQuery, calendar: Calendar) -> str:
    metrics = " and ".join(query.metrics)
    values = [f"for {' and '.join(each)}" for each in query.where.values()]
    text = " by ".join([metrics, *filter(None, [query.grain, *query.by])]).replace("_", " ")
    period = [describe_period(Period(query.start, query.end), calendar)] if query.start or query.end else []
    compared = [_BASELINES[query.compare]] if query.compare else []
    return " ".join([capitalize(text), *values, *period, *compared])


def _chinese_name(term: MetricTerm | DimensionTerm) -> str:
    return next((name for name in (term.name, *term.synonyms) if CJK.search(name)), f" {term.name} ")


def _period_in_chinese(period: Period) -> str:
    return period_name(period, Messages("zh")).replace(" ", "")
