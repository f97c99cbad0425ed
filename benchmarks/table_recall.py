"""How often search finds every table that a question needs.

    python benchmarks/table_recall.py CATALOG.json QUESTIONS.jsonl -k 10

The catalog is {"tables": {"schema.table": [column, …]}, "joins": ["schema.table.column = …", …]}.
Each line of the questions is {"question": …, "tables": ["schema.table", …]}.
"""

import argparse
import asyncio
import json
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import duckdb

from agent_core.settings.catalogs import SearchSettings
from agent_core.settings.root import Settings
from bot.wiring.app import App


def create_warehouse(path: Path, tables: dict[str, list[str]]) -> str:
    with duckdb.connect(path) as db:
        db.begin()
        for name, columns in tables.items():
            schema, table = name.split(".")
            fields = ", ".join(f'"{column}" TEXT' for column in columns)
            db.execute(
                f'CREATE SCHEMA IF NOT EXISTS "{schema}"; CREATE TABLE "{schema}"."{table}" ({fields})'
            )
        db.commit()
    return f"duckdb:///{path}"


async def measure(options: argparse.Namespace, work: Path) -> None:
    catalog = json.loads(options.catalog.read_bytes())
    cases = [json.loads(line) for line in options.questions.read_bytes().splitlines()]
    if options.translations:
        translated = {
            each["question_en"]: each["question"] for each in json.loads(options.translations.read_bytes())
        }
        cases = [case | {"question": translated[case["question"]]} for case in cases]
    (work / "joins.yaml").write_text(json.dumps({"joins": [] if options.no_joins else catalog["joins"]}))
    settings = Settings(
        db=create_warehouse(work / "warehouse.duckdb", catalog["tables"]),
        state=f"sqlite:///{work}/state.db",
        knowledge=work,
        search=SearchSettings(embeddings=options.embeddings),
    )
    shares = []
    async with App(settings) as app:
        view = await app.knowledge.view()
        await view.retriever.prepare()
        for case in cases:
            found = {table.full_name.lower() for table in await view.search(case["question"], options.k)}
            shares.append(mean(table in found for table in case["tables"]))
        method = "words and embeddings" if app.knowledge.vectors.embedded else "words alone"
    # The weights were chosen on every other pair of questions, starting with the first.
    held_out = [share for number, share in enumerate(shares) if number // 2 % 2]
    print(
        f"{method}: every table for {shares.count(1)} of {len(shares)} ({shares.count(1) / len(shares):.1%}); "
        f"held-out half {held_out.count(1) / len(held_out):.1%}; tables found {mean(shares):.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--embeddings", default=SearchSettings().embeddings, help="a model, or none")
    parser.add_argument("--no-joins", action="store_true", help="leave joins to be inferred from names")
    parser.add_argument("--translations", type=Path, help='ask these instead: [{"question_en", "question"}]')
    with TemporaryDirectory() as work:
        asyncio.run(measure(parser.parse_args(), Path(work)))


if __name__ == "__main__":
    main()
