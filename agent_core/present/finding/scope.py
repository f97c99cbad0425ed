"""The period and filters that a finding names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from agent_core.language.period_wordings import Period
from agent_core.present.finding.filters import inline, is_inline, is_place, kept_things
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.dates import period_name, shift_name
from agent_core.present.outline import Condition, Outline
from agent_core.present.outline.expressions import name_in_words
from agent_core.types.comparison import Comparison

_MOST_FILTERS = 3
_LONGEST_FILTER = 70
_MOST_PERIODS = 2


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
    periods: tuple[Period, ...] = ()
    """Those of its columns or rows, where they differ."""
    says_all_but_periods: bool = False
    """The only filter that a sentence can't hold is the choice of those `periods`."""

    @classmethod
    def of(cls, conditions: Sequence[Condition], *, has_unsaid: bool = False) -> Self:
        """Keeps the conditions that a sentence can hold."""
        dated = [each for each in conditions if each.period and each.is_implied]
        own = dated[0] if len(dated) == 1 else None
        others = [each for each in conditions if each is not own and not each.is_redundant]
        short = [
            each
            for each in others
            if each.is_plain and len(each.phrase.after or each.text) <= _LONGEST_FILTER
        ]
        said = short[:_MOST_FILTERS]
        periods = tuple(period for each in conditions for period in each.periods)
        unsaid = [each for each in others if each not in said]
        return cls(
            own.period if own else None,
            tuple(said),
            has_unsaid or bool(unsaid),
            periods=periods,
            says_all_but_periods=not has_unsaid and all(each.periods for each in unsaid),
        )

    @classmethod
    def of_query(cls, outline: Outline, columns: Sequence[str]) -> Self:
        """Leaves out the conditions that define a measure, such as those of a rate."""
        shared, by_column = _share_out(outline, columns)
        shared += [each for each in outline.measure_conditions if each.values or each.period]
        placed = [*shared, *outline.defining_conditions]
        if shared or by_column:
            placed += [each for part in outline.column_conditions.values() for each in part]
        partial = [each for part in outline.partial_conditions for each in part]
        is_narrowed = outline.narrowing or outline.has_inner_limit or (outline.tables and not outline.is_read)
        has_unsaid = bool(is_narrowed) or any(
            each not in placed and not each.is_redundant for each in partial
        )
        scope = replace(cls.of([*outline.conditions, *shared], has_unsaid=has_unsaid), by_column=by_column)
        periods = tuple(dict.fromkeys(each.period for each in partial if each.period))
        if len(periods) > 1:  # a period of the whole only spans these
            return replace(scope, periods=periods, period=None if outline.alike_outputs else scope.period)
        return scope

    def note(self, say: Messages) -> str:
        """Returns the sentence for the filters that don't read as a place or a name."""
        noted = [each for each in self.filters if not is_inline(each)]
        sentences = [say("scope.only", things=kept_things(noted, say))] if noted else []
        return say.sentences([*sentences, say("scope.some") if self.has_unsaid else ""])

    def where(self, say: Messages) -> str:
        """Returns all the filters as they follow a measure's name, for a text that has no note after it."""
        noted = [each for each in self.filters if not is_inline(each)]
        things = say("scope.some_rows") if self.has_unsaid else kept_things(noted, say) if noted else ""
        return inline(self.filters, say) + (say("scope.aside", text=things) if things else "")

    def qualify(self, noun: str, column: str, say: Messages) -> str:
        """Returns a column's noun with its own filters, as in `revenue (paid orders only)`."""
        if not (filters := self.by_column.get(column)):
            return noun
        conditions = say.link("both", [each.in_prose(say) for each in filters])
        return say(
            "scope.of_column", noun=noun, filters=Scope(filters=filters).where(say), conditions=conditions
        )

    def summary(self, say: Messages) -> str:
        """Returns the period and filters in a few words, as in `2026 · Germany · Channel: web`."""
        parts = [self._periods(self.period, say)] if self.period else []
        if names_periods := len(self.periods) == _MOST_PERIODS and not self.period:
            name, other = (period_name(each, say) for each in self.periods)
            parts.append(say("compare.versus", name=name, other=other))
        parts += [_in_short(each, say) for each in self.filters if not (each.periods and parts)]
        parts += [capitalize(self.qualify(name_in_words(each), each, say)) for each in self.by_column]
        if self.has_unsaid and not (names_periods and self.says_all_but_periods):
            parts.append(capitalize(say("scope.short_unsaid")))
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
    if not all(len(part) <= 1 and all(each.values for each in part) for part in own.values()):
        return [], {}
    return [*shared.values()], {name: part for name, part in own.items() if part}


def _in_short(condition: Condition, say: Messages) -> str:
    values = say("comma").join(condition.values)
    if is_place(condition) or condition.recent:
        return values or capitalize(condition.recent)
    has_phrase = condition.phrase and condition.things and len(condition.values) < 2
    if has_phrase and say.language == "en" and not is_inline(condition):
        return capitalize(kept_things([condition], say))
    if values and say.language != "en" and condition.subject.isascii() and condition.is_implied:
        return values
    if values:
        return capitalize(say("scope.short_value", subject=condition.subject, values=values))
    return capitalize(condition.in_prose(say, is_alone=True))
