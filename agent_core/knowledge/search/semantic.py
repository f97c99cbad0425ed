"""Compares a question with tables by meaning, so that "nations" finds `country`."""

import asyncio
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from agent_core.common.text import name_words
from agent_core.knowledge.search.embedder import Embedder
from agent_core.knowledge.search.lexical import Kin, Scores
from agent_core.knowledge.search.vectors import Vectors
from agent_core.language.chinese import translations
from agent_core.language.words import CJK_RUN, STOP_WORDS, stem, words
from agent_core.types.catalog import Table

_WEIGHT = 0.3
_KIN_LIKENESS = 0.7
_KIN_WEIGHT = 0.8
_KIN_EACH = 3
_WORDS_COMPARED = 16
_GIST_CHARACTERS = 400


def texts_to_embed(tables: Sequence[Table]) -> list[str]:
    """A gist of each table, and then each word that their names use."""
    vocabulary = {word for table in tables for word in _content_words(table.name)}
    return [*map(_gist, tables), *sorted(vocabulary)]


class SemanticIndex:
    def __init__(
        self, embedder: Embedder, tables: Scores, vocabulary: list[str], word_vectors: Scores
    ) -> None:
        self._embedder = embedder
        self._tables = tables
        self._vocabulary = vocabulary
        self._word_vectors = word_vectors
        self._vector_of = dict(zip(vocabulary, word_vectors, strict=True))
        self._kin_of = lru_cache(maxsize=20_000)(self._nearest)

    @classmethod
    async def of(
        cls, tables: Sequence[Table], vectors: Vectors, progress: Callable[[int, int], None]
    ) -> "SemanticIndex | None":
        """None without a model."""
        if not vectors.embedder.is_usable:
            return None
        texts, count = await asyncio.to_thread(texts_to_embed, tables), len(tables)
        found = await vectors.of(texts, progress)
        return None if found is None else cls(vectors.embedder, found[:count], texts[count:], found[count:])

    def likeness(self, question: str) -> Scores:
        """Nothing for a middling table, and most for the closest."""
        english = [CJK_RUN.sub(" ", question), *(senses[0] for senses in translations(question))]
        closeness = self._closeness(self._tables, " ".join(english)[:_GIST_CHARACTERS])
        above = np.maximum(closeness - np.median(closeness), 0)
        scores: Scores = _WEIGHT * above / (above.max() or 1)
        return scores

    def kin(self, question: str) -> Kin:
        return {word: self._kin_of(word) for word in _content_words(question)[:_WORDS_COMPARED]}

    def _closeness(self, vectors: Scores, text: str) -> Scores:
        known = self._vector_of.get(text)
        vector = self._embedder.embed([text])[0] if known is None else known
        # `@` would start BLAS threads, which spin for longer than the product takes when the cores are busy.
        closeness: Scores = np.einsum("ij,j", vectors, vector)
        return closeness

    def _nearest(self, word: str) -> dict[str, float]:
        closeness = self._closeness(self._word_vectors, word)
        near: dict[str, float] = {}
        for number in sorted(np.flatnonzero(closeness > _KIN_LIKENESS), key=lambda each: -closeness[each]):
            if len(near) < _KIN_EACH and (other := stem(self._vocabulary[number])) != stem(word):
                near.setdefault(other, _KIN_WEIGHT * float(closeness[number]))
        return near


def _content_words(text: str) -> list[str]:
    found = dict.fromkeys(words(text))
    return [word for word in found if len(word) > 2 and word.isalpha() and word not in STOP_WORDS]


def _gist(table: Table) -> str:
    columns = ", ".join(_spaced(column.name) for column in table.columns)
    parts = [_spaced(table.schema), _spaced(table.name), *table.synonyms, table.description[:200], columns]
    return ". ".join(filter(None, parts))[:_GIST_CHARACTERS]


def _spaced(name: str) -> str:
    return " ".join(name_words(name))
