"""The finding: what a result shows, in sentences that code writes from its cells."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from types import MappingProxyType

from agent_core.present.finding.comparison import describe_cut, word_comparison
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.grid import word_grid
from agent_core.present.finding.ranking import word_ranking
from agent_core.present.finding.records import word_list, word_nothing, word_record
from agent_core.present.finding.scope import Scope
from agent_core.present.finding.series import word_series
from agent_core.present.finding.shares import word_shares
from agent_core.present.finding.table import Shape, Table
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.asker import is_yes_or_no, question_language
from agent_core.present.outline import Condition, Outline
from agent_core.types.comparison import Derived
from agent_core.types.format import Format
from agent_core.types.result import Result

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
_AVERAGE_TIME = re.compile(r"(avg|average|median)_(?:\w+_)?(seconds|minutes|hours|days)")


@dataclass(frozen=True)
class Finding:
    sentences: list[str]
    """The main point comes first, and is true without the rest."""
    title: str
    named_rows: list[int]


def can_word(question: str, result: Result, formats: list[Format], outline: Outline | None = None) -> bool:
    """Returns whether code's finding answers the question well. If not, a model should word the reply."""
    if question_language(question) == "other" or is_yes_or_no(question):
        return False
    if any(form.counts_unlike_things for form in formats):
        return False
    table = Table(result, formats, outline or Outline())
    return table.shape != "other" and not _has_a_dimension_across(table)


def _has_a_dimension_across(table: Table) -> bool:
    """Whether its columns are one measure at several steps, as a cohort's `month_1` to `month_6` are."""
    names = Counter(re.sub(r"\d+", "", table.result.columns[index]) for index in table.measures)
    return len(table.positions) > 1 and max(names.values(), default=0) > 2


def write_finding(
    table: Table,
    scope: Scope,
    say: Messages,
    today: date,
    synonyms: Mapping[str, str] = MappingProxyType({}),
    derived: Derived | None = None,
) -> Finding:
    """Returns a true finding for any result. `synonyms` has the asker's own words for some of its columns."""
    draft = Draft(_with_units(table) if say.language == "en" else table, say, scope, today, synonyms)
    if derived:
        return _derived_finding(draft, derived)
    if table.shape in ("series", "grid"):
        _name_constant_labels(draft)
    sentences = [capitalize(each) for each in _WRITERS[table.shape](draft) if each]
    return Finding(sentences, _title(draft), sorted(set(draft.named_rows)))


def _with_units(table: Table) -> Table:
    """Gives an average such as `avg_visit_minutes` its unit, which a sentence writes after the figure."""
    formats = list(table.formats)
    for index in table.measures:
        found = _AVERAGE_TIME.fullmatch(table.result.columns[index])
        if found and formats[index].kind == "duration" and not formats[index].suffix:
            formats[index] = formats[index].model_copy(update={"suffix": f" {found[2]}"})
    return table if formats == table.formats else replace(table, formats=formats)


def _derived_finding(draft: Draft, derived: Derived) -> Finding:
    say, comparison = draft.say, derived.comparison
    sentences = word_comparison(draft, derived, comparison) if comparison else word_shares(draft, derived)
    measures = say.join([draft.noun(each.value) for each in derived.measures[:_MOST_IN_A_TITLE]])
    title = measures if comparison else say("share.title", measure=measures)
    if labels := say.join([draft.noun(each) for each in range(derived.measures[0].value)]):
        title = say("title", measures=title, labels=labels)
    return Finding(
        [capitalize(each) for each in sentences if each], capitalize(title), sorted(set(draft.named_rows))
    )


def _name_constant_labels(draft: Draft) -> None:
    """Adds to the scope each label that all the rows share, since they are about that alone."""
    table, position = draft.table, draft.table.positions[0]
    for column in table.keys:
        if column in table.labels or (table.timeline and column in table.timeline.columns):
            continue
        values = (draft.cell(position, column),)
        if all(each.values != values for each in draft.scope.filters):
            label = Condition("", True, draft.noun(column), values, is_implied=True)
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
