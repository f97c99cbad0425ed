import threading

import pytest

from agent_core.common.errors import Refused, Unavailable
from agent_core.types.question import Caller
from tests.support import prompt, sqlite

AT_ONCE = {"schema_seconds": 0}


async def names(app):
    return sorted(table.name for table in await app.catalog_cache.current())


async def test_a_running_process_notices_a_new_table_with_no_sync(make_app, tmp_path):
    app = make_app(db=sqlite(tmp_path / "a.db", "CREATE TABLE old (a INT)"), sync=AT_ONCE)
    view = await app.knowledge.view()
    assert await app.knowledge.view() is view
    sqlite(tmp_path / "a.db", "DROP TABLE old; CREATE TABLE new (a INT)")
    assert "new(a INT)" in await prompt(await app.knowledge.view())
    assert await names(app) == ["new"]


async def test_a_dead_source_leaves_the_others_working_and_comes_back(make_app, shop_url, tmp_path):
    app = make_app(db={"shop": shop_url, "crm": f"sqlite:///{tmp_path}/crm.db"}, sync=AT_ONCE)
    assert (await app.gate.run("SELECT COUNT(*) FROM orders", Caller())).result.rows == [[8]]
    assert "crm.db" in app.catalog_cache.failures["crm"]
    sqlite(tmp_path / "crm.db", "CREATE TABLE deals (stage TEXT); INSERT INTO deals VALUES ('won')")
    assert "-- In source crm.\n-- Roughly 1 row.\ndeals(stage TEXT /* shape aaa */)" in await prompt(
        await app.knowledge.view()
    )
    assert app.catalog_cache.failures == {}


async def test_after_a_restart_a_role_that_names_a_dead_sources_table_still_works(
    make_app, shop_url, tmp_path
):
    crm = sqlite(tmp_path / "crm.db", "CREATE TABLE deals (a INT)")
    settings = {"db": {"shop": shop_url, "crm": crm}, "access": {"roles": {"r": {"hide": "deals"}}}}
    await make_app(**settings).catalog_cache.current()
    (tmp_path / "crm.db").unlink()
    assert (
        await make_app(**settings).gate.run("SELECT COUNT(*) FROM orders", Caller(roles=("r",)))
    ).result.rows == [[8]]


async def test_with_nothing_known_the_warehouses_own_error_is_raised(make_app, tmp_path):
    app = make_app(db=f"sqlite:///{tmp_path}/late.db")
    with pytest.raises(Unavailable, match=r"late\.db"):
        await app.catalog_cache.current()
    sqlite(tmp_path / "late.db", "CREATE TABLE t (a INT)")
    assert await names(app) == ["t"]


async def test_a_listing_that_hangs_doesnt_hold_up_questions(make_app, monkeypatch):
    app, released = make_app(sync=AT_ONCE, search={"wait_seconds": 0.1}), threading.Event()
    catalog = await app.catalog_cache.current()
    monkeypatch.setattr(app.engines["db"], "tables", lambda: released.wait(30) and [])
    try:
        assert await app.catalog_cache.current() is await app.catalog_cache.current() is catalog
    finally:
        released.set()


async def test_warehouses_that_share_a_store_dont_share_tables(make_app, tmp_path):
    await make_app().catalog_cache.current()
    with pytest.raises(Unavailable):
        await make_app(db=f"sqlite:///{tmp_path}/other.db").catalog_cache.current()


@pytest.mark.parametrize(
    ("sync", "expected"),
    [
        ({"include": "ORDER*"}, ["order_contacts", "order_items", "orders"]),
        ({"include": "main.*", "exclude": ["*_*", "db.main.p*", "salaries"]}, ["customers", "orders"]),
        ({"include": ["main", "other.*", "d*"]}, []),
    ],
)
async def test_patterns_limit_the_catalog_and_so_the_gate(make_app, sync, expected):
    app = make_app(sync=sync)
    assert await names(app) == expected
    with pytest.raises(Refused):
        await app.gate.run("SELECT * FROM salaries", Caller())
