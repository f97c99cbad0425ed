"""Prints for people. Data goes in as `Text`, so that it is never read as markup or as terminal codes."""

import re
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent_core.present.formats import choose_formats, show_rows
from agent_core.types.format import MEASURES, Format
from agent_core.types.result import Result

console = Console(highlight=False)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def literal(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("\ufffd", text), style)


def show_result(result: Result, sql: str) -> None:
    show_table(result.columns, result, choose_formats(result, sql), len(result.rows))
    if result.truncated:
        console.print(f"Cut at {len(result.rows):,} rows. Add a filter or aggregate, or raise `limits.rows`.")


def show_table(headings: Sequence[str], result: Result, formats: Sequence[Format], most_rows: int) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name, form in zip(headings, formats, strict=True):
        table.add_column(literal(name), justify="right" if form.kind in MEASURES else "left", overflow="fold")
    for row in show_rows(result.rows[:most_rows], formats):
        table.add_row(*map(literal, row))
    console.print(table)
