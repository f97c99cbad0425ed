"""The period and filters that a finding names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from agent_core.common.text import name_words
from agent_core.language.calendar import units_in
from agent_core.language.period_wordings import Period
from agent_core.language.words import STOP_WORDS, keywords, stems
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.dates import period_name, shift_name
from agent_core.present.outline import Condition, Outline
from agent_core.types.comparison import Comparison

_PLACES = frozenset(("country", "city", "region", "continent", "province", "territory", "state"))
_STATES = frozenset(("status", "state", "stage", "type"))
_FLAGS = frozenset(("yes", "no", "true", "false"))
_MOST_FILTERS = 3
_LONGEST_FILTER = 70


@dataclass(frozen=True)
class Scope:
    """What a result covers."""

    period: Period | None = None
    filters: tuple[Condition, ...] = ()
    has_unsaid: bool = False
    """Some other filter applies, which only the `counted` line gives."""
    comparison: Comparison | None = None

    @classmethod
    def of(cls, conditions: Sequence[Condition], *, has_unsaid: bool = False) -> Self:
        """Keeps the conditions that a sentence can hold."""
        dated = [each for each in conditions if each.period and each.is_implied]
        own = dated[0] if len(dated) == 1 else None
        others = [each for each in conditions if each is not own]
        said = [each for each in others if each.is_plain and len(each.text) <= _LONGEST_FILTER][
            :_MOST_FILTERS
        ]
        return cls(own.period if own else None, tuple(said), has_unsaid or len(said) < len(others))

    @classmethod
    def of_query(cls, outline: Outline, columns: Sequence[str]) -> Self:
        """A filter of only part of the result counts as said where a column is named for it, as `paid_orders` is."""
        names = " ".join(word for column in columns for word in name_words(column))
        partial = [each for part in outline.partial_conditions for each in part]
        is_narrowed = outline.narrowing or outline.has_inner_limit or (outline.tables and not outline.is_read)
        has_unsaid = bool(is_narrowed) or not all(_is_named_in(names, each) for each in partial)
        scope = cls.of(outline.conditions, has_unsaid=has_unsaid)
        if len(outline.alike_outputs) == len(columns) and any(each.period for each in partial):
            return replace(scope, period=None)  # it only spans the periods of the two columns
        return scope

    def as_asides(self) -> Self:
        """Returns the scope with each filter but a place worded as a clause."""
        return replace(
            self, filters=tuple(e if _is_place(e) else replace(e, values=()) for e in self.filters)
        )

    def where(self, say: Messages) -> str:
        """Returns the filters as they follow a measure's name: ` in Germany for channel web`."""
        named = [each for each in self.filters if _names_something(each)]
        places = [each for each in named if _is_place(each)]
        phrases = [say("scope.place", values=say.join(each.values)) for each in places]
        if kinds := [each for each in named if each not in places]:
            pairs = [
                say("scope.named_value", subject=e.subject, values=say.join(e.values, "or")) for e in kinds
            ]
            is_status = kinds[0].subject.rpartition(" ")[2] in _STATES
            phrases.append(
                say("scope.status" if is_status else "scope.value", values=say.link("both", pairs))
            )
        others = [each for each in self.filters if each not in named]
        clauses = say("both").join(each.in_prose(say, is_alone=len(others) == 1) for each in others)
        asides = [say("counted.where", conditions=clauses)] if others else []
        if self.has_unsaid:
            asides.append(say("scope.more_unsaid" if self.filters or self.period else "scope.unsaid"))
        aside = say("scope.aside", text=say("semicolon").join(asides)) if asides else ""
        return "".join([*phrases, aside])

    def summary(self, say: Messages) -> str:
        """Returns the period and filters in a few words, as in `2026 · Germany · Channel: web`."""
        parts = [self._periods(self.period, say)] if self.period else []
        for each in self.filters:
            values = say("comma").join(each.values)
            if not each.values:
                parts.append(capitalize(each.in_prose(say, is_alone=True)))
            else:
                named = capitalize(say("scope.short_value", subject=each.subject, values=values))
                parts.append(values if _is_place(each) else named)
        if self.has_unsaid:
            parts.append(say("scope.short_more_unsaid" if parts else "scope.short_unsaid"))
        return capitalize(" · ".join(parts))

    def _periods(self, period: Period, say: Messages) -> str:
        name, comparison = period_name(period, say), self.comparison
        if not comparison:
            return name
        if not comparison.grain:
            return say("compare.versus", name=name, other=period_name(comparison.baseline, say))
        each = say(
            "compare.each", period=say(f"grain.{comparison.grain}"), earlier=shift_name(comparison.shift, say)
        )
        return f"{name} · {each}" if period.start else each


def _is_place(condition: Condition) -> bool:
    """Returns whether the values are places that need no word on what they are places of."""
    are_names = all(not value[0].islower() and not value[0].isdecimal() for value in condition.values)
    kind = condition.subject.rpartition(" ")[2]
    is_code = all(len(value) == 2 for value in condition.values)  # a state may be CA, or Active
    return condition.is_implied and kind in _PLACES and are_names and (kind != "state" or is_code)


def _is_named_in(names: str, condition: Condition) -> bool:
    if condition.period:
        return bool(units_in(names) or re.search(r"\d", names))
    words = stems(" ".join(condition.values)) if condition.values else keywords(condition.text)
    return bool(set(stems(names)) & set(words))


def _names_something(condition: Condition) -> bool:
    """Returns whether “for category Toys” reads well, as “for is official T” doesn't."""
    values = [value.lower() for value in condition.values]
    is_flag = any(
        (len(value) == 1 and value.isascii()) or value in _FLAGS or value.isdecimal() for value in values
    )
    return bool(values) and not is_flag and not STOP_WORDS & set(condition.subject.split())
