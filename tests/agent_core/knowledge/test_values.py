import asyncio
import random
import re
import threading

import pytest

from tests.shop import ACCESS
from tests.support import filler, folder, prompt, sampling, sqlite, table

BANDS = [
    "AC/DC",
    "Motörhead",
    "Guns N' Roses",
    "The Who",
    "Led Zeppelin",
    "IN",
    "Blink 182",
    "五月天",
    "Kiss",
    "Artistes",
]


def holding(name, column, values):
    rows = ", ".join("('{}')".format(value.replace("'", "''")) for value in values)
    return f'CREATE TABLE "{name}" ("{column}" TEXT); INSERT INTO "{name}" VALUES {rows};'


@pytest.fixture
def on(make_app, tmp_path):
    return lambda script, **settings: make_app(db=sqlite(tmp_path / "data.db", script), **settings)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("albums by ac dc", [("AC/DC", "ac dc", True)]),
        ("ACDC's albums", [("AC/DC", "ACDC", True)]),
        ("motorhead", [("Motörhead", "motorhead", True)]),
        (
            "guns n roses or led zepelin",
            [("Guns N' Roses", "guns n roses", True), ("Led Zeppelin", "led zepelin", False)],
        ),
        ("五月天有多少专辑", [("五月天", "五月天", True)]),
        ("songs by The Who in 2020", [("The Who", "The Who", True)]),
        ("sales in IN", [("IN", "IN", True)]),
        ("blink 183", []),
        ("kids", []),
        ("how many artists are there", []),
        ("", []),
    ],
)
async def test_a_question_finds_the_stored_spelling(on, question, expected):
    view = await on(holding("artists", "name", BANDS)).knowledge.view()
    assert [(each.value, each.written, each.exact) for each in await view.find_values(question)] == expected


async def test_any_one_typo_after_the_first_letter_finds_the_value(on):
    chance = random.Random(1)
    values = ["".join(chance.choices("bcdfgklmnprtvz", k=chance.randint(6, 14))) for _ in range(300)]
    view = await on(holding("things", "kind", values)).knowledge.view()
    for value in values:
        at = chance.randrange(1, len(value) - 1)
        middle = chance.choice(
            [value[at + 1], "x" + value[at + 1], "x" + value[at : at + 2], value[at + 1] + value[at]]
        )
        typo = value[:at] + middle + value[at + 2 :]
        assert value in [each.value for each in await view.find_values(f"count {typo} please")], typo


async def test_the_prompt_has_types_keys_joins_and_values(make_app):
    context = await (await make_app().knowledge.view()).context("orders from germny")
    assert "-- Joins: customer_id = customers.id\n" in context.stable
    assert "orders(id INTEGER PK, customer_id INTEGER," in context.stable
    assert "status VARCHAR /* e.g. 'paid' */" in context.stable
    assert "customers.country = 'Germany'" in context.specific


@pytest.mark.parametrize(
    ("name", "column", "value"),
    [
        ("customers", "name", "Ada"),
        ("dim_employee", "Name", "Ada"),
        ("orders", "customer_name", "Ada"),
        ("orders", "LastName", "Ada"),
        ("orders", "approved_by", "Ada"),
        ("orders", "useremail", "unknown"),
        ("orders", "api_key", "hunter"),
        ("patients", "diagnosis_type", "Asthma"),
        ("tickets", "description", "call after six"),
        ("orders", "notes", "call after six"),
        ("orders", "手机号", "unknown"),
        ("orders", "extra", "write to ada@example.com"),
        ("orders", "extra", "+49 (30) 1234-5678"),
        ("orders", "extra", "4111 1111 1111 1111"),
        ("orders", "extra", "postgres://bot:hunter@db/x"),
        ("orders", "extra", "5f4dcc3b5aa765d61d8327deb882cf99"),
    ],
)
async def test_what_looks_personal_or_secret_is_left_out(on, name, column, value):
    view = await on(holding(name, column, [value])).knowledge.view()
    assert value not in await prompt(view)
    assert await view.find_values(value) == []
    assert await view.stored_values(table(view, name), column) is None


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("customers", "country"),
        ("customers", "company_name"),
        ("products", "name"),
        ("orders", "shipping_mode"),
        ("customer_segments", "name"),
        ("order_statuses", "description"),
        ("users", "email_status"),
        ("users", "address_country"),
        ("order by", "group"),
    ],
)
async def test_ordinary_columns_are_indexed(on, name, column):
    view = await on(holding(name, column, ["Northern"])).knowledge.view()
    assert [each.column for each in await view.find_values("northern")] == [column]


async def test_the_team_overrides_the_guess(make_app, tmp_path):
    notes = "tables: {customers: {columns: {name: {values: true}, country: {values: false}}}}"
    view = await make_app(knowledge=folder(tmp_path, a_yaml=notes)).knowledge.view()
    assert [each.value for each in await view.find_values("bruno in germany")] == ["Bruno"]


