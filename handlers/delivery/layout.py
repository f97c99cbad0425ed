"""The one layout of an answer, which the chat, the console and the terminal each render."""

from dataclasses import dataclass

from agent_core import TRUST_LABELS, Answer, Part, Step, clip, compact_sql
from handlers.delivery.labels import label
from handlers.delivery.tables import Table, TableLimits, lay_out_part

_SNIPPET_LINES = 12
_SNIPPET_CHARACTERS = 1_200
_SPARE_CHARACTERS = 40
"""So few more characters aren't worth a click."""


@dataclass(frozen=True)
class Section:
    """One part of an answer."""

    title: str
    """Empty where the sentence and the headings say it all."""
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
    source: str
    """What an answer with no query rests on."""


def lay_out(answer: Answer, limits: TableLimits) -> Layout:
    sections = [_section(answer, number, part, limits) for number, part in enumerate(answer.parts, 1)]
    source = label(answer.language, "📖 Source: {sources}.", sources=", ".join(answer.cites))
    return Layout(answer.text, sections, [] if sections else answer.notes, source if answer.cites else "")


def sql_snippet(sql: str) -> tuple[str, bool]:
    """Returns as much of the SQL as a reply shows, and whether that is all of it."""
    whole = compact_sql(sql)
    head = "\n".join(whole.split("\n")[:_SNIPPET_LINES])[:_SNIPPET_CHARACTERS]
    return (whole, True) if len(whole) - len(head) < _SPARE_CHARACTERS else (f"{head}\n…", False)


def step_line(number: int, step: Step) -> str:
    return f"{number}. {clip(step.text, 1_000)}" + (f" ({step.seconds:.2f} s)" if step.seconds else "")


def _section(answer: Answer, number: int, part: Part, limits: TableLimits) -> Section:
    language = answer.language
    table = lay_out_part(part, limits, language)
    titles = [table.caption if table else ""]
    if len(answer.parts) > 1:
        titles.insert(0, part.title or label(language, "Part {number}", number=number))
    return Section(
        "\n".join(filter(None, titles)),
        table,
        part.sql,
        [*part.notes, *(answer.notes if number == 1 else ())],
        f"{label(language, f'{TRUST_LABELS[part.trust]}.')} {part.counted}".strip(),
    )
