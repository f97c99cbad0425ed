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


def meant_as_value(value: str, text: str, *, introduced: bool) -> Meant:
    """Returns whether the text, which holds the value's words, means the value by them.

    `introduced` says that they stand where only a value can, as after “in” or “only”. Elsewhere any word may be
    an ordinary one, as in “average revenue” beside a rating of Average, so only its spelling can mark it.
    """
    words = to_phrase(value)
    marked = _is_marked_by_capitals(value, text)
    if _EVERYDAY_WORDS.issuperset(words) and value.isascii():
        if not marked:
            return Meant.NO
        return Meant.YES if introduced else Meant.PERHAPS  # “MY revenue” may be emphasis
    is_plain_word = len(words) == 1 and words[0].isascii() and words[0].isalpha()
    return Meant.YES if introduced or marked or not is_plain_word else Meant.PERHAPS


def _is_marked_by_capitals(value: str, text: str) -> bool:
    """Returns whether the text spells the value as it is stored, with capitals that nothing else explains."""
    if value == value.lower() or value == "I":
        return False
    is_code = value.isupper() and len(value) > 1
    for match in re.finditer(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", text):
        before = text[: match.start()]
        others = f"{before} {text[match.end() :]}"
        if is_code and not others.isupper():
            return True
        starts_sentence = not re.search(r"\w[^.!?:]*$", before)
        if not (is_code or starts_sentence or others.istitle() or others.isupper()):
            return True
    return False
