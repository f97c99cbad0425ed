"""The baseline for the embedded model: the schema and the question, with nothing else.

    python benchmarks/plain_prompt.py SPIDER_FOLDER OUT_FOLDER

Writes the two Spider samples (`tuning.json`, `held_out.json`) and the plain prompt's predictions for the held-out
one (`plain.txt`), which `genbi eval` scores.
"""

import asyncio
import json
import random
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from agent_core.backends.local.model import LocalModel
from agent_core.types.answer import Usage


def samples(spider: Path) -> dict[str, list[dict[str, Any]]]:
    """Each is sorted by database, so that the model's cache of the schema is reused."""
    questions = json.loads((spider / "dev.json").read_text("utf-8"))
    tuning = random.Random(0).sample(questions, 60)
    # Spider words most queries twice, so a tuned query's other wording is left out too.
    tuned = {case["query"] for case in tuning}
    held_out = random.Random(1).sample([case for case in questions if case["query"] not in tuned], 100)
    return {
        name: sorted(cases, key=lambda case: case["db_id"])
        for name, cases in (("tuning", tuning), ("held_out", held_out))
    }


async def predict(model: LocalModel, database: Path, question: str) -> str:
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as db:
        schema = "\n".join(sql for (sql,) in db.execute("SELECT sql FROM sqlite_master WHERE type = 'table'"))
    instructions = f"Answer with one SQLite query and nothing else.\n\n{schema}"
    reply = (await model.complete([("system", instructions), ("user", question)], Usage())).text
    query = re.search(r"```(?:sql\w*)?(.*?)```", reply, re.DOTALL) or re.search(r"(SELECT\b[^;]*)", reply)
    return " ".join((query[1] if query else reply).split())


async def main(spider: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    chosen = samples(spider)
    for name, cases in chosen.items():
        (out / f"{name}.json").write_text(json.dumps(cases, indent=1), "utf-8")
    model = LocalModel("")
    with (out / "plain.txt").open("a+", encoding="utf-8") as predictions:
        predictions.seek(0)
        for case in chosen["held_out"][len(predictions.readlines()) :]:  # an interrupted run carries on
            database = spider / "database" / case["db_id"] / f"{case['db_id']}.sqlite"
            print(await predict(model, database, case["question"]), file=predictions, flush=True)


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
