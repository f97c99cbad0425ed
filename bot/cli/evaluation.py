"""Wires one run of `genbi eval`: the suite, an App for each of its databases, and the reports."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from agent_core import ConfigError
from agent_core.evaluation import (
    Case,
    Checkpoint,
    Comparer,
    EvaluationReport,
    LiveAgent,
    Predictions,
    Runner,
    Subject,
    Suite,
    compare_with,
    read_predictions,
    read_suite,
    render_page,
    summarise,
    verified_suite,
)
from bot.cli.evaluation_text import progress
from bot.cli.judging import default_jobs, judge_name, open_judge
from bot.wiring.app import App


@dataclass(frozen=True)
class Options:
    """The command-line options of `genbi eval`."""

    suite: Path | None
    databases: Path | None
    predictions: Path | None
    judge: str | None
    sample: int | None
    repeat: int
    jobs: int | None
    baseline: Path | None
    out: Path
    fresh: bool


async def evaluate(app: App, options: Options) -> tuple[EvaluationReport, Path]:
    """Runs the suite, and returns the report and the path of its JSON file. An HTML page is written beside it."""
    started = datetime.now(UTC)
    baseline = EvaluationReport.read(options.baseline) if options.baseline else None
    suite = await _suite(app, options)
    queries = read_predictions(options.predictions, suite) if options.predictions else None
    suite = _sampled(suite, options.sample)
    judged_by, judge = judge_name(app, options.judge), open_judge(app, options.judge)
    checkpoint = Checkpoint(
        _folder(options.out), suite, queries, judged_by, app.settings, _knowledge_files(app)
    )
    if options.fresh:
        checkpoint.discard()
    async with AsyncExitStack() as stack:
        apps = {
            path: await stack.enter_async_context(app.for_database(f"sqlite:///{path}")) if path else app
            for path in {case.database for case in suite.cases}
        }
        for database, roles in {(case.database, case.roles) for case in suite.cases}:
            await apps[database].gate.policy(roles)  # a mistake in the setup should cost no model calls
        comparers = {path: Comparer(each.gate, each.knowledge, judge) for path, each in apps.items()}
        subject = _subject(
            lambda case: apps[case.database], queries, started.astimezone(app.settings.timezone)
        )
        advance = stack.enter_context(progress(len(suite.cases) * options.repeat))
        runner = Runner(
            subject, lambda case: comparers[case.database], checkpoint, lambda result: advance(result.outcome)
        )
        jobs = options.jobs or default_jobs(judged_by, app.settings.model if queries is None else "none")
        results = await runner.run(suite, repeat=options.repeat, jobs=jobs)
    report = EvaluationReport(
        suite=suite.name,
        subject=options.predictions.name if options.predictions else app.settings.model,
        judge=judged_by,
        started=started,
        repeat=options.repeat,
        summary=summarise(results, options.repeat),
        baseline=compare_with(baseline, results) if baseline else None,
        cases=results,
    )
    path = options.out if options.out.suffix == ".json" else options.out / f"{report.file_stem}.json"
    path.write_text(report.model_dump_json(indent=1), "utf-8")
    path.with_suffix(".html").write_text(render_page(report), "utf-8")
    checkpoint.discard()
    return report, path


async def _suite(app: App, options: Options) -> Suite:
    if options.suite:
        return read_suite(options.suite, options.databases)
    return verified_suite((each.question, each.sql) for each in await app.verified.all())


def _sampled(suite: Suite, size: int | None) -> Suite:
    """Returns a sample of the suite's threads: the same ones every time, in the suite's order."""
    if not size or size >= len(suite.threads):
        return suite
    chosen = sorted(Random(0).sample(range(len(suite.threads)), size))
    return replace(suite, threads=tuple(suite.threads[index] for index in chosen))


def _subject(app_for: Callable[[Case], App], queries: dict[str, str] | None, now: datetime) -> Subject:
    if queries is None:
        return LiveAgent(lambda case: app_for(case).analyst, now.date())
    return Predictions(lambda case: app_for(case).gate, queries)


def _folder(out: Path) -> Path:
    folder = out.parent if out.suffix == ".json" else out
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"Can't write reports to {folder}: {error.strerror}.") from error
    return folder


def _knowledge_files(app: App) -> list[tuple[Path, float]]:
    """Returns each knowledge file with its modification time, so that an edit invalidates the checkpoint."""
    folder = app.settings.knowledge
    return (
        sorted((path, path.stat().st_mtime) for path in folder.rglob("*") if path.is_file()) if folder else []
    )
