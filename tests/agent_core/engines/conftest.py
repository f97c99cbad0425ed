import duckdb
import pytest

from agent_core.engines.ingest.loader import Loader
from agent_core.engines.ingest.options import FileOptions


@pytest.fixture
def load_csv(tmp_path):
    """Loads CSV text in this process. Returns its report, and its rows unless it was refused."""

    def load(text):
        (file := tmp_path / "t.csv").write_text(text)
        db.execute("DROP TABLE IF EXISTS t")
        (report,) = Loader(db, FileOptions(), tmp_path, 0).load(file, [file])
        return report, None if report.problem else db.execute("FROM t").fetchall()

    with duckdb.connect(config={"threads": 1}) as db:
        yield load
