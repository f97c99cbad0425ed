"""The choice of a judge, which `compare`, `eval` and `judge` share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from agent_core.evaluation.judge import Judge
    from bot.app import App

JudgeModel = Annotated[
    str | None,
    typer.Option(
        "--judge",
        metavar="MODEL",
        help="A model, or none. [default: `model`, unless that is the embedded one]",
    ),
]


def judge_name(app: "App", chosen: str | None) -> str:
    """The embedded model judges only when it is named: it is too weak and slow to be trusted unasked."""
    return chosen or ("none" if app.settings.model.partition(":")[0] == "local" else app.settings.model)


def open_judge(app: "App", chosen: str | None) -> "Judge | None":
    from agent_core.agent.models import open_model
    from agent_core.evaluation.judge import Judge

    name = judge_name(app, chosen)
    model = app.model if name == app.settings.model else open_model(name, app.settings)
    return Judge(model, app.settings.limits.question_seconds) if model else None
