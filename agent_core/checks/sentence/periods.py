"""Checks that each period in a reply is one that a query filtered on, or that its rows hold."""

import re

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.dates import NamedPeriod, Span, named_periods
from agent_core.checks.sentence.evidence import Evidence, Grid
from agent_core.checks.sentence.scope import dimension_of

_EARLIER_THAN = re.compile(r"\b(before|until|till|after)\b|之[前后]|以[前后]", re.IGNORECASE)


def wrong_period(clause: Clause, evidence: Evidence) -> str | None:
    """Returns why a period that the clause asserts has nothing behind it."""
    if not clause.is_assertion:
        return None
    for period in clause.keys:
        if isinstance(period, NamedPeriod) and not _is_backed(period, clause, evidence):
            return f"No query filtered on “{period.text}”, and no row holds it."
    return None


def _is_backed(period: NamedPeriod, clause: Clause, evidence: Evidence) -> bool:
    if any(covers(grid, period, clause, evidence) for grid in evidence.grids):
        return True
    if evidence.has_run_a_query and (
        clause.numbers or not re.search(r"(?i)\bdata|数据|complete|partial|progress", clause.words)
    ):
        return False
    texts = [evidence.question, str(evidence.today), *evidence.quotable]
    quoted = (each for text in texts for each in named_periods(text, evidence.today, evidence.calendar))
    return (
        clause.mentions.is_foreign
        or period.relative
        or any(period.span.overlaps(each.span) for each in quoted)
    )


def covers(grid: Grid, period: NamedPeriod, clause: Clause, evidence: Evidence) -> bool:
    """Whether the result is of this period: its rows hold it, or its query selects it."""
    span, filters, today = period.span, grid.filters, evidence.today
    if dimension_of(period, grid) is not None or filters.selects(span, today):
        return True
    before = clause.mentions.masked[clause.start : period.start]
    if span.contains(Span.day(today)) and re.search(r"(?i)(as of|as at|today is|early in|截至) ?$", before):
        return True
    if filters.is_computed:
        return (
            period.relative
            or abs((span.aligned(Span.day(today)).start - today).days) <= 800
            or not filters.has_clock
        )
    if any(period.text.lower() in label.lower() for labels in grid.labels.values() for label in labels):
        return True
    words = " ".join(each.words for each in clause.sentence)
    edges = [Span.day(day) for day in filters.starts | filters.ends]
    if clause.mentions.is_foreign or cues.FISCAL.search(f"{words} {period.text}"):
        return any(span.overlaps(each) for each in (*edges, *filter(None, [filters.window])))
    if cues.PARTLY.search(words) and (filters.starts_with(span) or filters.ends_with(span)):
        return True
    if _EARLIER_THAN.search(words) and any(
        day in (span.aligned(Span.day(day)).start, span.aligned(Span.day(day)).end)
        for day in filters.starts | filters.ends
    ):
        return True
    # As in “In 2025, March had…”, where the finer period is checked in its turn.
    finer = [
        key
        for each in clause.sentence
        for key in each.keys
        if isinstance(key, NamedPeriod) and key.span.days < span.days
    ]
    return bool(finer and filters.window and span.contains(filters.window))
