"""Reads a question that is made only of metrics, dimensions, stored values, a period, a grain and top-N."""

import asyncio
from collections.abc import Sequence
from datetime import date, timedelta

from agent_core.knowledge.view import KnowledgeView
from agent_core.language.tokens import Token, by_phrase, phrase, tokens
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import DimensionTerm, MetricQuery
from agent_core.present.chart_spec import wish_in
from agent_core.trusted.shortcut.grammar import queries_meant
from agent_core.trusted.shortcut.vocabulary import GRAMMAR_WORDS, Lexicon, TokenMeaning, lexicon_of, readings

_MOST_TOKENS = 32
_MOST_READINGS = 200


class MetricQuestions:
    def __init__(self, view: KnowledgeView, layer: MetricLayer) -> None:
        self._view = view
        self._layer = layer
        self._lexicon = lexicon_of(layer)
        self._values: dict[str, tuple[Sequence[str], Lexicon]] = {}

    async def read(self, text: str, today: date, earlier: MetricQuery | None) -> MetricQuery | None:
        wish, text = wish_in(text)
        question = tokens(text, today, _year_of(earlier))
        if not question:
            return earlier if wish != "auto" else None
        if len(question) > _MOST_TOKENS or not (earlier or self._names_a_metric(question)):
            return None
        stored = await asyncio.gather(*map(self._values_of, self._layer.dimensions.values()))
        found = [
            reading
            for reading in readings(question, [self._lexicon, *stored], _MOST_READINGS)
            if all(_is_meant(meaning.value[1], text) for meaning in reading if meaning.kind == "V")
        ]
        meant = [query for reading in found for query in queries_meant(reading, self._layer.metrics, earlier)]
        agreed = meant and len(found) < _MOST_READINGS and all(each == meant[0] for each in meant)
        return meant[0] if agreed else None

    def is_only_a_metric(self, text: str) -> bool:
        return any(meaning.kind == "M" for meaning in self._lexicon.get(phrase(text), ()))

    def _names_a_metric(self, question: list[Token]) -> bool:
        return any(
            set(words) <= set(question) and any(meaning.kind == "M" for meaning in meanings)
            for words, meanings in self._lexicon.items()
        )

    async def _values_of(self, dimension: DimensionTerm) -> Lexicon:
        stored = await self._view.stored_values(dimension.table, dimension.column)
        if not stored:
            return {}
        if self._values.get(dimension.name, ((), {}))[0] is not stored.values:
            lexicon = {
                words: {TokenMeaning("V", (dimension.name, value)) for value in values}
                for words, values in by_phrase(stored.values).items()
            }
            self._values[dimension.name] = stored.values, lexicon
        return self._values[dimension.name][1]


def _is_meant(value: str, text: str) -> bool:
    """“in” isn't Indiana, but “IN” may be."""
    return not GRAMMAR_WORDS.issuperset(phrase(value)) or value in text


def _year_of(query: MetricQuery | None) -> int | None:
    if query and query.start and query.end and query.start.year == (query.end - timedelta(1)).year:
        return query.start.year
    return None
