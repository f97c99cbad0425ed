"""Words a measure over time: its total, peak and trend, or the change between two periods."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from agent_core.language.period_wordings import DAY, Period
from agent_core.language.periods import hull
from agent_core.present.finding.draft import Draft
from agent_core.present.finding.figures import Figures
from agent_core.present.finding.filters import inline
from agent_core.present.finding.ranking import positions_at
from agent_core.present.finding.table import Entry
from agent_core.present.meaning.names import says_average
from agent_core.present.messages import is_plural
from agent_core.present.messages.dates import date_name, during
from agent_core.present.outline.periods import dates_an_event

_MOST_TIED_PERIODS = 3
_MOST_OTHER_MEASURES = 2
_WEEK = 7
_RUNNING = re.compile(r"\b(running|cumulative|cum|ytd|to date)\b|累计", re.IGNORECASE)


class Series:
    """One figure for each period of the table's timeline."""

    def __init__(self, draft: Draft, entries: Sequence[Entry]) -> None:
        assert draft.table.timeline
        self._draft, self._table, self._timeline = draft, draft.table, draft.table.timeline
        self._entries = sorted(entries, key=self._number)
        self._is_own_time = self._dates_the_measure()
        partial = {self._timeline.order.get(position) for position in self._table.partial_rows}
        self._complete = [entry for entry in self._entries if self._number(entry) not in partial]
        self._names_year = not self._is_in_the_scopes_year()
        grain = draft.say(f"grain.{self._timeline.grain or 'other'}")
        by = (
            "" if self._is_own_time else draft.say("scope.by", subject=draft.noun(self._timeline.columns[-1]))
        )
        self._fields = {
            "period": grain,
            "periods": draft.say.plural(grain),
            "where": by + inline(draft.scope.filters, draft.say),
        }

    def sentences(self) -> list[str]:
        if self._is_running_total():
            return self._running_total()
        if len(self._entries) == 2 or len(self._complete) < 2:
            return self._comparison()
        values = [entry.value for entry in self._complete]
        total, high, low = self._table.total, max(values), min(values)
        trend = self._trend_entries()
        ends = [trend[0].value, trend[-1].value] if trend else []
        figures = self._figures([high, low, *filter(None, [total])], ends)
        if high == low and len(self._complete) == len(self._entries):
            return [self._say("series.level", value=figures(high), count=f"{len(values):,}"), *self._gaps()]
        if total or not trend or self._table.is_cut:
            peak = self._peak(figures, high, low)
            return [peak, self._trend(trend, figures, self._say("trend.it")), *self._gaps()]
        return [self._course(trend, figures), self._extremes(figures, ends), *self._gaps()]

    def _course(self, trend: list[Entry], figures: Figures) -> str:
        """Words the trend of a rate or an average, which is worth giving for an unfinished period too."""
        draft, last = self._draft, self._entries[-1]
        self._names_year = len({day.year for day in self._timeline.starts.values()}) > 1
        subject = self._say("trend.subject", **({"when": ""} if self._is_own_time else {}))
        text, span = self._trend(trend, figures, subject, is_first=True), draft.span(last.position)
        form = self._table.formats[self._table.measures[0]]
        is_rate = form.is_percentage or says_average(draft.measure)
        is_running = span and (span.start or date.max) <= draft.today < (span.end or date.min)
        if last in self._complete or not is_running or not is_rate:
            return text
        draft.says_so_far = True
        now = "are" if is_plural(draft.measure) else "is"
        return self._say(
            "series.so_far", text=text, now=now, value=figures(last.value), at=self._at([last.position])
        )

    def _extremes(self, figures: Figures, ends: list[Decimal]) -> str:
        """Names the highest and the lowest period, unless the trend starts or ends there."""
        values = [entry.value for entry in self._complete]
        clauses = [
            self._say(
                "series.extreme", extreme=self._say(end), at=self._at_value(value), value=figures(value)
            )
            for end, value in (("highest", max(values)), ("lowest", min(values)))
            if value not in ends
        ]
        text = (
            self._say("series.extremes", text=self._draft.say.join(clauses, "value.and")) if clauses else ""
        )
        is_outdone = any(
            not min(values) < e.value < max(values) for e in self._entries if e not in self._complete
        )
        return self._say("series.full", text=text) if text and is_outdone else text

    def in_brief(self) -> list[str]:
        """Words a further measure in one sentence: its last two periods, its total or its range."""
        total, values = self._table.total, [entry.value for entry in self._complete]
        if len(self._entries) <= 2 or len(values) < 2:
            last_two = self._entries[-2:]
            return self._ends("series.other_two" if len(last_two) == 2 else "series.other_one", last_two)
        if self._is_running_total():
            return self._ends("series.other_one", self._entries[-1:])
        figures = self._figures([total, max(values)] if total else [min(values), max(values)], [])
        if total:
            return [self._say("series.other_total", total=figures(total))]
        text = self._say("list.range", low=figures(min(values)), high=figures(max(values)))
        if min(values) == max(values):
            return []
        return [text if len(values) == len(self._entries) else self._say("series.full", text=text)]

    def _is_running_total(self) -> bool:
        """Whether it is named as one, and behaves as one. Its peak and its growth would say nothing."""
        values = [entry.value for entry in self._entries]
        is_rising = values == sorted(values) and values[0] < values[-1]
        return is_rising and not self._table.total and bool(_RUNNING.search(self._draft.measure))

    def _running_total(self) -> list[str]:
        last = self._entries[-1]
        if self._draft.to_date and self._is_own_time:  # which the two periods' names say
            self._names_year, self._fields["when"] = True, ""
        return [*self._ends("series.running", [self._entries[0], last]), self._incomplete([last])]

    def _ends(self, key: str, entries: list[Entry]) -> list[str]:
        first, last = entries[0], entries[-1]
        figures = self._figures([first.value, last.value], [])
        times = {"first_at": self._at([first.position]), "last_at": self._at([last.position])}
        return [self._say(key, first=figures(first.value), last=figures(last.value), **times)]

    def _incomplete(self, entries: list[Entry]) -> str:
        names = [self._draft.period(each.position) for each in entries if each not in self._complete]
        return self._say("incomplete", name=self._draft.say.join(names)) if names else ""

    def _peak(self, figures: Figures, high: Decimal, low: Decimal) -> str:
        say, total = self._say, self._table.total
        is_all_complete = len(self._complete) == len(self._entries)
        peak = {"at": self._at_value(high), "value": figures(high)}
        if total:
            period = self._draft.scope.period
            when = self._draft.when(period) if period else self._span()
            if self._draft.to_date:
                key = "series.to_date" if is_plural(self._draft.measure) else "series.total"
                text, verb = say(key, total=figures(total)), say("series.verb")
            elif period and not is_plural(self._draft.measure):
                text, verb = say("series.total", total=figures(total)), ""
            else:
                text, verb = say("series.span_total", total=figures(total), when=when), say("series.verb")
            is_outdone = any(each.value >= high for each in self._entries if each not in self._complete)
            return say(
                "series.and_full_peak" if is_outdone else "series.and_peak", text=text, verb=verb, **peak
            )
        text = say("series.peak", **peak)
        if low != high and len(positions_at(self._complete, low)) <= _MOST_TIED_PERIODS:
            text = say("series.and_low", text=text, at=self._at_value(low), value=figures(low))
        if self._table.is_cut:
            count = f"{len(self._complete):,}"
            return say("series.among" if is_all_complete else "series.among_full", count=count, text=text)
        return text if is_all_complete else say("series.full", text=text)

    def _trend_entries(self) -> list[Entry]:
        """Leaves out a first period that may have been cut short unseen."""
        if not self._timeline.grain:
            return []
        skips_first = self._table.completeness.has_unknown_start and self._complete[0] == self._entries[0]
        entries = self._complete[1:] if skips_first else self._complete
        return entries if len(entries) > 1 else []

    def _trend(self, entries: list[Entry], figures: Figures, subject: str, *, is_first: bool = False) -> str:
        if not entries:
            return ""
        first, last = entries[0], entries[-1]
        message = "up" if last.value > first.value else "down" if last.value < first.value else "none"
        is_unbroken = self._number(last) - self._number(first) == len(entries) - 1
        if is_unbroken and len(entries) > 2:
            steps = {b.value.compare(a.value) for a, b in pairwise(entries)}
            message = "rose" if steps == {1} else "fell" if steps == {-1} else message
        if self._timeline.grain == "day" and self._table.total and message not in ("rose", "fell"):
            return self._weeks(entries) if is_unbroken else ""
        return self._say(
            f"trend.{message}",
            subject=subject,
            first=figures(first.value),
            last=figures(last.value),
            first_at=self._at([first.position], with_year=is_first),
            last_at=self._at([last.position]),
            change=figures.change(last.value, first.value),
        )

    def _weeks(self, days: list[Entry]) -> str:
        """Compares the first week with the last, since two single days say nothing of those between them."""
        if len(days) < 2 * _WEEK:
            return ""
        first, last = (
            sum((each.value for each in week), Decimal()) for week in (days[:_WEEK], days[-_WEEK:])
        )
        figures = self._figures([first, last], [])
        return self._say("trend.weeks", first=figures(first), last=figures(last))

    def _comparison(self) -> list[str]:
        """Compares the last two periods, or only sets them side by side if either is incomplete."""
        before, after = self._entries[-2:]
        scope, partial = self._draft.scope, [e for e in (after, before) if e not in self._complete]
        is_told = self._draft.to_date if partial else self._is_within(scope.period)
        if is_told and self._is_own_time:  # by the two periods' own names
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
        return [text, self._incomplete([before, after])]

    def _gaps(self) -> list[str]:
        """Counts the periods with no figure, unless the query itself may have left them out."""
        grain, entries = self._timeline.grain, self._entries
        missing = self._number(entries[-1]) - self._number(entries[0]) + 1 - len(entries)
        table = self._table
        may_be_hidden = table.is_cut or table.outline.picks_groups or table.completeness.may_skip_periods
        if not grain or not missing or may_be_hidden:
            return []
        before = next(a for a, b in pairwise(entries) if self._number(b) - self._number(a) > 1)
        span = self._draft.span(before.position)
        if missing == 1 and span and span.end:
            return [self._say("series.gap", name=date_name(span.end, grain, self._draft.say))]
        return [self._say("series.gaps", count=f"{missing:,}")]

    def _is_within(self, period: Period | None) -> bool:
        spans = [self._draft.span(entry.position) for entry in self._entries]
        return bool(period) and all(span and period and hull([span, period]) == period for span in spans)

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

    def _at(self, positions: list[int], *, with_year: bool = False) -> str:
        draft = self._draft
        draft.named_rows += positions
        names = [draft.period(position, with_year=with_year or self._names_year) for position in positions]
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
    table = draft.table
    sentences = Series(draft, table.entries).sentences()
    others = [index for index in table.measures[1:] if not table.featured or index in table.featured]
    for index in others[:_MOST_OTHER_MEASURES]:
        other = replace(table, featured=[index], outline=replace(table.outline, sort_key=None))
        if (
            other.entries
            and table.timeline
            and all(e.position in table.timeline.order for e in other.entries)
        ):
            sentences += Series(replace(draft, table=other, named_rows=[]), other.entries).in_brief()
    return sentences
