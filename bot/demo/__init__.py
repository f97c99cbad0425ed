"""A made-up shop to try genbi on."""

import shutil
from datetime import date
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from agent_core import load_settings

FOLDER = Path(".genbi/demo")
_SETTINGS = (
    "db: duckdb:///shop.duckdb\nknowledge: knowledge\nstate: sqlite:///state.db\nmodel: local\ncurrency: $\n"
)


def prepare_demo(model: str | None = None) -> dict[str, Any]:
    """Set up the demo's folder, and return the arguments for `load_settings`.

    The orders are brought up to today; knowledge and state are kept. `model` is None unless the user named one.
    """
    FOLDER.mkdir(parents=True, exist_ok=True)
    warehouse, config = FOLDER / "shop.duckdb", FOLDER / "genbi.yaml"
    if not warehouse.exists() or date.fromtimestamp(warehouse.stat().st_mtime) != date.today():
        build_shop(warehouse, date.today())
    if not (FOLDER / "knowledge").exists():
        with as_file(files(__package__)) as package:
            shutil.copytree(package / "knowledge", FOLDER / "knowledge")
    if not config.exists():
        config.write_text(_SETTINGS, "utf-8")
    return {
        "config": config,
        "model": model or _configured_model(config),
        # As flags, so that GENBI_DB and GENBI_STATE can't lead the demo to real data.
        "db": f"duckdb:///{warehouse}",
        "state": f"sqlite:///{FOLDER / 'state.db'}",
        "knowledge": FOLDER / "knowledge",
    }


def _configured_model(config: Path) -> str | None:
    """Return the model from GENBI_MODEL or ./genbi.yaml, or one that the user put in the demo's own settings."""
    own = load_settings()
    if "model" in own.model_fields_set:
        return own.model
    model = load_settings(config).model
    return None if model == "local" else model


def build_shop(path: Path, today: date) -> None:
    """Write the shop to a DuckDB file, with orders up to `today`."""
    import duckdb

    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with duckdb.connect(partial) as db:
        db.execute("SET VARIABLE today = ?", [today])
        db.execute((files(__package__) / "shop.sql").read_text("utf-8"))
    partial.replace(path)
