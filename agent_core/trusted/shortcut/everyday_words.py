"""Decides whether words that equal a stored value were meant as that value, or as ordinary language."""

import re
from enum import Enum, auto

from agent_core.language.tokens import to_phrase
from agent_core.language.words import STOP_WORDS
from agent_core.trusted.shortcut.vocabulary import GRAMMAR_WORDS

_EVERYDAY_WORDS = STOP_WORDS | GRAMMAR_WORDS


class Meant(Enum):
    NO = auto()
    PERHAPS = auto()
    YES = auto()


def meant_as_value(value: str, text: str, *, introduced: bool, is_country: bool = False) -> Meant:
    """Returns whether the text, which holds the value's words, means the value by them.

    `introduced` says that they stand where only a value can, as after “in” or “only”. Elsewhere any word may be
    an ordinary one, as in “average revenue” beside a rating of Average, so only its spelling can mark it.
    """
    words = to_phrase(value)
    marks = _capital_marks(value, text)
    # Of “net” and “Net” in one text, the spelling can only vouch for the one that is introduced.
    marked = any(marks) and (introduced or all(marks))
    if _EVERYDAY_WORDS.issuperset(words) and value.isascii():
        if not marked:
            return Meant.NO
        return Meant.YES if introduced else Meant.PERHAPS  # “MY revenue” may be emphasis
    if is_country and not value.isupper():  # a country's name says nothing else about a metric
        return Meant.YES
    is_plain_word = len(words) == 1 and words[0].isascii() and words[0].isalpha()
    return Meant.YES if introduced or marked or not is_plain_word else Meant.PERHAPS


def _capital_marks(value: str, text: str) -> list[bool]:
    """Returns, for each mention, whether it is spelt as stored, with capitals that nothing else explains."""
    if value == value.lower() or value == "I":
        return []
    marks = []
    for match in re.finditer(rf"(?<![a-z0-9]){re.escape(value)}(?![a-z0-9])", text, re.IGNORECASE):
        before = text[: match.start()]
        others = f"{before} {text[match.end() :]}"
        is_code = value.isupper() and len(value) > 1
        starts_sentence = not re.search(r"\w[^.!?:]*$", before)
        is_explained = others.isupper() or (not is_code and (starts_sentence or others.istitle()))
        marks.append(match[0] == value and not is_explained)
    return marks
