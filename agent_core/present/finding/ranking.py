"""Words a ranking, a breakdown, or two things compared."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from heapq import nlargest, nsmallest

from agent_core.present.finding.draft import Draft
from agent_core.present.finding.figures import Figures, percentage
from agent_core.present.finding.scope import Scope
from agent_core.present.finding.table import Entry
from agent_core.present.meaning.names import is_money
from agent_core.present.outline.phrases import is_kind

_MOST_OTHER_MEASURES = 2
_ALL_NAMED = 3


def word_ranking(draft: Draft) -> list[str]:
    """Words the leading measure, and then up to two others in brief."""
    return [*_word_places(draft), *_other_measures(draft), *_incomplete_period(draft)]


def _word_places(draft: Draft) -> list[str]:
    """Names the leader and its share, then the next or, where the query doesn't rank, the last."""
    table = draft.table
    entries, columns = table.entries, _columns(draft)
    is_chosen = draft.drop_filter_on(columns)
    if (
        len(entries) == len(table.positions) == 2
        and not (table.is_cut or table.outline.top)
        and entries[0].value != entries[1].value
    ):
        return _two_things(draft, columns, None if is_chosen else table.total)
    from_bottom = table.ranks_from_bottom
    values = {entry.value for entry in entries}
    leading = (nsmallest if from_bottom else nlargest)(2, values)
    may_miss_zeros = _may_miss_zeros(draft) and not is_chosen
    names_last = not table.is_ranked and not (may_miss_zeros and not table.is_cut)
    if names_last:
        leading[1:] = [min(values)] if len(values) > 1 else []
    elif len(values) == len(table.positions) == _ALL_NAMED:
        leading = sorted(values, reverse=not from_bottom)
    total = table.total if len(values) > 1 else None
    figures = Figures(table.formats[table.measures[0]], draft.say, [*leading, *filter(None, [total])])
    is_overall = not table.is_cut or (table.is_ranked and table.starts_at_the_top)
    is_overall = is_overall and not (table.outline.picks_groups and draft.scope.has_unsaid)
    count = f"{len(table.positions):,}"
    if len(values) == 1 and len(entries) == len(table.positions) > 1 and not (table.is_cut and is_overall):
        things = draft.say.plural(_group(draft, columns))
        if items := draft.quantity(entries[0].position, table.measures[0]):
            return [draft("leader.level_count", items=items, count=count, things=things)]
        return [draft("leader.level", value=figures(leading[0]), count=count, things=things)]
    if not is_overall and len(table.positions) == 1:
        value = draft("value", value=figures(leading[0]))
        return [draft("value.of", name=draft.name(entries[0].position, columns), text=value)]
    is_tie_cut = bool(table.cuts_a_tie) and table.is_ranked and is_overall
    first = word_leader(
        draft,
        entries,
        columns,
        figures,
        total,
        from_bottom=from_bottom,
        is_tie_cut=is_tie_cut and len(values) == 1,
    )
    if not is_overall or is_chosen:
        first = draft("among", count=count, text=first)
    elif from_bottom and may_miss_zeros:
        first = draft("leader.of_some", text=first, groups=draft.say.plural(_group(draft, columns)))
    sentences = [first]
    keeps_ties = table.cuts_a_tie is False or (table.outline.top and table.outline.top.keeps_ties)
    may_share_second = table.is_ranked and table.is_cut and len(values) == 2 and not keeps_ties
    if len(leading) > 1 and not may_share_second:
        tied = positions_at(entries, leading[1])
        message = ("last" if names_last else "next") + (".tie" if len(tied) > 1 else "")
        name, extreme = draft.names(tied, columns), measure_superlative(draft, from_bottom=True)
        text = draft(message, name=name, value=figures(leading[1]), **extreme)
        for third in leading[2:]:
            name = draft.names(positions_at(entries, third), columns)
            text = draft("next.then", text=text, name=name, value=figures(third))
        sentences.append(text)
    return sentences


def _may_miss_zeros(draft: Draft) -> bool:
    """Whether a group with no rows, which would have the lowest count or sum, may be missing."""
    table = draft.table
    form = table.formats[table.measures[0]]
    is_amount = form.additive or form.is_level or form.unit == "count"
    return is_amount and not table.outline.keeps_empty_groups and min(table.entries).value > 0


def _group(draft: Draft, columns: Sequence[int]) -> str:
    return draft.noun(columns[0]) if len(columns) == 1 else draft.say("group")


def _other_measures(draft: Draft) -> list[str]:
    """Names each one's leader or, where the rows are only some or start from the bottom, the first row's figure."""
    table, columns = draft.table, _columns(draft)
    from_bottom = table.ranks_from_bottom
    leaders = positions_at(table.entries, (min if from_bottom else max)(table.entries).value)
    sentences = []
    for index in [] if table.lists_records else table.measures[1 : 1 + _MOST_OTHER_MEASURES]:
        form = table.formats[index]
        other = replace(table, featured=[index], outline=replace(table.outline, sort_key=None))
        is_share_of_total = form.is_percentage and form.additive
        is_sample_size = (
            table.outline.picks_groups
            and form.unit == "count"
            and not table.formats[table.measures[0]].additive
        )
        if (
            is_share_of_total
            or is_sample_size
            or len({entry.value for entry in other.entries}) < min(2, len(table.entries))
        ):
            continue
        brief = replace(
            draft, table=other, scope=Scope(by_column=draft.scope.by_column), fixed_tense=draft.tense
        )
        if not (table.is_cut or table.outline.picks_groups or from_bottom):
            best, figures = (
                max(other.entries).value,
                Figures(form, draft.say, [e.value for e in other.entries]),
            )
            if len(leaders) == 1 and positions_at(other.entries, best) == leaders:
                fields = measure_superlative(brief, from_bottom=False)
                name = brief.name(leaders[0], columns)
                sentences.append(brief("leader.also", name=name, value=figures(best), **fields))
            else:
                sentences.append(word_leader(brief, other.entries, columns, figures, None))
        elif len(leaders) == 1:
            name, items = brief.name(leaders[0], columns), brief.quantity(leaders[0], index)
            text = brief.clause(leaders[0], index)
            sentences.append(brief("value.has" if items else "value.of", name=name, items=items, text=text))
    return sentences


