"""Tries each part that genbi depends on, and says what to do about those that fail."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Literal

from agent_core.answer import Question
from agent_core.engines.base import Engine
from agent_core.errors import GenbiError, import_extra
from agent_core.metrics.query import MetricQuery
from agent_core.settings import is_embedded
from agent_core.sql.policy import BrokenRules
from agent_core.text import counted
from bot.app import App
from bot.platforms import open_platforms

Level = Literal["ok", "note", "failed"]
Report = AsyncIterator[tuple[Level, str]]


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Level
    text: str


async def examine(app: App) -> AsyncIterator[Finding]:
    checks: dict[str, Callable[[], Report]] = {"State": partial(_state, app)}
    checks |= {f"Warehouse `{name}`": partial(_warehouse, engine) for name, engine in app.engines.items()}
    checks |= {"Access": partial(_access, app), "Knowledge": partial(_knowledge, app)}
    checks |= {"Model": partial(_model, app), "Chat": partial(_chat, app), "Charts": _fonts}
    said = set()
    for subject, check in checks.items():
        try:
            async for level, text in check():
                said.add(text)
                yield Finding(f"{subject}:", level, text)
        except GenbiError as error:
            text = error.detail if isinstance(error, BrokenRules) else str(error)
            yield Finding(
                f"{subject}:", "failed", "Not checked, for the reason above." if text in said else text
            )
            said.add(text)


async def _state(app: App) -> Report:
    await app.store.put("doctor", {"checked": "yes"}, 1)
    warnings = await app.store.warnings()
    for warning in warnings:
        yield "failed", warning
    if not warnings:
        yield "ok", "SQLite, for one machine" if app.settings.state.startswith("sqlite") else "Redis"


async def _warehouse(engine: Engine) -> Report:
    tables = await asyncio.to_thread(engine.tables)
    yield "ok" if tables else "failed", f"{engine.source.dialect}, {counted(len(tables), 'table')}"
    for warning in await asyncio.to_thread(engine.warnings):
        yield "failed" if engine.bills_by_scan else "note", warning


async def _access(app: App) -> Report:
    if not app.settings.access:
        yield "note", "No `access` is set, so every colleague can read every table."
        return
    for role in app.settings.access.roles:
        yield "ok", f"role `{role}` reads {counted(len((await app.gate.policy((role,))).catalog), 'table')}"


async def _knowledge(app: App) -> Report:
    expertise = await app.analyst.expertise()
    mistakes = [*expertise.view.mistakes, *expertise.metrics.mistakes]
    for name in expertise.view.team.metrics.keys() & expertise.metrics.metrics.keys():
        try:
            is_dated = expertise.metrics.metrics[name].dated
            await expertise.compile(MetricQuery(metrics=[name], grain="month" if is_dated else None))
        except GenbiError as error:
            mistakes.append(f"{expertise.view.team.origins['metrics', name]}: {error}")
    entries = await expertise.shelf.entries()
    mistakes += [
        f"“{each.verified.question}” is suspended. {each.problem}" for each in entries if each.problem
    ]
    for mistake in mistakes:
        yield "failed", mistake
    if not mistakes:
        yield "ok", f"{counted(len(expertise.metrics.metrics), 'metric')}, {len(entries)} verified"


async def _model(app: App) -> Report:
    name = app.settings.model
    if name == "none":
        yield "note", "None is set, so only metrics and verified queries are answered."
    elif is_embedded(name):
        import_extra("mistralrs", "local")
        yield "note", f"{name} is loaded at the first question that needs it. The default one is often wrong."
    else:
        answer = await app.analyst.answer(Question("Say in a sentence what you can do.", date.today()))
        yield ("failed", answer.text) if answer.status == "failed" else ("ok", f"{name} answers")


async def _chat(app: App) -> Report:
    async with AsyncExitStack() as stack:
        platforms = open_platforms(app.settings, app.store)
        for platform in platforms:
            stack.push_async_callback(platform.close)
        for platform in platforms:
            yield "ok", f"{platform.name.title()}, {await platform.check()}"
    if not platforms:
        yield "note", "Neither Slack nor Teams is set up yet. See docs/slack.md or docs/teams.md."


async def _fonts() -> Report:
    from agent_core.present.draw import cjk_fonts

    if not cjk_fonts():
        yield (
            "note",
            "No font for Chinese, Japanese or Korean labels. On Debian: apt-get install fonts-noto-cjk",
        )
