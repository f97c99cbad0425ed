"""`genbi doctor`: checks the setup, and prints each result."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Config, Db, Knowledge, Model, State, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App

_MARKS = {"ok": ("✓", "green"), "note": ("•", "yellow"), "failed": ("✗", "red")}


def doctor(
    config: Config = None,
    db: Db = None,
    model: Model = None,
    state: State = None,
    knowledge: Knowledge = None,
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds that each check may take.")] = 30,
) -> None:
    """Check the warehouse, the model, the state, the rules and the chat platforms."""
    import logging
    import os

    from bot.cli.doctor_checks import run_checks
    from bot.cli.terminal import console, literal

    async def run(app: "App") -> bool:
        healthy, stalled = True, False
        async for result in run_checks(app, timeout):
            mark, colour = _MARKS[result.level]
            console.print(literal(f"{mark} {result.subject}", colour), literal(result.text), soft_wrap=True)
            healthy &= result.level != "failed"
            stalled |= result.stalled
        if stalled:
            os._exit(1)  # an orderly exit would wait for the thread that is stuck
        return healthy

    logging.basicConfig(format="  %(message)s")
    logging.getLogger("agent_core.engines").setLevel(logging.INFO)  # a driver's own words help an operator
    if not with_app(run, config, db=db, model=model, state=state, knowledge=knowledge):
        raise typer.Exit(1)


def register(cli: typer.Typer) -> None:
    cli.command()(doctor)
