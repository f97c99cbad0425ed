"""Words each group's share of the total."""

from dataclasses import replace

from agent_core.language.period_wordings import Period
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.figures import amount
from agent_core.types.comparison import Derived

_MOST_NAMED = 3


def word_shares(draft: Draft, derived: Derived) -> list[str]:
    """Names the first few shares. Where each period has its own total, they are the last period's."""
    table, first = draft.table, derived.measures[0]
    assert first.share is not None
    rows, positions, columns = table.result.rows, table.positions, derived.labels or [0]
    if positions and derived.is_series and derived.labels:
        last = positions[-1]
        positions = [each for each in positions if rows[each][0] == rows[last][0]]
        columns = [*columns, 0] if not draft.span(last) else columns
        draft.scope = replace(draft.scope, period=_overlap(draft, last) or draft.scope.period)
    form = table.formats[first.share]
    shares = {at: share for at in positions if (share := amount(rows[at][first.share], form)) is not None}
    if not shares or table.formats[first.value].mixed:
        return [draft("share.none", measure=draft.noun(first.value))]
    ranked = list(shares) if table.is_cut else sorted(shares, key=lambda at: -shares[at])
    leader, *others = (
        {
            "name": draft.name(at, columns),
            "share": form.show(shares[at]),
            "value": draft.cell(at, first.value),
        }
        for at in ranked[:_MOST_NAMED]
    )
    rest = draft.say.join([draft("share.other", **each) for each in others], "also")
    return [draft("share", measure=draft.noun(first.value), **leader), rest]


def _overlap(draft: Draft, position: int) -> Period | None:
    """Returns the days of a row's period that the query covers."""
    span, asked = draft.span(position), draft.scope.period
    if not (span and span.start and span.end and asked):
        return span
    return Period(max(span.start, asked.start or span.start), min(span.end, asked.end or span.end))
