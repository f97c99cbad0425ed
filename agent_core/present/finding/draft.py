"""What every shape of finding needs while it is written: names, grammar and the scope's words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from functools import cached_property
from typing import get_args

from agent_core.common.text import clip, name_words
from agent_core.language.calendar import MONTHS
from agent_core.language.period_wordings import Period
from agent_core.present.finding.scope import Scope
from agent_core.present.finding.table import Table
from agent_core.present.formats import heading, mid_sentence
from agent_core.present.messages import Messages, is_plural
from agent_core.present.messages.dates import GRAIN_MONTHS, Grain, date_name, period_from, period_name
from agent_core.present.outline.expressions import event_of
from agent_core.types.format import PERIODS, as_moment

_COUNT_OF = re.compile(r"(total )?((?P<one>.+) count|(number of )?(?P<many>.+))")
_LENGTH_OF_TIME = re.compile(r"\b(time|duration|length|age|delay|tenure|latency|wait)$")
_EVENT_CLAUSE = re.compile(r"[a-z]+ed (this|last|in) .+")
_LONGEST_NAME = 60
_MOST_NAMED = 3
_PRESENT = {"is_": "is", "are": "are", "has": "has"}
_PAST = {"is_": "was", "are": "were", "has": "had"}


@dataclass
class Draft:
    """One finding in the making. Call it like `Messages`, and it adds the fields that all messages share."""

    table: Table
    say: Messages
    scope: Scope
    today: date
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """The asker's own word for a column."""
    named_rows: list[int] = field(default_factory=list)
    fixed_tense: Mapping[str, str] | None = None

    def __call__(self, key: str, /, **fields: object) -> str:
        period, tense = self.scope.period, self.tense
        measure = str(fields.get("measure", self.measure))
        shared = {
            "measure": measure,
            "where": self.scope.where(self.say),
            "when": self.when(period),
            "be": tense["are" if is_plural(measure) else "is_"],
            "it": "they" if is_plural(measure) else "it",
        }
        return self.say(key, **{**tense, **shared, **fields})

    @property
    def tense(self) -> Mapping[str, str]:
        return self.fixed_tense or (_PAST if self._is_past else _PRESENT)

    @cached_property
    def _is_past(self) -> bool:
        """Whether the figures are of a period, and not of one that is still to come."""
        table, period = self.table, self.scope.period
        if period:
            return (period.start or date.min) <= self.today
        is_dated = table.timeline and table.measures and (table.shape == "series" or not table.lists_records)
        starts = table.timeline.starts if table.timeline else {}
        return bool(is_dated) and all(starts.get(e.position, date.min) <= self.today for e in table.entries)

    @property
    def measure(self) -> str:
        return self.noun(self.table.measures[0]) if self.table.measures else ""

    def when(self, period: Period | None) -> str:
        return (
            self.say("scope.when", period=period_name(period, self.say, in_sentence=True)) if period else ""
        )

    def noun(self, column: int) -> str:
        """Returns what a column holds, as it is written inside a sentence."""
        return self.scope.qualify(self._bare_noun(column), self.table.result.columns[column], self.say)

    def _bare_noun(self, column: int) -> str:
        name, outputs = self.table.result.columns[column], self.table.outline.outputs
        if described := self.synonyms.get(name) or (outputs[column] if column < len(outputs) else ""):
            return described
        if name.lower() in get_args(Grain):
            return self.say(f"grain.{name.lower()}")
        text = mid_sentence(heading(name)) or self.say("figure")
        form = self.table.formats[column]
        if form.unit in ("share", "percent"):
            text = text.removesuffix(" %")
            text = self.say("noun.percentage", event=text) if re.fullmatch(r"[a-z]+ed", text) else text
        elif form.role == "time" and (event := event_of(name)):
            return self.say("noun.date", event=event)
        elif form.suffix and text.endswith(form.suffix):  # the figure carries the unit
            text = text.removesuffix(form.suffix)
            text = text if _LENGTH_OF_TIME.search(text) else f"{text} time"
        # A column that is named for its filter spells the value as the data does: “US revenue”.
        partial = [each for part in self.table.outline.partial_conditions for each in part]
        spellings = {value.lower(): value for each in partial for value in each.values}
        text = " ".join(spellings.get(word, word) for word in text.split(" "))
        first, _, rest = text.partition(" ")
        if first in ("n", "num") and rest:
            return self.say("count", of=rest.removeprefix("of "))
        return self.say(first, of=rest) if first in ("avg", "min", "max") and rest else text

    def things(self, noun: str) -> str:
        """Returns what a count of this name counts, as `orders` for `order count`. "" if the name doesn't say."""
        match = _COUNT_OF.fullmatch(noun)
        things = self.say.plural(match["one"]) if match and match["one"] else match["many"] if match else ""
        return things if is_plural(things) and self.say.language == "en" else ""

    def clause(self, position: int, column: int, *, is_first: bool = False) -> str:
        """Returns one cell as a statement: `revenue was $80`, `there were 6 orders` or `96 joined this year`."""
        measure, table, key = self.noun(column), self.table, "value.clause"
        is_count = table.formats[column].unit == "count" and not table.lists_records
        if is_count and (value := table.result.rows[position][column]) is not None:
            if _EVENT_CLAUSE.fullmatch(measure):
                key = "value.event_clause"
            elif is_first and value != 1 and (things := self.things(measure)):
                key, measure = "value.count_clause", things
        return self(key, measure=measure, value=self.cell(position, column))

    def cell(self, position: int, column: int) -> str:
        """Returns a cell as a sentence writes it."""
        value, form = self.table.result.rows[position][column], self.table.formats[column]
        if value is None or value == "":
            return self.say("empty")
        if form.kind in PERIODS and (moment := as_moment(value)):
            grain: Grain = next((each for each in GRAIN_MONTHS if each == form.kind), "day")
            clock = f" {moment:%H:%M:%S}".removesuffix(":00") if moment.time() != time() else ""
            return date_name(moment.date(), grain, self.say) + clock
        return clip(" ".join(form.show(value).split()), _LONGEST_NAME)

    def name(self, position: int, columns: Sequence[int]) -> str:
        """Returns what a row is called, as in `Germany (December 2026)`, and notes that it was named."""
        self.named_rows.append(position)
        timeline, parts = self.table.timeline, []
        for column in columns:
            if timeline and column in timeline.columns and position in timeline.starts:
                parts += [self.period(position)] if column == timeline.columns[0] else []
            elif parts and self._is_surname(column, columns):
                parts[-1] += f" {self._label(position, column)}"
            else:
                parts.append(self._label(position, column))
        first, *rest = parts
        return self.say("aside", text=first, aside=self.say("comma").join(rest)) if rest else first

    def names(self, positions: Sequence[int], columns: Sequence[int]) -> str:
        """Returns the rows' names, or a few and how many others there are."""
        if len(positions) <= _MOST_NAMED:
            return self.say.join([self.name(each, columns) for each in positions])
        named = [self.name(each, columns) for each in positions[: _MOST_NAMED - 1]]
        return self.say.join([*named, self.say("others", count=f"{len(positions) - len(named):,}")])

    def period(self, position: int, *, with_year: bool = True) -> str:
        """Returns the name of a row's period on the timeline."""
        timeline = self.table.timeline
        assert timeline
        if not timeline.grain:
            return " ".join(self.cell(position, column) for column in timeline.columns)
        return date_name(timeline.starts[position], timeline.grain, self.say, with_year=with_year)

    def span(self, position: int) -> Period | None:
        """Returns the days of a row's period."""
        timeline = self.table.timeline
        if not timeline or not timeline.grain or position not in timeline.starts:
            return None
        return period_from(timeline.starts[position], timeline.grain)

    def drop_filter_on(self, columns: Sequence[int]) -> bool:
        """Stops naming a filter whose values are just the rows' own labels. Returns whether there was one."""
        rows = [self.table.result.rows[position] for position in self.table.positions]
        labels = [{str(row[column]) for row in rows} for column in columns]
        kept = tuple(each for each in self.scope.filters if set(each.values) not in labels)
        has_dropped = len(kept) < len(self.scope.filters)
        self.scope = replace(self.scope, filters=kept)
        return has_dropped

    def _label(self, position: int, column: int) -> str:
        """Returns a label, after its heading if it says nothing alone, as `5` or `yes` doesn't."""
        value, form = self.table.result.rows[position][column], self.table.formats[column]
        if value is None or value == "":
            return self.say("label.missing", heading=self.noun(column))
        if isinstance(value, bool):
            quality = self.noun(column).removeprefix("is ")
            return quality if value else self.say("label.not", heading=quality)
        text = self.cell(position, column)
        if form.pattern == "%m" and text.isdecimal() and 1 <= int(text) <= len(MONTHS):
            return date_name(self.today.replace(month=int(text), day=1), "month", self.say, with_year=False)
        is_word = (
            isinstance(value, str) and any(map(str.isalpha, text)) and (len(text) > 1 or not text.isascii())
        )
        if is_word or form.kind in PERIODS:
            return text
        return self.say("label", heading=self.noun(column), value=text)

    def _is_surname(self, column: int, columns: Sequence[int]) -> bool:
        names = [name_words(self.table.result.columns[each])[-2:] for each in (column - 1, column)]
        return column - 1 in columns and names == [["first", "name"], ["last", "name"]]
