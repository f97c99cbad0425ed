"""Words a measure over time: its total, peak and trend, or the change between two periods."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from agent_core.language.period_wordings import DAY, Period
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.figures import Figures
from agent_core.present.finding.ranking import positions_at
from agent_core.present.finding.table import Entry
from agent_core.present.messages import is_plural
from agent_core.present.messages.dates import date_name, during
from agent_core.present.outline.periods import dates_an_event

_MOST_TIED_PERIODS = 3
_LATE_START = 7 * DAY  # a year whose first sale is on 3 January is still whole


class Series:
    """One figure for each period of the table's timeline."""

    def __init__(self, draft: Draft, entries: Sequence[Entry]) -> None:
        assert draft.table.timeline
        self._draft, self._table, self._timeline = draft, draft.table, draft.table.timeline
        self._entries = sorted(entries, key=self._number)
        self._last_number = max(self._timeline.order.values())
        self._is_own_time = self._dates_the_measure()
        self._bounds = self._filtered_period()
        self._complete = [entry for entry in self._entries if self._is_complete(entry)]
        self._names_year = not self._is_in_the_scopes_year()
        grain = draft.say(f"grain.{self._timeline.grain or 'other'}")
        by = (
            "" if self._is_own_time else draft.say("scope.by", subject=draft.noun(self._timeline.columns[-1]))
        )
        self._fields = {
            "period": grain,
            "periods": draft.say.plural(grain),
            "where": by + draft.scope.where(draft.say),
        }

    def sentences(self) -> list[str]:
        if len(self._entries) == 2 or len(self._complete) < 2:
            return self._comparison()
        values = [entry.value for entry in self._complete]
        total, high, low = self._table.total, max(values), min(values)
        trend = self._trend_entries()
        ends = [trend[0].value, trend[-1].value] if trend else []
        figures = self._figures([high, low, *filter(None, [total])], ends)
        if high == low and len(self._complete) == len(self._entries):
            return [self._say("series.level", value=figures(high), count=f"{len(values):,}"), *self._gaps()]
        return [self._peak(figures, high, low), self._trend(trend, figures), *self._gaps()]

    def _peak(self, figures: Figures, high: Decimal, low: Decimal) -> str:
        say, total = self._say, self._table.total
        is_all_complete = len(self._complete) == len(self._entries)
        peak = {"at": self._at_value(high), "value": figures(high)}
        if total:
            period = self._draft.scope.period
            when = self._draft.when(period) if period else self._span()
            if period and not is_plural(self._draft.measure):
                text, verb = say("series.total", total=figures(total)), ""
            else:
                text, verb = say("series.span_total", total=figures(total), when=when), say("series.verb")
            return say(
                "series.and_peak" if is_all_complete else "series.and_full_peak", text=text, verb=verb, **peak
            )
        text = say("series.peak", **peak)
        if low != high and len(positions_at(self._complete, low)) <= _MOST_TIED_PERIODS:
            text = say("series.and_low", text=text, at=self._at_value(low), value=figures(low))
        if self._table.is_cut:
            count = f"{len(self._complete):,}"
            return say("series.among" if is_all_complete else "series.among_full", count=count, text=text)
        return text if is_all_complete else say("series.full", text=text)

    def _trend_entries(self) -> list[Entry]:
        """Leaves out a first period that an unknown filter, or the data's own start, may have cut short."""
        if not self._timeline.grain:
            return []
        is_doubtful = self._draft.scope.has_unsaid or (
            self._timeline.grain == "week" and not self._table.first_day
        )
        skips_first = is_doubtful and not (self._bounds and self._bounds.start)
        entries = self._complete[1:] if skips_first else self._complete
        return entries if len(entries) > 1 else []

    def _trend(self, entries: list[Entry], figures: Figures) -> str:
        if not entries:
            return ""
        first, last = entries[0], entries[-1]
        message = "up" if last.value > first.value else "down" if last.value < first.value else "none"
        is_unbroken = self._number(last) - self._number(first) == len(entries) - 1
        if is_unbroken and len(entries) > 2:
            steps = {b.value.compare(a.value) for a, b in pairwise(entries)}
            message = "rose" if steps == {1} else "fell" if steps == {-1} else message
        if self._timeline.grain == "day" and self._table.total and message not in ("rose", "fell"):
            return ""  # two single days say nothing of those between them
        return self._say(
            f"trend.{message}",
            first=figures(first.value),
            last=figures(last.value),
            first_at=self._at([first.position]),
            last_at=self._at([last.position]),
            change=figures.change(last.value, first.value),
        )

    def _comparison(self) -> list[str]:
        """Compares the last two periods, or only sets them side by side if either is incomplete."""
        before, after = self._entries[-2:]
        scope, partial = self._draft.scope, [e for e in (after, before) if e not in self._complete]
        if (
            not partial and self._is_own_time and self._bounds == scope.period
        ):  # both lie within the scope's period, which so adds nothing
            self._names_year = True
            self._draft.scope = replace(scope, period=None)
        figures = self._figures([], [before.value, after.value])
        direction = "up" if after.value > before.value else "down" if after.value < before.value else "none"
        text = self._say(
            "change.partial" if partial else f"change.{direction}",
            value=figures(after.value),
            other_value=figures(before.value),
            at=self._at([after.position]),
            other_at=self._at([before.position]),
            difference=figures.difference(after.value, before.value),
        )
        names = self._draft.say.join([self._draft.period(each.position) for each in reversed(partial)])
        return [text, self._say("incomplete", name=names) if partial else ""]

    def _gaps(self) -> list[str]:
        """Counts the periods with no figure, unless the query itself may have left them out."""
        grain, entries = self._timeline.grain, self._entries
        missing = self._number(entries[-1]) - self._number(entries[0]) + 1 - len(entries)
        if not grain or not missing or self._table.is_cut or self._table.outline.picks_groups:
            return []
        before = next(a for a, b in pairwise(entries) if self._number(b) - self._number(a) > 1)
        span = self._draft.span(before.position)
        if missing == 1 and span and span.end:
            return [self._say("series.gap", name=date_name(span.end, grain, self._draft.say))]
        return [self._say("series.gaps", count=f"{missing:,}")]

    def _is_complete(self, entry: Entry) -> bool:
        if self._table.last_period_is_partial and self._number(entry) == self._last_number:
            return False
        span, first_day = self._draft.span(entry.position), self._table.first_day
        if not span or not span.start or not span.end:
            return True
        if first_day and first_day - span.start >= min(_LATE_START, (span.end - span.start) / 4):
            return False
        period = self._bounds or Period(None, None)
        return (period.start or date.min) <= span.start and span.end <= (period.end or date.max)

    def _filtered_period(self) -> Period | None:
        """Returns the period that the query keeps, if all the rows touch it, so that it may be of their own time."""
        scope = self._draft.scope
        first, last = (self._draft.span(entry.position) for entry in (self._entries[0], self._entries[-1]))
        if not (first and first.end and last and last.start):
            return None
        for period in filter(None, [scope.period, *(each.period for each in scope.filters)]):
            if (period.start or date.min) < first.end and last.start < (period.end or date.max):
                return period
        return None

    def _is_in_the_scopes_year(self) -> bool:
        period = self._draft.scope.period
        if not period or not period.start or not period.end:
            return False
        return (
            len({day.year for day in (period.start, period.end - DAY, *self._timeline.starts.values())}) == 1
        )

    def _dates_the_measure(self) -> bool:
        """Returns False for a time that the sentence must name, such as revenue's `signup month`."""
        name = self._table.result.columns[self._timeline.columns[-1]]
        if not name.isascii() or not name.replace(" ", "_").isidentifier():
            return True
        return dates_an_event(name, [*self._table.outline.tables, self._draft.measure, "fiscal"])

    def _at_value(self, value: Decimal) -> str:
        tied = positions_at(self._complete, value)
        return (
            self._at(tied) if len(tied) <= _MOST_TIED_PERIODS else self._say("series.tied", count=len(tied))
        )

    def _at(self, positions: list[int]) -> str:
        draft = self._draft
        draft.named_rows += positions
        names = [draft.period(position, with_year=self._names_year) for position in positions]
        return during(draft.say.join(names), self._timeline.grain, draft.say)

    def _span(self) -> str:
        """Returns the words for the time that the rows run over."""
        first, last = (self._draft.period(entry.position) for entry in (self._entries[0], self._entries[-1]))
        return self._say("scope.when", period=self._say("period.range", first=first, last=last))

    def _number(self, entry: Entry) -> int:
        return self._timeline.order[entry.position]

    def _figures(self, values: Sequence[Decimal], compared: Sequence[Decimal]) -> Figures:
        return Figures(self._table.formats[self._table.measures[0]], self._draft.say, values, compared)

    def _say(self, key: str, **fields: object) -> str:
        return self._draft(key, **self._fields | fields)


def word_series(draft: Draft) -> list[str]:
    return Series(draft, draft.table.entries).sentences()
