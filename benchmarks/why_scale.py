"""The time and the queries that it takes to explain a change in 10 million rows with 8 dimensions, on DuckDB.

python benchmarks/why_scale.py [DAYS]
"""

import asyncio
import sys
import tempfile
import time
from datetime import date
from pathlib import Path
from statistics import median

import duckdb
import yaml

from agent_core import Question, Settings
from bot.wiring.app import App

ROWS, ROUNDS = 10_000_000, 3
DIMENSIONS = {
    "country": 40,
    "channel": 4,
    "plan": 3,
    "product": 200,
    "device": 5,
    "source": 12,
    "city": 2000,
    "tier": 2,
}
METRICS = {
    "revenue": {"table": "orders", "agg": "sum", "of": "amount", "time": "ordered_on"},
    "orders": {"table": "orders", "agg": "count", "time": "ordered_on"},
    "returns": {"table": "orders", "agg": "count", "time": "ordered_on", "filter": "returned"},
    "return rate": {"numerator": "returns", "denominator": "orders"},
}


def build(path: Path, days: int) -> None:
    """Writes orders up to August 2025, in which most of one country's orders on one channel are lost."""
    columns = ", ".join(
        f"'{name} ' || floor({count} * (hash(i, '{name}') % 1000003 / 1000003) ** 2)::INT AS {name}"
        for name, count in DIMENSIONS.items()
    )
    with duckdb.connect(path) as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(
            f"""CREATE TABLE orders AS FROM (
                SELECT DATE '2025-09-01' - {days} + (i * {days} // {ROWS})::INT AS ordered_on, {columns},
                    (1 + hash(i, 'amount') % 20000 / 100)::DECIMAL(10, 2) AS amount,
                    hash(i, 'back') % 12 = 0 AS returned
                FROM range({ROWS}) AS numbers (i)
            ) WHERE ordered_on < '2025-08-01' OR country <> 'country 0' OR channel <> 'channel 0' OR amount % 5 < 1"""
        )


async def main(days: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder / "orders.duckdb", days)
        (folder / "knowledge").mkdir()
        dimensions = {each: {"column": f"orders.{each}"} for each in DIMENSIONS}
        (folder / "knowledge/orders.yaml").write_text(
            yaml.dump({"metrics": METRICS, "dimensions": dimensions})
        )
        places = {"db": f"duckdb:///{folder}/orders.duckdb", "state": f"sqlite:///{folder}/state.db"}
        async with App(Settings(**places, knowledge=folder / "knowledge", model="none")) as app:
            for metric in ("revenue", "orders", "return rate"):
                times = []
                for _ in range(ROUNDS + 1):
                    started = time.perf_counter()
                    answer = await app.analyst.answer(
                        Question(f"Why did {metric} change in August 2025?", date(2025, 9, 10))
                    )
                    times.append(time.perf_counter() - started)
                queries = [round(step.seconds, 2) for step in answer.steps if step.kind == "query"]
                print(f"{metric}: first {times[0]:.2f} s, then {median(times[1:]):.2f} s; queries {queries}")
                print(" ", answer.pattern, [driver.where for driver in answer.drivers])


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 365))
