"""`genbi sync`: refreshes the catalog from the warehouses and outside catalogs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Config, Db, Knowledge, State, with_app

if TYPE_CHECKING:
    from bot.wiring.app import App
    from metadata_sync.report import SyncReport


def sync(
    out: Annotated[
        Path | None, typer.Option(help="Also write one document a table into this folder.")
    ] = None,
    config: Config = None,
    db: Db = None,
    state: State = None,
    knowledge: Knowledge = None,
) -> None:
    """Read the warehouses' schemas and the catalogs that describe them."""
    import logging

    from bot.cli.progress import progress_line
    from bot.cli.terminal import console, literal
    from metadata_sync.sync import Sync

    # These would log the problems that the report already lists.
    for logger_name in ("agent_core.knowledge.service", "agent_core.catalog.cache", "thrift"):
        logging.getLogger(logger_name).setLevel(logging.CRITICAL)

    async def run(app: "App") -> "SyncReport":
        with progress_line() as show:
            return await Sync(app.catalog_cache, app.knowledge, app.store, app.settings, show).run(out)

    report = with_app(run, config, db=db, state=state, knowledge=knowledge)
    for line in report.lines():
        console.print(literal(line), soft_wrap=True)
    for kind, problems in (("Warning", report.warnings), ("Failed", report.failures)):
        for problem in problems:
            typer.echo(f"{kind}: {literal(problem).plain}", err=True)
    raise typer.Exit(1 if report.failures else 0)


def register(cli: typer.Typer) -> None:
    cli.command()(sync)
