"""Decides whether code's finding would read as well as a model's."""

import re
from collections import Counter

from agent_core.common.text import name_words
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.filters import is_inline
from agent_core.present.finding.table import Table
from agent_core.present.outline.phrases import is_noun
from agent_core.types.result import is_number

_MOST_NOTED = 2
_MOST_WORDED_MEASURES = 3
_CHANGE = re.compile(r"\b(growth|change)\b|增长|变化")
_ENGLISH_WORD = re.compile(r"[a-z]{2}")


def has_a_known_shape(table: Table) -> bool:
    """Returns False for figures that can't be compared or told apart."""
    if table.shape == "other" or any(form.counts_unlike_things for form in table.formats):
        return False
    # A cohort has one measure at several steps, such as `month_1` to `month_6`.
    names = Counter(re.sub(r"\d+", "", table.result.columns[index]) for index in table.measures)
    return len(table.positions) == 1 or max(names.values(), default=0) <= 2


def reads_well(draft: Draft) -> bool:
    """Returns whether the filters, the names and the point of the result can all be put plainly."""
    return _has_plain_filters(draft) and _has_plain_names(draft) and not _needs_judgement(draft)


def _has_plain_filters(draft: Draft) -> bool:
    scope = draft.scope
    noted = [each for each in scope.filters if not is_inline(each)]
    if scope.has_unsaid or len(noted) > _MOST_NOTED or (noted and draft.table.shape == "nothing"):
        return False
    if draft.say.language != "en":
        subjects = [each.subject or each.text for part in (noted, *scope.by_column.values()) for each in part]
        return not any(map(_ENGLISH_WORD.search, subjects))
    # “There were 775 tickets” would pass for all of them, until the note that follows.
    counted = [draft.bare_noun(each) for each in draft.table.measures]
    if any(each.things in counted for each in noted):
        return False
    return all(each.phrase for each in noted) and len({each.things for each in noted}) < 2


def _has_plain_names(draft: Draft) -> bool:
    if draft.table.shape == "ranking" and not all(
        _reads_as_a_name(draft.table, n) for n in draft.table.labels
    ):
        return False
    nouns = [draft.bare_noun(each) for each in draft.table.measures[:_MOST_WORDED_MEASURES]]
    if draft.say.language != "en":
        return not any(map(_ENGLISH_WORD.search, nouns))
    return len(set(nouns)) == len(nouns) and all(map(_is_noun_phrase, nouns))


def _reads_as_a_name(table: Table, column: int) -> bool:
    """Returns False for flags, bands given by their bounds, and hours or weekdays that are given as numbers."""
    cell = next((each for each in table.result.column(column) if each is not None), None)
    is_numbered = table.formats[column].pattern in ("%H", "%w") and not isinstance(cell, str)
    is_bound = is_number(cell) and not is_noun(" ".join(name_words(table.result.columns[column])))
    return not (is_numbered or is_bound or isinstance(cell, bool))


def _is_noun_phrase(text: str) -> bool:
    """Returns False for `revenue 2025 ytd`, `how many` or `cancelled`."""
    words = text.lower().split()
    is_numbered = any(word.isdecimal() for word in words) and not re.search(r"\d (day|week|month)", text)
    is_participle = len(words) == 1 and re.fullmatch(r".*[^e]ed|paid|sold", words[0])
    return is_noun(text.lower()) and not (is_numbered or is_participle or words == ["figure"])


def _needs_judgement(draft: Draft) -> bool:
    """Whether the point is in how the columns relate, or in which rows passed a test, and not in one figure."""
    table, count = draft.table, len(draft.table.positions)
    if len(draft.scope.periods) > 1 and table.shape != "series":
        return True
    if table.shape == "nothing":
        return table.outline.picks_groups
    is_picked = not table.is_cut and not all(map(is_inline, draft.scope.filters))
    if count == 1 and table.lists_records:  # one record's details, unless they are just a name and a figure
        return is_picked or len(table.formats) > (2 if table.measures else 1)
    if table.shape == "series":  # a column of changes is what was asked about
        return any(_CHANGE.search(draft.bare_noun(each)) for each in table.measures[1:])
    if table.shape == "grid" and table.timeline:  # two periods are asked for to see how each group moved
        return table.count(table.timeline.columns) == 2
    if table.shape != "ranking":
        return False
    if table.entries and _CHANGE.search(draft.bare_noun(table.measures[0])) and max(table.entries).value < 0:
        return True  # the highest change is then the smallest fall
    if table.lists_records:  # such a list is about which rows passed, unless it is a top few by name
        return is_picked or table.naming_columns != table.own_names
    is_passed = (
        table.outline.picks_groups and not table.outline.top and table.formats[table.measures[0]].additive
    )
    return is_passed or (count == 2 and len(table.measures) > 1 and not table.is_cut)
