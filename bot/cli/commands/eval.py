"""`genbi eval`: scores the agent or a file of predictions."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import Config, Db, Knowledge, Model, State, with_app
from bot.cli.judging import Jobs, JudgeModel


def evaluate(
    suite: Annotated[
        Path | None, typer.Argument(metavar="[SUITE]", help="YAML, CSV, or a benchmark's JSON.")
    ] = None,
    verified: Annotated[
        bool, typer.Option("--verified", help="Use the verified queries, as with no suite.")
    ] = False,
    databases: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where a benchmark's databases lie.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these queries, not the agent.")
    ] = None,
    judge: JudgeModel = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Run only so many threads, always the same ones.")
    ] = None,
    repeat: Annotated[int, typer.Option(min=1, help="Ask each question so many times.")] = 1,
    jobs: Jobs = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="List changes since this JSON report.")
    ] = None,
    fail_under: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="Exit 1 under this accuracy, such as 0.9."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder, or FILE.json. [default: .genbi/reports]")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start over instead of resuming.")] = False,
    config: Config = None,
    db: Db = None,
    model: Model = None,
    knowledge: Knowledge = None,
    state: State = None,
) -> None:
    """Score the agent, or a file of predictions, on a suite of questions."""
    from agent_core import GenbiError
    from agent_core.evaluation import REPORTS
    from bot.cli.evaluation import Options, evaluate
    from bot.cli.evaluation_text import show_report

    if suite and verified:
        raise typer.BadParameter("Give a suite or --verified, not both.")
    out = out or (config.parent if config else Path()) / REPORTS
    options = Options(suite, databases, predictions, judge, sample, repeat, jobs, baseline, out, fresh)
    report, path = with_app(
        lambda app: evaluate(app, options), config, db=db, model=model, knowledge=knowledge, state=state
    )
    show_report(report)
    typer.echo(f"\nReports: {path}\n         {path.with_suffix('.html')}")
    if fail_under is None:
        return
    if broken := report.summary.outcomes["broken"]:
        raise GenbiError(
            f"The gold fails in {broken:,} of the cases, so the accuracy leaves them out. Mend them."
        )
    if report.summary.accuracy.value < fail_under:
        raise GenbiError(f"The accuracy, {report.summary.accuracy.value:.1%}, is under {fail_under:.1%}.")


def register(cli: typer.Typer) -> None:
    cli.command("eval")(evaluate)
