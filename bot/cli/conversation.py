"""A thread in the terminal."""

import asyncio
import sys
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from rich.padding import Padding
from rich.syntax import Syntax

from agent_core.present.formats import heading
from agent_core.types.answer import TRUST_LABELS, Answer, Listener, Progress
from agent_core.types.question import Question
from bot.cli.terminal import console, literal, show_table
from bot.wiring.app import App
from handlers.features.commands import command_in

_CHARTS = Path(".genbi/charts")
_ROWS = 25


@dataclass
class Conversation:
    app: App
    thread: str | None = None
    roles: tuple[str, ...] = ()
    today: date | None = None
    full_scan: bool = False
    with_steps: bool = False

    async def answer(self, text: str, listener: Listener = lambda event: None) -> tuple[Answer, Path | None]:
        """With the path of its chart."""
        question = Question(
            text,
            self.today or datetime.now(self.app.settings.timezone).date(),
            roles=self.roles,
            thread=None if self.thread is None else f"cli:{self.thread}",
            full_scan=self.full_scan,
        )
        answer = await self.app.analyst.answer(question, listener)
        if not (png := await self.app.charts.png(answer)):
            return answer, None
        _CHARTS.mkdir(parents=True, exist_ok=True)
        path = _CHARTS / f"{answer.id[:12]}.png"
        path.write_bytes(png)
        return answer, path.resolve()

    async def show(self, text: str) -> Answer:
        status = console.status("Thinking…", refresh_per_second=4)
        with status if console.is_terminal else nullcontext():
            answer, chart = await self.answer(
                text, lambda event: status.update(f"{event.text}…") if isinstance(event, Progress) else None
            )
        _print(answer, chart)
        if self.with_steps:
            _print_steps(answer)
        return answer

    async def chat(self) -> None:
        self.thread = self.thread or uuid4().hex
        console.print("Ask a question, or type help or reset. Ctrl-D ends the chat.", style="dim")
        while (text := await _read_line()) not in (None, "exit", "quit"):
            if text and command_in(text) == "help":
                console.print(literal(await self.app.analyst.introduction(self.roles)))
            elif text and command_in(text) == "reset":
                self.thread = uuid4().hex
            elif text:
                await self.show(text)


def as_json(answer: Answer, chart: Path | None) -> dict[str, Any]:
    result = answer.result
    return answer.model_dump(
        include={"status", "text", "sql", "trust", "counted", "notes", "steps", "seconds"}
    ) | {
        "columns": result.columns if result else [],
        "rows": result.plain_rows() if result else [],
        "truncated": bool(result and result.truncated),
        "chart": chart and str(chart),
        "model_calls": answer.usage.model_calls,
    }


def _print(answer: Answer, chart: Path | None) -> None:
    console.print(literal(answer.text, "red" if answer.status == "failed" else "bold"))
    notes = list(answer.notes)
    if answer.result and answer.result.rows:
        show_table(list(map(heading, answer.result.columns)), answer.result, answer.formats, _ROWS)
        if len(answer.result.rows) > _ROWS:
            notes.append(f"Showing {_ROWS} of {len(answer.result.rows):,} rows. --jsonl gives them all.")
    if answer.sql:
        _print_sql(answer.sql)
    if answer.wants_full_scan:
        notes.append("Add --full-scan to confirm.")
    for note in notes:
        console.print(literal(note, "yellow"))
    if answer.trust:
        console.print(literal(f"{TRUST_LABELS[answer.trust]}. {answer.counted}", "dim"))
    if chart:
        console.print(literal(f"Chart: {chart}", "dim"), soft_wrap=True)


def _print_steps(answer: Answer) -> None:
    for number, step in enumerate(answer.steps, 1):
        console.print(literal(f"{number}. {step.text} {step.error}"))
        if step.sql:
            _print_sql(step.sql)
    console.print(answer.effort, style="dim")


def _print_sql(sql: str) -> None:
    code = Syntax(literal(sql).plain, "sql", theme="ansi_dark", word_wrap=True)
    console.print(Padding(code, (0, 0, 1, 1), expand=False))


async def _read_line() -> str | None:
    """In a daemon thread, or Ctrl-C would wait for Enter."""
    loop = asyncio.get_running_loop()
    line: asyncio.Future[str] = loop.create_future()
    console.print("\n> ", end="", style="bold cyan")
    threading.Thread(
        target=lambda: loop.call_soon_threadsafe(line.set_result, sys.stdin.readline()), daemon=True
    ).start()
    return line.result().strip() if await line else None
