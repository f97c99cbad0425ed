"""The finding: what a result shows, in sentences that code writes from its cells."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from types import MappingProxyType

from agent_core.language.period_wordings import Period
from agent_core.present.finding.comparison import describe_cut, word_comparison
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.grid import word_grid
from agent_core.present.finding.ranking import word_ranking
from agent_core.present.finding.records import word_list, word_nothing, word_record
from agent_core.present.finding.scope import Scope
from agent_core.present.finding.series import word_series
from agent_core.present.finding.shares import word_shares
from agent_core.present.finding.suitability import has_a_known_shape, reads_well
from agent_core.present.finding.table import Shape, Table
from agent_core.present.meaning.names import says_average
from agent_core.present.meaning.units import TIME_UNITS
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.asker import is_yes_or_no, question_language
from agent_core.present.outline import Condition
from agent_core.types.comparison import Derived

__all__ = ["Finding", "Scope", "Table", "can_word", "describe_cut", "write_finding"]

_WRITERS: dict[Shape, Callable[[Draft], list[str]]] = {
    "nothing": word_nothing,
    "record": word_record,
    "series": word_series,
    "grid": word_grid,
    "ranking": word_ranking,
    "list": word_list,
    "other": word_list,
}
_MOST_IN_A_TITLE = 3


@dataclass(frozen=True)
class Finding:
    sentences: list[str]
    """The main point comes first."""
    title: str
    named_rows: list[int]
    note: str = ""
    """The filters that the sentences don't name. They aren't true without it."""
    main: int = 1
    """How many of the sentences an answer of several parts needs."""
    period: Period | None = None
    """The one that the first sentence names."""
    says_so_far: bool = False
    """It already tells the asker that the period isn't over."""
    is_ranking: bool = False


def can_word(
    question: str,
    table: Table,
    scope: Scope,
    say: Messages,
    *,
    synonyms: Mapping[str, str] = MappingProxyType({}),
    reading: str = "",
    is_derived: bool = False,
) -> bool:
    """Returns whether code's finding answers the question well. If not, a model should word the reply."""
    if question_language(question) == "other" or is_yes_or_no(question) or not has_a_known_shape(table):
        return False
    if is_derived:
        return True
    draft = Draft(_with_units(table, say), say, scope, date.max, synonyms)
    draft.place_filters(reading)
    return reads_well(draft)


def write_finding(
    table: Table,
    scope: Scope,
    say: Messages,
    today: date,
    synonyms: Mapping[str, str] = MappingProxyType({}),
    derived: Derived | None = None,
    *,
    question: str = "",
    reading: str = "",
    previous: Finding | None = None,
) -> Finding:
    """Returns a true finding for any result.

    `synonyms` has the asker's own words for some of its columns. The answer also shows the model's `reading`,
    and the `previous` part's finding.
    """
    draft = Draft(_with_units(table, say), say, scope, today, synonyms, question=question)
    if derived:
        return _derived_finding(draft, derived)
    is_over_time = table.shape in ("series", "grid")
    draft.known_period = scope.period if previous and previous.period == scope.period else None
    draft.place_filters(reading)
    if is_over_time:
        _name_constant_labels(draft)
    sentences = list(filter(None, _WRITERS[table.shape](draft)))
    is_of_everything = table.shape in ("series", "record") and not (table.labels or scope.filters)
    if previous and previous.is_ranking and is_of_everything and table.outline.is_aggregated:
        sentences[0] = say("overall.lead", text=sentences[0])  # or it would seem to be about that leader
    sentences = list(map(capitalize, sentences))
    says_so_far = draft.says_so_far or (bool(draft.to_date) and draft.to_date.lower() in sentences[0].lower())
    is_a_top_three = table.shape == "ranking" and len(table.positions) == 3
    return Finding(
        sentences,
        _title(draft),
        sorted(set(draft.named_rows)),
        draft.scope.note(say),
        main=2 if (table.shape == "series" and table.total) or is_a_top_three else 1,
        period=None if is_over_time else draft.scope.period,
        says_so_far=says_so_far,
        is_ranking=table.shape == "ranking",
    )


def _with_units(table: Table, say: Messages) -> Table:
    """Gives an average such as `avg_visit_minutes` its unit, which a sentence writes after the figure."""
    formats = list(table.formats)
    for index in table.measures:
        form, name = formats[index], table.result.columns[index]
        if (
            form.measured_in in TIME_UNITS
            and says_average(name)
            and form.kind != "interval"
            and not form.suffix
        ):
            unit = say(f"length.{form.measured_in.removesuffix('s')}", count="", s="s")
            formats[index] = form.model_copy(update={"suffix": unit if say.language == "en" else f" {unit}"})
    return table if formats == table.formats else replace(table, formats=formats)


def _derived_finding(draft: Draft, derived: Derived) -> Finding:
    say, comparison = draft.say, derived.comparison
    sentences = word_comparison(draft, derived, comparison) if comparison else word_shares(draft, derived)
    measures = say.join([draft.noun(each.value) for each in derived.measures[:_MOST_IN_A_TITLE]])
    title = measures if comparison else say("share.title", measure=measures)
    if labels := say.join([draft.noun(each) for each in range(derived.measures[0].value)]):
        title = say("title", measures=title, labels=labels)
    return Finding(
        [capitalize(each) for each in sentences if each],
        capitalize(title),
        sorted(set(draft.named_rows)),
        draft.scope.note(say),
    )


def _name_constant_labels(draft: Draft) -> None:
    """Adds to the scope each label that all the rows share, since they are about that alone."""
    table, position = draft.table, draft.table.positions[0]
    for column in table.keys:
        if column in table.labels or (table.timeline and column in table.timeline.columns):
            continue
        values = (draft.cell(position, column),)
        if all(each.values != values for each in draft.scope.filters):
            text = draft.say("is", subject=draft.noun(column), value=values[0])
            label = Condition(text, True, draft.noun(column), values, is_implied=True)
            draft.scope = replace(draft.scope, filters=(*draft.scope.filters, label))


def _title(draft: Draft) -> str:
    table, say = draft.table, draft.say
    if table.outline.row_noun and table.shape in ("list", "other", "record") and table.keys:
        return capitalize(say.plural(table.outline.row_noun))
    keys = table.naming_columns or table.keys
    measures, labels = (
        say.join([draft.noun(each) for each in columns[:_MOST_IN_A_TITLE]])
        for columns in (table.measures, keys)
    )
    return capitalize(
        say("title", measures=measures, labels=labels) if measures and labels else measures or labels
    )
