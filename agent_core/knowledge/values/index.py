"""Finds the stored spelling of the values that a question mentions."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent_core.common.text import CJK
from agent_core.knowledge.values.sampler import Sample
from agent_core.language.words import STOP_WORDS, stem, unaccented
from agent_core.types.catalog import Table

_TOKEN = re.compile(rf"{CJK.pattern}|(?:(?!{CJK.pattern})[\w\u0300-\u036f](?<!_))+")
_LONGEST_PHRASE = 10
_LONGEST_QUESTION = 200


@dataclass(frozen=True)
class ValueMatch:
    """A stored value that some words of a question match."""

    table: Table
    column: str
    value: str
    """As it is stored."""
    written: str
    """The words of the question that it matched."""
    exact: bool
    """Equal but for case, accents, spaces and punctuation."""


def folded(text: str) -> str:
    """Returns the text's letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unaccented(text).casefold()))


def spellings_of(text: str, values: Iterable[str]) -> list[str]:
    """Returns the values that equal the text but for case, accents and punctuation, or else for a typo."""
    key = folded(text)
    keys = {value: folded(value) for value in values}
    near = _nearest(key, set(keys.values()))
    return [value for value, each in keys.items() if each in near]


class ValueIndex:
    """Looks up sampled values by their normalised spelling, allowing for typos."""

    def __init__(self, is_schema_word: Callable[[str], bool]) -> None:
        self.samples: dict[str, Sample] = {}
        self.revision = 0
        self._is_schema_word = is_schema_word
        self._locations: dict[str, list[tuple[Table, str, str]]] = {}
        # A typo seldom hits the first letter, so only a sliver of the index is compared.
        self._by_initial_and_length: dict[tuple[str, int], list[str]] = defaultdict(list)

    def add(self, table: Table, sample: Sample) -> None:
        if earlier := self.samples.get(table.key):
            for key in {key for key, _, _ in _entries(earlier)}:
                self._locations[key] = [each for each in self._locations[key] if each[0].key != table.key]
        self.samples[table.key] = sample
        self.revision += 1
        for key, column, value in _entries(sample):
            if key not in self._locations:
                self._by_initial_and_length[key[0], len(key)].append(key)
            self._locations.setdefault(key, []).append((table, column, value))

    def find(self, text: str) -> list[ValueMatch]:
        """Returns the stored values that the text mentions: exact matches first, then longer first.

        Each word counts towards one phrase at most.
        """
        tokens = list(_TOKEN.finditer(text))[:_LONGEST_QUESTION] if self._locations else []
        parts = [folded(token[0]) for token in tokens]
        spans = [
            range(start, start + length)
            for length in range(_LONGEST_PHRASE, 0, -1)
            for start in range(len(tokens) - length + 1)
        ]
        found: list[ValueMatch] = []
        taken: set[int] = set()
        for span in spans:
            if taken.isdisjoint(span):
                written = text[tokens[span[0]].start() : tokens[span[-1]].end()]
                if matches := self._matches(written, parts[span.start : span.stop]):
                    found += matches
                    taken.update(span)
        return sorted(found, key=lambda match: not match.exact)

    def _matches(self, written: str, parts: list[str]) -> list[ValueMatch]:
        key = "".join(parts)
        locations = self._locations.get(key, [])
        if STOP_WORDS.issuperset(parts) or (len(key) == 1 and key.isascii()):  # "in" isn't India
            locations = [each for each in locations if each[2] == written]
        elif not locations and self._may_be_misspelt(parts):
            near = (each for close in self._closest(key) for each in self._locations[close])
            return [ValueMatch(*each, written, exact=False) for each in near]
        return [ValueMatch(*each, written, exact=True) for each in locations]

    def _may_be_misspelt(self, parts: list[str]) -> bool:
        """Whether the words could be a typo: neither a schema word, nor a stored value plus a stray word."""
        if len(parts) == 1:
            return not self._is_schema_word(stem(parts[0]))
        trimmed = ("".join(parts[1:]), "".join(parts[:-1]))
        return parts[-1] not in STOP_WORDS and not any(map(self._locations.get, trimmed))

    def _closest(self, key: str) -> list[str]:
        if not (edits := _typos_allowed(key)):
            return []
        lengths = range(len(key) - edits, len(key) + edits + 1)
        candidates = [
            each for length in lengths for each in self._by_initial_and_length.get((key[0], length), ())
        ]
        return _nearest(key, [each for each in candidates if self._locations[each]])


def _typos_allowed(key: str) -> int:
    if len(key) >= 9:
        return 2
    return 1 if len(key) >= 5 else 0


def _nearest(key: str, candidates: Collection[str]) -> list[str]:
    matches = process.extract(key, list(candidates), scorer=OSA.distance, score_cutoff=_typos_allowed(key))
    # "Model 3" is no typo for "Model 5".
    near = [(distance, each) for each, distance, _ in matches if _digits(each) == _digits(key)]
    return [each for distance, each in near if distance == near[0][0]]


def _entries(sample: Sample) -> Iterator[tuple[str, str, str]]:
    for column, stored in sample.columns.items():
        for value in stored.values:
            if (key := folded(value)) and not key.isdigit():
                yield key, column, value


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
