"""Matches a question, or a follow-up that changes one parameter, to a verified query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from agent_core.knowledge.view import KnowledgeView
from agent_core.language.periods import Period, describe_period, may_build_on
from agent_core.language.tokens import Token, by_phrase, to_phrase
from agent_core.trusted.shortcut.templates import (
    LimitSlot,
    PeriodSlot,
    Slot,
    SlotValue,
    Template,
    ValueSlot,
    significant_tokens,
)

_MAX_VALUE_TOKENS = 12
_FOLLOW_UP_WORDS = to_phrase("what how about and now only just same but instead in for top")

Spans = dict[Slot, Sequence[Token]]


@dataclass(frozen=True)
class VerifiedMatch:
    """A verified query filled in with a question's parameters."""

    sql: str
    question: str
    """The question with all its parameters written out, so that a follow-up can change one."""
    fragile: bool
    """Whether an empty result may only mean that a new value conflicts with the query's other filters."""
    template: Template


async def match_verified(
    text: str, today: date, earlier: str, templates: Sequence[Template], view: KnowledgeView
) -> VerifiedMatch | None:
    """Returns the filled-in verified query that the text asks for, or None unless exactly one matches.

    `earlier` is the thread's previous verified question, or empty.
    """
    words, matches = significant_tokens(text, today), {}
    for template in templates:
        pattern = template.pattern(today)
        candidates = list(_spans(pattern, words))
        if earlier and (changed := [word for word in words if word not in _FOLLOW_UP_WORDS]):
            before = list(_spans(pattern, significant_tokens(earlier, today)))
            candidates += [
                spans | {slot: changed}
                for spans in before
                for slot, span in spans.items()
                if _may_change(slot, span[0], changed[0])
            ]
        for spans in candidates:
            slot_values = {slot: await _slot_value(slot, span, today, view) for slot, span in spans.items()}
            known = {slot: value for slot, value in slot_values.items() if value is not None}
            if pattern and len(known) == len(slot_values):
                parts = (part if isinstance(part, str | Period) else known[part] for part in pattern)
                wording = " ".join(
                    describe_period(part) if isinstance(part, Period) else str(part) for part in parts
                )
                fragile = any(
                    isinstance(slot, ValueSlot) and slot.paired and value != slot.original
                    for slot, value in known.items()
                )
                matches[template.fill(known)] = VerifiedMatch(
                    template.fill(known), wording, fragile, template
                )
    return matches.popitem()[1] if len(matches) == 1 else None


def _may_change(slot: Slot, earlier: Token, later: Token) -> bool:
    """Returns whether a follow-up that gives only this parameter is unambiguous."""
    if isinstance(earlier, Period) and isinstance(later, Period):
        return not may_build_on(earlier, later)
    return not (isinstance(slot, ValueSlot) and slot.excluded)


def _spans(pattern: Sequence[Token | Slot], words: Sequence[Token]) -> Iterator[Spans]:
    """Yields each way to match the words to the pattern, as the span of words that each slot takes."""
    if not pattern or not words:
        if not pattern and not words:
            yield {}
    elif isinstance(pattern[0], str | Period):
        if pattern[0] == words[0]:
            yield from _spans(pattern[1:], words[1:])
    else:
        for length in range(1, min(len(words), _MAX_VALUE_TOKENS) + 1):
            for rest in _spans(pattern[1:], words[length:]):
                yield {pattern[0]: words[:length], **rest}


async def _slot_value(
    slot: Slot, span: Sequence[Token], today: date, view: KnowledgeView
) -> SlotValue | None:
    """Returns the value that the span gives the slot, or None if it is invalid or ambiguous."""
    first = span[0] if len(span) == 1 else ""
    if isinstance(slot, PeriodSlot):
        return first if isinstance(first, Period) and first.start and first.end else None
    if isinstance(slot, LimitSlot):
        if isinstance(first, str) and first.isdecimal() and len(first) < 5 and int(first) > 0:
            return int(first)
        return None
    if list(span) == significant_tokens(slot.original, today):
        return slot.original
    stored = await view.stored_values(slot.table, slot.column)
    found = {
        value
        for words, values in by_phrase(stored.values if stored else ()).items()
        for value in values
        if [word for word in words if word not in ("the", ",")] == list(span)
    }
    return found.pop() if len(found) == 1 else None
