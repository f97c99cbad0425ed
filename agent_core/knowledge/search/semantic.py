"""Compares a question with tables by meaning, so that "nations" finds `country`."""

import asyncio
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from agent_core.common.text import name_words
from agent_core.knowledge.search.embedder import Embedder
from agent_core.knowledge.search.lexical import RelatedWords, Scores
from agent_core.knowledge.search.vectors import Vectors
from agent_core.language.chinese import translations
from agent_core.language.words import CJK_RUN, STOP_WORDS, stem, words
from agent_core.types.catalog import Table

_SIMILARITY_WEIGHT = 0.3
_RELATED_MIN_SIMILARITY = 0.7
_RELATED_WEIGHT = 0.8
_RELATED_PER_WORD = 3
_WORDS_COMPARED = 16
_SUMMARY_CHARACTERS = 400


def texts_to_embed(tables: Sequence[Table]) -> list[str]:
    """Returns a summary of each table, followed by each word that the tables' names use."""
    vocabulary = {word for table in tables for word in _content_words(table.name)}
    return [*map(_table_summary, tables), *sorted(vocabulary)]


class SemanticIndex:
    """The embeddings of the tables and of the words in their names."""

    def __init__(
        self, embedder: Embedder, tables: Scores, vocabulary: list[str], word_vectors: Scores
    ) -> None:
        self._embedder = embedder
        self._tables = tables
        self._vocabulary = vocabulary
        self._word_vectors = word_vectors
        self._vector_of = dict(zip(vocabulary, word_vectors, strict=True))
        self._related_to = lru_cache(maxsize=20_000)(self._nearest)

    @classmethod
    async def of(
        cls, tables: Sequence[Table], vectors: Vectors, progress: Callable[[int, int], None]
    ) -> "SemanticIndex | None":
        """Builds the index, or returns None if there is no embedding model."""
        if not vectors.embedder.is_usable:
            return None
        texts, count = await asyncio.to_thread(texts_to_embed, tables), len(tables)
        found = await vectors.of(texts, progress)
        return None if found is None else cls(vectors.embedder, found[:count], texts[count:], found[count:])

    def similarity(self, question: str) -> Scores:
        """Returns each table's similarity to the question, with 0 for those at or below the median."""
        english = [CJK_RUN.sub(" ", question), *(senses[0] for senses in translations(question))]
        cosines = self._cosines(self._tables, " ".join(english)[:_SUMMARY_CHARACTERS])
        above = np.maximum(cosines - np.median(cosines), 0)
        scores: Scores = _SIMILARITY_WEIGHT * above / (above.max() or 1)
        return scores

    def related_words(self, question: str) -> RelatedWords:
        """Returns, for each word of the question, the indexed stems that are close to it in meaning."""
        return {word: self._related_to(word) for word in _content_words(question)[:_WORDS_COMPARED]}

    def _cosines(self, vectors: Scores, text: str) -> Scores:
        known = self._vector_of.get(text)
        vector = self._embedder.embed([text])[0] if known is None else known
        # `@` would start BLAS threads, which spin for longer than the product takes when the cores are busy.
        cosines: Scores = np.einsum("ij,j", vectors, vector)
        return cosines

    def _nearest(self, word: str) -> dict[str, float]:
        cosines = self._cosines(self._word_vectors, word)
        near: dict[str, float] = {}
        for number in sorted(
            np.flatnonzero(cosines > _RELATED_MIN_SIMILARITY), key=lambda each: -cosines[each]
        ):
            if len(near) < _RELATED_PER_WORD and (other := stem(self._vocabulary[number])) != stem(word):
                near.setdefault(other, _RELATED_WEIGHT * float(cosines[number]))
        return near


def _content_words(text: str) -> list[str]:
    found = dict.fromkeys(words(text))
    return [word for word in found if len(word) > 2 and word.isalpha() and word not in STOP_WORDS]


def _table_summary(table: Table) -> str:
    columns = ", ".join(_spaced(column.name) for column in table.columns)
    parts = [_spaced(table.schema), _spaced(table.name), *table.synonyms, table.description[:200], columns]
    return ". ".join(filter(None, parts))[:_SUMMARY_CHARACTERS]


def _spaced(name: str) -> str:
    return " ".join(name_words(name))
