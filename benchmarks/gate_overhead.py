"""What the gate adds to the 22 TPC-H queries on DuckDB, and whether their rows stay the same.

    tpchgen-cli parquet -s 0.1 --output-dir DATA
    python benchmarks/gate_overhead.py DATA JAR

JAR holds the queries: it is Trino's `plugin/tpch/tpch-1.2.jar`, which .ci/install/engines.sh installs.
"""

import argparse
import asyncio
import re
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import duckdb

from agent_core.engines.base import QueryRun
from agent_core.engines.collect import collect
from agent_core.settings.root import Settings
from agent_core.types.question import Caller
from bot.wiring.app import App


def queries(jar: Path) -> Iterator[str]:
    with zipfile.ZipFile(jar) as archive:
        for number in range(1, 23):
            text = archive.read(f"io/trino/tpch/queries/q{number}.sql").decode()
            # Query 15 makes a view, which becomes the CTE that the specification allows in its place.
            yield re.sub(r"CREATE OR REPLACE VIEW (\w+) AS(.*?);", r"WITH \1 AS (\2)", text, flags=re.DOTALL)


def load(data: Path, path: Path) -> None:
    with duckdb.connect(path) as db:
        for file in data.glob("*.parquet"):
            db.execute(f"CREATE TABLE {file.stem} AS FROM read_parquet(?)", [str(file)])


async def measure(app: App, sql: str, repeats: int) -> tuple[float, float]:
    """Milliseconds of this process's CPU, and of the clock, that the gate adds. DuckDB is in another process."""
    cpu, clock = [], []
    for _ in range(repeats):
        marks = [(time.process_time(), time.perf_counter())]
        collect(app.engines["db"], sql, QueryRun(60), app.settings.limits)
        marks.append((time.process_time(), time.perf_counter()))
        await app.gate.run(sql, Caller())
        marks.append((time.process_time(), time.perf_counter()))
        for added, (start, middle, end) in zip((cpu, clock), zip(*marks, strict=True), strict=True):
            added.append(((end - middle) - (middle - start)) * 1000)
    return median(cpu), median(clock)


async def main(data: Path, jar: Path, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tpch.duckdb"
        load(data, path)
        with duckdb.connect(path, read_only=True) as db:
            expected = {sql: list(map(list, db.execute(sql).fetchall())) for sql in queries(jar)}
        async with App(
            Settings(db=f"duckdb:///{path}", model="none", state=f"sqlite:///{folder}/state.db")
        ) as app:
            same = [(await app.gate.run(sql, Caller())).result.rows == rows for sql, rows in expected.items()]
            cpu, clock = zip(*[await measure(app, sql, repeats) for sql in expected], strict=True)
    print(f"Same rows: {sum(same)} of {len(same)}")
    print(
        f"Added at the median: {median(cpu):.1f} ms of CPU (worst {max(cpu):.1f}), {median(clock):.1f} ms by the clock"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("jar", type=Path)
    parser.add_argument("--repeats", type=int, default=9)
    asyncio.run(main(**vars(parser.parse_args())))
