"""The review queue and the verified queries, in the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from agent_core import Caller
from bot.cli.terminal import console, literal
from bot.wiring.app import App
from handlers.features.review_channel import review_card


async def show_queue(app: App) -> None:
    rows = [
        (each.id[:8], "wrong" if each.disputed else "nominated", each.question, "\n".join(each.comments))
        for each in await app.service.reviews.queue(Caller())
    ]
    _table(["Id", "Voted", "Question", "Comments"], rows, "Nothing awaits review.")
    if rows:
        console.print("Next: genbi review show ID, then verify ID [--sql SQL] or reject ID", markup=False)


async def show_review(app: App, id: str) -> None:
    review = await app.service.reviews.find(id, Caller())
    for part in (review_card(review).text, *(f"“{comment}”" for comment in review.comments), review.sql):
        console.print(literal(part), soft_wrap=True)


async def show_verified(app: App) -> None:
    rows = [
        (
            entry.verified.id,
            entry.verified.question,
            entry.verified.reviewer or "knowledge folder",
            f"suspended: {entry.problem}" if entry.problem else (entry.verified.caveat or "in use"),
        )
        for entry in await (await app.analyst.trusted_queries()).verified_index.entries()
    ]
    _table(["Id", "Question", "From", "State"], rows, "No query is verified yet.")


def _table(headings: list[str], rows: Sequence[Iterable[str]], empty_message: str) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*map(literal, row))
    console.print(table if rows else empty_message)
