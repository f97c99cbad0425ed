import sys
from typing import TYPE_CHECKING

import typer

from bot.cli.common import Model, with_app

if TYPE_CHECKING:
    from bot.app import App

_OPENING = (
    "Revenue by month last year",
    "now only Germany",
    "Top 5 products by units sold last quarter",
    "Why do customers in France return orders?",
)
_SMALL_MODEL = (
    "Other questions go to a small embedded model (a 6.2 GB download) that is often wrong: for better answers, "
    "set GENBI_MODEL to bedrock:ID or to a stronger open model, local:REPO."
)


def demo(model: Model = None) -> None:
    """Try genbi on a made-up shop. It needs no account."""
    from uuid import uuid4

    from bot.cli.conversation import Conversation
    from bot.cli.terminal import console, literal
    from bot.demo import FOLDER, prepare_demo

    async def run(app: "App") -> None:
        conversation = Conversation(app, uuid4().hex)
        for question in _OPENING:
            console.print(literal(f"\n> {question}", "bold cyan"))
            await conversation.show(question)
        console.print("\nThose came from the shop's metrics and verified queries, with no model.")
        if app.settings.model == "local":
            console.print(_SMALL_MODEL, style="yellow", soft_wrap=True)
        if sys.stdin.isatty():
            await Conversation(app).chat()

    console.print(f"Setting up the shop in {FOLDER}", style="dim")
    with_app(run, **prepare_demo(model))


def register(cli: typer.Typer) -> None:
    cli.command()(demo)
