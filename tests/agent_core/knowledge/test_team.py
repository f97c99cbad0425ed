import re

import pytest

from agent_core.common.errors import ConfigError
from agent_core.common.text import estimate_tokens
from tests.shop import ACCESS
from tests.support import duck, folder, found, prompt, sqlite

NOTES = """
tables:
  orders:
    description: One row a checkout.
    caveats: Refunds keep their amount.
    synonyms: [purchases]
    columns:
      amount: In euros, with tax.
  products: What we sell.
terms:
  big order: an order of 200 or more
rules: The year starts in April.
dialects:
  duckdb: Divide with //.
  trino: Use try_cast.
"""


async def test_the_teams_words_reach_the_cacheable_part_of_the_prompt(make_app, tmp_path):
    page = "# Finance\n\n## Refunds\n\nThey take a week.\n```\n# not a heading\n```\n"
    knowledge = folder(tmp_path, a_yaml=NOTES, b_md=page, README_md="How to edit this folder.")
    view = await make_app(knowledge=knowledge).knowledge.view()
    stable = (await view.context("one thing")).stable
    for text in (
        "-- Caveat: Refunds keep their amount.\n-- One row a checkout.\n-- Also called purchases.",
        "amount DECIMAL(10,2) /* In euros, with tax. */",
        "-- What we sell.",
        "- big order: an order of 200 or more",
        "- The year starts in April.\n- In duckdb: Divide with //.",
        "- Finance > Refunds: They take a week.\n```\n# not a heading\n```",
    ):
        assert text in stable
    assert "try_cast" not in stable
    assert "How to edit" not in stable
    assert (await view.context("germany")).stable == stable
    assert await found(view, "purchases", 1) == ["orders"]


async def test_the_teams_description_wins(make_app, tmp_path):
    db = duck(
        tmp_path / "a.duckdb",
        "CREATE TABLE t (a INT, b INT); COMMENT ON TABLE t IS 'old'; COMMENT ON COLUMN t.a IS 'old'; COMMENT ON COLUMN t.b IS 'kept'",
    )
    view = await make_app(
        db=db, knowledge=folder(tmp_path, a_yaml="tables: {T: {description: new, columns: {A: newer}}}")
    ).knowledge.view()
    assert "-- new\n-- It has no rows.\nt(a INTEGER /* newer */, b INTEGER /* kept */)" in await prompt(view)


async def test_a_long_glossary_is_sent_only_where_it_bears_on_the_question(make_app, tmp_path):
    terms = "".join(f"  code{number}x: an order with the flag number {number}\n" for number in range(500))
    view = await make_app(
        knowledge=folder(
            tmp_path, a_yaml=f"rules: Amounts are net.\nterms:\n{terms}  whale: spends over 1000"
        )
    ).knowledge.view()
    context = await view.context("orders of whales")
    assert "Amounts are net." in context.stable
    assert context.specific.startswith("The team's terms and notes:\n- whale: spends over 1000")
    assert estimate_tokens(context.stable + context.specific) < 2000


@pytest.mark.parametrize(
    "text",
    [
        "terms: {cost: the sum of SALARIES plus 7777}",
        "terms: {cost: each salary plus 7777}",
        "terms: {rich: pay above 7777}",
        "terms: {staff: see main.payroll for 7777}",
        "terms: {vip: e-mail ends in 7777.com}",
        "rules: Leave out salaries over 7777.",
        "dialects: {duckdb: Cast customers.email to 7777.}",
        "tables: {orders: Commission goes to salaries. It is 7777.}",
        "tables: {orders: {caveats: Compare with payroll 7777.}}",
        "tables: {orders: {columns: {amount: Feeds salaries 7777.}}}",
        "tables: {customers: {columns: {email: Such as boss7777.}}}",
        "tables: {salaries: The top one is 7777.}",
        "tables: {salaries: {synonyms: wage bill}}\nrules: The wage bill is 7777.",
        "terms: {band: a tier of salaries, senior: in band 7777}",
        "# Salaries\n## Top\nIt is 7777.",
    ],
)
async def test_text_about_what_a_role_cant_see_never_reaches_it(make_app, tmp_path, text):
    app = make_app(
        access=ACCESS, knowledge=folder(tmp_path, **{"a_md" if text[0] == "#" else "a_yaml": text})
    )
    assert "7777" in await prompt(await app.knowledge.view())
    view = await app.knowledge.view(("eu",))
    assert not re.search(
        "7777|salar|payroll",
        await prompt(view, "cost of rich staff") + await view.describe(list(view.catalog)),
    )
    assert await found(view, "7777 salaries payroll") == []


async def test_other_text_does_reach_the_role(make_app, tmp_path):
    view = await make_app(access=ACCESS, knowledge=folder(tmp_path, a_yaml=NOTES)).knowledge.view(("eu",))
    text = await prompt(view)
    assert all(
        part in text
        for part in ("big order", "starts in April", "One row a checkout", "email VARCHAR /* masked */")
    )


