import asyncio
import json
import threading

import pytest

from agent_core.catalog.snapshots import SyncedCatalogs
from agent_core.common.errors import Refused, Unavailable
from agent_core.types.question import Caller
from metadata_sync.lease import Busy
from metadata_sync.schedule import sync_periodically
from metadata_sync.sync import Sync
from tests.doubles.embedding_model import write_model
from tests.shop import ACCESS
from tests.support import filler, folder, prompt, sampling, sqlite, table


async def descriptions(app):
    return {each.name: each.description for each in (await app.knowledge.view()).catalog if each.description}


async def test_it_reports_what_changed_and_drops_what_is_gone(make_app, sync, tmp_path):
    app = make_app(
        db=sqlite(tmp_path / "a.db", "CREATE TABLE a (x INT); CREATE TABLE b (x INT); CREATE TABLE c (x INT)")
    )
    out = tmp_path / "documents"
    assert (await sync(app, out=out)).added == ["main.a", "main.b", "main.c"]
    (out / "mine.md").write_text("Not genbi's.")
    view = await app.knowledge.view()
    assert list((await sync(app, out=out)).lines()) == [
        f"Wrote 0 files to {out}, and deleted 0.",
        "The catalog holds 3 tables. Nothing changed.",
    ]
    assert await app.knowledge.view() is view
    sqlite(tmp_path / "a.db", "DROP TABLE a; ALTER TABLE b ADD y INT; CREATE TABLE d (x INT)")
    report = await sync(app, out=out)
    assert (report.added, report.changed, report.removed) == (["main.d"], ["main.b"], ["main.a"])
    assert sorted(path.name for path in out.glob("*.md")) == [
        *(f"db.main.{name}.table.md" for name in "bcd"),
        "mine.md",
    ]


async def test_a_document_holds_all_that_is_known(make_app, sync, tmp_path):
    notes = folder(
        tmp_path,
        a_yaml=(
            written
            := "tables: {orders: {description: Checkouts., caveats: Has tests., columns: {amount: Net.}}}"
        ),
    )
    await sync(make_app(knowledge=notes), out=tmp_path)
    text = (tmp_path / "db.main.orders.table.md").read_text()
    for part in (
        "# main.orders\n\nCheckouts.",
        'CREATE TABLE "main"."orders" (\n  "id" INTEGER NOT NULL,',
        "- amount: Net.",
        "- status: Samples: 'paid'\n",
        "- Primary key: id\n- customer_id references main.customers (id)",
        "## Caveats\n\n- Has tests.",
    ):
        assert part in text
    assert "top secret" not in text
    assert (
        json.loads((tmp_path / "db.main.orders.table.md.metadata.json").read_text())["metadataAttributes"][
            "genbi_table"
        ]
        == "db.main.orders"
    )
    assert (notes / "a.yaml").read_text() == written


async def test_with_access_rules_documents_hold_no_data(make_app, sync, tmp_path):
    await sync(make_app(access=ACCESS), out=tmp_path / "out")
    assert not any("Samples" in path.read_text() for path in (tmp_path / "out").iterdir())


async def test_no_name_escapes_the_folder_or_shares_a_file(make_app, sync, tmp_path):
    names = ["../../up", "a b", "a_b", "a/b", "订单", "客户", "x" * 400]
    await sync(
        make_app(db=sqlite(tmp_path / "a.db", "".join(f'CREATE TABLE "{name}" (x INT);' for name in names))),
        out=tmp_path / "out",
    )
    assert len(list((tmp_path / "out").glob("*.md"))) == len(names)


async def test_a_catalog_that_fails_keeps_its_last_reading(lake, unity, sync, monkeypatch):
    await sync(lake(unity.settings))
    monkeypatch.setenv("DATABRICKS_TOKEN", "expired")
    report = await sync(lake(unity.settings))
    assert report.failures == ["lake: The catalog rejected the credentials. Put a token in DATABRICKS_TOKEN."]
    assert await descriptions(lake(unity.settings)) == {"Stores": "Our shops.", "visits": "Footfall."}


@pytest.mark.parametrize(("denied", "visits"), [("prod.sales.stores", "Newer."), ("prod.sales", "Footfall.")])
async def test_what_is_unreadable_is_kept_and_doesnt_stop_the_rest(lake, unity, sync, denied, visits):
    await sync(app := lake(unity.settings))
    unity.denied.add(denied)
    unity.tables["prod.sales.visits"]["comment"] = "Newer."
    report = await sync(app)
    assert (report.failures, ["403" in warning for warning in report.warnings]) == ([], [True])
    assert await descriptions(app) == {"Stores": "Our shops.", "visits": visits}


async def test_an_interrupted_sync_changes_nothing_and_only_one_runs_at_a_time(lake, unity, sync):
    await sync(app := lake(unity.settings))
    unity.tables["prod.sales.stores"]["comment"] = "Newer."
    halfway, released = threading.Event(), threading.Event()

    def stall(text):
        if text == "Reading lake: 1 table":
            halfway.set()
            released.wait(30)

    running = asyncio.create_task(
        Sync(app.catalog_cache, app.knowledge, app.store, app.settings, stall).run()
    )
    await asyncio.to_thread(halfway.wait, 30)
    with pytest.raises(Busy):
        await sync(lake(unity.settings))
    running.cancel()
    await asyncio.wait([running])
    released.set()
    assert await descriptions(lake(unity.settings)) == {"Stores": "Our shops.", "visits": "Footfall."}
    assert (await sync(app)).changed == ["sales.Stores"]


