"""What verified queries add to the cost of questions that need no model.

    python benchmarks/shortcut_scale.py [--verified 5000]

Each run is a fresh process that reads the knowledge folder and answers 50 questions. The verified questions are
near misses of those asked: they share their words, and differ in their SQL.
"""

import argparse
import asyncio
import json
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import duckdb

from agent_core import Question, Settings
from bot.wiring.app import App

COUNTRIES = ["Chile", "France", "Germany", "Italy", "Japan", "Kenya", "Norway", "Peru", "Poland", "Spain"]
WORDINGS = [
    "revenue in {}",
    "orders in {} in 2025",
    "revenue by month for {}",
    "orders by year in {}",
    "{} only",
]
QUESTIONS = [wording.format(country) for country in COUNTRIES for wording in WORDINGS]
TEAM = {
    "metrics": {
        "revenue": {"table": "orders", "agg": "sum", "of": "amount", "time": "ordered_on"},
        "orders": {"table": "orders", "agg": "count", "time": "ordered_on"},
    },
    "dimensions": {"country": {"column": "orders.country"}},
}


@dataclass
class Run:
    cpu_seconds: float
    known_milliseconds: float
    """The median time by the clock of a question that has been asked before."""
    longest_step_milliseconds: float
    """The most CPU time that the event loop spent between two turns of another task."""


def verified_query(number: int) -> dict[str, str]:
    country = COUNTRIES[number % len(COUNTRIES)]
    question, sql = [
        (f"Revenue in {country} from orders over {number}", f"country = '{country}' AND amount > {number}"),
        (f"Orders in {country} of store {number}", f"country = '{country}' AND store = {number}"),
        (f"Revenue in Town{number}", f"town = 'Town{number}'"),
    ][number % 3]
    return {"question": question, "sql": f"SELECT SUM(amount) AS revenue FROM orders WHERE {sql}"}


def write_files(folder: Path, verified: int) -> None:
    with duckdb.connect(folder / "shop.duckdb") as db:
        db.execute(
            "CREATE TABLE orders AS SELECT DATE '2024-01-01' + (n % 700)::INT AS ordered_on, n % 500 AS amount, "
            f"{COUNTRIES}[n % 10 + 1] AS country, 'Town' || n % 50 AS town, n % 50 AS store FROM range(10000) t(n)"
        )
    (folder / "knowledge").mkdir()
    team = TEAM | {"verified": [verified_query(number) for number in range(verified)]}
    (folder / "knowledge/team.yaml").write_text(json.dumps(team, indent=1))


async def watch_loop(steps: list[float]) -> None:
    while True:
        before = time.thread_time()
        await asyncio.sleep(0.005)
        steps.append(time.thread_time() - before)


async def ask_all(app: App, thread: str) -> list[float]:
    answers = [
        await app.analyst.answer(Question(text, date(2026, 1, 1), thread=thread)) for text in QUESTIONS
    ]
    assert all(answer.status == "answered" for answer in answers)
    return [answer.seconds for answer in answers]


async def measure(folder: Path) -> Run:
    settings = Settings(
        db=f"duckdb:///{folder}/shop.duckdb",
        knowledge=folder / "knowledge",
        model="none",
        state=f"sqlite:///{folder}/state.db",
    )
    async with App(settings) as app:
        await app.analyst.trusted_queries()  # as a server does before it takes questions
        steps: list[float] = []
        watcher = asyncio.create_task(watch_loop(steps))
        await ask_all(app, "first")
        cpu_seconds = time.process_time()
        watcher.cancel()
        known = await ask_all(app, "second")
    return Run(cpu_seconds, median(known) * 1000, max(steps) * 1000)


def run(verified: int) -> Run:
    with tempfile.TemporaryDirectory() as name:
        write_files(Path(name), verified)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(measure_in_process, Path(name)).result()


def measure_in_process(folder: Path) -> Run:
    return asyncio.run(measure(folder))


def main(verified: int, repeats: int) -> None:
    cpu = {}
    for count in (0, verified):
        runs = [run(count) for _ in range(repeats)]
        cpu[count] = median(each.cpu_seconds for each in runs)
        print(
            f"{count:,} verified: {cpu[count]:.2f} s of CPU; "
            f"a known question {median(each.known_milliseconds for each in runs):.0f} ms; "
            f"the loop's longest step {median(each.longest_step_milliseconds for each in runs):.0f} ms"
        )
    print(f"Ratio: {cpu[verified] / cpu[0]:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--verified", type=int, default=5_000)
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
