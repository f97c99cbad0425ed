"""Reads a question that is made only of metrics, dimensions, stored values, a period, a grain and top-N."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from agent_core.common.text import name_words
from agent_core.knowledge.view import KnowledgeView, StoredValues
from agent_core.language.calendar import FISCAL_WORDS
from agent_core.language.period_wordings import Clock
from agent_core.language.periods import Period
from agent_core.language.tokens import Phrase, Wording, by_phrase, to_phrase
from agent_core.metrics.layer import MetricLayer
from agent_core.metrics.query import DimensionTerm, MetricQuery
from agent_core.present.charts.wish import wish_in
from agent_core.trusted.shortcut.everyday_words import Meant, meant_as_value
from agent_core.trusted.shortcut.grammar import candidate_queries, is_comparing
from agent_core.trusted.shortcut.terms import Terms
from agent_core.trusted.shortcut.vocabulary import (
    ACKNOWLEDGEMENT,
    MAX_PHRASE_WORDS,
    Lexicon,
    TokenMeaning,
    build_lexicon,
    parses,
    unknown_positions,
)

_MAX_WORDS = 48
_MAX_PARSES = 200
_MAY_BE_A_VALUE = {"P", "A", "N", "K", "Z", "%"}
"""The kinds of word that are also stored as labels: “2025”, “Monthly”, “Top 10”, “Growth”."""
_HALF_A_YEAR = timedelta(184)


class MetricQuestions:
    """Parses questions into metric queries, for one audience."""

    def __init__(self, view: KnowledgeView, layer: MetricLayer, terms: Terms) -> None:
        self._view = view
        self._layer = layer
        self._terms = terms
        self._lexicon = build_lexicon(layer)
        self._countries = {
            name
            for name, each in layer.dimensions.items()
            if name_words(each.column) in (["country"], ["country", "name"])
        }
        self._values: dict[str, tuple[StoredValues, Lexicon]] = {}

    async def read(self, text: str, today: date, earlier: MetricQuery | None) -> MetricQuery | None:
        """Returns the one metric query that the text means, or None if there is none or several."""
        wish, rest = wish_in(text)
        # A chart's words may be a stored value instead, so the text is read both with and without them.
        wordings = [self._wording(each, today, earlier) for each in dict.fromkeys([rest, text])]
        words = wordings[-1].words
        if len(words) > _MAX_WORDS or not (earlier or self.metrics_in(words)) or self._terms.used_in(words):
            return None
        chart_words = Counter(words) - Counter(wordings[0].words)
        if any(count > 1 for count in chart_words.values()):
            return None  # “in Pie as a pie”
        lexicons, clock = [self._lexicon], Clock(today, self._view.calendar)
        if wish != "auto" or self._may_name_a_value(wordings[0], earlier, clock):
            lexicons += await self._stored_values()
        candidates = [
            each for wording in wordings for each in self._readings(wording, lexicons, earlier, clock)
        ]
        if wish != "auto" and not wordings[0].words:
            candidates.append(earlier)
        if not candidates or any(each != candidates[0] for each in candidates):
            return None
        query = candidates[0]
        return query if query and self._has_certain_grain(query, text) else None

    async def unknown_words(self, text: str, today: date, earlier: MetricQuery | None) -> list[str]:
        """Returns the words that are no metric, dimension, stored value, period or part of the grammar."""
        wording = self._wording(wish_in(text)[1], today, earlier)
        positions = unknown_positions(wording, [self._lexicon])
        if positions:
            positions = unknown_positions(wording, [self._lexicon, *await self._stored_values()])
        return [wording.words[at] for at in positions]

    def is_only_a_metric(self, text: str) -> bool:
        """Returns whether the text is just a metric's name or synonym."""
        return any(meaning.kind == "M" for meaning in self._lexicon.get(to_phrase(text), ()))

    def metrics_in(self, words: Phrase) -> list[str]:
        """Returns the metrics that these words name."""
        return [
            meaning.value
            for start in range(len(words))
            for end in range(start + 1, min(len(words), start + MAX_PHRASE_WORDS) + 1)
            for meaning in self._lexicon.get(words[start:end], ())
            if meaning.kind == "M"
        ]

    def _wording(self, text: str, today: date, earlier: MetricQuery | None) -> Wording:
        """Splits the text. A month or quarter with no year is uncertain, unless the earlier query gives it one."""
        calendar = self._view.calendar
        with_years = Wording.of(text, today, calendar).periods
        year = earlier.start.year if earlier and earlier.start else today.year
        wording = Wording.of(text, today, calendar, year)
        for span, mention in wording.periods.items():
            if span not in with_years and not _is_surely_in_year(mention.period, earlier, today):
                wording.periods[span] = replace(mention, certain=False)
        # A period's first word may be a stored value instead, as in “May last year”.
        for start, end in with_years:
            rest = Wording.of(" ".join(wording.words[start + 1 : end]), today, calendar)
            if shorter := rest.periods.get((0, end - start - 1)):
                wording.periods[start + 1, end] = replace(shorter, certain=False)
        return wording

    def _has_certain_grain(self, query: MetricQuery, text: str) -> bool:
        calendar = self._view.calendar
        if query.grain in ("year", "quarter") and query.fiscal is None and calendar.fiscal_start_month != 1:
            # In “FY26 by quarter”, the quarters may be the fiscal year's or the usual ones.
            names_other_kind = (
                "calendar" in text.lower() if calendar.fiscal_by_default else FISCAL_WORDS.search(text)
            )
            return not names_other_kind
        return query.grain not in calendar.unclear_units

    def _may_name_a_value(self, wording: Wording, earlier: MetricQuery | None, clock: Clock) -> bool:
        """Returns whether the dimensions' values must be read. “Revenue by country” needs none."""
        found = parses(wording, [self._lexicon], _MAX_PARSES)
        return (
            earlier is not None  # “what about Sales?” may name a department
            or not any(candidate_queries(parse, self._layer.metrics, None, clock) for parse in found)
            or any(meaning.kind in _MAY_BE_A_VALUE for parse in found for meaning in parse)
            or any(word.isupper() and len(word) <= 3 for word in wording.text.split())
        )

    def _readings(
        self, wording: Wording, lexicons: Sequence[Lexicon], earlier: MetricQuery | None, clock: Clock
    ) -> list[MetricQuery | None]:
        """Returns each query that the words may mean. None stands for a meaning that isn't certain."""
        found = parses(wording, lexicons, _MAX_PARSES)
        readings: list[MetricQuery | None] = [None] if len(found) == _MAX_PARSES else []
        # A name of the team's, such as “revenue growth”, keeps the meaning that they gave it.
        named = [
            parse for parse in found if not is_comparing(parse) and all(each.kind != "V" for each in parse)
        ]
        for parse in found:
            if named and is_comparing(parse):
                continue
            meant = {
                meant_as_value(
                    meaning.value[1],
                    wording.text,
                    introduced=_is_introduced(parse, at),
                    is_country=meaning.value[0] in self._countries,
                )
                for at, meaning in enumerate(parse)
                if meaning.kind == "V"
            }
            if Meant.NO not in meant:
                queries = candidate_queries(parse, self._layer.metrics, earlier, clock)
                is_certain = Meant.PERHAPS not in meant and not self._may_cut_a_value(parse)
                readings += [query if is_certain else None for query in queries]
        return readings

    def _may_cut_a_value(self, parse: Sequence[TokenMeaning]) -> bool:
        """Returns whether a value and the period right after it may be one value that wasn't read."""
        return any(
            first.kind == "V" and second.kind == "P" and not self._values[first.value[0]][0].complete
            for first, second in pairwise(parse)
        )

    async def _stored_values(self) -> list[Lexicon]:
        return await asyncio.gather(*map(self._values_of, self._layer.dimensions.values()))

    async def _values_of(self, dimension: DimensionTerm) -> Lexicon:
        """Returns a lexicon of the dimension's stored values, cached until they change."""
        stored = await self._view.stored_values(dimension.table, dimension.column)
        if not stored:
            return {}
        if dimension.name not in self._values or self._values[dimension.name][0] is not stored:
            lexicon = await asyncio.to_thread(_value_lexicon, dimension.name, stored.values)
            self._values[dimension.name] = stored, lexicon
        return self._values[dimension.name][1]


def _value_lexicon(dimension: str, stored: Sequence[str]) -> Lexicon:
    return {
        words: {TokenMeaning("V", (dimension, value)) for value in values}
        for words, values in by_phrase(stored).items()
    }


def _is_introduced(parse: Sequence[TokenMeaning], at: int) -> bool:
    """Returns whether the value at this position follows a word such as “in”, or is listed after one that does."""
    before = [meaning for meaning in parse[:at] if meaning != ACKNOWLEDGEMENT]
    if not before:
        return [meaning.kind for meaning in parse[at + 1 :]] in (["O"], ["S"])  # “Germany only”
    if before[-1].kind == "&":
        return len(before) == 1 or before[-2].kind in "VF"
    return before[-1].kind in "IROF"


def _is_surely_in_year(period: Period, earlier: MetricQuery | None, today: date) -> bool:
    """Returns whether a month or quarter, placed in the earlier period's year, can't mean another year's.

    “December” after January is more likely the one just past.
    """
    first = period.start or period.end
    start, end = (earlier.start, earlier.end) if earlier else (None, None)
    if not (first and start and end) or start.year != (end - timedelta(1)).year:
        return False
    return first <= today and (start <= first < end or abs(first - start) <= _HALF_A_YEAR)
