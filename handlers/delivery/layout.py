"""The one layout of an answer, which the chat, the console and the terminal each render."""

from dataclasses import dataclass

from agent_core import (
    MEASURES,
    TRUST_LABELS,
    Answer,
    Format,
    Part,
    Result,
    Step,
    clip,
    heading,
    pluralize,
    show_rows,
)
from handlers.contract import Grid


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
    """How much is shown, as in "15 of 40 rows". Empty if nothing is left out."""


@dataclass(frozen=True)
class Section:
    """One part of an answer."""

    title: str
    table: Table | None
    sql: str
    notes: list[str]
    label: str
    """Where the query came from, and what it counted."""


@dataclass(frozen=True)
class Layout:
    """An answer's text, with one section for each part."""

    text: str
    sections: list[Section]
    notes: list[str]
    """The answer's own notes, if it has no section. Otherwise the first section holds them."""


def lay_out(answer: Answer, limits: TableLimits) -> Layout:
    sections = [
        _section(part, [] if number else answer.notes, limits) for number, part in enumerate(answer.parts)
    ]
    return Layout(answer.text, sections, [] if sections else answer.notes)


def lay_out_table(result: Result, formats: list[Format], limits: TableLimits) -> Table:
    """Formats as much of the result as the limits allow."""
    formats = formats[: limits.columns]
    headings = [_cell(heading(name), limits) for name in result.columns[: limits.columns]]
    rows: list[list[str]] = []
    size, is_clipped = sum(map(len, headings)), False
    for row in show_rows([row[: limits.columns] for row in result.rows[: limits.rows]], formats):
        cells = [_cell(text, limits) for text in row]
        size += sum(map(len, cells))
        if limits.characters and size > limits.characters:
            break
        rows.append(cells)
        is_clipped |= any(len(cell) == limits.cell_characters for cell in cells)
    cut = ""
    if is_clipped or len(rows) < len(result.rows) or len(headings) < len(result.columns):
        cut = f"{len(rows)} of {pluralize(len(result.rows), 'row')}"
    if len(headings) < len(result.columns):
        cut += f" and {len(headings)} of {len(result.columns)} columns"
    return Table(Grid(headings, rows, [form.kind in MEASURES for form in formats]), cut)


def step_line(number: int, step: Step) -> str:
    return f"{number}. {clip(step.text, 1_000)}" + (f" ({step.seconds:.2f} s)" if step.seconds else "")


def _section(part: Part, more_notes: list[str], limits: TableLimits) -> Section:
    table = lay_out_table(part.result, part.formats, limits) if part.result and part.result.rows else None
    label = f"{TRUST_LABELS[part.trust]}. {part.counted}".strip()
    return Section(part.title, table, part.sql, [*part.notes, *more_notes], label)


def _cell(text: str, limits: TableLimits) -> str:
    if limits.one_line_cells:
        text = " ".join(text.split())
    return clip(text, limits.cell_characters) if limits.cell_characters else text
