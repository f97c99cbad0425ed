"""Words a measure by two dimensions, such as month and country."""

from agent_core.present.finding.draft import Draft
from agent_core.present.finding.figures import Figures, percentage
from agent_core.present.finding.ranking import measure_superlative, positions_at, word_leader, word_ranking
from agent_core.present.finding.series import Series


def word_grid(draft: Draft) -> list[str]:
    """Adds the figures up along each dimension. Where they don't add up, ranks the single figures."""
    table, timeline, total = draft.table, draft.table.timeline, draft.table.total
    is_over_time = len(table.labels) == 1
    columns = table.labels[-1:]
    first_columns = timeline.columns if timeline and is_over_time else table.labels[:1]
    by_first, by_label = table.subtotals(first_columns), table.subtotals(columns)
    is_placed = not timeline or (
        is_over_time and all(each.position in timeline.order for each in table.entries)
    )
    if not total or not is_placed or len(by_first) < 2 or len(by_label) < 2:
        return word_ranking(draft)
    best = max(entry.value for entry in by_label)
    shown = [best, max(entry.value for entry in by_first), total]
    figures = Figures(table.formats[table.measures[0]], draft.say, shown)
    if is_over_time:
        sentences = Series(draft, by_first).sentences()[:2]
        across = draft("overall.period")
    else:
        sentences = [word_leader(draft, by_first, first_columns, figures, total)]
        across = draft("overall.by", subject=draft.noun(columns[0]))
    tied = positions_at(by_label, best)
    leader = draft(
        "overall.tie" if len(tied) > 1 else "overall",
        across=across,
        name=draft.names(tied, columns),
        value=figures(best),
        share=percentage(best / total),
        **measure_superlative(draft, from_bottom=False),
    )
    return [*sentences, leader]
