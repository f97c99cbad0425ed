"""Reads a question that is made only of metrics, dimensions, stored values, a period, a grain and top-N."""

import asyncio
from collections.abc import Sequence
from datetime import date, timedelta

from agent_core.knowledge.view import KnowledgeView
from agent_core.language.tokens import Token, by_phrase, to_phrase, tokens
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import DimensionTerm, MetricQuery
from agent_core.present.chart_spec import wish_in
from agent_core.trusted.shortcut.grammar import candidate_queries
from agent_core.trusted.shortcut.vocabulary import GRAMMAR_WORDS, Lexicon, TokenMeaning, build_lexicon, parses

_MAX_TOKENS = 32
_MAX_PARSES = 200


class MetricQuestions:
    """Parses questions into metric queries, for one audience."""

    def __init__(self, view: KnowledgeView, layer: MetricLayer) -> None:
        self._view = view
        self._layer = layer
        self._lexicon = build_lexicon(layer)
        self._values: dict[str, tuple[Sequence[str], Lexicon]] = {}

    async def read(self, text: str, today: date, earlier: MetricQuery | None) -> MetricQuery | None:
        """Returns the one metric query that the text means, or None if there is none or several."""
        wish, text = wish_in(text)
        question = tokens(text, today, _year_of(earlier))
        if not question:
            return earlier if wish != "auto" else None
        if len(question) > _MAX_TOKENS or not (earlier or self._names_a_metric(question)):
            return None
        stored = await asyncio.gather(*map(self._values_of, self._layer.dimensions.values()))
        found = [
            parse
            for parse in parses(question, [self._lexicon, *stored], _MAX_PARSES)
            if all(_may_mean_value(meaning.value[1], text) for meaning in parse if meaning.kind == "V")
        ]
        candidates = [
            query for parse in found for query in candidate_queries(parse, self._layer.metrics, earlier)
        ]
        agreed = candidates and len(found) < _MAX_PARSES and all(each == candidates[0] for each in candidates)
        return candidates[0] if agreed else None

    def is_only_a_metric(self, text: str) -> bool:
        """Returns whether the text is just a metric's name or synonym."""
        return any(meaning.kind == "M" for meaning in self._lexicon.get(to_phrase(text), ()))

    def _names_a_metric(self, question: list[Token]) -> bool:
        return any(
            set(words) <= set(question) and any(meaning.kind == "M" for meaning in meanings)
            for words, meanings in self._lexicon.items()
        )

    async def _values_of(self, dimension: DimensionTerm) -> Lexicon:
        """Returns a lexicon of the dimension's stored values, cached until they change."""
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


def _may_mean_value(value: str, text: str) -> bool:
    """Requires exact case for a value that is also a grammar word: “IN” may be Indiana, “in” is not."""
    return not GRAMMAR_WORDS.issuperset(to_phrase(value)) or value in text


def _year_of(query: MetricQuery | None) -> int | None:
    if query and query.start and query.end and query.start.year == (query.end - timedelta(1)).year:
        return query.start.year
    return None