def word_leader(
    draft: Draft,
    entries: Sequence[Entry],
    columns: Sequence[int],
    figures: Figures,
    total: Decimal | None,
    *,
    from_bottom: bool = False,
    is_tie_cut: bool = False,
) -> str:
    """Returns the sentence on the first place, with its share of the `total` if one row holds it."""
    best = (min if from_bottom else max)(entry.value for entry in entries)
    tied = positions_at(entries, best)
    message = "leader.cut_tie" if is_tie_cut else "leader.tie" if len(tied) > 1 else "leader"
    name = draft.name(tied[0], columns) if is_tie_cut else draft.names(tied, columns)
    if message == "leader" and draft.table.lists_records and list(columns) != draft.table.own_names:
        message = "leader.record"  # “USA has the highest amount” would pass for a sum
    elif message == "leader" and not from_bottom and _counts_by_kind(draft, columns):
        message, name = "leader.common", name.removeprefix(f"{_group(draft, columns)} ")
    fields = measure_superlative(draft, from_bottom=from_bottom)
    text = draft(message, name=name, value=figures(best), group=_group(draft, columns), **fields)
    if total and best and len(tied) == 1:
        return draft("leader.share", text=text, share=percentage(best / total), total=figures(total))
    return text


def _counts_by_kind(draft: Draft, columns: Sequence[int]) -> bool:
    """Whether the groups describe what is counted, as a status, a reason or a score does, and own nothing."""
    group, table = _group(draft, columns), draft.table
    is_a_kind = is_kind(group) or table.formats[columns[0]].is_group
    return len(columns) == 1 and is_a_kind and bool(draft.counted(table.measures[0]))


def positions_at(entries: Sequence[Entry], value: Decimal) -> list[int]:
    return [entry.position for entry in entries if entry.value == value]


def superlative(draft: Draft, measure: str, things: str, *, from_bottom: bool) -> dict[str, str]:
    """Returns the fields for “the most orders” or “the lowest price”."""
    ends = ("most", "fewest") if things else ("highest", "lowest")
    return {"extreme": draft.say(ends[from_bottom]), "measure": things or measure}


def _columns(draft: Draft) -> list[int]:
    """Returns the columns that name a row, without a period that the scope already names."""
    table = draft.table
    columns = table.naming_columns or table.keys
    times = table.timeline.columns if table.timeline else []
    others = [index for index in columns if index not in times]
    period = draft.scope.period
    return others if others and period and all(draft.span(n) == period for n in table.positions) else columns


def measure_superlative(draft: Draft, *, from_bottom: bool) -> dict[str, str]:
    column = draft.table.measures[0]
    things, form = draft.counted(column), draft.table.formats[column]
    if not things and form.unit != "money" and not (is_money(draft.measure) or draft.table.lists_records):
        things = draft.things(draft.measure)  # such as hours or units
    if draft.say.language == "zh" and draft.table.formats[draft.table.measures[0]].unit == "count":
        things = draft.measure
    return superlative(draft, draft.measure, things, from_bottom=from_bottom)


def _two_things(draft: Draft, columns: Sequence[int], total: Decimal | None) -> list[str]:
    low, high = sorted(draft.table.entries)
    figures = Figures(draft.table.formats[draft.table.measures[0]], draft.say, [], [low.value, high.value])
    name, other = draft.name(high.position, columns), draft.name(low.position, columns)
    things = draft.counted(draft.table.measures[0])
    both = draft(
        "pair.count" if things else "pair",
        measure=things or draft.measure,
        name=name,
        other=other,
        value=figures(high.value),
        other_value=figures(low.value),
    )
    if (
        draft.table.outline.has_unfinished_branch(draft.today)
        or draft.table.completeness.has_unfinished_group
    ):
        return [both]
    gap = draft("pair.gap", name=name, difference=figures.difference(high.value, low.value))
    if total:  # a gap of several hundred percent says less than the share does
        key = "pair.most" if high.value > 2 * low.value else "pair.share"
        gap = draft(key, name=name, text=gap, share=percentage(high.value / total))
    return [both] if _incomplete_period(draft) else [both, gap]


def _incomplete_period(draft: Draft) -> list[str]:
    """Returns a caution if the finding names a period that isn't whole."""
    timeline = draft.table.timeline
    if not timeline or draft.table.count(timeline.columns) == 1:
        return []
    partial = timeline.order.keys() & draft.table.partial_rows
    named = dict.fromkeys(draft.period(each) for each in draft.named_rows if each in partial)
    return [draft("incomplete", name=draft.say.join([*named]))] if named else []
