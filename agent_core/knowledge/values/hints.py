"""Picks the value matches that are worth telling a model of."""

import re
from collections.abc import Collection, Iterable

from agent_core.knowledge.values.index import ValueMatch
from agent_core.language.words import STOP_WORDS, stems


def value_hints(
    matches: Iterable[ValueMatch], question: str, table_names: Collection[tuple[str, ...]]
) -> list[ValueMatch]:
    """Drops repeats, and matches that are likely accidents. `table_names` holds each table's stems."""
    unique = {(match.table.key, match.column, match.value): match for match in matches}
    return [match for match in unique.values() if not _is_accident(match, question, table_names)]


def _is_accident(match: ValueMatch, question: str, table_names: Collection[tuple[str, ...]]) -> bool:
    """A single letter, an everyday word or a table's name counts only beside its column's name, or as a code."""
    written = match.written
    is_letter = len(written) == 1 and written.isascii()
    is_everyday = written.lower() in STOP_WORDS and not (written.isupper() and not question.isupper())
    if not (is_letter or is_everyday or stems(written) in table_names):
        return False
    column = match.table.column(match.column)
    names = {stem for name in (match.column, *(column.synonyms if column else ())) for stem in stems(name)}
    for found in re.finditer(rf"\b{re.escape(written)}\b", question):
        nearby = (*stems(question[: found.start()])[-3:], *stems(question[found.end() :])[:1])
        if not names.isdisjoint(nearby):
            return False
    return True
