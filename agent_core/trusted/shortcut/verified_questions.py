"""Fits a question, or a follow-up that changes one parameter, to a verified query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from agent_core.knowledge.view import KnowledgeView
from agent_core.language.periods import Period, in_words, may_build_on
from agent_core.language.tokens import Token, by_phrase, phrase
from agent_core.trusted.shortcut.templates import (
    Filling,
    LimitSlot,
    PeriodSlot,
    Slot,
    Template,
    ValueSlot,
    words_of,
)

_LONGEST_VALUE = 12
_FOLLOW_UP_WORDS = phrase("what how about and now only just same but instead in for top")

Spans = dict[Slot, Sequence[Token]]


@dataclass(frozen=True)
class VerifiedMatch:
    sql: str
    question: str
    """In full, for a follow-up to change."""
    fragile: bool
    """If it finds nothing, the new value may just not fit the query's other filters."""
    template: Template


async def fit_verified(
    text: str, today: date, earlier: str, templates: Sequence[Template], view: KnowledgeView
) -> VerifiedMatch | None:
    words, fits = words_of(text, today), {}
    for template in templates:
        pattern = template.pattern(today)
        candidates = list(_spans(pattern, words))
        if earlier and (changed := [word for word in words if word not in _FOLLOW_UP_WORDS]):
            before = list(_spans(pattern, words_of(earlier, today)))
            candidates += [
                spans | {slot: changed}
                for spans in before
                for slot, span in spans.items()
                if _may_change(slot, span[0], changed[0])
            ]
        for spans in candidates:
            fillings = {slot: await _filling(slot, span, today, view) for slot, span in spans.items()}
            known = {slot: value for slot, value in fillings.items() if value is not None}
            if pattern and len(known) == len(fillings):
                parts = (part if isinstance(part, str | Period) else known[part] for part in pattern)
                wording = " ".join(
                    in_words(part) if isinstance(part, Period) else str(part) for part in parts
                )
                fragile = any(
                    isinstance(slot, ValueSlot) and slot.paired and value != slot.original
                    for slot, value in known.items()
                )
                fits[template.fill(known)] = VerifiedMatch(template.fill(known), wording, fragile, template)
    return fits.popitem()[1] if len(fits) == 1 else None


def _may_change(slot: Slot, earlier: Token, later: Token) -> bool:
    """Whether a follow-up that gives only this parameter has one reading."""
    if isinstance(earlier, Period) and isinstance(later, Period):
        return not may_build_on(earlier, later)
    return not (isinstance(slot, ValueSlot) and slot.excluded)


def _spans(pattern: Sequence[Token | Slot], words: Sequence[Token]) -> Iterator[Spans]:
    """Each way for the slots to take up the words that the pattern's own words leave."""
    if not pattern or not words:
        if not pattern and not words:
            yield {}
    elif isinstance(pattern[0], str | Period):
        if pattern[0] == words[0]:
            yield from _spans(pattern[1:], words[1:])
    else:
        for length in range(1, min(len(words), _LONGEST_VALUE) + 1):
            for rest in _spans(pattern[1:], words[length:]):
                yield {pattern[0]: words[:length], **rest}


async def _filling(slot: Slot, span: Sequence[Token], today: date, view: KnowledgeView) -> Filling | None:
    first = span[0] if len(span) == 1 else ""
    if isinstance(slot, PeriodSlot):
        return first if isinstance(first, Period) and first.start and first.end else None
    if isinstance(slot, LimitSlot):
        return int(first) or None if isinstance(first, str) and first.isdecimal() and len(first) < 5 else None
    if list(span) == words_of(slot.original, today):
        return slot.original
    stored = await view.stored_values(slot.table, slot.column)
    found = {
        value
        for words, values in by_phrase(stored.values if stored else ()).items()
        for value in values
        if [word for word in words if word not in ("the", ",")] == list(span)
    }
    return found.pop() if len(found) == 1 else None
