"""Which tables each word of a question points to, and how strongly."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from agent_core.knowledge.values.index import ValueMatch
from agent_core.language.chinese import translations
from agent_core.language.words import STOP_WORDS, keywords, stem, stems, words
from agent_core.types.catalog import Table

Scores = NDArray[np.float32]
Kin = Mapping[str, Mapping[str, float]]
"""For a word of the question, the stems of the index that mean much the same, each with a weight."""

# How much a word counts, by where it stands. In the table's name it counts 1.
_COLUMN = 0.55
_DESCRIPTION = 0.4
_SCHEMA = 0.3
_VALUE = 0.7
_PAIR = 0.8
_OPERATION = 0.4
_WIDTH = 0.15
"""How fast a column's weight falls with the table's width: a very wide table matches any question by chance."""
_MOST_WORDS = 80
_NONE = np.empty(0, np.intp)
_LONGEST_COMPOUND = 40
_OPERATIONS = re.compile(
    r"\b((order|sort|group|rank)(ed)? by|(ascending|descending|alphabetical)( order)?|number of|count|total|sum|"
    r"average|maximum|minimum|highest|lowest|largest|smallest|top|different|distinct|unique)\b",
    re.IGNORECASE,
)
"""Words that more often say what to compute than where the data is."""


class WordIndex:
    def __init__(
        self, tables: Sequence[Table], aliases: Callable[[Table], list[str]], vocabulary: Collection[str]
    ) -> None:
        self._size = len(tables)
        self._numbers = {table.key: number for number, table in enumerate(tables)}
        self._vocabulary = vocabulary
        split = cache(self._split)
        holders: dict[str, list[int]] = defaultdict(list)
        strengths: dict[str, list[float]] = defaultdict(list)
        names: dict[str, list[int]] = defaultdict(list)
        self._name_lengths = np.ones(self._size, np.float32)
        for number, table in enumerate(tables):
            for word, strength in _strengths(table, aliases(table), split).items():
                holders[word].append(number)
                strengths[word].append(strength)
            for word in (name := set(split(table.name))):
                names[word].append(number)
            self._name_lengths[number] = len(name) or 1
        self._names = {word: np.array(numbers) for word, numbers in names.items()}
        self._postings = {
            word: (
                np.array(numbers, np.int32),
                np.array(strengths[word], np.float32) * self._rarity(len(numbers)),
            )
            for word, numbers in holders.items()
        }

    def evidence(self, question: str, values: Iterable[ValueMatch], kin: Kin) -> Scores:
        """A row for each thing that the question mentions, and a column for each table."""
        mentions = self._mentions(question, kin)[:_MOST_WORDS]
        by_value: dict[str, list[int]] = defaultdict(list)
        for match in values:
            by_value[match.written].append(self._numbers[match.table.key])
        evidence = np.zeros((len(mentions) + len(by_value), self._size), np.float32)
        named = np.zeros(self._size, np.float32)
        for word, weight in dict(sorted(pair for mention in mentions for pair in mention.items())).items():
            named[self._names.get(word, _NONE)] += weight
        # "Orders" points to `orders` more than to `order_status_history`.
        whole_name = (named / self._name_lengths) ** 2
        for row, mention in zip(evidence, mentions, strict=False):
            for word, weight in mention.items():
                numbers, strengths = self._postings[word]
                found = np.zeros(self._size, np.float32)
                found[numbers] = strengths * weight
                in_name = self._names.get(word, _NONE)
                found[in_name] *= 1 + whole_name[in_name]
                np.maximum(row, found, out=row)
        for row, holding in zip(evidence[len(mentions) :], by_value.values(), strict=True):
            row[holding] = _VALUE * self._rarity(len(holding))
        return evidence

    def _mentions(self, question: str, kin: Kin) -> list[dict[str, float]]:
        """Each holds the words of the index that may stand for one word of the question, with a weight."""
        plain = [word for word in words(question) if word not in STOP_WORDS and not word.isdigit()]
        subjects = set(words(_OPERATIONS.sub(" ", question)))
        mentions = [
            {**kin.get(word, {}), stem(word): 1} if word in subjects else {stem(word): _OPERATION}
            for word in dict.fromkeys(plain)
        ]
        for first, second in pairwise(plain):
            mentions.append({f"{stem(first)} {stem(second)}": _PAIR, stem(first + second): _PAIR})
        for senses in translations(question):
            mentions.append({word: 1 / len(keywords(sense)) for sense in senses for word in keywords(sense)})
        known = (
            {word: weight for word, weight in each.items() if word in self._postings} for each in mentions
        )
        return list({frozenset(each): each for each in known if each}.values())

    def _split(self, name: str) -> list[str]:
        """A name's words, with those that run together, as in `orderitems`, taken apart."""
        return [
            part
            for word in words(name)
            if word not in STOP_WORDS
            for part in self._parts(word) or [stem(word)]
        ]

    def _parts(self, word: str) -> list[str]:
        for cut in range(min(len(word), _LONGEST_COMPOUND) - 4, 3, -1):
            head, tail = stem(word[:cut]), word[cut:_LONGEST_COMPOUND]
            if head in self._vocabulary:
                rest = [stem(tail)] if stem(tail) in self._vocabulary else self._parts(tail)
                if rest:
                    return [head, *rest]
        return []

    def _rarity(self, tables: int) -> float:
        return float(np.log(1 + (self._size - tables + 0.5) / (tables + 0.5)))


def _strengths(table: Table, aliases: list[str], split: Callable[[str], list[str]]) -> dict[str, float]:
    """A word counts once, where it is strongest, so that a wide table is neither favoured nor buried."""
    column = _COLUMN * (10 / max(10, len(table.columns))) ** _WIDTH
    texts = [table.description, *table.caveats, *(each.description for each in table.columns)]
    found = dict.fromkeys(split(table.schema), _SCHEMA)
    found |= dict.fromkeys(keywords(" ".join(texts)), _DESCRIPTION)
    for names, strength in (
        ([name for each in table.columns for name in (each.name, *each.synonyms)], column),
        ([table.name, *table.synonyms, *aliases], 1.0),
    ):
        for name in names:
            parts = split(name)
            for word in (*parts, *stems(name), *map(" ".join, pairwise(parts))):
                found[word] = max(strength, found.get(word, 0))
    return found
