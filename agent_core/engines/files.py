"""CSV and Parquet files as tables: `files:///exports` for a folder, or `files:///sales.csv`."""

import re
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from agent_core.common.errors import UnreadableFile
from agent_core.dialects import get_dialect
from agent_core.engines.base import file_in
from agent_core.engines.duckdb import DuckDB
from agent_core.engines.ingest.csv_table import CsvOptions, load_csv
from agent_core.types.catalog import Table

_TEXT = (".csv", ".tsv")


class Files(DuckDB):
    """Runs queries on a scratch DuckDB database, which is rebuilt when a file changes.

    CSV files are copied into it. Parquet files are read in place, through views.
    """

    _OPTIONS = (*DuckDB._OPTIONS, *CsvOptions.model_fields)

    def __init__(self, name: str, url: str) -> None:
        super().__init__(name, url)
        self._csv = CsvOptions.read(name, self._options)
        self._built_from: object = None
        self._building = threading.Lock()

    def _database(self) -> tuple[Path, dict[str, Any]]:
        tables = _tables_in(file_in(self._url).resolve())
        files = [file for each in tables.values() for file in each]
        target = self._scratch.path / "files.duckdb"
        with self._building:
            state = [(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files]
            if state != self._built_from:
                self._build(tables, target.with_suffix(".new")).replace(target)
                self._built_from = state
        return target, {"allowed_paths": [str(file) for file in files if _is_parquet(file)]}

    def _build(self, tables: dict[str, list[Path]], path: Path) -> Path:
        path.unlink(missing_ok=True)
        with duckdb.connect(path, config={"memory_limit": self._memory_limit}) as db:
            db.execute("SET enable_progress_bar = false")
            for name, files in tables.items():
                try:
                    if _is_parquet(files[0]):
                        view = get_dialect(self.source.dialect).quote(name)
                        listed = ", ".join(exp.Literal.string(str(file)).sql("duckdb") for file in files)
                        db.execute(
                            f"CREATE VIEW {view} AS FROM read_parquet([{listed}], union_by_name = true)"
                        )
                    else:
                        load_csv(db, name, files[0], self._csv)
                except duckdb.Error as error:
                    cause = str(error).partition("\n")[0].replace(f"{files[0].parent}/", "")
                    raise UnreadableFile(f"Can't read `{files[0].name}`. {cause}") from error
        return path

    def tables(self) -> list[Table]:
        """Lists every file as a table, including Parquet files, which are views internally."""
        return [replace(table, is_view=False, definition="") for table in super().tables()]


def _tables_in(root: Path) -> dict[str, list[Path]]:
    """Returns the files of each table. A table is one file, or one subfolder of Parquet files."""
    tables: dict[str, list[Path]] = {}
    for entry in sorted(root.iterdir()) if root.is_dir() else [root]:
        if entry.is_dir():
            files = sorted(filter(_is_parquet, entry.rglob("*")))
        else:
            files = [entry] if _is_parquet(entry) or entry.name.lower().endswith(_TEXT) else []
        if files and not entry.name.startswith((".", "~$")):
            name = re.sub(r"\W+", "_", entry.stem.lower()).strip("_")
            if name in tables:
                raise UnreadableFile(f"Two files would both be the table `{name}`. Rename `{entry.name}`.")
            tables[name] = files
    if not tables:
        raise UnreadableFile(f"`{root.name}` holds no .csv, .tsv or .parquet file. Check `db`.")
    return tables


def _is_parquet(file: Path) -> bool:
    return file.suffix.lower() == ".parquet" and file.is_file()
