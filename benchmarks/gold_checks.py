"""Sends each of Spider's gold queries through the self-checks, as if a model had written it.

    python benchmarks/gold_checks.py SPIDER_FOLDER

Prints each doubted query with the reason, to be read, and then the counts.
"""

import asyncio
import json
import sys
import tempfile
import time
from collections import Counter
from datetime import date
from itertools import groupby
from pathlib import Path

from agent_core import GenbiError, Settings
from agent_core.checks import check_query
from agent_core.types.question import Caller
from bot.wiring.app import App

_TODAY = date(2026, 1, 1)


async def check_database(database: Path, cases: list[dict[str, str]], counts: Counter[str]) -> float:
    """Adds each query's outcome to `counts`, and returns the CPU seconds that the checks took."""
    seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "db": f"sqlite:///{database}",
            "model": "none",
            "state": f"sqlite:///{folder}/state.db",
            "search": {"embeddings": "none", "wait_seconds": 60},
        }
        async with App(Settings.model_validate(settings)) as app:
            view = await app.knowledge.view()
            await view.context("")  # samples and profiles the tables, as a question's prompt does
            for case in cases:
                try:
                    executed = await app.gate.run(case["query"], Caller("benchmark", "benchmark", ()))
                except GenbiError as error:
                    counts["didn't run"] += 1
                    print(f"[didn't run] {case['query']}\n    {error}")
                    continue
                started = time.process_time()
                issues = (await check_query(executed, case["question"], _TODAY, view)).issues
                seconds += time.process_time() - started
                counts.update({issue.kind for issue in issues})
                if any(issue.is_fault for issue in issues):
                    counts["sent back"] += 1
                else:
                    counts["only told of a tie" if issues else "passed"] += 1
                for issue in issues:
                    print(f"[{issue.kind}] {case['question']}\n    {case['query']}\n    {issue.advice}")
    return seconds


async def main(spider: Path) -> None:
    cases = sorted(json.loads((spider / "dev.json").read_text("utf-8")), key=lambda case: case["db_id"])
    counts: Counter[str] = Counter()
    seconds = 0.0
    for name, group in groupby(cases, key=lambda case: case["db_id"]):
        seconds += await check_database(spider / "database" / name / f"{name}.sqlite", list(group), counts)
    print(f"{len(cases)} queries: {dict(counts.most_common())}")
    print(f"{seconds / len(cases) * 1000:.1f} ms of CPU a query, probes included")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).resolve()))
