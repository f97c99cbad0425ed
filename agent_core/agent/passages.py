"""Holds an answer from the knowledge against the entries that it cites, and quotes them beside it."""

import re
from collections.abc import Sequence

from agent_core.agent.entries import Entry
from agent_core.common.text import clip
from agent_core.language.words import keywords
from agent_core.present.messages import Messages
from agent_core.present.messages.asker import question_language

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])")
_MOST_ENTRIES = 4
_MOST_SENTENCES = 2
_LONGEST_QUOTATION = 400


def shares_content(text: str, entries: Sequence[Entry]) -> bool:
    """Whether the text has any word of the entries. Across languages that can't be told, so it is assumed."""
    cited = " ".join(line for each in entries for line in (each.name, *each.lines))
    is_translated = (question_language(text) or "en") != "en" or question_language(cited) in ("zh", "other")
    return is_translated or not set(keywords(text)).isdisjoint(keywords(cited))


def quotations(text: str, entries: Sequence[Entry], say: Messages) -> tuple[str, ...]:
    """Returns notes that call the text the model's, and give the sources' own words that are nearest to it."""
    said = set(keywords(text))
    notes = [
        say("reply.entry", name=each.name, text=quoted)
        if (quoted := _quote(each, said))
        else say("reply.no_passage", name=each.name)
        for each in entries[:_MOST_ENTRIES]
    ]
    return say("reply.models_words"), *dict.fromkeys(notes)


def _quote(entry: Entry, said: set[str]) -> str:
    """Of a table, only its description is sure to be quoted, and a column only if the text speaks of it."""
    lines = entry.lines
    if entry.kind == "table":
        own_words = said.difference(keywords(entry.name))
        lines = (lines[0], *(line for line in lines[1:] if own_words.intersection(keywords(line))))
    sentences = list(dict.fromkeys(each for line in lines for each in _SENTENCE_END.split(line) if each))
    nearest = sorted(sentences, key=lambda each: -len(said.intersection(keywords(each))))[:_MOST_SENTENCES]
    return clip(" … ".join(each for each in sentences if each in nearest), _LONGEST_QUOTATION)
