"""Splits a question into tokens: words, signs and calendar periods."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date

from agent_core.common.text import CJK
from agent_core.language.periods import Period, find_periods

Token = str | Period
Phrase = tuple[str, ...]

# A sign such as `>`, `-` or `%` is a token, because it changes the meaning.
_TOKEN = re.compile(
    rf"{CJK.pattern}|\d+(?:\.\d+)?(?![a-z])|(?:(?!{CJK.pattern})[^\W_])+|[^\s\w.:;?'\"“”、。]"
)


def normalize(text: str) -> str:
    """Lower-cases the text, and removes accents, apostrophes, extra spaces and closing punctuation."""
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    unaccented = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))
    return " ".join(unaccented.replace("'", "").split()).rstrip("!?. ")


def to_phrase(text: str) -> Phrase:
    """Returns the text's normalized words and signs, without parsing periods."""
    return tuple(_TOKEN.findall(normalize(text)))


def tokens(text: str, today: date, year: int | None = None) -> list[Token]:
    """Returns the text's normalized words and signs, with each calendar period as one `Period` token."""
    text, start = normalize(text), 0
    found: list[Token] = []
    for mention in find_periods(text, today, year):
        found += [*_TOKEN.findall(text[start : mention.at.start]), mention.period]
        start = mention.at.stop
    return [*found, *_TOKEN.findall(text[start:])]


def by_phrase(values: Iterable[str]) -> dict[Phrase, list[str]]:
    """Indexes values by each way of typing them: `AC/DC` is also found under `ac dc`."""
    found: dict[Phrase, list[str]] = {}
    for value in values:
        whole = to_phrase(value)
        for form in {whole, tuple(word for word in whole if word not in ("/", "-", ","))} - {()}:
            found.setdefault(form, []).append(value)
    return found
