"""Words a comparison of two periods: the whole change, and then who grew and fell most."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from agent_core.language.period_wordings import Period
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.figures import Figures, amount
from agent_core.present.messages import Messages
from agent_core.present.messages.dates import date_name, period_name, shift_name
from agent_core.types.comparison import Comparison, Derived, MeasureColumns

_FEWEST_DAYS_FOR_A_PACE = 3
_LEAST_SHARE_FOR_A_PACE = 0.2


class _Pair(NamedTuple):
    value: Decimal | None
    base: Decimal | None


def word_comparison(draft: Draft, derived: Derived, comparison: Comparison) -> list[str]:
    rows, positions = draft.table.result.rows, draft.table.positions
    if not positions and comparison.period.start:
        return [draft("compare.none", **_names(draft, comparison.period, comparison.baseline))]
    latest = [each for each in positions if not derived.is_series or _is_latest(rows[each][0], comparison)]
    sentences = _word_period(draft, derived, comparison, latest)
    if derived.is_series:
        sentences = [
            _word_span(draft, derived, comparison),
            *sentences,
            _word_rises(draft, derived, comparison),
        ]
    return [*sentences, _word_pace(draft, derived, comparison, latest) if latest else ""]


def _word_period(draft: Draft, derived: Derived, comparison: Comparison, positions: list[int]) -> list[str]:
    """Words the rows of the one period, or of a series' last."""
    days, earlier = comparison.latest
    names, first = _names(draft, days.period, earlier.period), derived.measures[0]
    if not positions:
        return [] if draft.table.is_cut else [draft("compare.none", **names)]
    pairs = {each: _total(draft, each, positions, is_whole=not derived.labels) for each in derived.measures}
    totals = [_word_total(draft, each, pair, names) if pair else "" for each, pair in pairs.items()]
    if not derived.labels:
        draft.named_rows += positions
        return totals
    if len(positions) == 1:
        text = _word_total(draft, first, _pair(draft, first, positions[0]), names)
        return [draft("value.of", name=draft.name(positions[0], derived.labels), text=text)]
    movers, measure = _word_movers(draft, derived, positions), draft.noun(first.value)
    if totals[0]:
        return [totals[0], movers, *totals[1:]]
    return [
        draft("compare.groups" if movers else "compare.table", measure=measure, text=movers, **names),
        *totals,
    ]


def describe_cut(derived: Derived | None, say: Messages) -> str:
    """Says why the latest period is compared only in part, and which days it lacks. Empty if it is whole."""
    comparison = derived and derived.comparison
    if not comparison:
        return ""
    if not comparison.is_cut:
        return comparison.gaps
    day = comparison.last_day and date_name(comparison.last_day, "day", say)
    cut = say("compare.cut_by_data", day=day) if day else say("compare.cut_by_today")
    return say.sentences([cut, comparison.gaps])


def _names(draft: Draft, period: Period, baseline: Period) -> dict[str, str]:
    at, other_at = (period_name(each, draft.say, in_sentence=True) for each in (period, baseline))
    name, other = (period_name(each, draft.say) for each in (period, baseline))
    return {"at": at, "other_at": other_at, "name": name, "other": other}


def _is_latest(label: object, comparison: Comparison) -> bool:
    return str(label).startswith(comparison.latest_label)


def _pair(draft: Draft, columns: MeasureColumns, position: int) -> _Pair:
    assert columns.baseline is not None
    row, form = draft.table.result.rows[position], draft.table.formats[columns.value]
    return _Pair(amount(row[columns.value], form), amount(row[columns.baseline], form))


def _total(
    draft: Draft, columns: MeasureColumns, positions: Sequence[int], *, is_whole: bool
) -> _Pair | None:
    """Returns the figures of the one row that is the whole, or else the sums of rows that add up to it."""
    pairs = [_pair(draft, columns, each) for each in positions]
    if is_whole:
        return pairs[0]
    if draft.table.is_cut or not draft.table.formats[columns.value].additive:
        return None
    values, bases = ([each for each in side if each is not None] for side in zip(*pairs, strict=True))
    return _Pair(sum(values, Decimal()), sum(bases, Decimal()) if len(bases) == len(pairs) else None)


