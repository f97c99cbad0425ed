"""Words a result's filters: a place or a name inside the finding, and the others in a sentence after it."""

import re
from collections.abc import Sequence

from agent_core.language.words import stems
from agent_core.present.messages import Messages
from agent_core.present.outline import Condition
from agent_core.present.outline.phrases import is_kind, is_noun, is_wordy

_PLACES = frozenset(("country", "city", "region", "continent", "province", "territory", "state"))
_DIRECTION = re.compile(r"(?i)((north|south)[ -]?)?(east|west|central)?")
_NEGATION = re.compile(r"\b(not?|non|never|without|except|exclud\w+|out|other than)\b|n['’]t\b|[不未非无]")
_CLAUSE_END = re.compile(r"[;,，；。]|\.(?!\d)")


def is_place(condition: Condition) -> bool:
    """Returns whether the values are places that need no word on what they are places of."""
    are_names = all(not value[0].islower() and not value[0].isdecimal() for value in condition.values)
    kind = condition.subject.rpartition(" ")[2]
    is_code = all(len(value) == 2 for value in condition.values)  # a state may be CA, or Active
    is_known = condition.is_implied and kind in _PLACES and (kind != "state" or is_code)
    is_direction = any(_DIRECTION.fullmatch(value) for value in condition.values)  # “the West region”
    return bool(condition.values) and is_known and are_names and not is_direction


def is_inline(condition: Condition) -> bool:
    """Returns whether it reads well after a measure: as a place, a name, or a span of time that ends now."""
    return bool(condition.recent) or is_place(condition) or _is_name(condition)


def inline(filters: Sequence[Condition], say: Messages) -> str:
    """Returns those that follow a measure's name, as in ` in Germany for the Web channel`."""
    places = [say("scope.place", values=say.join(each.values)) for each in filters if is_place(each)]
    names = [_name(each, say) for each in filters if _is_name(each) and not is_place(each)]
    recent = [say("scope.plain", text=each.recent) for each in filters if each.recent]
    return "".join([*places, say("scope.value", values=say.link("both", names)) if names else "", *recent])


def kept_things(filters: Sequence[Condition], say: Messages) -> str:
    """Returns what the filters keep, as in `completed orders whose amount is over 100`."""
    if say.language != "en":
        return say("phrase.rows", conditions=say.link("both", [each.in_prose(say) for each in filters]))
    phrases = []
    for things in dict.fromkeys(each.things for each in filters):
        own = [each for each in filters if each.things == things]
        phrases.append(" ".join(filter(None, [qualities(own), things or "records", modifiers(own, say)])))
    return say.join(phrases)


def qualities(filters: Sequence[Condition]) -> str:
    return " ".join(each.phrase.before for each in filters if each.phrase.before)


def modifiers(filters: Sequence[Condition], say: Messages) -> str:
    clauses = [
        each.phrase.after or say("scope.where", conditions=each.in_prose(say, is_alone=True))
        for each in filters
        if not each.phrase.before
    ]
    return say.link("both", clauses)


def is_stated(condition: Condition, text: str) -> bool:
    """Returns whether a name or a sentence states the filter, as `unpaid invoices` does an empty `paid_on`."""
    cues = [stems(each) for each in condition.phrase.cues]
    if not cues or not all(cues):
        return False
    for clause in _CLAUSE_END.split(text.lower()):
        for cue in condition.phrase.cues:
            clause = clause.replace(f"un{cue.lower()}", f"not {cue}")
        own = {word for cue in cues for word in cue}
        is_negated = any(not own.issuperset(stems(each[0])) for each in _NEGATION.finditer(clause))
        if own <= set(stems(clause)) and is_negated == condition.phrase.is_negated:
            return True
    return False


def _is_name(condition: Condition) -> bool:
    """Returns whether “for the Toys category” reads well, as “for the T is official” doesn't."""
    is_lower = any(each[0].islower() for each in condition.values) and not condition.is_own_name
    is_described = is_kind(condition.subject) or (bool(condition.phrase) and is_lower)
    are_names = bool(condition.values) and all(map(is_wordy, condition.values))
    return are_names and is_noun(condition.subject) and not is_described


def _name(condition: Condition, say: Messages) -> str:
    """A thing's own name, a long one or a party's stands alone. Others need their kind: `the Web channel`."""
    subject, values = condition.subject.removesuffix(" name"), say.join(condition.values)
    is_clear = all(" " in each for each in condition.values) or subject.endswith(("er", "or"))
    if condition.is_own_name or (condition.is_implied and is_clear):
        return values
    if say.language != "en" and subject.isascii() and condition.is_implied:
        return values
    subject = say.plural(subject) if len(condition.values) > 1 else subject
    return say("scope.named_value", subject=subject, values=values)