async def test_a_catalog_opens_a_new_schema_to_queries_only_when_told_to(lake, unity, sync):
    unity.add("hr.pay", {"amount": {}})
    unity.add("sales.dropped", {"id": {}})
    report = await sync(app := lake(unity.settings))
    assert "Passed over schemas of lake that `db` doesn't list: hr." in report.notes[1]
    with pytest.raises(Refused):
        await app.gate.check("SELECT * FROM hr.pay")
    app = lake(unity.settings | {"add_tables": True})
    assert (await sync(app)).added == ["hr.pay"]
    await app.gate.check("SELECT * FROM hr.pay")
    del unity.tables["prod.hr.pay"]
    assert (await sync(app)).removed == ["hr.pay"]


async def test_what_is_excluded_isnt_even_asked_for(lake, unity, sync):
    unity.add("hr.pay", {"amount": {}})
    unity.denied |= {"prod.hr", "prod.sales.stores"}
    report = await sync(lake(unity.settings | {"add_tables": True}, include="sales.*", exclude="stores"))
    assert (report.added, report.warnings) == (["sales.recent", "sales.visits"], [])


async def test_a_dead_source_is_a_failure_and_its_tables_arent_gone(make_app, shop_url, sync, tmp_path):
    db = {"shop": shop_url, "crm": sqlite(tmp_path / "crm.db", "CREATE TABLE deals (a INT)")}
    assert "crm.main.deals" in (await sync(make_app(db=db))).added
    (tmp_path / "crm.db").unlink()
    report = await sync(make_app(db=db, sync={"catalogs": {"dbt": {"type": "dbt", "path": "x"}}}))
    assert (report.removed, report.failures[0][:4], report.failures[1]) == (
        [],
        "crm:",
        "dbt: Set its `source` to one of: shop, crm.",
    )


async def test_only_what_changed_is_embedded_or_sampled_again(make_app, sync, tmp_path):
    db = sqlite(tmp_path / "a.db", filler(100) + "CREATE TABLE towns (kind TEXT)")
    settings = {"db": db, "search": {"embeddings": write_model(tmp_path / "model", "sensor")}}
    assert (await sync(make_app(**settings))).embedded > 100
    assert (await sync(make_app(**settings))).embedded == 0
    sqlite(tmp_path / "a.db", "ALTER TABLE sensor_3 ADD extra REAL")
    assert (await sync(app := make_app(**settings))).embedded == 1
    assert len(await sampling(app)) == 1


async def test_one_replica_syncs_and_every_replica_follows(make_app, lake_url, unity, state_url, caplog):
    caplog.set_level("INFO", "metadata_sync")
    settings = {"catalogs": {"lake": unity.settings}, "schema_seconds": 0}
    replicas = [make_app(db=lake_url, state=state_url, sync=settings) for _ in range(3)]
    assert [await descriptions(app) for app in replicas] == [{}] * 3
    timers = [
        asyncio.create_task(sync_periodically(app.catalog_cache, app.knowledge, app.store, app.settings))
        for app in replicas
    ]
    async with asyncio.timeout(30):
        while "Synced" not in caplog.text:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    for timer in timers:
        timer.cancel()
    await asyncio.wait(timers)
    assert all(["Our shops." in await prompt(await app.knowledge.view()) for app in replicas])
    assert caplog.text.count("Synced") == 1


async def test_the_timer_outlives_a_failure_and_syncs_again(make_app, tmp_path, caplog):
    caplog.set_level("INFO", "metadata_sync")
    app = make_app(db=f"sqlite:///{tmp_path}/late.db", sync={"every_minutes": 0.002})
    timer = asyncio.create_task(sync_periodically(app.catalog_cache, app.knowledge, app.store, app.settings))
    async with asyncio.timeout(30):
        for awaited, then in (
            ("couldn't be refreshed", "a"),
            ("Added 1: main.a", "b"),
            ("Added 1: main.b", "c"),
        ):
            while awaited not in caplog.text:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            sqlite(tmp_path / "late.db", f"CREATE TABLE {then} (x INT)")
    timer.cancel()
    await asyncio.wait([timer])
    assert (await app.gate.run("SELECT * FROM b", Caller())).result.rows == []


async def test_what_a_newer_genbi_stored_is_refused(lake, unity, sync, monkeypatch):
    await sync(lake(unity.settings))
    monkeypatch.setattr(SyncedCatalogs.model_fields["format"], "default", 0)
    with pytest.raises(Unavailable, match="newer genbi"):
        await lake(unity.settings).catalog_cache.current()


async def test_a_partitioned_table_on_a_billed_warehouse_is_never_sampled(lake, unity, sync):
    app = lake(unity.settings)
    app.engines["db"].bills_by_scan = True
    await sync(app)
    view = await app.knowledge.view()
    assert await view.stored_values(table(view, "visits"), "day") is None
    assert ["Stores" in record.sql for record in await sampling(app)] == [True]


def test_the_command_reports_mistakes_by_file_and_line_and_fails(genbi, tmp_path):
    notes = folder(tmp_path, a_yaml="rules: Skip salaries.\njoins:\n  - orders.x = customers.id")
    done = genbi("sync", knowledge=notes, access=ACCESS, sync={"exclude": "main"})
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "The catalog holds 7 tables.")
    assert done.stderr.splitlines() == [
        "Warning: `main` matches no table that a warehouse lists. A whole schema is written `schema.*`.",
        f"Warning: {notes}/a.yaml:1: names `salaries`, so role `eu` isn't given it.",
        f"Failed: {notes}/a.yaml:3: `orders` has no column `x`",
    ]
    assert genbi("sync").returncode == 0
