"""`genbi judge`: measures a judge against labelled pairs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import Config, State, with_app
from bot.cli.judging import Jobs, JudgeModel, default_jobs, judge_name, open_judge

if TYPE_CHECKING:
    from bot.wiring.app import App


def measure_judge(
    labelled: Annotated[
        Path, typer.Argument(metavar="PAIRS", help="Labelled pairs, one JSON object a line.")
    ],
    judge: JudgeModel = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Use only so many pairs, always the same ones.")
    ] = None,
    jobs: Jobs = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the figures and every miss as JSON.")
    ] = False,
    config: Config = None,
    state: State = None,
) -> None:
    """Measure how well a judge agrees with labelled pairs of queries."""
    from random import Random

    from agent_core import ConfigError
    from agent_core.evaluation import Agreement, measure, read_pairs
    from bot.cli.evaluation_text import progress, show_agreement

    pairs = read_pairs(labelled)
    if sample and sample < len(pairs):
        pairs = Random(0).sample(pairs, sample)

    async def run(app: "App") -> Agreement:
        if not (llm_judge := open_judge(app, judge)):
            raise ConfigError("There is no judge to measure. Name one with --judge MODEL.")
        with progress(len(pairs)) as advance:
            return await measure(llm_judge, pairs, jobs or default_jobs(judge_name(app, judge)), advance)

    agreement = with_app(run, config, state=state)
    if as_json:
        typer.echo(agreement.model_dump_json())
    else:
        show_agreement(agreement)


def register(cli: typer.Typer) -> None:
    cli.command("judge")(measure_judge)
