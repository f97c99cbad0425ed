"""Checks that a query covers the period that was asked, in its column's stored format."""

import re
from datetime import date, datetime, timedelta

from sqlglot import exp

from agent_core.checks.issue import CheckIssue
from agent_core.checks.period_asked import AskedPeriod, asked_periods
from agent_core.checks.period_filters import (
    TimeColumn,
    TimeFilter,
    grouped_time_columns,
    overlap,
    time_column,
    time_filters,
)
from agent_core.knowledge.view import KnowledgeView
from agent_core.language.periods import Period, hull
from agent_core.present.meaning.expressions import ExpressionReader
from agent_core.present.messages import Messages
from agent_core.sql.analysis import table_of
from agent_core.types.date_format import date_formats

_Mismatch = tuple[AskedPeriod, str]
"""A period, and the evidence that the query doesn't cover it."""

_CLOCK_WORDS = {"now", "today", "curdate", "getdate", "sysdate"}
_CLOCK_NODES = (exp.CurrentDate, exp.CurrentTimestamp, exp.CurrentDatetime, exp.Localtimestamp)


async def wrong_periods(
    tree: exp.Expr, question: str, today: date, view: KnowledgeView, say: Messages
) -> list[CheckIssue]:
    """`tree` is the analysed query."""
    filters = await time_filters(tree, view)
    if issues := [issue for each in filters if (issue := _wrong_format(each, say))]:
        return issues[:1]
    if _uses_clock(tree):
        today = datetime.now(view.timezone).date()  # the engine's today, which a test question's may not be
    if not (asked := asked_periods(question, today, view)):
        return []
    return [
        CheckIssue(
            "period",
            f"The question names the period “{each.words}”, and {evidence}.",
            say("warning.other period", text=each.words),
        )
        for each, evidence in await _mismatches(tree, filters, asked, view)
    ]


async def _mismatches(
    tree: exp.Expr, filters: list[TimeFilter], asked: list[AskedPeriod], view: KnowledgeView
) -> list[_Mismatch]:
    is_grouped = bool(await grouped_time_columns(tree, view)) and not _merges_years(tree)
    if len({each.time for each in filters}) == 1 and all(each.is_plain for each in asked):
        may_cover_more = is_grouped or asked[0].is_compared or len(filters) > 1 or not filters[0].is_overall
        return await _compare(filters, asked, view, may_cover_more=may_cover_more)
    # It isn't known which column or which days are meant, so only a period that leaves no trace is an issue.
    missing = [
        each for each in asked if not (_uses_clock(tree) and each.is_relative) and not _is_written(tree, each)
    ]
    if not filters:
        missing = [] if is_grouped or _compares_dates(tree) else missing
        missing = [each for each in missing if not await _holds_only(tree, each.allowed, view)]
    return [(each, "the SQL doesn't") for each in missing]


def _wrong_format(time_filter: TimeFilter, say: Messages) -> CheckIssue | None:
    """Finds a text column that is compared with a date in another format, as 2025/12/01 with '2025-12-01'."""
    time, stored = time_filter.time, time_filter.time.date_format
    for literal in (each for test in time_filter.tests for each in test.find_all(exp.Literal)):
        if (
            not stored
            or not isinstance(literal.parent, exp.Predicate)
            or not isinstance(literal.parent.this, exp.Column)
        ):
            continue
        written = date_formats([literal.name]) if literal.is_string else []
        if written and not any(
            stored.pattern.startswith(each.pattern) or each.pattern.startswith(stored.pattern)
            for each in written
        ):
            return CheckIssue(
                "period",
                f"{time.table.name}.{time.column.name} holds dates as {stored}, so comparing it with "
                f"{literal.sql()} picks the wrong rows.",
                say("warning.date format"),
            )
    return None


