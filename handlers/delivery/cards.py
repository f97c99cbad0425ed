"""Fits an answer's layout into cards and files, within the limits of every chat platform."""

import re

from agent_core import Answer, clip, to_csv
from handlers.contract import Button, Card, Dialog, File, message_id
from handlers.delivery.layout import Section, TableLimits, lay_out, step_line

LONGEST_SQL = 2_500
_TABLE_LIMITS = TableLimits(rows=15, columns=8, cell_characters=80, characters=2_500, one_line_cells=True)
_LONGEST_TEXT = 1_500
_LONGEST_NOTE = 400
_MOST_NOTES = 6
_MOST_STEPS = 25
_STOP = Button("stop", "Stop")


def working_card(id: str, progress_text: str) -> Card:
    return Card(id, f"{progress_text}…", buttons=[_STOP])


def preview_card(answer: Answer) -> Card:
    first = lay_out(answer, _TABLE_LIMITS).sections[0]
    grid = first.table.grid if first.table else None
    return Card(answer.id, "Writing the answer…", grid, sql=clip(first.sql, LONGEST_SQL), buttons=[_STOP])


def answer_cards(answer: Answer, *, more_in_private: bool = False, extra_note: str = "") -> list[Card]:
    """Returns one card for each part, as Slack takes one table a message. The first has the text and buttons."""
    layout = lay_out(answer, _TABLE_LIMITS)
    text, buttons = clip(layout.text, _LONGEST_TEXT), _buttons(answer, more_in_private)
    if not layout.sections:
        notes = [clip(note, _LONGEST_NOTE) for note in layout.notes]
        return [Card(answer.id, text, notes=notes, buttons=buttons)]
    first, *others = layout.sections
    cards = [_card(answer.id, f"{text}\n\n{first.title}".strip(), first, buttons, extra_note)]
    for number, section in enumerate(others, 2):
        cards.append(
            _card(message_id(_version(answer), str(number)), section.title or f"Part {number}", section, [])
        )
    return cards


def chart_file(answer: Answer, index: int, png: bytes) -> File:
    return _file(answer, index, "png", png)


def csv_file(answer: Answer, index: int) -> File | None:
    result = answer.parts[index].result
    return _file(answer, index, "csv", to_csv(result.columns, result.rows)) if result else None


def overflow_files(answer: Answer, index: int) -> list[File]:
    """Returns the files that hold what the part's card had to cut."""
    section = lay_out(answer, _TABLE_LIMITS).sections[index]
    files = []
    if section.table and section.table.cut and (csv := csv_file(answer, index)):
        files.append(csv)
    if len(section.sql) > LONGEST_SQL:
        files.append(_file(answer, index, "sql", section.sql.encode()))
    return files


def steps_dialog(answer: Answer) -> Dialog:
    cards = []
    for number, step in list(enumerate(answer.steps, 1))[-_MOST_STEPS:]:
        notes = [clip(step.error, _LONGEST_NOTE)] if step.error else []
        cards.append(Card(answer.id, step_line(number, step), notes=notes, sql=clip(step.sql, LONGEST_SQL)))
    return Dialog(answer.id, "Steps", [*cards, Card(answer.id, answer.effort)])


def _card(id: str, text: str, section: Section, buttons: list[Button], extra_note: str = "") -> Card:
    notes = [*section.notes, extra_note] if extra_note else list(section.notes)
    if section.table and section.table.cut:
        notes.append(f"Showing {section.table.cut}. The CSV has the whole result.")
    notes = [clip(note, _LONGEST_NOTE) for note in (*notes[: _MOST_NOTES - 1], section.label)]
    grid = section.table.grid if section.table else None
    return Card(id, text, grid, notes, clip(section.sql, LONGEST_SQL), buttons)


def _buttons(answer: Answer, more_in_private: bool) -> list[Button]:
    buttons = [Button("up", "👍"), Button("down", "👎")] if answer.can_be_rated else []
    if answer.steps:
        buttons.append(Button("steps", "Show steps"))
    if answer.wants_full_scan:
        buttons.append(Button("full_scan", "Scan it all"))
    if more_in_private:
        buttons.append(Button("private", "Ask in private"))
    return buttons


def _version(answer: Answer) -> str:
    """Identifies one working-out of the answer, so that a retry with new rows isn't taken as already sent."""
    return message_id(answer.id, repr(answer.seconds))


def _file(answer: Answer, index: int, extension: str, content: bytes) -> File:
    words = re.findall(r"\w+", (answer.parts[index].title or answer.question).lower())
    pieces = ["-".join(words)[:40].rstrip("-"), _version(answer)[:8], str(index + 1) if index else ""]
    name = "-".join(filter(None, pieces))
    title = " ".join(words)[:100].capitalize() or name
    return File(answer.id, f"{name}.{extension}", title, content, answer.rules)
