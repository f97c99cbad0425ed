"""Sorts a result's columns by what they do, and tells which shape of finding fits."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from agent_core.language.words import stems
from agent_core.present.finding.figures import amount
from agent_core.present.finding.timeline import Timeline, read_timeline
from agent_core.present.meaning.names import is_id
from agent_core.present.measures import measure_columns
from agent_core.present.outline import Outline
from agent_core.present.outline.expressions import name_in_words
from agent_core.types.completeness import Completeness
from agent_core.types.format import Format, total_rows
from agent_core.types.result import Result

Shape = Literal["nothing", "record", "series", "grid", "ranking", "list", "other"]

_MOST_NAMING_COLUMNS = 3


class Entry(NamedTuple):
    """A figure, and the position of a row that carries its labels."""

    value: Decimal
    position: int


@dataclass(frozen=True)
class Table:
    """A result, with all that is known of it."""

    result: Result
    formats: list[Format]
    outline: Outline = field(default_factory=Outline)
    is_limited: bool = False
    completeness: Completeness = field(default_factory=Completeness)
    cuts_a_tie: bool | None = None
    """Whether rows that tie with the last one were left out. None if nothing checked."""
    featured: list[int] = field(default_factory=list)
    """The columns that the answer is about, where the model has named them."""
    _counts: dict[tuple[int, ...], int] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def positions(self) -> list[int]:
        """Those of the rows that aren't totals of others."""
        totals, everything = total_rows(self.formats), range(len(self.result.rows))
        return [each for each in everything if each not in totals] or list(everything)

    @cached_property
    def measures(self) -> list[int]:
        """The columns of figures, with the one that the query sorts by first, and then those featured."""
        found = measure_columns(self.result, self.formats)
        return sorted(found, key=lambda index: (index != self.sort_column, index not in self.featured))

    @property
    def partial_rows(self) -> list[int]:
        """Those whose period the leading measure counts only in part."""
        return self.completeness.partial.get(self.measures[0], []) if self.measures else []

    @cached_property
    def keys(self) -> list[int]:
        """The columns that say what a row is about."""
        return [index for index, form in enumerate(self.formats) if form.role != "measure"]

    @cached_property
    def sort_column(self) -> int | None:
        if not (key := self.outline.sort_key):
            return None
        names = [name_in_words(name) for name in self.result.columns]
        if key.column is None:
            return names.index(key.text) if key.text in names else None
        return key.column if 0 <= key.column < len(names) else None

    @property
    def is_ranked(self) -> bool:
        """Whether the query sorts by a measure."""
        return self.measures[:1] == [self.sort_column]

    @property
    def ranks_from_bottom(self) -> bool:
        key = self.outline.sort_key
        return bool(self.is_ranked and key and not key.is_descending)

    @property
    def is_cut(self) -> bool:
        return self.is_limited or self.result.truncated

    @property
    def starts_at_the_top(self) -> bool:
        """Whether no row that the query's sorting puts earlier was left out."""
        return not self.outline.has_inner_limit and not any(each.skipped for each in self.outline.limits)

    @cached_property
    def entries(self) -> list[Entry]:
        """The leading measure's figures, without its NULLs. Empty if they can't be compared."""
        if not self.measures or (form := self.formats[self.measures[0]]).mixed:
            return []
        entries = []
        for position in self.positions:
            cell = self.result.rows[position][self.measures[0]]
            if (value := amount(cell, form)) is not None:
                entries.append(Entry(value, position))
            elif cell is not None:
                return []
        return entries

    @cached_property
    def total(self) -> Decimal | None:
        """The leading measure's total, if its rows are the parts of a whole."""
        form, outline = self.formats[self.measures[0]], self.outline
        is_amount = not self.lists_records or form.unit in ("money", "count")
        is_whole = not self.is_cut and not outline.picks_groups and self.are_unique(self.keys)
        if not (form.additive and is_amount and is_whole) or form.is_percentage:
            return None
        values = [entry.value for entry in self.entries]
        return sum(values, Decimal()) if min(values) >= 0 and max(values) > 0 else None

    @cached_property
    def timeline(self) -> Timeline | None:
        return read_timeline(self.result, self.formats, self.positions)

    @cached_property
    def labels(self) -> list[int]:
        """The keys that differ between rows, other than the timeline's."""
        times = self.timeline.columns if self.timeline else []
        return [index for index in self.keys if index not in times and self.count([index]) > 1]

    @cached_property
    def naming_columns(self) -> list[int]:
        """The columns that name a row. Empty if no few of them tell the rows apart."""
        readable = [index for index in self.keys if self.formats[index].role != "id"]
        choices = [readable, self.keys]
        if self.lists_records:  # a record has a name or an id of its own
            ids = [index for index in self.keys[:1] if index not in readable]
            choices = [self.own_names, *choices, ids]
        fitting = (each for each in choices if 0 < len(each) <= _MOST_NAMING_COLUMNS)
        return next((each for each in fitting if self.are_unique(each) or self._has_namesakes), [])

    @property
    def _has_namesakes(self) -> bool:
        """Whether it ranks things by an id that it doesn't show, so that two may have one name."""
        by_id = any(is_id(each) for each in self.outline.groups)
        shows_id = any(form.role == "id" for form in self.formats)
        return self.is_ranked and by_id and not shows_id and len(self.outline.groups) <= len(self.keys) + 1

    @cached_property
    def own_names(self) -> list[int]:
        """The columns that hold a record's name, such as `name`, or `product` from `products`."""
        naming = {*stems(self.outline.row_noun), *stems("first last full name title")}
        labels = [index for index in self.keys if self.formats[index].role == "label"]
        return [index for index in labels if {*stems(self.result.columns[index])} <= naming][:2]

    @property
    def lists_records(self) -> bool:
        """Whether the query is known not to aggregate."""
        return self.outline.is_read and not self.outline.is_aggregated

    @cached_property
    def shape(self) -> Shape:
        cells = (cell for row in self.result.rows for cell in row)
        if not self.result.rows or (not self.outline.row_noun and all(cell is None for cell in cells)):
            return "nothing"
        is_chosen = self.is_cut or self.outline.top or (self._has_namesakes and len(self.positions) > 1)
        if self.is_ranked and is_chosen and self.entries and self.naming_columns:
            return "ranking"
        if len(self.positions) == 1:
            return "record"
        if not self.measures:
            return "list"
        if len(self.entries) < 2 or not self.keys or not self.are_unique(self.keys):
            return "other"
        return self._shape_of_figures()

    def _shape_of_figures(self) -> Shape:
        timeline = self.timeline
        times = timeline.columns if timeline and self.count(timeline.columns) > 1 else []
        if timeline and times and not self.labels:
            is_dated = all(entry.position in timeline.order for entry in self.entries)
            is_series = is_dated and (not self.is_ranked or len(self.entries) == 2)
            return "series" if is_series and self.are_unique(times) else "ranking"
        dimensions = [each for each in (times, *([index] for index in self.labels)) if each]
        if len(dimensions) == 2 and not any(map(self.are_unique, dimensions)) and not self.is_ranked:
            forms = [self.formats[each[0]] for each in dimensions]
            is_cohort = all(form.role == "time" or form.kind == "duration" for form in forms)
            return "other" if is_cohort else "grid"
        are_records = self.lists_records and not self.is_ranked
        if are_records and (self.own_names or self.is_cut or len(self.formats) > _MOST_NAMING_COLUMNS):
            return "list"
        return "ranking" if self.naming_columns else "list"

    def count(self, columns: list[int]) -> int:
        """Returns how many different values these columns take together."""
        if (key := tuple(columns)) not in self._counts:
            self._counts[key] = len({self._key(position, columns) for position in self.positions})
        return self._counts[key]

    def are_unique(self, columns: list[int]) -> bool:
        return self.count(columns) == len(self.positions)

    def subtotals(self, columns: list[int]) -> list[Entry]:
        """Returns the leading measure added up for each value of these columns."""
        groups: dict[object, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            groups[self._key(entry.position, columns)].append(entry)
        return [Entry(sum((e.value for e in each), Decimal()), each[0].position) for each in groups.values()]

    def _key(self, position: int, columns: list[int]) -> tuple[str, ...]:
        row = self.result.rows[position]
        return tuple([repr(row[index]) for index in columns])