async def test_a_role_gets_values_only_from_its_own_rows(make_app):
    app = make_app(access=ACCESS)
    assert "APAC" in await prompt(await app.knowledge.view(), "apac")
    for view in (await app.knowledge.view(("eu",)), await make_app(access=ACCESS).knowledge.view(("eu",))):
        assert [each.value for each in await view.find_values("china, usa, apac or france")] == ["France"]
        assert not re.search("China|USA|APAC|Zelda", await prompt(view, "china"))
        stored = await view.stored_values(table(view, "customers"), "COUNTRY")
        assert (stored.values, stored.complete) == (["Germany", "France"], True)


async def test_masks_and_hidden_tables_beat_the_teams_wish(make_app, tmp_path):
    notes = "tables: {customers: {columns: {email: {values: true}}}, salaries: {columns: {employee: {values: true}}}}"
    app = make_app(access=ACCESS, knowledge=folder(tmp_path, a_yaml=notes))
    operator, view = await app.knowledge.view(), await app.knowledge.view(("eu",))
    assert len(await operator.find_values("zelda, ada@example.com")) == 2
    assert await view.find_values("zelda, ada@example.com") == []
    assert await view.stored_values(table(operator, "salaries"), "employee") is None
    assert await view.stored_values(table(operator, "customers"), "email") is None
    assert await view.describe([table(operator, "salaries")]) == ""


async def test_a_table_is_sampled_once_for_all_questions_and_replicas(make_app):
    first, second = make_app(), make_app()
    view = await first.knowledge.view()
    await asyncio.gather(*(view.context("germany") for _ in range(5)))
    assert "Germany" in await prompt(await second.knowledge.view(), "germany")
    assert len(await sampling(first)) == 3


async def test_a_big_warehouse_is_sampled_only_where_a_question_leads(on):
    app = on(
        filler(100)
        + "".join(holding(f"ledger_{number}", "kind", ["x"]) for number in range(80))
        + holding("artists", "name", BANDS)
    )
    assert "artists.name = 'AC/DC'" in await prompt(await app.knowledge.view(), "the artist ac dc")
    assert len(await sampling(app)) == 1


async def test_a_stalled_warehouse_doesnt_hold_up_the_question(make_app, monkeypatch):
    app, released = make_app(search={"wait_seconds": 0.1}), threading.Event()
    view, stream = await app.knowledge.view(), app.engines["db"].stream
    monkeypatch.setattr(
        app.engines["db"], "stream", lambda *arguments: released.wait(30) and stream(*arguments)
    )
    assert "Germany" not in await prompt(view, "germany")
    released.set()
    await view.values.sample(view.catalog, None)
    assert "Germany" in await prompt(view, "germany")


@pytest.mark.parametrize(
    ("count", "rows", "complete"), [(3000, 10_000, True), (12_000, 10_000, False), (300, 100, False)]
)
async def test_stored_values_say_whether_they_are_all(on, count, rows, complete):
    app = on(holding("places", "city", [f"town {number}" for number in range(count)]), limits={"rows": rows})
    view = await app.knowledge.view()
    stored = await view.stored_values(table(view, "places"), "city")
    assert (len(stored.values), stored.complete) == (min(count, rows), complete)
    assert await view.stored_values(table(view, "places"), "city") is stored
    assert len(await sampling(app)) == 1


async def test_a_sample_of_the_first_rows_never_claims_to_be_whole(on):
    view = await on(
        "CREATE TABLE events AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100005) "
        "SELECT CAST(IIF(i < 100003, 'early', 'late') AS TEXT) AS phase FROM n"
    ).knowledge.view()
    assert "phase TEXT /* e.g. 'early' */" in await prompt(view)
    assert (await view.stored_values(table(view, "events"), "phase")).values == ["early", "late"]


async def test_a_billed_warehouse_is_read_only_where_a_limit_stops_the_scan(on):
    script = (
        holding("plain", "kind", ["a"])
        + holding("filtered", "kind", ["b"])
        + "CREATE VIEW summary AS SELECT kind FROM plain GROUP BY 1"
    )
    app = on(
        script, access={"roles": {"some": {"rows": {"filtered": "kind = 'b'"}, "open": ["plain", "summary"]}}}
    )
    app.engines["db"].bills_by_scan = True
    view = await app.knowledge.view(("some",))
    await view.context("kinds")
    assert [each.name for each in view.catalog if await view.stored_values(each, "kind")] == ["plain"]
    assert ['"plain" LIMIT 1000)' in record.sql for record in await sampling(app)] == [True, True]


async def test_sampling_can_be_turned_off(make_app):
    app = make_app(search={"values": False})
    view = await app.knowledge.view()
    assert "Germany" not in await prompt(view, "germany")
    assert await view.stored_values(table(view, "customers"), "country") is None
    assert await sampling(app) == []


async def test_numbers_in_an_untyped_column_arent_offered_as_text(on):
    view = await on(
        "CREATE TABLE t (a INT); INSERT INTO t VALUES (41); CREATE VIEW v AS SELECT a + 1 AS b FROM t"
    ).knowledge.view()
    assert "v(b)" in await prompt(view)
