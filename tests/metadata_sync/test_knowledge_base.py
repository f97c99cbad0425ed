import pytest

from tests.doubles.knowledge_base import DATA_SOURCE, ID, KnowledgeBase
from tests.shop import ACCESS
from tests.support import found, prompt, sqlite

SETTINGS = {"id": ID, "data_source": DATA_SOURCE, "s3": "s3://docs/genbi"}


@pytest.fixture
def s3(aws):
    client = aws("s3")
    client.create_bucket(Bucket="docs")
    return client


@pytest.fixture
def base(s3, monkeypatch, defaults):
    defaults["sync"] = {"knowledge_base": SETTINGS}
    with KnowledgeBase(s3, "docs") as server:
        for service in ("BEDROCK_AGENT", "BEDROCK_AGENT_RUNTIME"):
            monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", server.url)
        yield server


def keys(s3):
    return [
        each["Key"]
        for each in s3.list_objects_v2(Bucket="docs")["Contents"]
        if not each["Key"].endswith(".json")
    ]


async def test_only_changes_are_published_and_only_our_files_deleted(make_app, sync, base, s3, tmp_path):
    others = ["genbi/handbook.md", "genbi/other/x.table.md", "genbi2/y.table.md"]
    for key in others:
        s3.put_object(Bucket="docs", Key=key, Body=b"")
    app = make_app(db=sqlite(tmp_path / "a.db", "CREATE TABLE a (x INT); CREATE TABLE b (x INT)"))
    base.conflicts = 1
    assert (await sync(app)).notes == [
        "Uploaded 4 files to s3://docs/genbi, and deleted 0.",
        "The Knowledge Base indexed 2 documents.",
    ]
    assert (await sync(app)).notes == ["Uploaded 0 files to s3://docs/genbi, and deleted 0."]
    sqlite(tmp_path / "a.db", "DROP TABLE a")
    s3.delete_object(Bucket="docs", Key="genbi/db.main.b.table.md")
    assert (await sync(app)).notes[0] == "Uploaded 1 file to s3://docs/genbi, and deleted 2."
    assert (keys(s3), list(base.documents), len(base.jobs)) == (
        ["genbi/db.main.b.table.md", *others],
        ["genbi/db.main.b.table.md"],
        2,
    )


async def test_failed_documents_are_reported_and_tried_again(make_app, sync, base):
    base.rejects = ["products"]
    (failure,) = (await sync(make_app())).failures
    assert "with 1 failed document. Couldn't embed genbi/db.main.products.table.md" in failure
    base.rejects = []
    assert (await sync(make_app())).notes[-1] == "The Knowledge Base indexed 1 document."


async def test_a_wide_table_is_split_to_fit_the_embedding_model(make_app, sync, base, tmp_path):
    columns = ", ".join(f"measure_{number}_of_many REAL" for number in range(1500))
    assert (
        await sync(make_app(db=sqlite(tmp_path / "a.db", f"CREATE TABLE wide ({columns})")))
    ).failures == []
    assert sum(text.count(" REAL") for text, _ in base.documents.values()) == 1500


async def test_a_missing_bucket_fails_but_the_catalog_is_synced(make_app, sync, base):
    report = await sync(make_app(sync={"knowledge_base": SETTINGS | {"s3": "s3://absent"}}))
    assert ("NoSuchBucket" in report.failures[0], report.tables, base.jobs) == (True, 7, [])


async def test_retrieval_only_ranks_what_the_role_may_see(make_app, sync, base):
    await sync(app := make_app(access=ACCESS, limits={"schema_tokens": 100}))
    assert set(await found(await app.knowledge.view(), "wages")) == {"salaries", "payroll"}
    view = await app.knowledge.view(("eu",))
    assert await found(view, "wages") == []
    assert "pay" not in await prompt(view, "wages")


async def test_a_managed_base_is_asked_in_its_own_form_and_an_outage_leaves_words(make_app, base):
    base.down = True
    view = await make_app(sync={"knowledge_base": SETTINGS | {"managed": True}}).knowledge.view()
    assert await found(view, "products", 1) == await found(view, "products", 1) == ["products"]
    assert [list(request["retrievalConfiguration"]) for request in base.requests] == [
        ["managedSearchConfiguration"]
    ]
