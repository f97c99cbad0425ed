from contextlib import closing

import pytest

from agent_core.common.errors import GenbiError, Unavailable
from agent_core.engines import open_engine
from agent_core.engines.ingest.loader import Loader
from agent_core.types.question import Caller

ROLES = {
    "both": {"open": ["orders", "staff", "plan_q1"]},
    "orders": {"open": ["orders"]},
    "part": {"open": ["orders"], "rows": {"staff": "team = 'a'"}, "mask": ["staff.pay"]},
    "linked": {"rows": {"orders": "id IN (SELECT id FROM staff)"}},
}


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "exports").mkdir()
    (path / "orders.csv").write_text("id,amount\n1,5\n2,7\n")
    (path / "staff.csv").write_bytes(b"id,team,pay\n1,\xe9,9\n")
    (path / "plan.xlsx").write_text("cut short")
    return path


async def test_a_bad_file_fails_alone_and_tells_only_its_readers_why(make_app, folder):
    gate = make_app(db=f"files:///{folder}", access={"roles": ROLES}).gate

    async def reply(table, *roles):
        try:
            return (await gate.run(f"SELECT count(*) FROM {table}", Caller(roles=roles))).result.rows
        except GenbiError as error:
            return str(error)

    for roles in [(), ("both",), ("orders",), ("part",)]:
        assert await reply("orders", *roles) == [[2]]
    assert "`staff.csv`: it isn't utf-8" in await reply("staff")
    assert "`staff.csv`: it isn't utf-8" in await reply("staff", "both")
    assert await reply("staff", "orders") == (await reply("stuff", "orders")).replace("stuff", "staff")
    assert "A data file can't be read" in await reply("staff", "part")
    assert "A data file can't be read" in await reply("orders", "linked")

    # The rules weren't bound to the mended file's columns, so it stays closed until the next listing.
    (folder / "staff.csv").write_text("id,team,pay\n1,b,9\n")
    assert "A data file can't be read" in await reply("staff", "part")

    (folder / "orders.csv").write_text('id,amount\n1,"5\n')
    assert "`orders.csv`: a value opens a quote" in await reply("orders", "orders")


def test_only_a_changed_file_is_read_again(folder, monkeypatch):
    read, load = [], Loader.load
    monkeypatch.setattr(
        Loader, "load", lambda self, entry, files: read.append(entry.name) or load(self, entry, files)
    )
    with closing(open_engine("db", f"files:///{folder}")) as engine:
        engine.tables()
        read.clear()
        (folder / "staff.csv").write_text("id,team\n1,a\n")
        (folder / "plan.xlsx").unlink()
        assert [(table.name, table.problem) for table in engine.tables()] == [("orders", ""), ("staff", "")]
        assert read == ["staff.csv"]

        (folder / "Orders.tsv").write_text("other\nx\n")
        assert "would be the table `orders`" in engine.tables()[0].problem
        (folder / "orders.csv").unlink()
        assert [column.name for column in engine.tables()[0].columns] == ["other"]


def test_a_folder_without_data_files_is_an_error(tmp_path):
    with (
        closing(open_engine("db", f"files:///{tmp_path}")) as engine,
        pytest.raises(Unavailable, match="holds no"),
    ):
        engine.tables()
