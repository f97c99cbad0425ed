"""How right and how quick `genbi compare` is with no model.

python -m benchmarks.compare_pairs sqlite duckdb postgres mariadb    # the tests' pairs, on each engine
python -m benchmarks.compare_pairs PAIRS.jsonl URL                   # question, gold, candidate and label
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from agent_core.evaluation.agreement import read_pairs
from agent_core.evaluation.compare import Comparer
from agent_core.evaluation.verdict import Pair
from agent_core.settings.root import Settings
from bot.wiring.app import App
from tests.agent_core.evaluation.school import pairs_for, school_on


async def measure(name: str, url: str, pairs: list[tuple[Pair, str | None]]) -> None:
    right, seconds, work = 0, [], []
    with tempfile.TemporaryDirectory() as folder:
        async with App(Settings(db=url, model="none", state=f"sqlite:///{folder}/state.db")) as app:
            comparer = Comparer(app.gate, app.knowledge)
            for pair, label in pairs:
                started, worked = time.perf_counter(), time.process_time()
                verdict = await comparer.compare(pair)
                seconds.append(time.perf_counter() - started)
                work.append(time.process_time() - worked)
                right += verdict.verdict == label
                if verdict.verdict != label:
                    print(f"{verdict.verdict}, not {label}: {pair.candidate}\n    {verdict.reason}")
    print(
        f"{name}: {right} of {len(pairs)} right; median {median(seconds):.2f} s ({median(work):.2f} s of CPU)"
    )


def main(*arguments: str) -> None:
    if arguments[0].endswith(".jsonl"):
        path, url = arguments
        pairs = [
            (Pair(each.question, each.gold, each.candidate), each.label) for each in read_pairs(Path(path))
        ]
        asyncio.run(measure(path, url, pairs))
        return
    for engine in arguments:
        pairs = [(Pair(each.question, each.gold, each.candidate), each.verdict) for each in pairs_for(engine)]
        with school_on(engine) as url:
            asyncio.run(measure(engine, url, pairs))


if __name__ == "__main__":
    main(*sys.argv[1:])
