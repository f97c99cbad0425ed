"""Verdicts and reports, for the terminal."""

from rich import box
from rich.table import Table

from agent_core.evaluation.verdict import Excerpt, Verdict
from agent_core.text import counted
from bot.cli.terminal import console, literal

_COLOURS = {"same": "green", "different": "red", "unsure": "yellow"}


def show_verdict(verdict: Verdict) -> None:
    console.print(
        literal(verdict.verdict, f"bold {_COLOURS[verdict.verdict]}"), f"(decided by {verdict.decided_by})"
    )
    console.print(literal(verdict.reason))
    if example := verdict.counterexample:
        for name, rows in example.tables.items():
            _show_excerpt(f"If {name} holds", rows)
        _show_excerpt("the gold returns", example.gold)
        _show_excerpt("and the candidate returns", example.candidate)
    if verdict.usage.model_calls:
        console.print(f"Tokens: {verdict.usage.input_tokens:,} in, {verdict.usage.output_tokens:,} out")


def _show_excerpt(lead: str, excerpt: Excerpt) -> None:
    console.print(literal(f"\n{lead} {counted(excerpt.row_count, 'row')}", "bold"))
    if excerpt.rows:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for name in excerpt.columns:
            table.add_column(literal(name), overflow="fold")
        for row in excerpt.rows:
            table.add_row(*(literal("NULL", "dim") if cell is None else literal(cell) for cell in row))
        console.print(table)
