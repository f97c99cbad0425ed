"""Turns a result with two dimensions and one measure into a cross table."""

from dataclasses import dataclass

from agent_core.present.time_order import in_time_order
from agent_core.types.answer import Part
from agent_core.types.format import NULL, Format, total_rows
from agent_core.types.result import Value

_MOST_ACROSS = 13


@dataclass(frozen=True)
class Pivot:
    """A cross table of formatted cells. `down`, `across` and `measure` are positions of the result's columns."""

    down: int
    across: int
    measure: int
    headings: list[str]
    rows: list[list[str]]
    """Each starts with its label."""
    row_of: list[int]
    """For each row of the result, the row that holds it here."""


def pivot(part: Part) -> Pivot | None:
    """Returns the part's cross table, or None if it reads better as a list.

    A gap must mean that there is no such row, so a result that was cut or that omits groups is never pivoted.
    """
    result, formats = part.shown_result, part.formats
    measures = [index for index, form in enumerate(formats) if form.role == "measure"]
    if not result or len(formats) != 3 or len(measures) != 1:
        return None
    if result.truncated or part.is_limited or part.omits_groups or total_rows(formats):
        return None
    (measure,) = measures
    dimensions = [index for index in range(3) if index != measure]
    if any(len(set(map(str, result.column(index)))) == len(result.rows) for index in dimensions):
        return None
    labels = {index: _labels(result.rows, index, formats) for index in dimensions}
    down, across = dimensions
    if len(labels[across]) > _MOST_ACROSS or (
        formats[down].role != "time" and len(labels[across]) > len(labels[down])
    ):
        down, across = across, down
    cells = {
        (formats[down].show(row[down]), formats[across].show(row[across])): formats[measure].show(
            row[measure]
        )
        for row in result.rows
    }
    is_dense = len(cells) * 2 >= len(labels[down]) * len(labels[across])
    fits = 1 < len(labels[across]) <= _MOST_ACROSS and len(labels[down]) > 1
    if len(cells) < len(result.rows) or not (is_dense and fits):
        return None
    rows = [[label, *(cells.get((label, each), NULL) for each in labels[across])] for label in labels[down]]
    positions = {label: position for position, label in enumerate(labels[down])}
    row_of = [positions[formats[down].show(row[down])] for row in result.rows]
    return Pivot(down, across, measure, labels[across], rows, row_of)


def _labels(rows: list[list[Value]], index: int, formats: list[Format]) -> list[str]:
    """Returns a column's distinct values: times and numbers in order, and anything else as it first appears."""
    form = formats[index]
    if form.role == "time":
        rows = in_time_order(rows, [index], formats)
    elif form.is_group:
        rows = sorted(rows, key=lambda row: (row[index] is None, form.amount(row[index]) or 0))
    return list(dict.fromkeys(form.show(row[index]) for row in rows))
