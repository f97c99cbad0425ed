"""`genbi serve`: runs the bot for Slack and Teams."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Config, Db, Knowledge, Model, State, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 3000,
    host: Annotated[str, typer.Option(help="Use 0.0.0.0 in a container.")] = "127.0.0.1",
    config: Config = None,
    db: Db = None,
    model: Model = None,
    state: State = None,
    knowledge: Knowledge = None,
) -> None:
    """Run the bot for Slack and Teams."""
    import asyncio
    import logging
    import signal

    from agent_core import ConfigError, NoWarehouse
    from bot.chat.platforms import open_platforms
    from bot.server.observability import start_logging, start_tracing
    from bot.server.serving import serving, warm_up

    async def run(app: "App") -> None:
        if not app.engines:
            raise NoWarehouse
        if not (platforms := open_platforms(app.settings, app.store)):
            raise ConfigError(
                "No chat platform is set. For Slack, set SLACK_BOT_TOKEN with SLACK_APP_TOKEN or "
                "SLACK_SIGNING_SECRET (docs/slack.md). For Teams, see docs/teams.md."
            )
        start_logging()
        start_tracing()
        await warm_up(app)
        stopping = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with serving(app, platforms, host, port) as address:
            names = " and ".join(platform.name for platform in platforms)
            logging.getLogger(__name__).info("Ready for %s on %s", names, address)
            await stopping.wait()

    with_app(run, config, db=db, model=model, state=state, knowledge=knowledge)


def register(cli: typer.Typer) -> None:
    cli.command()(serve)
