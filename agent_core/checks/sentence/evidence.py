"""What a reply may draw on: results, read as cells with their labels and periods, and texts to quote."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from agent_core.checks.sentence.dates import Span, named_periods
from agent_core.checks.sentence.filters import Filters, read_filters
from agent_core.checks.sentence.time_columns import time_columns
from agent_core.common.text import name_words
from agent_core.language.calendar import Calendar
from agent_core.language.words import keywords
from agent_core.types.format import Format, total_rows
from agent_core.types.result import Result

TIME = -1
"""The dimension of periods. Each other dimension is the index of a column of labels."""

_CHANGE = re.compile(r"change|growth|diff|delta|increase|\b(yoy|mom|qoq|vs)\b|增|同比|环比|变化")
_EARLIER = re.compile(r"\b(prev|previous|prior|last|before|old|lag)\b|[上去]")


@dataclass(frozen=True)
class Source:
    """A query and its result."""

    result: Result
    formats: Sequence[Format]
    sql: str = ""
    dialect: str | None = None
    """sqlglot's name for it."""
    is_cut: bool = False
    """A limit may have left rows out, so the rows give no total."""
    total_rows: int | None = None
    """How many rows it has without that limit, if known."""
    is_earlier: bool = False
    """It answered an earlier question of the thread."""


@dataclass(frozen=True)
class Measure:
    """A column of numbers."""

    index: int
    name: str
    format: Format
    words: frozenset[str]
    """The stems of its name, less any period in it."""
    period: Span | None
    """The period in its name, as in `revenue_2025`."""
    is_change: bool
    is_earlier: bool
    """Its name says that it holds the previous period's figure."""


@dataclass(frozen=True, eq=False)
class Cell:
    value: float
    row: int
    measure: Measure
    keys: dict[int, str | Span]
    """Its label in each dimension."""


class Grid:
    """A result as cells, each with the labels and the period that it belongs to."""

    def __init__(self, source: Source, today: date) -> None:
        self.source = source
        result = source.result
        self.is_cut = source.is_cut or result.truncated
        self.filters: Filters = read_filters(source.sql, source.dialect, today) if source.sql else Filters()
        times = time_columns(result, source.formats, today)
        self.row_periods = [
            [span for spans in times.values() if (span := spans[row])] for row in range(len(result.rows))
        ]
        others = [index for index in range(len(result.columns)) if index not in times]
        self.measures = [
            _measure(source, index, today) for index in others if source.formats[index].role == "measure"
        ]
        self.label_columns = [index for index in others if all(index != each.index for each in self.measures)]
        self.rows: dict[int, dict[int, str | Span]] = {}
        """The labels and period of each row, leaving out a row of totals."""
        self._total_rows = total_rows(source.formats)
        self.cells: list[Cell] = []
        self.totals: list[Cell] = []
        for number in range(len(result.rows)):
            self._add_row(number)
        self.dimensions = list(
            dict.fromkeys(
                key for each in (*self.rows.values(), *(c.keys for c in self.cells)) for key in each
            )
        )

    def _add_row(self, number: int) -> None:
        row = self.source.result.rows[number]
        keys: dict[int, str | Span] = {
            index: self.source.formats[index].show(row[index]) for index in self.label_columns
        }
        is_total = number in self._total_rows
        if self.row_periods[number]:
            keys[TIME] = self.row_periods[number][0]
        if not is_total:
            self.rows[number] = keys
        for measure in self.measures:
            value = measure.format.amount(row[measure.index])
            if value is not None and math.isfinite(value):
                own = {TIME: measure.period} | keys if measure.period else keys
                (self.totals if is_total else self.cells).append(Cell(value, number, measure, own))

    @cached_property
    def labels(self) -> dict[int, set[str]]:
        """The labels in each column of them."""
        return {column: {str(keys[column]) for keys in self.rows.values()} for column in self.label_columns}

    @cached_property
    def periods(self) -> set[Span]:
        """The periods that the rows and the headings hold."""
        headed = {measure.period for measure in self.measures if measure.period}
        return headed | {span for spans in self.row_periods for span in spans}

    @cached_property
    def series(self) -> list[list[Cell]]:
        """The cells of each measure. Columns that differ only by a period in their names make one measure."""
        found: dict[object, list[Cell]] = {}
        for cell in self.cells:
            found.setdefault(cell.measure.words if cell.measure.period else cell.measure.index, []).append(
                cell
            )
        return list(found.values())

    @cached_property
    def scalars(self) -> list[Cell]:
        """The cells that stand for the whole result: those of its only row, or of its row of totals."""
        return self.cells if len(self.rows) == 1 else self.totals


@dataclass
class Evidence:
    """Everything that a reply may quote."""

    question: str
    today: date
    sources: Sequence[Source] = ()
    """Those that are shown come first, so that a figure is credited to them where it can be."""
    texts: Callable[[], Sequence[str]] = tuple
    """Returns the team's own texts and the thread's. Called only when the results don't explain a reply."""
    calendar: Calendar = field(default_factory=Calendar)

    @cached_property
    def grids(self) -> list[Grid]:
        return [Grid(source, self.today) for source in self.sources]

    @cached_property
    def quotable(self) -> Sequence[str]:
        return self.texts()

    @cached_property
    def has_run_a_query(self) -> bool:
        return not all(source.is_earlier for source in self.sources)


def _measure(source: Source, index: int, today: date) -> Measure:
    name = source.result.columns[index]
    spaced = re.sub(r"\b([qh]) (\d)\b", lambda match: match[1].upper() + match[2], " ".join(name_words(name)))
    titled = re.sub(r"\b[a-z]{3}\b", lambda match: match[0].title(), spaced)
    periods = named_periods(titled, today, Calendar()) or named_periods(spaced, today, Calendar())
    is_change = bool(_CHANGE.search(spaced))
    period = periods[0] if len(periods) == 1 and not is_change else None
    rest = spaced[: period.start] + spaced[period.end :] if period else spaced
    return Measure(
        index,
        name,
        source.formats[index],
        frozenset(keywords(rest)),
        period.span if period else None,
        is_change,
        bool(_EARLIER.search(rest)) and not is_change,
    )
