"""Warehouses and knowledge folders for the tests of knowledge and sync."""

import sqlite3
from contextlib import closing

import duckdb


def sqlite(path, script):
    """Runs the script, on a new file or one that is in use, and gives the URL."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"BEGIN; {script}; COMMIT")
    return f"sqlite:///{path}"


def duck(path, script):
    with duckdb.connect(path) as db:
        db.execute(script)
    return f"duckdb:///{path}"


def filler(count):
    """Tables that no question is about, to outgrow the prompt."""
    columns = ", ".join(f"gauge_{number} REAL" for number in range(12))
    return "".join(f"CREATE TABLE sensor_{number} ({columns});" for number in range(count))


def folder(path, **files):
    """`notes_yaml="…"` writes notes.yaml."""
    path = path / "knowledge"
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / ".".join(name.rsplit("_", 1))).write_text(text, "utf-8")
    return path


def table(view, name):
    (found,) = view.catalog.find(name.split("."))
    return found


async def prompt(view, question="anything"):
    context = await view.context(question)
    return f"{context.stable}\n{context.specific}"


async def found(view, question, k=5):
    return [each.name for each in await view.search(question, k)]


async def sampling(app):
    """The audit records of the queries that sampled values."""
    return [record async for record in app.audit.since() if record.place == "values"]
