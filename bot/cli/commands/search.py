"""`genbi search`: finds the tables that a question needs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import (
    Config,
    Db,
    Jsonl,
    Knowledge,
    Role,
    State,
    answer_lines,
    required,
    roles_of,
    with_app,
)

if TYPE_CHECKING:
    from agent_core import Table
    from bot.wiring.app import App


@dataclass
class SearchRequest:
    """One input line of `genbi search --jsonl`."""

    question: str
    k: int | None = None
    role: str | None = None


def search(
    question: Annotated[str | None, typer.Argument(metavar="QUESTION")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="The most tables to give.")] = 10,
    role: Role = None,
    jsonl: Jsonl = False,
    config: Config = None,
    db: Db = None,
    state: State = None,
    knowledge: Knowledge = None,
) -> None:
    """Find the tables that a question needs."""
    from agent_core import ConfigError
    from bot.cli.progress import progress_line

    async def find(app: "App", request: SearchRequest) -> list["Table"]:
        if request.k is not None and request.k < 0:
            raise ConfigError("`k` can't be negative.")
        view = await app.knowledge.view(roles_of(role, request.role))
        await view.retriever.prepare(progress=lambda done, total: show(f"Embedding: {done:,} of {total:,}"))
        return await view.search(request.question, k if request.k is None else request.k)

    async def each_line(app: "App") -> None:
        async def handle(request: SearchRequest) -> dict[str, Any]:
            return {"tables": [f"{table.schema}.{table.name}" for table in await find(app, request)]}

        await answer_lines(SearchRequest, handle, lambda reason: {"tables": [], "error": reason})

    async def once(app: "App") -> list["Table"]:
        return await find(app, SearchRequest(required(question, "a question")))

    flags = {"db": db, "state": state, "knowledge": knowledge}
    with progress_line() as show:
        if jsonl:
            return with_app(each_line, config, **flags)
        tables = with_app(once, config, **flags)
    return _print(tables)


def register(cli: typer.Typer) -> None:
    cli.command()(search)


def _print(tables: list["Table"]) -> None:
    from agent_core import clip
    from bot.cli.terminal import console, literal

    for table in tables:
        about = clip(" ".join(table.description.split()), 100)
        console.print(literal(table.full_name), literal(about, "dim"), soft_wrap=True)
    if not tables:
        console.print("No table matches.")
