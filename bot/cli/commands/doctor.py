from typing import TYPE_CHECKING

import typer

from bot.cli.common import Config, Db, Knowledge, Model, State, with_app

if TYPE_CHECKING:
    from bot.app import App

_MARKS = {"ok": ("✓", "green"), "note": ("•", "yellow"), "failed": ("✗", "red")}


def doctor(
    config: Config = None,
    db: Db = None,
    model: Model = None,
    state: State = None,
    knowledge: Knowledge = None,
) -> None:
    """Check the warehouse, the model, the state, the rules and the chat platforms."""
    import logging

    from bot.cli.terminal import console, literal
    from bot.doctor import examine

    async def run(app: "App") -> bool:
        healthy = True
        async for finding in examine(app):
            mark, colour = _MARKS[finding.level]
            console.print(literal(f"{mark} {finding.subject}", colour), literal(finding.text), soft_wrap=True)
            healthy &= finding.level != "failed"
        return healthy

    logging.basicConfig(format="  %(message)s")
    logging.getLogger("agent_core.engines").setLevel(logging.INFO)  # a driver's own words help an operator
    if not with_app(run, config, db=db, model=model, state=state, knowledge=knowledge):
        raise typer.Exit(1)


def register(cli: typer.Typer) -> None:
    cli.command()(doctor)
