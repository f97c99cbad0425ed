"""Shapes a result into a table that fits a surface: as a list, pivoted, or turned on its side."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from agent_core import (
    MEASURES,
    Format,
    Language,
    Part,
    Pivot,
    Result,
    clip,
    heading,
    mid_sentence,
    pivot,
    show_rows,
)
from handlers.contract import Grid
from handlers.delivery.labels import label

_MOST_COLUMNS_OF_ONE_ROW = 4
_SPARE_ROWS = 2
"""A table is shown whole if it is over its limit by no more than this."""
_GAP = "…"


@dataclass(frozen=True)
class TableLimits:
    """How much of a table a surface can show. None means no limit."""

    rows: int | None = None
    columns: int | None = None
    cell_characters: int | None = None
    characters: int | None = None
    one_line_cells: bool = False


@dataclass(frozen=True)
class Table:
    """A result's formatted cells, cut to a surface's limits."""

    grid: Grid
    cut: str
    """Says what is left out, as in "Showing 15 of 40 rows." Empty if nothing is."""
    caption: str = ""
    """Says what the cells hold, where the headings don't."""


@dataclass(frozen=True)
class _Uncut:
    """A table before its rows are cut. They are formatted only if they are shown."""

    headings: list[str]
    numeric: list[bool]
    count: int
    row: Callable[[int], list[str]]
    named_rows: Collection[int] = ()
    cut_label: str = "Showing {shown:,} of {total:,} rows."


def lay_out_part(part: Part, limits: TableLimits, language: Language) -> Table | None:
    """Returns the part's table in the shape that reads best, or None if it has no rows."""
    result = part.shown_result
    if not result or not result.rows:
        return None
    if len(result.rows) == 1 and len(result.columns) > _MOST_COLUMNS_OF_ONE_ROW:
        return _on_its_side(result, part.formats, limits, language)
    if cross_table := pivot(part):
        return _pivoted(cross_table, result, part.named_rows, limits, language)
    return lay_out_table(result, part.formats, limits, language, part.named_rows)


def lay_out_table(
    result: Result,
    formats: list[Format],
    limits: TableLimits,
    language: Language = "en",
    named_rows: Collection[int] = (),
) -> Table:
    """Formats as much of the result as the limits allow, with one line for each of its rows."""
    formats = formats[: limits.columns]
    uncut = _Uncut(
        [heading(name) for name in result.columns[: limits.columns]],
        [form.kind in MEASURES for form in formats],
        len(result.rows),
        lambda position: show_rows([result.rows[position][: limits.columns]], formats)[0],
        named_rows,
    )
    table = _fit(uncut, limits, language)
    if len(formats) == len(result.columns):
        return table
    cut = label(
        language, "Showing {shown:,} of {total:,} columns.", shown=len(formats), total=len(result.columns)
    )
    return replace(table, cut=f"{table.cut} {cut}".strip())


def _on_its_side(result: Result, formats: list[Format], limits: TableLimits, language: Language) -> Table:
    uncut = _Uncut(
        [label(language, "Field"), label(language, "Value")],
        [False, all(form.kind in MEASURES for form in formats)],
        len(result.columns),
        lambda index: [heading(result.columns[index]), formats[index].show(result.rows[0][index])],
        cut_label="Showing {shown:,} of {total:,} columns.",
    )
    return _fit(uncut, limits, language)


def _pivoted(
    table: Pivot, result: Result, named_rows: list[int], limits: TableLimits, language: Language
) -> Table:
    measure, down, across = (
        heading(result.columns[each]) for each in (table.measure, table.down, table.across)
    )
    uncut = _Uncut(
        [down, *table.headings],
        [False, *(True for _ in table.headings)],
        len(table.rows),
        table.rows.__getitem__,
        [table.row_of[position] for position in named_rows],
    )
    caption = label(
        language,
        "{measure} by {down} (rows) and {across} (columns)",
        measure=measure,
        down=mid_sentence(down),
        across=mid_sentence(across),
    )
    return replace(_fit(uncut, limits, language), caption=caption)


def _fit(table: _Uncut, limits: TableLimits, language: Language) -> Table:
    """Keeps the rows that the sentence names, and then as many from the top as the limits allow."""
    most = table.count if not limits.rows or table.count <= limits.rows + _SPARE_ROWS else limits.rows
    headings = [_cell(text, limits) for text in table.headings]
    size, is_clipped = sum(map(len, headings)), False
    kept: dict[int, list[str]] = {}
    for position in list(dict.fromkeys([*table.named_rows, *range(most)]))[:most]:
        cells = [_cell(text, limits) for text in table.row(position)]
        size += sum(map(len, cells))
        if limits.characters and size > limits.characters:
            break
        kept[position] = cells
        is_clipped |= any(len(cell) == limits.cell_characters for cell in cells)
    rows: list[list[str]] = []
    for position in sorted(kept):
        if position and position - 1 not in kept:
            rows.append([_GAP] * len(headings))
        rows.append(kept[position])
    cut = label(language, "Long values are shortened.") if is_clipped else ""
    if len(kept) < table.count:
        cut = label(language, table.cut_label, shown=len(kept), total=table.count)
    return Table(Grid(headings, rows, table.numeric), cut)


def _cell(text: str, limits: TableLimits) -> str:
    if limits.one_line_cells:
        text = " ".join(text.split())
    return clip(text, limits.cell_characters) if limits.cell_characters else text
