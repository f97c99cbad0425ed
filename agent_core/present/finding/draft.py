"""What every shape of finding needs while it is written: names, grammar and the scope's words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from functools import cached_property

from agent_core.common.text import clip, name_words
from agent_core.language.calendar import MONTHS
from agent_core.language.period_wordings import Period
from agent_core.language.words import stems
from agent_core.present.finding.filters import inline, is_inline, is_stated, modifiers, qualities
from agent_core.present.finding.nouns import known_spellings, result_noun
from agent_core.present.finding.scope import Scope
from agent_core.present.finding.table import Table
from agent_core.present.messages import Messages, capitalize, is_plural
from agent_core.present.messages.dates import (
    GRAIN_MONTHS,
    Grain,
    date_name,
    period_from,
    period_name,
    to_date_name,
)
from agent_core.present.outline.expressions import singular
from agent_core.types.format import PERIODS, as_moment

_COUNT_OF = re.compile(r"(total )?((?P<one>.+) count|(number of )?(?P<many>.+))")
_EVENT_CLAUSE = re.compile(r"[a-z]+ed (this|last|in) .+")
_WORD = re.compile(r"(?![$€£¥<>]|\d+\W)[\W\d_]*[^\W\d_]")  # has a letter, and is no band such as `5 to 9`
_LONGEST_NAME = 60
_MOST_NAMED = 3
_MOST_WORDS_IN_A_NOUN = 2
"""“Paid orders” reads well, and “delivered late shipments” doesn't."""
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
    question: str = ""
    known_period: Period | None = None
    """The period that the answer has already named."""
    renamed: dict[int, str] = field(default_factory=dict)
    """The nouns that have taken in a filter, as `paid orders` has."""
    modifier: str = ""
    """What follows the things that are counted or listed, such as ` hired in 2026`."""
    says_so_far: bool = False

    def __call__(self, key: str, /, **fields: object) -> str:
        period, tense = self.scope.period, self.tense
        measure = str(fields.get("measure", self.measure))
        shared = {
            "measure": measure,
            "where": inline(self.scope.filters, self.say) + self.modifier,
            "when": self.when(period),
            "be": tense["are" if is_plural(measure) else "is_"],
            "were": self._past_tense["are" if is_plural(measure) else "is_"],
            "it": "they" if is_plural(measure) else "it",
        }
        return self.say(key, **{**tense, **shared, **fields})

    @property
    def tense(self) -> Mapping[str, str]:
        ranks_periods = self.table.shape == "ranking" and self.table.timeline
        return self.fixed_tense or (_PRESENT if self.to_date and not ranks_periods else self._past_tense)

    @property
    def _past_tense(self) -> Mapping[str, str]:
        return _PAST if self._is_past else _PRESENT

    @property
    def to_date(self) -> str:
        """Such as `so far in 2026`, if that is the scope's period. A comparison names its days exactly."""
        period, is_running = self.scope.period, self.table.completeness.is_unfinished
        if not period or self.scope.comparison:
            return ""
        is_running = is_running and not self.table.completeness.shortfall
        return to_date_name(period, self.today, self.say, is_running=is_running)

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
        if not period:
            return ""
        if period == self.known_period:
            return (
                ""
                if self.table.shape == "ranking"
                else self.say("scope.when", period=self.say("period.same"))
            )
        name = self.to_date if period == self.scope.period else ""
        return self.say("scope.when", period=name or period_name(period, self.say, in_sentence=True))

    def place_filters(self, reading: str) -> None:
        """Takes out of the scope the filters that the finding's subject or the model's `reading` states."""
        table = self.table
        counts = [each for each in table.measures if table.shape == "record" and self.counted(each)]
        subject = None if table.shape == "list" else next(iter(counts + table.measures), None)
        name = "" if subject is None else self.bare_noun(subject)
        kept = [
            e
            for e in self.scope.filters
            if not is_stated(e, name) and (is_inline(e) or not is_stated(e, reading))
        ]
        self.scope = replace(self.scope, filters=tuple(kept))
        if subject is not None and (things := self.counted(subject)):
            is_one_count = counts and table.result.rows[table.positions[0]][subject] != 1
            if (narrowed := self.narrow(things, may_follow=bool(is_one_count))) != things:
                self.renamed[subject] = narrowed

    def narrow(self, things: str, *, may_follow: bool) -> str:
        """Returns the things with the filters on them, as in `paid orders`. One more `may_follow` them."""
        kinds = [stems(things)[-1:], *([stems(self.say("those"))] if may_follow else [])]
        own = [
            each
            for each in self.scope.filters
            if each.phrase
            and not is_inline(each)
            and len(each.values) < 2
            and stems(each.things)[-1:] in kinds
        ]
        after = [each for each in own if each.phrase.after]
        if len(own) - len(after) + len(things.split()) > _MOST_WORDS_IN_A_NOUN:
            own = after
        is_dated = self.scope.period or any(each.recent for each in self.scope.filters)
        if may_follow and len(after) == 1 and not is_dated:  # or the period would seem to be the filter's
            self.modifier = f" {modifiers(after, self.say)}"
            if (period := after[0].period) and period.start and period.start <= self.today:
                self.fixed_tense = _PAST
        else:
            own = [each for each in own if each not in after]
        self.scope = replace(self.scope, filters=tuple(e for e in self.scope.filters if e not in own))
        return f"{qualities(own)} {things}".strip()

    def noun(self, column: int) -> str:
        """Returns what a column holds, as it is written inside a sentence."""
        noun = self.renamed.get(column) or self.bare_noun(column)
        return self.scope.qualify(noun, self.table.result.columns[column], self.say)

    def bare_noun(self, column: int) -> str:
        synonym = self.synonyms.get(self.table.result.columns[column])
        return synonym or result_noun(self.table, column, self._spellings, self.say)

    @cached_property
    def _spellings(self) -> list[str]:
        return known_spellings(self.table.outline, self.question)

    def counted(self, column: int) -> str:
        """Returns what the column is a number of, or "" if it isn't a count of things that its name names."""
        is_count = self.table.formats[column].unit == "count" and not self.table.lists_records
        return self.things(self.noun(column)) if is_count else ""

    def things(self, noun: str) -> str:
        """Returns what a count of this name counts, as `orders` for `order count`. "" if the name doesn't say."""
        match = _COUNT_OF.fullmatch(noun)
        things = self.say.plural(match["one"]) if match and match["one"] else match["many"] if match else ""
        return things if is_plural(things) and self.say.language == "en" else ""

    def clause(self, position: int, column: int) -> str:
        """Returns one cell as a statement: `revenue was $80` or `96 joined this year`."""
        measure, table = self.noun(column), self.table
        is_count = table.formats[column].unit == "count" and table.result.rows[position][column] is not None
        is_event = is_count and not table.lists_records and _EVENT_CLAUSE.fullmatch(measure)
        key = "value.event_clause" if is_event else "value.clause"
        return self(key, measure=measure, value=self.cell(position, column))

    def quantity(self, position: int, column: int) -> str:
        """Returns a count with its things, as in `6 orders`. Empty for any other cell."""
        things, value = self.counted(column), self.table.result.rows[position][column]
        if not things or value is None:
            return ""
        if value == 1:
            things = re.sub(
                r"\b(\w+s|people)\b(?! \w+s\b)", lambda found: singular(found[0]), things, count=1
            )
        return f"{self.cell(position, column) if value else 'no'} {things}"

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
        is_word = isinstance(value, str) and bool(_WORD.match(text)) and (len(text) > 1 or not text.isascii())
        if re.fullmatch(r"[a-z]+([_ ][a-z]+)*", text) and is_word:  # so that `open` reads as a name
            return capitalize(text.replace("_", " "))
        if is_word or form.kind in PERIODS:
            return text
        return self.say("label", heading=self.noun(column), value=text)

    def _is_surname(self, column: int, columns: Sequence[int]) -> bool:
        names = [name_words(self.table.result.columns[each])[-2:] for each in (column - 1, column)]
        return column - 1 in columns and names == [["first", "name"], ["last", "name"]]
