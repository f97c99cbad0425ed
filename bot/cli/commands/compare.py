"""`genbi compare`: compares a candidate query with a gold query."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import (
    Config,
    Db,
    Jsonl,
    Knowledge,
    Model,
    Role,
    State,
    answer_lines,
    required,
    roles_of,
    with_app,
)
from bot.cli.judging import JudgeModel, open_judge

if TYPE_CHECKING:
    from bot.wiring.app import App


@dataclass
class CompareRequest:
    """One input line of `genbi compare --jsonl`."""

    gold: str
    candidate: str
    question: str = ""
    ordered: bool | None = None
    role: str | None = None


def compare(
    question: Annotated[str, typer.Argument(metavar="QUESTION", show_default=False)] = "",
    gold: Annotated[str | None, typer.Argument(metavar="GOLD")] = None,
    candidate: Annotated[str | None, typer.Argument(metavar="CANDIDATE")] = None,
    judge: JudgeModel = None,
    role: Role = None,
    jsonl: Jsonl = False,
    config: Config = None,
    db: Db = None,
    model: Model = None,
    knowledge: Knowledge = None,
    state: State = None,
) -> None:
    """Tell whether a candidate query answers a question as the gold query does."""
    from agent_core.evaluation import Comparer, Pair, Verdict, compare_without_data
    from bot.cli.evaluation_text import show_verdict

    async def run(app: "App") -> None:
        llm_judge = open_judge(app, judge)
        comparer = Comparer(app.gate, app.knowledge, llm_judge) if app.settings.sources else None

        async def decide(request: CompareRequest) -> Verdict:
            pair = Pair(
                request.question,
                request.gold,
                request.candidate,
                request.ordered,
                roles_of(role, request.role),
            )
            return await (comparer.compare(pair) if comparer else compare_without_data(pair, llm_judge))

        async def handle(request: CompareRequest) -> dict[str, Any]:
            return (await decide(request)).model_dump()

        def failure(reason: str) -> dict[str, Any]:
            return Verdict(verdict="unsure", reason=reason, decided_by="execution").model_dump()

        if jsonl:
            await answer_lines(CompareRequest, handle, failure)
        else:
            what = "a question, the gold query and the candidate query"
            show_verdict(
                await decide(CompareRequest(required(gold, what), required(candidate, what), question))
            )

    with_app(run, config, db=db, model=model, knowledge=knowledge, state=state)


def register(cli: typer.Typer) -> None:
    cli.command()(compare)
