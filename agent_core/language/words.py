"""Turns names, descriptions and questions into words that can be compared."""

import re
import unicodedata
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

from agent_core.common.text import CJK, name_words

_STOP_WORDS = """a about after all also an and any are as at be been before between both but by can could did
do does each either ever every find for from give had has have he her his how i if in include including into is
it its least list many me more most much my no not of on only or our over per please provide return s she should
show so some such tell than that the their them then there these they this those to under up us was we were what
when where whether which who whom whose why will with without would you your"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

CJK_RUN = re.compile(f"({CJK.pattern}+)")
_LATIN_ACCENTS = re.compile("[\u0300-\u036f]")
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "statuses": "status"}
_STEMMER = SnowballStemmer("english")


def unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    stemmed: str = _STEMMER.stem_word(_IRREGULAR.get(word, word))
    return stemmed


def words(text: str) -> list[str]:
    """Splits text into lower-case words. Chinese has no spaces, so it is split into character bigrams."""
    found: list[str] = []
    for part in CJK_RUN.split(text if text.isascii() else unaccented(text)):
        if CJK.match(part):
            found += [part[start : start + 2] for start in range(max(1, len(part) - 1))]
        else:
            found += name_words(part)
    return found


@lru_cache(maxsize=50_000)
def stems(name: str) -> tuple[str, ...]:
    """Returns a name's stemmed words: the same for `OrderItems`, `order_item` and "order items"."""
    return tuple(map(stem, words(name)))


def keywords(text: str) -> list[str]:
    """Returns the text's stemmed words, without stop words."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
