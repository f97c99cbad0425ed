"""`genbi ask`: answers a question, or chats in the terminal."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import Config, Db, Jsonl, Knowledge, Model, Role, State, answer_lines, roles_of, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App


@dataclass
class AskRequest:
    """One input line of `genbi ask --jsonl`."""

    question: str
    thread: str | int | None = None
    role: str | None = None
    today: date | None = None
    full_scan: bool = False


def ask(
    question: Annotated[str | None, typer.Argument(help="Leave it out to chat.")] = None,
    thread: Annotated[
        str | None, typer.Option(help="Any name. Questions that share it are follow-ups.")
    ] = None,
    role: Role = None,
    today: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Ask as of this day.")] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show how the answer was found.")] = False,
    full_scan: Annotated[bool, typer.Option("--full-scan", help="Allow a scan of every partition.")] = False,
    jsonl: Jsonl = False,
    config: Config = None,
    db: Db = None,
    model: Model = None,
    state: State = None,
    knowledge: Knowledge = None,
) -> None:
    """Ask a question about the data."""
    from bot.cli.answer_json import as_json
    from bot.cli.conversation import Conversation

    def conversation(app: "App", request: AskRequest) -> Conversation:
        name = thread if request.thread is None else str(request.thread)
        day = request.today or (today.date() if today else None)
        return Conversation(
            app, name, roles_of(role, request.role), day, full_scan or request.full_scan, steps
        )

    async def run(app: "App") -> None:
        async def handle(request: AskRequest) -> dict[str, Any]:
            return as_json(*await conversation(app, request).answer(request.question))

        if jsonl:
            await answer_lines(AskRequest, handle, _failure)
        elif question is None:
            await conversation(app, AskRequest("")).chat()
        elif (await conversation(app, AskRequest(question)).show(question)).status == "failed":
            raise typer.Exit(1)

    with_app(run, config, db=db, model=model, state=state, knowledge=knowledge)


def register(cli: typer.Typer) -> None:
    cli.command()(ask)


def _failure(reason: str) -> dict[str, Any]:
    from agent_core import Answer
    from bot.cli.answer_json import as_json

    return as_json(Answer(id="", question="", status="failed", text=reason))
