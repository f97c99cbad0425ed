"""`genbi aws`: builds and runs the components that AWS hosts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Config, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App


def instructions() -> None:
    """Print the instructions for a Bedrock agent."""
    from agent_core.backends.aws import classic_instructions

    typer.echo(classic_instructions())


def package(
    out: Annotated[Path, typer.Option(help="The zip to write.")] = Path("build/sql-lambda.zip"),
    driver: Annotated[
        list[str] | None, typer.Option(help="Add a warehouse's driver: psycopg[binary], PyMySQL or trino.")
    ] = None,
    config: Config = None,
) -> None:
    """Build the Lambda behind a Bedrock agent, with the settings file in it."""
    from agent_core import load_settings
    from bot.aws.lambda_package import build

    config = config or Path("genbi.yaml")
    load_settings(config)  # a mistake shows here rather than in Lambda
    size = build(out, config, driver or [])
    typer.echo(f"Wrote {out}: {out.stat().st_size / 2**20:.0f} MiB, and {size / 2**20:.0f} MiB unzipped.")


def runtime(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8080,
    host: Annotated[
        str, typer.Option(help="Use 0.0.0.0 on AgentCore, which checks who calls.")
    ] = "127.0.0.1",
    config: Config = None,
) -> None:
    """Serve the agent on AgentCore Runtime."""
    from agent_core import import_extra
    from bot.aws.secrets import resolve_secrets
    from bot.server.observability import start_logging, start_tracing

    async def run(app: "App") -> None:
        server = import_extra("bot.aws.runtime_host", "agentcore").runtime_server(app, host, port)
        start_logging()
        start_tracing()
        await server.serve()

    resolve_secrets()
    with_app(run, config)


def register(cli: typer.Typer) -> None:
    aws = typer.Typer(no_args_is_help=True, help="Build and run the parts that AWS hosts.")
    for command in (instructions, package, runtime):
        aws.command()(command)
    cli.add_typer(aws, name="aws")
