"""The period and filters that a finding names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from agent_core.common.text import name_words
from agent_core.language.calendar import units_in
from agent_core.language.period_wordings import Period
from agent_core.language.words import STOP_WORDS, keywords, stems
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.dates import period_name, shift_name
from agent_core.present.outline import Condition, Outline
from agent_core.present.outline.expressions import name_in_words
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
    by_column: Mapping[str, tuple[Condition, ...]] = field(default_factory=dict)
    """The filters of single result columns, by name."""

    @classmethod
    def of(cls, conditions: Sequence[Condition], *, has_unsaid: bool = False) -> Self:
        """Keeps the conditions that a sentence can hold."""
        dated = [each for each in conditions if each.period and each.is_implied]
        own = dated[0] if len(dated) == 1 else None
        others = [each for each in conditions if each is not own and not each.is_redundant]
        short = [each for each in others if each.is_plain and len(each.brief or each.text) <= _LONGEST_FILTER]
        said = short[:_MOST_FILTERS]
        return cls(own.period if own else None, tuple(said), has_unsaid or len(said) < len(others))

    @classmethod
    def of_query(cls, outline: Outline, columns: Sequence[str]) -> Self:
        """A filter of only part of the result counts as said where a column is named for it, as `paid_orders` is."""
        names = " ".join(word for column in columns for word in name_words(column))
        shared, by_column = _share_out(outline, columns)
        placed = (
            [each for part in outline.column_conditions.values() for each in part]
            if shared or by_column
            else []
        )
        partial = [each for part in outline.partial_conditions for each in part if each not in placed]
        is_narrowed = outline.narrowing or outline.has_inner_limit or (outline.tables and not outline.is_read)
        has_unsaid = bool(is_narrowed) or not all(_is_named_in(names, each) for each in partial)
        scope = replace(cls.of([*outline.conditions, *shared], has_unsaid=has_unsaid), by_column=by_column)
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
        for key, is_status in (("scope.value", False), ("scope.status", True)):
            kinds = [e for e in named if e not in places and _is_status(e) == is_status]
            pairs = [
                say("scope.named_value", subject=e.subject, values=say.join(e.values, "or")) for e in kinds
            ]
            phrases += [say(key, values=say.link("both", pairs))] if pairs else []
        briefs = [each for each in self.filters if each.brief]
        phrases += [say("scope.plain", text=each.brief) for each in briefs if _is_recent(each)]
        asides = [each.brief for each in briefs if not _is_recent(each)]
        if others := [each for each in self.filters if each not in named and not each.brief]:
            clauses = say.link("both", [each.in_prose(say, is_alone=len(others) == 1) for each in others])
            asides.append(say("scope.where", conditions=clauses))
        if self.has_unsaid:
            asides.append(say("scope.more_unsaid" if self.filters or self.period else "scope.unsaid"))
        aside = say("scope.aside", text=say("pause").join(asides)) if asides else ""
        return "".join([*phrases, aside])

    def qualify(self, noun: str, column: str, say: Messages) -> str:
        """Returns a column's noun with its own filters, as in `revenue with status paid`."""
        if not (filters := self.by_column.get(column)):
            return noun
        conditions = say.link("both", [each.in_prose(say) for each in filters])
        return say(
            "scope.of_column", noun=noun, filters=Scope(filters=filters).where(say), conditions=conditions
        )

    def summary(self, say: Messages) -> str:
        """Returns the period and filters in a few words, as in `2026 · Germany · Channel: web`."""
        parts = [self._periods(self.period, say)] if self.period else []
        for each in self.filters:
            values = say("comma").join(each.values)
            if not each.values:
                parts.append(capitalize(each.brief or each.in_prose(say, is_alone=True)))
            else:
                named = capitalize(say("scope.short_value", subject=each.subject, values=values))
                parts.append(values if _is_place(each) else named)
        parts += [capitalize(self.qualify(name_in_words(each), each, say)) for each in self.by_column]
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


def _share_out(
    outline: Outline, columns: Sequence[str]
) -> tuple[list[Condition], dict[str, tuple[Condition, ...]]]:
    """Returns the filters that all the figures' subqueries have, and the others by column.

    Returns nothing unless a sentence can hold them all.
    """

    def meaning(each: Condition) -> object:
        return each.period if each.period and each.is_implied else each.text

    parts = outline.column_conditions
    first = next(iter(parts.values()), [])
    shared = {
        meaning(e): e for e in first if all(meaning(e) in map(meaning, part) for part in parts.values())
    }
    own = {columns[n]: tuple(e for e in part if meaning(e) not in shared) for n, part in parts.items()}
    if not all(len(part) <= 1 and all(map(_names_something, part)) for part in own.values()):
        return [], {}
    return [*shared.values()], {name: part for name, part in own.items() if part}


def _is_recent(condition: Condition) -> bool:
    """Returns whether it is a span of the rows' own date that ends now, which needs no brackets."""
    return condition.is_implied and not condition.period


def _is_status(condition: Condition) -> bool:
    return condition.subject.rpartition(" ")[2] in _STATES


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
