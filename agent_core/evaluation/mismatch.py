"""Explains why a candidate's result doesn't match the gold's."""

import math
from collections import Counter
from dataclasses import dataclass

from agent_core.common.text import clip, pluralize
from agent_core.evaluation.cells import Series
from agent_core.evaluation.rows import RowMatch
from agent_core.types.result import Result, Value, is_number, to_json_value


@dataclass(frozen=True)
class Mismatch:
    """Why a result differs, as a phrase that completes "The candidate …"."""

    reason: str
    debatable: bool = False
    """Whether it may be the same answer in another form, which only the judge can tell."""


def explain(match: RowMatch, gold: Result, candidate: Result) -> Mismatch:
    """Returns the most specific reason why the match fails."""
    if not match.same_size:
        return Mismatch(
            f"returns {pluralize(len(candidate.rows), 'row')} where the gold returns {len(gold.rows):,}"
        )
    if match.holds(in_order=False):
        return Mismatch("returns the right rows in the wrong order")
    missing = [index for index, options in enumerate(match.options) if not options]
    if not missing:
        return Mismatch("returns the right values, but paired up in other rows")
    used = {index for options in match.options for index in options}
    unmatched = [column for index, column in enumerate(match.candidate) if index not in used]
    name = clip(gold.columns[missing[0]], 60)
    if not unmatched:
        return Mismatch(f"lacks the column {name}", debatable=True)
    reformatted = all(
        any(_may_be_reformatted(match.gold[index], column) for column in unmatched) for index in missing
    )
    if len(gold.rows) == len(unmatched) == 1:
        got, wanted = _shown(unmatched[0].values[0]), _shown(gold.rows[0][missing[0]])
        return Mismatch(f"returns {got} where the gold returns {wanted}", reformatted)
    return Mismatch(f"has no column with the values of {name}", reformatted)


def _may_be_reformatted(gold: Series, candidate: Series) -> bool:
    """Returns whether the columns may hold the same data in different forms.

    Examples are a share as a percentage, two names concatenated, and a code as a word.
    """
    if all(map(is_number, [*gold.values, *candidate.values])):
        one, other = (sum(abs(float(str(value))) for value in each.values) for each in (gold, candidate))
        return math.isclose(max(one, other), 100 * min(one, other), rel_tol=0.01)
    counts = [sorted(Counter(map(str, each.values)).values()) for each in (gold, candidate)]
    if gold.kind != candidate.kind or (counts[0] == counts[1] and counts[0][-1] > 1):
        return True
    texts = ["\n".join(str(value).casefold() for value in each.values) for each in (gold, candidate)]
    return any(
        all(str(value).casefold() in whole for value in part.values[:100])
        for part, whole in ((gold, texts[1]), (candidate, texts[0]))
    )


def _shown(value: Value) -> str:
    return "NULL" if value is None else clip(str(to_json_value(value)), 60)
