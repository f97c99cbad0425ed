"""Finds the words of a question that one of the team's terms gives a meaning of its own."""

from collections.abc import Iterable

from agent_core.language.tokens import Phrase, to_phrase
from agent_core.language.words import stem
from agent_core.trusted.shortcut.vocabulary import MAX_PHRASE_WORDS


class Terms:
    """The terms that only the agent can apply, as their definitions are prose."""

    def __init__(self, names: Iterable[str], defined: Iterable[str]) -> None:
        """`defined` holds the names of the metrics and dimensions. A term of such a name only describes it."""
        self._defined = {_stems(to_phrase(name)) for name in defined}
        self._phrases = {_stems(to_phrase(name)) for name in names} - self._defined

    def used_in(self, words: Phrase) -> Phrase:
        """Returns the first run of words that is a term and no part of a defined name, or an empty phrase."""
        if not self._phrases:
            return ()
        stems = _stems(words)
        spans = [
            (start, end)
            for start in range(len(words))
            for end in range(start + 1, min(len(words), start + MAX_PHRASE_WORDS) + 1)
        ]
        names = [(start, end) for start, end in spans if stems[start:end] in self._defined]
        for start, end in spans:
            is_in_a_name = any(first <= start and end <= last for first, last in names)
            if stems[start:end] in self._phrases and not is_in_a_name:
                return words[start:end]
        return ()


def _stems(words: Phrase) -> Phrase:
    return tuple(map(stem, words))
