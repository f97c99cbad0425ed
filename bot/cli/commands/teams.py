"""`genbi teams`: builds the Teams app package."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Set up Microsoft Teams.")


@commands.command()
def package(
    app_id: Annotated[str, typer.Option(envvar="MICROSOFT_APP_ID", help="The Azure Bot's app id.")],
    website: Annotated[
        str, typer.Option(metavar="URL", help="Your page about the bot and its privacy terms.")
    ],
    name: Annotated[str, typer.Option(help="What people mention.")] = "genbi",
    out: Path = Path("genbi-teams.zip"),
) -> None:
    """Build the app package to upload to Teams."""
    from agent_core import ConfigError
    from bot.chat.teams.account import guid
    from bot.chat.teams.package import build_package

    try:
        out.write_bytes(build_package(guid(app_id, "The app id"), name, website))
    except OSError as error:
        raise ConfigError(f"Can't write {out}: {error.strerror}.") from error
    typer.echo(f"Wrote {out}. In Teams, choose Apps, Manage your apps, Upload an app.")


def register(cli: typer.Typer) -> None:
    cli.add_typer(commands, name="teams")
