"""Writes the two queries whose rows an explanation shows: the change by segment, and the trend."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from agent_core.analysis.explain import Explanation
from agent_core.analysis.queries import ChangeQueries
from agent_core.language.calendar import Calendar
from agent_core.language.earlier_periods import Days, Shift
from agent_core.present.messages import Messages, capitalize
from agent_core.present.messages.dates import Grain, period_name
from agent_core.sql.gate import Executed
from agent_core.types.format import Format

_LONGEST_BY_DAY = 14
_LONGEST_BY_WEEK = 62
_POINTS = 14
_SHARE = Format(kind="fraction", places=1)


@dataclass(frozen=True)
class Shown:
    """A query's result, and what its columns mean."""

    executed: Executed
    formats: list[Format]


@dataclass(frozen=True)
class Breakdown:
    """The closing queries. `labels` names each driver, and then the rest."""

    queries: ChangeQueries
    found: Explanation
    labels: Sequence[str]
    form: Format
    say: Messages

    async def change(self) -> Shown:
        """Returns a row for each label: its value before and after, a ratio's shares, and its part of the change.

        A row belongs to the first driver that holds it, so the parts add up. A distinct count has a total row.
        """
        measure = self.queries.measure
        select, formats = self._ratio_change() if measure.is_ratio else self._total_change()
        executed = await self.queries.run(select, [self.found.current, self.found.baseline])
        label = Format(kind="text", totals=[len(executed.result.rows) - 1] if self._has_total else [])
        return Shown(executed, [label, *formats])

    async def trend(self, calendar: Calendar) -> tuple[Shown, Grain]:
        """Returns the measure over whole days, weeks or months: of the main driver, and of the rest."""
        grain, days = self._trend_days(calendar)
        queries, dialect = self.queries, self.queries.measure.dialect
        period = dialect.period_label("on_day", grain, calendar) if grain != "day" else "on_day"
        columns = [f"{period} AS {self._name(f'grain.{grain}')}"]
        formats = [Format(kind="month" if grain == "month" else "day")]
        values = {queries.measure.name: self._value("")}
        if drivers := self.found.drivers:  # a column each, so that a segment with no rows left is a zero
            test = queries.test(drivers[0])
            own, rest = self._value(test), self._value(f"CASE WHEN {test} THEN 0 ELSE 1 END = 1")
            values = {self.labels[0]: own, self.say("why.rest"): rest}
        columns += [f"{sql} AS {dialect.quote(capitalize(name))}" for name, sql in values.items()]
        select = f"SELECT {', '.join(columns)} FROM measured_rows GROUP BY 1 ORDER BY 1"
        return Shown(await queries.run(select, [days]), [*formats, *[self.form] * len(values)]), grain

    def _value(self, test: str) -> str:
        """Returns the measure of the rows that pass the test, or of all."""
        above, below = (
            self._total(f"CASE WHEN {test} THEN {each} END" if test else each)
            for each in ("measured", "basis")
        )
        as_double = self.queries.as_double
        return (
            f"{as_double(above)} / NULLIF({as_double(below)}, 0)" if self.queries.measure.is_ratio else above
        )

    @property
    def _has_total(self) -> bool:
        return self.queries.measure.kind == "distinct" and bool(self.found.drivers)

    def _trend_days(self, calendar: Calendar) -> tuple[Grain, Days]:
        current, baseline = self.found.current, self.found.baseline
        stored = self.found.daily.grain
        is_adjacent = (current.start - baseline.start).days <= _LONGEST_BY_WEEK and stored != "month"
        if is_adjacent and stored == "day" and (len(current) <= _LONGEST_BY_DAY or self.found.gaps):
            end = max(min(current.end, self.found.held.end), baseline.end)
            return "day", Days(min(baseline.start, end - timedelta(_POINTS)), end)
        first = self.found.daily.first
        if is_adjacent:
            end = calendar.week_start(current.end)
            return "week", Days(
                max(end - timedelta(weeks=_POINTS), calendar.week_start(first + timedelta(6))), end
            )
        end = current.end.replace(day=1)
        start = min(Shift(months=_POINTS).back(Days(end, end)).start, baseline.start.replace(day=1))
        return "month", Days(max(start, (first + timedelta(25)).replace(day=1)), end)

    def _total_change(self) -> tuple[str, list[Format]]:
        before, after = (self._total(self._in_period("measured", number)) for number in (1, 0))
        sums = f"{before} AS earlier, {after} AS later FROM measured_rows"
        groups = self._grouped(sums)
        if self._has_total:
            groups += f" UNION ALL SELECT {len(self.labels)}, {sums}"
        outputs = ["earlier", "later", "later - earlier"]
        return self._select(groups, outputs, [self._name("why.column.change")]), [self.form] * 3

    def _ratio_change(self) -> tuple[str, list[Format]]:
        """A segment contributes as far as it departs from the rest's earlier figure, times its share."""
        sums = ", ".join(
            f"{self.queries.as_double(self._total(self._in_period(column, number)))} AS {column}_{number}"
            for column in ("measured", "basis")
            for number in (1, 0)
        )
        above, below = (
            f"SUM(CASE WHEN segment_number = {len(self.labels) - 1} THEN {column}_1 END) OVER ()"
            for column in ("measured", "basis")
        )
        centre = f"COALESCE({above} / NULLIF({below}, 0), 0)"
        wholes = [f"NULLIF(SUM(basis_{n}) OVER (), 0)" for n in (0, 1)]
        late, early = (f"(measured_{n} - {centre} * basis_{n}) / {wholes[n]}" for n in (0, 1))
        is_rate = self.form.is_percentage
        outputs = [
            *(f"measured_{n} / NULLIF(basis_{n}, 0)" for n in (1, 0)),
            *(f"basis_{n} / {wholes[n]}" for n in (1, 0)),
            f"{100 if self.form.unit == 'share' else 1} * ({late} - {early})",
        ]
        names = [self._name("why.column.share", period=each) for each in self._period_names()]
        names.append(self._name("why.column.contribution" if self.found.drivers else "why.column.change"))
        points = Format(kind="number", places=max(self.form.places, 1), suffix=self.say("why.points"))
        formats = [self.form, self.form, _SHARE, _SHARE, points if is_rate else self.form]
        if not self.found.drivers:  # the whole's share says nothing
            del outputs[2:4], formats[2:4], names[:2]
        return self._select(self._grouped(f"{sums} FROM measured_rows"), outputs, names), formats

    def _grouped(self, sums: str) -> str:
        tests = [f"WHEN {self.queries.test(each)} THEN {n}" for n, each in enumerate(self.found.drivers)]
        if not tests:
            return f"SELECT 0 AS segment_number, {sums}"
        return f"SELECT CASE {' '.join(tests)} ELSE {len(tests)} END AS segment_number, {sums} GROUP BY 1"

    def _select(self, groups: str, outputs: list[str], later_names: list[str]) -> str:
        labels = [*self.labels, self.say("why.all")] if self._has_total else self.labels
        cases = " ".join(f"WHEN {n} THEN {self.queries.text(each)}" for n, each in enumerate(labels))
        names = [*map(self.queries.measure.dialect.quote, self._period_names()), *later_names]
        columns = ", ".join(f"{sql} AS {name}" for sql, name in zip(outputs, names, strict=True))
        return (
            f"SELECT CASE segment_number {cases} END AS {self._name('why.column.segment')}, {columns} "
            f"FROM ({groups}) AS by_segment ORDER BY segment_number"
        )

    def _total(self, value: str) -> str:
        if self.queries.measure.kind == "distinct":
            return f"COUNT(DISTINCT {value})"
        return f"COALESCE(SUM({value}), 0)"

    def _in_period(self, column: str, number: int) -> str:
        return f"CASE WHEN period_number = {number} THEN {column} END"

    def _period_names(self) -> list[str]:
        return [period_name(each.period, self.say) for each in (self.found.baseline, self.found.current)]

    def _name(self, key: str, **fields: str) -> str:
        return self.queries.measure.dialect.quote(capitalize(self.say(key, **fields)))
