"""Lays an answer out as a card and its files, within what every chat platform takes."""

import re

from agent_core.common.text import clip, pluralize
from agent_core.present.formats import heading, show_rows
from agent_core.present.spreadsheet import to_csv
from agent_core.types.answer import TRUST_LABELS, Answer
from agent_core.types.format import MEASURES
from handlers.contract import Button, Card, Dialog, File, Grid

_ROWS, _COLUMNS, _CELL, _GRID = 15, 8, 80, 2_500
LONGEST_SQL = 2_500
_SENTENCE, _NOTE, _NOTES = 1_500, 400, 6
_STEPS = 25

STOP = Button("stop", "Stop")
PRIVATE = Button("private", "Ask in private")


def working_card(id: str, doing: str) -> Card:
    return Card(id, f"{doing}…", buttons=[STOP])


def preview_card(answer: Answer) -> Card:
    return Card(
        answer.id,
        "Writing the answer…",
        _grid(answer),
        sql=clip(answer.sql or "", LONGEST_SQL),
        buttons=[STOP],
    )


def answer_card(answer: Answer, *, more_in_private: bool = False, more_notes: tuple[str, ...] = ()) -> Card:
    grid, buttons = _grid(answer), []
    notes = [*answer.notes, *more_notes]
    if answer.result and grid and _is_cut(answer, grid):
        rows, columns = len(answer.result.rows), len(answer.result.columns)
        shown = f"{len(grid.rows)} of {pluralize(rows, 'row')}"
        shown += f" and {len(grid.headings)} of {columns} columns" if len(grid.headings) < columns else ""
        notes.append(f"Showing {shown}. The CSV has the whole result.")
    if answer.trust:
        notes = [*notes[: _NOTES - 1], f"{TRUST_LABELS[answer.trust]}. {answer.counted}".strip()]
    if answer.status in ("answered", "declined") and answer.steps:
        buttons += [Button("up", "👍"), Button("down", "👎")]
    if answer.steps:
        buttons.append(Button("steps", "Show steps"))
    if answer.wants_full_scan:
        buttons.append(Button("full_scan", "Scan it all"))
    if more_in_private:
        buttons.append(PRIVATE)
    notes = [clip(note, _NOTE) for note in notes]
    return Card(
        answer.id, clip(answer.text, _SENTENCE), grid, notes, clip(answer.sql or "", LONGEST_SQL), buttons
    )


def chart_file(answer: Answer, png: bytes) -> File:
    return _file(answer, "png", png)


def csv_file(answer: Answer) -> File | None:
    return _file(answer, "csv", to_csv(answer.result.columns, answer.result.rows)) if answer.result else None


def overflow_files(answer: Answer) -> list[File]:
    """Whatever the card had to cut."""
    grid = _grid(answer)
    files = [csv_file(answer) if grid and _is_cut(answer, grid) else None]
    if answer.sql and len(answer.sql) > LONGEST_SQL:
        files.append(_file(answer, "sql", answer.sql.encode()))
    return [file for file in files if file]


def steps_dialog(answer: Answer) -> Dialog:
    cards = []
    for number, step in list(enumerate(answer.steps, 1))[-_STEPS:]:
        text = f"{number}. {clip(step.text, 1_000)}" + (f" ({step.seconds:.2f} s)" if step.seconds else "")
        notes = [clip(step.error, _NOTE)] if step.error else []
        cards.append(Card(answer.id, text, notes=notes, sql=clip(step.sql, LONGEST_SQL)))
    return Dialog(answer.id, "Steps", [*cards, Card(answer.id, answer.effort)])


def _grid(answer: Answer) -> Grid | None:
    if not answer.result or not answer.result.rows:
        return None
    formats = answer.formats[:_COLUMNS]
    headings = [_cell(heading(name)) for name in answer.result.columns[:_COLUMNS]]
    room, rows = _GRID - sum(map(len, headings)), []
    for row in show_rows([row[:_COLUMNS] for row in answer.result.rows[:_ROWS]], formats):
        cells = list(map(_cell, row))
        room -= sum(map(len, cells))
        if room < 0:
            break
        rows.append(cells)
    return Grid(headings, rows, [form.kind in MEASURES for form in formats])


def _cell(text: str) -> str:
    return clip(" ".join(text.split()), _CELL)


def _is_cut(answer: Answer, grid: Grid) -> bool:
    assert answer.result
    return (
        len(grid.rows) < len(answer.result.rows)
        or len(grid.headings) < len(answer.result.columns)
        or any(len(cell) == _CELL for row in grid.rows for cell in row)
    )


def _file(answer: Answer, extension: str, content: bytes) -> File:
    words = re.findall(r"\w+", answer.question.lower())
    name = "-".join([*filter(None, ["-".join(words)[:40].rstrip("-")]), answer.id[:8]])
    title = " ".join(words)[:100].capitalize() or name
    return File(answer.id, f"{name}.{extension}", title, content, answer.rules)
