"""Decides which figures of a result cover their whole period."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from functools import cached_property

from sqlglot import exp

from agent_core.analyst import date_conditions
from agent_core.checks.coverage import Extent
from agent_core.checks.period_filters import overlap
from agent_core.language.calendar import Calendar
from agent_core.language.period_wordings import DAY, span_of_months
from agent_core.language.periods import Period, hull, starts_late
from agent_core.present.finding.timeline import is_cycle, read_spans
from agent_core.sql.lineage import Lineage, lineage
from agent_core.types.completeness import Completeness
from agent_core.types.format import Format, total_rows
from agent_core.types.result import Result


@dataclass(frozen=True)
class Periods:
    """The periods of a result's figures. `tree` is its query, analysed."""

    tree: exp.Expr
    result: Result
    formats: list[Format]
    calendar: Calendar
    today: date
    zone: tzinfo

    @cached_property
    def times(self) -> list[Lineage]:
        """The time columns, other than those that a query works out, such as a customer's latest order."""
        found = [lineage(self.tree, n) for n, form in enumerate(self.formats) if form.role == "time"]
        return [each for each in found if each.outputs and not each.outputs[0].find(exp.AggFunc)]

    @cached_property
    def rows_span(self) -> Period | None:
        """The days from the first row's period to the last one's."""
        return hull(spans) if (spans := [*self._spans(None).values()]) else None

    def placed_formats(self, columns: Sequence[int], extents: Sequence[Extent]) -> list[Format]:
        """Returns the formats with what the query's filters add to the meaning of its time columns."""
        years = {self._year_start(lineage(self.tree, each), extents) for each in columns if self._has_cycle}
        return self._placed(years.pop() if len(years) == 1 else None)

    def completeness(self, columns: Sequence[int], extents: Sequence[Extent]) -> Completeness:
        """Judges each of these measures by its own filters and its own tables."""
        found = Completeness(may_skip_periods=self._picks_dates)
        for index in columns if self.times or len(extents) > 1 else ():
            self._judge(index, extents, found)
        cells = (row[n] for row in self.result.rows for n in columns)
        if not any(cells):  # the answer says that there is no data, rather than showing none
            found.uncovered = {}
        is_weekly = any(
            span.start and span.end == span.start + 7 * DAY for span in self._spans(None).values()
        )
        found.has_unknown_start = any(map(date_conditions.is_a_bound, self._unread)) or (
            is_weekly and not any(each.held.start for each in extents)
        )
        return found

    def _judge(self, index: int, extents: Sequence[Extent], found: Completeness) -> None:
        column = lineage(self.tree, index)
        own = self._extents_of(column, extents)
        if not self.times:
            spans = dict.fromkeys(self._positions, own[0].period) if len(own) == 1 and own[0].period else {}
        elif own or self.tree.find(exp.Group):
            spans = self._spans(self._year_start(column, extents) if self._has_cycle else None)
            own = [each for each in own if each.is_grouped or self._has_cycle]
        else:
            return
        if not spans:
            return
        cuts = [each for each in self._kept(column) if all(_meet(each, span) for span in spans.values())]
        held, kept = overlap([each.held for each in own]), overlap(cuts)
        is_planned = any(each.is_planned for each in own) or (
            not own and self._has_figures_ahead(index, spans)
        )
        passed = Period(None, None if is_planned else self.today + DAY)
        chosen = date_conditions.chosen_periods(column, self.zone)
        for position, span in spans.items():
            cell, is_running = self.result.rows[position][index], not is_planned and self._holds_today(span)
            is_covered = _meet(span, passed) and (_meet(span, held) or not any(e.falls_short for e in own))
            if not is_covered and not cell:
                found.uncovered.setdefault(index, []).append(position)
            elif self.times and cell is not None:
                within = hull([each for each in chosen if _meet(each, span)] or [span])
                is_cut = overlap([span, kept, within, Period(None, held.end), passed]) != span
                if is_running or is_cut or starts_late(span, held.start):
                    found.partial.setdefault(index, []).append(position)
                found.is_unfinished |= is_running and (span.end or date.max) <= (kept.end or date.max)

    def _extents_of(self, column: Lineage, extents: Sequence[Extent]) -> list[Extent]:
        return [each for each in extents if len(extents) == 1 or each.table in column.tables]

    def _kept(self, column: Lineage) -> list[Period]:
        return date_conditions.kept_periods(column, self.zone)

    def _year_start(self, column: Lineage, extents: Sequence[Extent]) -> date | None:
        """Returns the first day of the months that the column counts, if they are no more than twelve."""
        own, tables = date_conditions.own_periods(column, self.zone), self._extents_of(column, extents)
        filtered = overlap([*self._kept(column), *([hull(own)] if own else [])])
        for period in (filtered, overlap([filtered, *(each.held for each in tables if each.is_grouped)])):
            if period.start and period.end:
                year = span_of_months(period.start.year, period.start.month, 12)
                if year.end and period.end <= year.end:
                    return year.start
        return None

    def _placed(self, year_starts: date | None) -> list[Format]:
        outputs = (each for time in self.times for each in time.outputs)
        picks_days = self._picks_dates and all(map(date_conditions.is_a_stored_day, outputs))
        update = {"year_starts": year_starts, "is_single_day": picks_days}
        return [each.model_copy(update=update) if each.role == "time" else each for each in self.formats]

    def _spans(self, year_starts: date | None) -> dict[int, Period]:
        """Returns the days that each row is about. A year is only those of its months that the query picks."""
        if year_starts not in self._known_spans:
            formats = self._placed(year_starts)
            spans = read_spans(self.result, formats, self._positions, self.calendar) if self.times else {}
            months = date_conditions.picked_months(self._unread)
            for position, span in spans.items() if 0 < len(months) < 12 else ():
                if span.start and span == span_of_months(span.start.year, 1, 12):
                    spans[position] = span_of_months(span.start.year, months[0], months[-1] - months[0] + 1)
            self._known_spans[year_starts] = spans
        return self._known_spans[year_starts]

    def _holds_today(self, span: Period) -> bool:
        return _meet(span, Period(self.today, self.today + DAY))

    def _has_figures_ahead(self, index: int, spans: dict[int, Period]) -> bool:
        ahead = [position for position, span in spans.items() if (span.start or date.min) > self.today]
        return any(self.result.rows[position][index] for position in ahead)

    @cached_property
    def _known_spans(self) -> dict[date | None, dict[int, Period]]:
        return {}

    @cached_property
    def _positions(self) -> list[int]:
        return sorted({*range(len(self.result.rows))} - total_rows(self.formats))

    @cached_property
    def _unread(self) -> list[exp.Expr]:
        return date_conditions.unread_tests(self.tree, self.times, self.zone) if self.times else []

    @cached_property
    def _picks_dates(self) -> bool:
        return not all(map(date_conditions.is_a_bound, self._unread))

    @cached_property
    def _has_cycle(self) -> bool:
        times = [form for form in self.formats if form.role == "time"]
        return len(times) == 1 and is_cycle(times[0])


def _meet(one: Period, other: Period) -> bool:
    both = overlap([one, other])
    return (both.start or date.min) < (both.end or date.max)
