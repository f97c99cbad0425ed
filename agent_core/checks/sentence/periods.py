"""Checks that each period in a reply is one that a query filtered on, or that its rows hold."""

import re
from datetime import date

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.clauses import Clause
from agent_core.checks.sentence.dates import NamedPeriod, Span, named_periods
from agent_core.checks.sentence.evidence import Evidence, Grid
from agent_core.checks.sentence.numbers import Number
from agent_core.checks.sentence.scope import dimension_of

_DAY_SECONDS = 86_400
_AS_OF = re.compile(r"(?i)(as of|as at|today is|early in|mid-?|截至) ?$")
_MINUS = re.compile(r" ?(minus\b|[-−] |减)")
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
    is_about_the_data = re.search(r"(?i)\bdata|数据|complete|partial|progress", clause.words)
    if evidence.has_run_a_query and (clause.numbers or not is_about_the_data):
        return False
    texts = [evidence.question, str(evidence.today), *evidence.quotable]
    quoted = (each for text in texts for each in named_periods(text, evidence.today, evidence.calendar))
    is_unreadable = clause.mentions.is_foreign or period.relative
    return is_unreadable or any(period.span.overlaps(each.span) for each in quoted)


def covers(grid: Grid, period: NamedPeriod, clause: Clause, evidence: Evidence) -> bool:
    """Whether the result is of this period: its rows hold it, or its query selects it."""
    span, literals, today = period.span, grid.literals, evidence.today
    if dimension_of(period, grid) is not None or literals.selects(span, today):
        return True
    before = clause.mentions.masked[clause.start : period.start]
    is_today = span.contains(Span.day(today)) and _AS_OF.search(before)
    is_operand = span.start.year in literals.numbers and _MINUS.match(clause.mentions.masked, period.end)
    if is_today or is_operand or literals.is_computed:
        return True
    if any(period.text.lower() in label.lower() for labels in grid.labels.values() for label in labels):
        return True
    words = " ".join(each.words for each in clause.sentence)
    edges = [Span.day(day) for day in literals.starts | literals.ends]
    if clause.mentions.is_foreign or cues.FISCAL.search(f"{words} {period.text}"):
        return any(span.overlaps(each) for each in (*edges, *filter(None, [literals.window])))
    if cues.PARTLY.search(words) and (literals.starts_with(span) or literals.ends_with(span)):
        return True
    if _EARLIER_THAN.search(words) and any(
        day in (span.aligned(Span.day(day)).start, span.aligned(Span.day(day)).end)
        for day in literals.starts | literals.ends
    ):
        return True
    # As in “In 2025, March had…”, where the finer period is checked in its turn.
    keys = (key for each in clause.sentence for key in each.keys)
    finer = any(isinstance(key, NamedPeriod) and key.span.days < span.days for key in keys)
    return bool(finer and literals.window and span.contains(literals.window))


def is_length(number: Number, clause: Clause, grid: Grid, today: date) -> bool:
    """Whether it is the length of a period that the query selects or the rows hold, as in “the last 90 days”."""
    before, unit = clause.text_before(number), number.seconds / _DAY_SECONDS
    is_recent = cues.RECENT.search(before)
    is_period = is_recent or number.is_bound or clause.text_after(number).startswith("-")
    if not unit or (grid.has_durations and not is_period):
        return False
    spans = grid.literals.spans(today)
    if grid.periods:
        spans.append(Span(min(grid.periods).start, max(grid.periods).end))
    days = [each / _DAY_SECONDS for each in grid.literals.intervals]
    for span in spans:
        distance = abs((span.end - today).days)
        if distance <= unit or not is_recent:
            days.append(span.days)
        if distance <= 1 and span.start.day == 1 and unit > 7:  # the current month may be counted or not
            days += [span.days - today.day + 1, span.days - today.day + 31]
    return any(
        abs(each - number.value * unit) <= min(max(1, unit / 10), number.value * unit / 4) for each in days
    )