async def test_notes_on_a_hidden_table_dont_land_on_its_namesake(make_app, tmp_path):
    db = duck(
        tmp_path / "a.duckdb",
        "CREATE TABLE plans (a INT); CREATE SCHEMA open; CREATE TABLE open.plans (a INT)",
    )
    notes = folder(tmp_path, a_yaml="tables: {plans: The layoffs.}\nrules: main.plans is about layoffs.")
    view = await make_app(
        db=db, knowledge=notes, access={"roles": {"r": {"hide": "main.plans"}}}
    ).knowledge.view(("r",))
    assert "layoffs" not in await prompt(view)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tables:\n  orders:\n    caveat: x", "a.yaml:3: tables.orders.caveat: unknown key"),
        ("terms:\n  a: b\n  a: c", "a.yaml:3: `a` is given twice"),
        ("rules:\n  - fine\n  - Note: a colon", "a.yaml:3: rules.1"),
        ("terms: [\n", "a.yaml:2:"),
    ],
)
async def test_a_malformed_file_is_named_with_its_line(make_app, tmp_path, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)):
        await make_app(knowledge=folder(tmp_path, a_yaml=text)).knowledge.view()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tables:\n  orders: x\n  ordrs: y", "a.yaml:3: there is no table `ordrs`"),
        ("tables:\n  orders: x\n  main.orders: y", "a.yaml:3: `main.orders` is already described"),
        ("tables:\n  orders:\n    columns:\n      totl: x", "a.yaml:4: `orders` has no column `totl`"),
        ("joins:\n  - orders.id = order_items.order_id\n  - orders.id to x.id", "a.yaml:3: write a join as"),
        ("joins:\n  - orders.idd = customers.id", "a.yaml:2: `orders` has no column `idd`"),
        ("joins:\n  - id = customers.id", "a.yaml:2: write `id` as table.column"),
        ("dialects:\n  duckdb: x\n  postgress: y", "a.yaml:3: there is no dialect `postgress`"),
    ],
)
async def test_a_name_that_doesnt_fit_is_reported_and_skipped(make_app, tmp_path, text, message):
    view = await make_app(knowledge=folder(tmp_path, a_yaml=text)).knowledge.view()
    assert len(view.mistakes) == 1
    assert message in view.mistakes[0]


async def test_an_edit_takes_effect_and_a_broken_one_doesnt(make_app, tmp_path, caplog):
    app = make_app(knowledge=folder(tmp_path, a_yaml="rules: First."), sync={"schema_seconds": 0})
    view = await app.knowledge.view()
    assert await app.knowledge.view() is view
    folder(tmp_path, a_yaml="rules: The second.")
    assert "The second." in await prompt(await app.knowledge.view())
    folder(tmp_path, a_yaml="rule: Third.")
    assert "The second." in await prompt(await app.knowledge.view())
    assert "a.yaml:1: rule: unknown key" in caplog.text


async def test_windows_files_and_hidden_copies(make_app, tmp_path):
    knowledge = folder(tmp_path)
    (knowledge / "..data").mkdir()
    for place in (knowledge, knowledge / "..data"):
        (place / "A.YML").write_bytes("terms:\r\n  NO: Norway\r\n".encode("utf-8-sig"))
        (place / "b.md").write_bytes("# 退款\r\n\r\n七天\r\n".encode("utf-8-sig"))
    assert "- NO: Norway\n- 退款: 七天" in await prompt(await make_app(knowledge=knowledge).knowledge.view())


async def joins(app, roles=()):
    return {
        (each.many.name, *each.columns, each.one.name, *each.references, each.declared)
        for each in (await app.knowledge.view(roles)).joins
    }


async def test_joins_are_declared_written_or_inferred(make_app, tmp_path):
    db = sqlite(
        tmp_path / "a.db",
        """CREATE TABLE categories (id INT); CREATE TABLE dim_store (store_key INT); CREATE TABLE People (PersonId INT PRIMARY KEY);
        CREATE TABLE rates (day INT, "currency code" INT); CREATE TABLE vendors (id INT);
        CREATE TABLE sales (category_id INT, store_key INT, BillingPersonID INT, seller INT REFERENCES People, day INT, currency INT, vendor_id INT, other_id INT)""",
    )
    written = 'joins:\n- SALES.day = rates.day and sales.currency = rates."currency code"\n- main.sales.vendor_id = People.PersonId'
    assert await joins(make_app(db=db, knowledge=folder(tmp_path, a_yaml=written))) == {
        ("sales", "seller", "People", "PersonId", True),
        ("sales", "day", "currency", "rates", "day", "currency code", True),
        ("sales", "vendor_id", "People", "PersonId", True),
        ("sales", "category_id", "categories", "id", False),
        ("sales", "store_key", "dim_store", "store_key", False),
        ("sales", "BillingPersonID", "People", "PersonId", False),
    }


async def test_a_whole_number_named_as_a_table_joins_it_unless_it_counts(make_app, tmp_path):
    db = sqlite(
        tmp_path / "a.db",
        """CREATE TABLE airlines (uid INT PRIMARY KEY); CREATE TABLE flights (airline INT);
        CREATE TABLE airports (airlines INT); CREATE TABLE reviews (airline TEXT)""",
    )
    assert await joins(make_app(db=db)) == {("flights", "airline", "airlines", "uid", False)}


async def test_a_role_gets_no_join_to_a_hidden_table_or_over_a_masked_column(make_app, tmp_path):
    written = "joins: [salaries.employee = customers.name, order_contacts.email = customers.email]"
    app = make_app(access=ACCESS, knowledge=folder(tmp_path, a_yaml=written))
    assert await joins(app) - await joins(app, ("eu",)) == {
        ("salaries", "employee", "customers", "name", True),
        ("order_contacts", "email", "customers", "email", True),
    }
