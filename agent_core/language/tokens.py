"""Splits a question into words and signs, and finds the periods among them."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from agent_core.common.text import CJK
from agent_core.language.calendar import Calendar
from agent_core.language.periods import Mention, find_periods
from agent_core.language.words import unaccented

Phrase = tuple[str, ...]

# A sign such as `>`, `-` or `%` is a token, because it changes the meaning.
_TOKEN = re.compile(
    rf"{CJK.pattern}|\d+(?:\.\d+)?(?![a-z])|(?:(?!{CJK.pattern})[^\W_])+|[^\s\w.:;?'\"“”、。]"
)


def normalize(text: str) -> str:
    """Lower-cases the text, and removes accents, apostrophes, extra spaces and closing punctuation."""
    folded = text.casefold().replace("’", "'")
    if not folded.isascii():
        folded = unaccented(folded)
    return " ".join(folded.replace("'", "").split()).rstrip("!?. ")


def to_phrase(text: str) -> Phrase:
    """Returns the text's normalized words and signs, without parsing periods."""
    return tuple(_TOKEN.findall(normalize(text)))


@dataclass(frozen=True)
class Wording:
    """A text's words, with the runs of them that name a period.

    A period's words stay in place, since they may instead be part of a name, as in “Spring Sale 2025”.
    """

    text: str
    """As it was typed."""
    words: Phrase
    periods: dict[tuple[int, int], Mention]
    """By the positions of its first word and of the word after its last."""

    @classmethod
    def of(cls, text: str, today: date, calendar: Calendar, year: int | None = None) -> "Wording":
        normalized = normalize(text)
        matches = list(_TOKEN.finditer(normalized))
        starts = {match.start(): at for at, match in enumerate(matches)}
        ends = {match.end(): at + 1 for at, match in enumerate(matches)}
        periods = {
            (starts[mention.at.start], ends[mention.at.stop]): mention
            for mention in find_periods(normalized, today, year, calendar)
            if mention.at.start in starts and mention.at.stop in ends
        }
        return cls(text, tuple(match[0] for match in matches), periods)

    def keep(self, positions: list[int]) -> "Wording":
        """Returns the wording with only the words at these positions."""
        periods = {
            (bisect_left(positions, start), bisect_left(positions, end)): mention
            for (start, end), mention in self.periods.items()
        }
        return Wording(self.text, tuple(self.words[at] for at in positions), periods)


def by_phrase(values: Iterable[str]) -> dict[Phrase, list[str]]:
    """Indexes values by each way of typing them: `AC/DC` is also found under `ac dc`."""
    found: dict[Phrase, list[str]] = {}
    for value in values:
        whole = to_phrase(value)
        for form in {whole, tuple(word for word in whole if word not in ("/", "-", ","))} - {()}:
            found.setdefault(form, []).append(value)
    return found
