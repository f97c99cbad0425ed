import sys
from typing import TYPE_CHECKING, Any

import typer

from bot.cli.common import Model, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App

_OPENING = (
    "Revenue by month last year",
    "now only Germany",
    "Top 5 products by units sold last quarter",
    "Why did revenue change last month?",
    "Why do customers in France return orders?",
)
_SMALL_MODEL = (
    "Other questions go to a small embedded model that is often wrong. "
    "For better answers, pass --model bedrock:ID or --model openai:NAME."
)


def demo(model: Model = None) -> None:
    """Try genbi on a made-up shop. It needs no account."""
    from uuid import uuid4

    from agent_core import is_embedded
    from bot.cli.conversation import Conversation
    from bot.cli.terminal import console, literal
    from bot.demo import FOLDER, prepare_demo
    from bot.demo.model_choice import choose_model

    async def play_opening(app: "App") -> None:
        conversation = Conversation(app, uuid4().hex)
        for question in _OPENING:
            console.print(literal(f"\n> {question}", "bold cyan"))
            await conversation.show(question)
        console.print("\nThose came from the shop's metrics and verified queries, with no model.")

    console.print(f"Setting up the shop in {FOLDER}", style="dim")
    flags = prepare_demo(model)
    without_model: dict[str, Any] = flags | {"model": "none"}
    with_app(play_opening, **without_model)
    flags["model"] = flags["model"] or choose_model()
    if is_embedded(flags["model"]):
        console.print(_SMALL_MODEL, style="yellow", soft_wrap=True)
    if sys.stdin.isatty():
        with_app(lambda app: Conversation(app).chat(), **flags)


def register(cli: typer.Typer) -> None:
    cli.command()(demo)
