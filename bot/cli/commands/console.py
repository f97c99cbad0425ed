from typing import Annotated, Any

import typer

from bot.cli.common import Config, Db, Knowledge, Model, State


def console(
    demo: Annotated[bool, typer.Option("--demo", help="Open it on the made-up shop.")] = False,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    host: Annotated[str, typer.Option(help="Any address but loopback needs OIDC sign-in.")] = "127.0.0.1",
    config: Config = None,
    db: Db = None,
    model: Model = None,
    state: State = None,
    knowledge: Knowledge = None,
) -> None:
    """Run the data team's web console: chat, review, catalog, usage and evaluations."""
    from agent_core import import_extra, load_settings
    from bot.console.sign_in import read_sign_in
    from bot.demo import prepare_demo
    from bot.demo.model_choice import choose_model

    if demo and (config or db or state or knowledge):
        raise typer.BadParameter("--demo brings its own settings, warehouse, state and knowledge.")
    sign_in = read_sign_in(host)
    server = import_extra("bot.console.server", "console")
    given: dict[str, Any] = {
        "config": config,
        "db": db,
        "model": model,
        "state": state,
        "knowledge": knowledge,
    }
    flags = prepare_demo(model) if demo else given
    if demo and not flags["model"]:
        flags["model"] = choose_model()
    address = sign_in.origin if sign_in else f"http://{f'[{host}]' if ':' in host else host}:{port}"

    def ready() -> None:
        typer.echo(f"The console is at {address}. Ctrl-C stops it.")

    server.run_console(load_settings(**flags), flags["config"], sign_in, host, port, ready)


def register(cli: typer.Typer) -> None:
    cli.command()(console)
