"""The CPU time to load a clean CSV file of 100 MB, beside DuckDB's own load of it.

python benchmarks/csv_load.py
"""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

import duckdb

from agent_core.engines import open_engine

ROUNDS = 3
ROWS = """
SELECT i AS id, DATE '2020-01-01' + (i % 2000)::INT AS ordered_on, 'Customer ' || hash(i) % 50000 AS customer,
       ['North', 'South', 'East', 'West'][i % 4 + 1] AS region, hash(i + 1) % 9 + 1 AS quantity,
       (hash(i + 2) % 100000 / 100)::DECIMAL(10, 2) AS amount,
       if(i % 3 = 0, NULL, 'Leave at the door, or call') AS note
FROM range(1500000) t(i)
"""


def load_with_duckdb(file: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(Path(folder, "own.duckdb")) as db:
        db.execute("SET enable_progress_bar = false")
        db.execute("CREATE TABLE orders AS FROM read_csv(?)", [str(file)])


def load_with_genbi(file: Path) -> None:
    with closing(open_engine("db", f"files:///{file}")) as engine:
        (table,) = engine.tables()
        assert not table.problem, table.problem


def cpu_seconds(load: Callable[[Path], None], file: Path) -> float:
    """Returns the CPU time of all of this process's threads, which is where both loads run."""
    started = time.process_time()
    load(file)
    return time.process_time() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "orders.csv")
        duckdb.sql(ROWS).write_csv(str(file))
        rounds = [
            (cpu_seconds(load_with_duckdb, file), cpu_seconds(load_with_genbi, file)) for _ in range(ROUNDS)
        ]
        own, ours = map(median, zip(*rounds, strict=True))
        print(
            f"{file.stat().st_size / 1e6:.0f} MB: DuckDB {own:.2f} s, genbi {ours:.2f} s, {ours / own:.1f} times"
        )


if __name__ == "__main__":
    main()
