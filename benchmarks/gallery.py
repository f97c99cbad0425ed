"""Draws varied answers with their sentences on one sheet, at a phone's width, and times the drawing.

python -m benchmarks.gallery [FOLDER]

The questions in gallery.yaml go through the real `Analyst`, on the demo's shop. Where one has SQL, a scripted model
hands that in. FOLDER gets sheet.png, and each chart at its full size.
"""

import asyncio
import io
import os
import sys
import tempfile
import time
from datetime import date
from importlib.resources import files
from pathlib import Path
from statistics import median

import yaml
from PIL import Image

from agent_core import Question, Settings, chart_data
from agent_core.present.charts.drawing import draw, style, text
from agent_core.present.charts.drawing.canvas import Canvas
from bot.demo import build_shop
from bot.wiring.app import App
from tests.doubles.bedrock import Bedrock, run_sql, say

TODAY = date(2026, 9, 18)
PHONE = 400
ACROSS = 4


async def answers(bedrock, work):
    """Yields each answer, its chart and the CPU seconds that drawing it took."""
    build_shop(work / "shop.duckdb", TODAY)
    settings = Settings(
        db=f"duckdb:///{work}/shop.duckdb",
        state=f"sqlite:///{work}/state.db",
        knowledge=str(files("bot.demo") / "knowledge"),
        currency="$",
        search={"embeddings": "none", "wait_seconds": 60},
    )
    async with App(settings) as app:
        for case in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8")):
            question = case.pop("question")
            bedrock.replies, bedrock.always = [run_sql(**case)] if case else [], say("(The model's words.)")
            answer = await app.analyst.answer(Question(question, today=TODAY))
            started = time.thread_time()
            data = chart_data(answer.parts[0]) if answer.parts else None
            png = draw(data).png() if data else None
            yield answer, png, time.thread_time() - started


def tile(answer, png):
    """Returns the question, the sentence, the notes and the chart as a phone would show them."""
    canvas, top = Canvas(), 20
    notes = [(note, style.Font(26), style.COLOURS[3]) for part in answer.parts for note in part.notes]
    for words, font, colour in [
        (answer.question, style.Font(26), style.FAINT),
        (answer.text, style.Font(30), style.INK),
        *notes,
    ]:
        for line in text.wrap(words, font, style.RIGHT - style.MARGIN, 5):
            top = canvas.text((style.MARGIN, top + 20), line, font, colour).bottom
    pictures = [Image.open(io.BytesIO(each)) for each in (canvas.png(), png) if each]
    whole = stacked(pictures, gap=2)
    return whole.resize((PHONE, whole.height * PHONE // whole.width), Image.Resampling.LANCZOS)


def stacked(pictures, gap):
    column = Image.new("RGB", (pictures[0].width, sum(each.height + gap for each in pictures)), "#d9dde3")
    top = 0
    for picture in pictures:
        column.paste(picture, (0, top))
        top += picture.height + gap
    return column


def sheet(tiles):
    columns = [[] for _ in range(ACROSS)]
    for each in tiles:
        min(columns, key=lambda column: sum(picture.height for picture in column)).append(each)
    columns = [stacked(column, gap=12) for column in columns if column]
    whole = Image.new("RGB", (ACROSS * (PHONE + 12), max(each.height for each in columns)), "#d9dde3")
    for number, column in enumerate(columns):
        whole.paste(column, (6 + number * (PHONE + 12), 0))
    return whole


async def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    tiles, costs = [], []
    with Bedrock() as bedrock, tempfile.TemporaryDirectory() as work:
        os.environ.update(AWS_ENDPOINT_URL=bedrock.url, AWS_EC2_METADATA_DISABLED="true")
        os.environ.update(AWS_ACCESS_KEY_ID="x", AWS_SECRET_ACCESS_KEY="x", AWS_DEFAULT_REGION="us-east-1")
        async for answer, png, seconds in answers(bedrock, Path(work)):
            tiles.append(tile(answer, png))
            if png:
                costs.append(seconds * 1000)
                (folder / f"{len(tiles):02}.png").write_bytes(png)
    sheet(tiles).save(folder / "sheet.png")
    print(f"{len(tiles)} answers and {len(costs)} charts in {folder / 'sheet.png'}")
    print(f"CPU a chart, from rows to PNG: median {median(costs):.1f} ms, most {max(costs):.1f} ms")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".genbi/gallery")))