async def _compare(
    filters: list[TimeFilter], asked: list[AskedPeriod], view: KnowledgeView, *, may_cover_more: bool
) -> list[_Mismatch]:
    """Counts the rows of each asked period that the filters miss, and the other rows that they admit."""
    time, dialect = filters[0].time, view.prober.dialect(filters[0].time.table)
    allowed = hull([each.allowed for each in asked])
    if all(written := [each.written_period(view.timezone) for each in filters]):
        periods = [each for each in written if each]
        missed = [each for each in asked if not any(_contains(period, each.required) for period in periods)]
        is_wider = not may_cover_more and not _contains(allowed, periods[0])
        if not missed and not is_wider:
            return []
        if view.prober.bills_by_scan(time.table.source):
            return await _compare_with_partitions(time, periods, asked, view, may_cover_more=may_cover_more)
    conditions = [_in_period(time, period, view) for period in (allowed, *(each.required for each in asked))]
    if view.prober.bills_by_scan(time.table.source) or not all(conditions):
        return []
    admitted = " OR ".join(f"({each.sql(dialect)})" for each in filters)
    counts = [f"COUNT(CASE WHEN {conditions[0]} THEN NULL WHEN {admitted} THEN 1 END)"]
    counts += [f"COUNT(CASE WHEN {admitted} THEN NULL WHEN {each} THEN 1 END)" for each in conditions[1:]]
    source = view.prober.table_name(time.table)
    if not (
        result := await view.prober.run(
            f"SELECT {', '.join(counts)} FROM {source} WHERE {admitted} OR ({conditions[0]})"
        )
    ):
        return []
    extra, *missing = result.rows[0]
    name = f"{time.table.name}.{time.column.name}"
    issues = [
        (each, f"the filter on {name} leaves out {count:,} of its rows ({_describe(each.allowed)})")
        for each, count in zip(asked, missing, strict=True)
        if count
    ]
    if extra and not may_cover_more and not issues:
        issues.append(
            (
                asked[0],
                f"the filter on {name} admits {extra:,} rows outside it ({_describe(allowed)})",
            )
        )
    return issues


async def _compare_with_partitions(
    time: TimeColumn,
    written: list[Period],
    asked: list[AskedPeriod],
    view: KnowledgeView,
    *,
    may_cover_more: bool,
) -> list[_Mismatch]:
    """Compares the written bounds alone, over the days that can hold data, since a count would be billed."""
    dates = await view.profiles.date_range(time.table, time.column)
    tomorrow = datetime.now(view.timezone).date() + timedelta(1)
    held = Period(dates.first, dates.last + timedelta(1)) if dates and dates.last else Period(None, tomorrow)
    allowed = hull([each.allowed for each in asked])
    is_wider = not may_cover_more and not _contains(allowed, overlap([written[0], held]))
    return [
        (each, f"the filter covers {_describe(written[0])}, not {_describe(each.allowed)}")
        for each in asked
        if is_wider or not any(_contains(period, overlap([each.required, held])) for period in written)
    ]


def _in_period(time: TimeColumn, period: Period, view: KnowledgeView) -> str | None:
    dialect = view.prober.dialect(time.table)
    name = dialect.quote(time.column.name)
    return dialect.in_period(name, time.column, time.date_format, period.start, period.end, view.timezone)


async def _holds_only(tree: exp.Expr, period: Period, view: KnowledgeView) -> bool:
    """Whether a table of the query has no date outside the period, so that it needs no filter."""
    for table in filter(None, map(table_of, tree.find_all(exp.Table))):
        times = [time for column in table.columns if (time := await time_column(table, column.name, view))]
        dates = await view.profiles.date_range(table, times[0].column) if len(times) == 1 else None
        if (
            dates
            and dates.first
            and dates.last
            and _contains(period, Period(dates.first, dates.last + timedelta(1)))
        ):
            return True
    return False


def _is_written(tree: exp.Expr, asked: AskedPeriod) -> bool:
    """Whether a literal or a name in the query holds a year at which the period starts or ends."""
    bounds = [day for period in (asked.allowed, asked.required) for day in (period.start, period.end) if day]
    years = {str((day - timedelta(shift)).year) for day in bounds for shift in (0, 1)}
    written = " ".join(node.name for node in tree.find_all(exp.Literal, exp.Table, exp.Column))
    return not years or any(
        year in written or re.search(rf"(?i)\bfy ?{year[2:]}\b", written) for year in years
    )


def _compares_dates(tree: exp.Expr) -> bool:
    """Whether the query does date arithmetic in a condition, as in "the 30 days before the latest order"."""
    return any(
        each.find_ancestor(exp.Predicate)
        for each in tree.find_all(exp.Interval, exp.DateAdd, exp.DateDiff, exp.Max)
    )


def _uses_clock(tree: exp.Expr) -> bool:
    names = {node.name.lower() for node in tree.find_all(exp.Anonymous, exp.Literal)}
    return bool(tree.find(*_CLOCK_NODES) or names & _CLOCK_WORDS)


def _merges_years(tree: exp.Expr) -> bool:
    """Whether it groups by a part of the date that comes round each year, such as the month, and not by the year."""
    reader = ExpressionReader(tree)
    keys = [reader.read(key) for group in tree.find_all(exp.Group) for key in group.expressions]
    patterns = [key.pattern for key in keys if key.role == "time"]
    return bool(patterns) and all("%" in each and "%y" not in each.lower() for each in patterns)


def _contains(outer: Period, inner: Period) -> bool:
    start, end = inner.start or date.min, inner.end or date.max
    return start >= end or ((outer.start or date.min) <= start and end <= (outer.end or date.max))


def _describe(period: Period) -> str:
    return " ".join(
        [
            *([f"from {period.start}"] if period.start else []),
            *([f"before {period.end}"] if period.end else []),
        ]
    )
