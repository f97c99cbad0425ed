"""The choice of a judge, which `compare`, `eval` and `judge` share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from agent_core.evaluation import Judge
    from bot.wiring.app import App

JudgeModel = Annotated[
    str | None,
    typer.Option(
        "--judge",
        metavar="MODEL",
        help="A model, or none. [default: `model`, unless that is the embedded one]",
    ),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="How many at once. [default: 4, or 1 with the embedded model]")
]


def judge_name(app: "App", chosen: str | None) -> str:
    """Returns the name of the judge's model, or "none".

    The embedded model is too weak and slow to be a default, so it judges only when it is named.
    """
    from agent_core import is_embedded

    return chosen or ("none" if is_embedded(app.settings.model) else app.settings.model)


def open_judge(app: "App", chosen: str | None) -> "Judge | None":
    from agent_core import open_model
    from agent_core.evaluation import Judge

    name = judge_name(app, chosen)
    model = app.model if name == app.settings.model else open_model(name, app.settings)
    return Judge(model, app.settings.limits.question_seconds) if model else None


def default_jobs(*models: str) -> int:
    """Returns how many cases to run at once.

    The embedded model answers one prompt at a time, and waiting for it would count as latency.
    """
    from agent_core import is_embedded

    return 1 if any(map(is_embedded, models)) else 4
