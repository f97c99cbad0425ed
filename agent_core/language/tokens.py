"""Cuts a question into the pieces that must each be accounted for."""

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
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    unaccented = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))
    return " ".join(unaccented.replace("'", "").split()).rstrip("!?. ")


def phrase(text: str) -> Phrase:
    return tuple(_TOKEN.findall(normalize(text)))


def tokens(text: str, today: date, year: int | None = None) -> list[Token]:
    text, start = normalize(text), 0
    found: list[Token] = []
    for mention in find_periods(text, today, year):
        found += [*_TOKEN.findall(text[start : mention.at.start]), mention.period]
        start = mention.at.stop
    return [*found, *_TOKEN.findall(text[start:])]


def by_phrase(values: Iterable[str]) -> dict[Phrase, list[str]]:
    """Stored values, by each way of typing them: `AC/DC` also as `ac dc`."""
    found: dict[Phrase, list[str]] = {}
    for value in values:
        whole = phrase(value)
        for form in {whole, tuple(word for word in whole if word not in ("/", "-", ","))} - {()}:
            found.setdefault(form, []).append(value)
    return found