def _word_total(draft: Draft, columns: MeasureColumns, pair: _Pair, names: dict[str, str]) -> str:
    form, measure = draft.table.formats[columns.value], draft.noun(columns.value)
    value, base = pair
    if value is None:
        if base is None:
            return draft("compare.none", **names)
        return draft("compare.no_value", measure=measure, other_value=form.show(base), **names)
    if base is None:
        return draft("compare.no_baseline", measure=measure, value=form.show(value), **names)
    figures = Figures(form, draft.say, [], compared=[value, base], exact=True)
    key = "compare.up" if value > base else "compare.down" if value < base else "change.none"
    fields = {
        "value": figures(value),
        "other_value": figures(base),
        "difference": figures.difference(value, base),
    }
    return draft(key, measure=measure, when="", **fields, **names)


def _word_movers(draft: Draft, derived: Derived, positions: Sequence[int]) -> str:
    """Names the largest rise and the largest fall, by amount."""
    first = derived.measures[0]
    form = draft.table.formats[first.value]
    pairs = {each: _pair(draft, first, each) for each in positions}
    known = {
        at: (value, base) for at, (value, base) in pairs.items() if value is not None and base is not None
    }
    if form.mixed or not known:
        return ""
    clauses = []
    for direction, sign in (("rose", 1), ("fell", -1)):
        moves = {
            at: sign * (value - base) for at, (value, base) in known.items() if sign * (value - base) > 0
        }
        if leaders := [at for at, move in moves.items() if move == max(moves.values())]:
            value, base = known[leaders[0]]
            figures = Figures(form, draft.say, [], compared=[value, base], exact=True)
            difference = figures.difference(value, base)
            if len(leaders) > 1:  # their percentages differ
                difference = draft("compare.each_of", amount=figures.gap(value, base))
            key = f"compare.{direction}" + ("_most" if len(moves) > len(leaders) else "")
            clauses.append(draft(key, name=draft.names(leaders, derived.labels), difference=difference))
    text = draft.say.link("semicolon", clauses) or draft("compare.level")
    return draft("compare.among", count=len(positions), text=text) if draft.table.is_cut else text


def _word_span(draft: Draft, derived: Derived, comparison: Comparison) -> str:
    """Compares the whole of a series with the whole of its baseline, if the two don't overlap."""
    first, positions = derived.measures[0], draft.table.positions
    start, baseline_end = comparison.period.start, comparison.baseline.end
    if not (start and baseline_end and baseline_end <= start < comparison.latest[0].start):
        return ""
    total = _total(draft, first, positions, is_whole=False)
    if not total or total.base is None:
        return ""
    return _word_total(draft, first, total, _names(draft, comparison.period, comparison.baseline))


def _word_rises(draft: Draft, derived: Derived, comparison: Comparison) -> str:
    """Says how often a series was higher than its baseline, or else just what the baseline is."""
    say, first = draft.say, derived.measures[0]
    period, earlier = say(f"grain.{comparison.grain}"), shift_name(comparison.shift, say)
    pairs = [_pair(draft, first, each) for each in draft.table.positions]
    rises = [value > base for value, base in pairs if value is not None and base is not None]
    if derived.labels or draft.table.is_cut or len(rises) < 2:
        return draft("compare.rows", period=period, earlier=earlier)
    fields = {"count": sum(rises), "total": len(rises), "periods": say.plural(period), "earlier": earlier}
    return draft("compare.rises", measure=draft.noun(first.value), **fields)


def _word_pace(draft: Draft, derived: Derived, comparison: Comparison, latest: Sequence[int]) -> str:
    """Scales a sum or a count up to the whole period, once enough of it has passed."""
    first, whole, (days, _) = derived.measures[0], comparison.running, comparison.latest
    form = draft.table.formats[first.value]
    if not whole or not form.additive or form.is_level or form.is_percentage:
        return ""
    total = _total(draft, first, latest, is_whole=not derived.labels)
    enough = max(_FEWEST_DAYS_FOR_A_PACE, _LEAST_SHARE_FOR_A_PACE * len(whole))
    if not total or not total.value or total.value < 0 or len(days) < enough:
        return ""
    pace = Figures(form, draft.say, []).roughly(total.value * len(whole) / len(days))
    at = period_name(whole.period, draft.say, in_sentence=True)
    return draft("compare.pace", measure=draft.noun(first.value), value=pace, at=at)
