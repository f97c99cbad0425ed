"""Which suspicions the probes confirm and which they clear, on real engines."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import duckdb
import pytest

from agent_core.checks import check_query
from agent_core.checks.limits import RowCount
from agent_core.types.question import Caller
from tests.asking import TODAY, ask, notes, rows
from tests.doubles.bedrock import look_at, run_sql, say
from tests.shop import ACCESS

pytest_plugins = ["tests.servers.warehouses"]

LIBRARY = """
CREATE TABLE books (id INTEGER PRIMARY KEY, title VARCHAR(20), pages INTEGER, price VARCHAR(9), shelf VARCHAR(9),
    printed VARCHAR(10), bought VARCHAR(10), fine INTEGER, barcode VARCHAR(9));
INSERT INTO books VALUES
    (1, 'Dune', 400, '95', '11', '25/01/2020', '2021-03-01', NULL, '0071'),
    (2, 'Emma', 400, '1200', '12', '13/06/2019', '2021-05-01', NULL, '012'),
    (3, 'Ulysses', 700, '310', '27', '01/12/2021', '2022-01-09', NULL, '3'),
    (4, 'Walden', 100, 'N/A', '30', '14/02/2018', '2020-07-07', NULL, '40');
CREATE TABLE tags (book INTEGER, tag VARCHAR(9));
INSERT INTO tags VALUES (1, 'space'), (1, 'long'), (2, 'love'), (3, 'long');
CREATE TABLE loans (book INTEGER, reader VARCHAR(9), days INTEGER);
INSERT INTO loans VALUES (1, 'Ann', 7), (1, 'Ann', 7), (2, 'Bo', 3), (NULL, 'Cy', 1);
"""
TAGGED = "FROM books b JOIN tags t ON t.book = b.id"
LENT = "FROM books b JOIN loans l ON l.book = b.id"
CASES = [
    (f"SELECT SUM(pages) {TAGGED}", "fan_out"),
    (f"SELECT AVG(pages) {TAGGED}", "fan_out"),
    (f"SELECT COUNT(b.id) {TAGGED}", "fan_out"),
    (f"SELECT COUNT(*) AS book_count {TAGGED}", "fan_out"),
    (f"SELECT SUM(CASE WHEN pages > 200 THEN 1 ELSE 0 END) AS long_books {TAGGED}", "fan_out"),
    (f"SELECT title, SUM(pages) {LENT} GROUP BY title", "fan_out"),
    (f"SELECT tag, SUM(pages) OVER () {TAGGED}", "fan_out"),
    ("SELECT SUM(days) FROM loans l, tags t WHERE t.book = l.book AND days > 1", "fan_out"),
    (
        f"WITH j AS (SELECT b.*, tag {TAGGED}), k AS (SELECT pages AS p FROM j) SELECT SUM(p) FROM k",
        "fan_out",
    ),
    (
        "WITH d AS (SELECT book, SUM(days) AS days FROM loans GROUP BY 1) "
        "SELECT SUM(d.days) FROM d JOIN tags USING (book)",
        "fan_out",
    ),
    (f"SELECT tag, SUM(pages), AVG(pages), COUNT(*) AS books {TAGGED} GROUP BY 1", ""),
    (f"SELECT UPPER(tag) AS label, SUM(pages) {TAGGED} GROUP BY label", ""),
    (f"SELECT tag, SUM(pages) FROM (SELECT * {TAGGED}) AS j GROUP BY tag", ""),
    (f"SELECT SUM(pages) {TAGGED} WHERE tag = 'long'", ""),
    (f"SELECT SUM(CASE WHEN tag = 'long' THEN pages ELSE 0 END) {TAGGED}", ""),
    (f"SELECT SUM(pages) FILTER (WHERE tag = 'long') {TAGGED}", ""),
    (f"SELECT SUM(days), SUM(days * pages), COUNT(*), COUNT(b.id) AS loans {LENT}", ""),
    (f"SELECT title, AVG(pages), COUNT(b.id) {LENT} GROUP BY title", ""),
    (f"SELECT COUNT(DISTINCT b.id) AS books {LENT}", ""),
    ("SELECT SUM(days) FROM books b LEFT JOIN loans l ON l.book = b.id", ""),
    ("SELECT COUNT(*) FROM books WHERE pages > 500 AND pages <= 500", "empty"),
    ("SELECT title FROM books WHERE title = 'Dune' AND title = 'Emma'", "empty"),
    ("SELECT SUM(pages) FROM books WHERE bought BETWEEN '2022-01-01' AND '2021-01-01'", "empty"),
    ("SELECT COUNT(*), COUNT(CASE WHEN id = 1 AND id IN (2, 3) THEN 1 END) FROM books", "empty"),
    ("SELECT COUNT(*) FROM loans WHERE book = NULL", "empty"),
    ("SELECT COUNT(*) FROM books b JOIN tags t ON t.book = b.pages", "empty"),
    ("SELECT SUM(fine) FROM books", "empty"),
    ("SELECT COUNT(*) FROM books WHERE pages > 400 AND pages < 700", ""),
    ("SELECT COUNT(*) FROM books WHERE pages >= 400 AND pages <= 400", ""),
    ("SELECT COUNT(*) FROM books WHERE fine IS NOT NULL", ""),
    ("SELECT title FROM books WHERE bought = '2021-03-02'", ""),
    (f"SELECT SUM(pages) {TAGGED} WHERE title = 'Emma' AND tag = 'space'", ""),
    ("SELECT COUNT(*) FROM loans WHERE reader = 'ann'", "value"),
    ("SELECT COUNT(*) FROM (SELECT tag AS label FROM tags) AS t WHERE LOWER(label) = 'Long'", "value"),
    ("SELECT COUNT(*) FROM tags WHERE tag <> 'Space'", "value"),
    ("SELECT COUNT(*) FROM tags WHERE tag NOT IN ('space', 'obsolete')", ""),
    ("SELECT COUNT(*) FROM tags WHERE tag IN ('space', 'Space')", ""),
    ("SELECT title FROM books ORDER BY pages DESC LIMIT 2", "tie"),
    ("SELECT title, pages FROM books ORDER BY 2, title LIMIT 1 OFFSET 1", "tie"),
    ("SELECT * FROM loans WHERE book = (SELECT id FROM books WHERE id < 3 ORDER BY pages LIMIT 1)", "tie"),
    ("SELECT title, pages FROM books UNION ALL SELECT 'none', 0 ORDER BY pages DESC LIMIT 2", "tie"),
    ("SELECT title FROM books ORDER BY pages DESC LIMIT 3", ""),
    ("SELECT pages FROM books ORDER BY pages DESC LIMIT 2", ""),
    ("SELECT title FROM books ORDER BY pages DESC, bought LIMIT 2", ""),
    ("SELECT book FROM tags ORDER BY tag LIMIT 1", ""),
    ("SELECT SUM(pages) FROM (SELECT pages FROM books LIMIT 2) AS b", "limit"),
    ("SELECT SUM(pages) FROM (SELECT pages FROM books LIMIT 9) AS b", ""),
    ("SELECT title, price AS cost FROM books ORDER BY cost DESC", "text_order"),
    ("SELECT MAX(price) FROM books", "text_order"),
    ("SELECT title FROM books WHERE '100' < price", "text_order"),
    ("SELECT MIN(printed) FROM books", "text_order"),
    ("SELECT title FROM books WHERE printed >= '01/01/2020'", "text_order"),
    ("SELECT MAX(shelf), MIN(bought), MAX(title), MAX(barcode) FROM books", ""),
    ("SELECT title FROM books WHERE price <> 'N/A' ORDER BY CAST(price AS INTEGER)", ""),
    ("SELECT title FROM books WHERE id NOT IN (SELECT book FROM loans)", "not_in"),
    ("SELECT title FROM books WHERE id NOT IN (SELECT book FROM tags)", ""),
    ("SELECT title FROM books WHERE id NOT IN (SELECT book FROM loans WHERE book IS NOT NULL)", ""),
    ("SELECT 100.0 * SUM(days) / COUNT(*) FROM loans", ""),
    ("SELECT SUM(pages) / COUNT(*) FROM books", ""),
    ("SELECT pages / 300 * 300 AS band, COUNT(*) FROM books GROUP BY 1", ""),
]


def database(tmp_path, engine, script):
    path = tmp_path / f"library.{engine}"
    if engine == "sqlite":
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    else:
        with duckdb.connect(path) as db:
            db.execute(script)
    return f"{engine}:///{path}"


async def report(app, sql, question="?", roles=()):
    view = await app.knowledge.view(roles)
    await view.context(question)
    return await check_query(await app.gate.run(sql, Caller("a", "b", roles)), question, TODAY, view)


async def kinds(app, sql, **options):
    return " ".join(sorted({issue.kind for issue in (await report(app, sql, **options)).issues}))


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
async def test_only_what_a_probe_confirms_is_doubted(make_app, tmp_path, engine):
    app = make_app(db=database(tmp_path, engine, LIBRARY))
    ratio = ("SELECT SUM(days) / COUNT(*) * 100.0 FROM loans", "division" if engine == "sqlite" else "")
    cases = dict([*CASES, ratio])
    assert {sql: await kinds(app, sql) for sql in cases} == cases


async def test_the_probes_run_on_postgres(make_app, postgres_server):
    postgres_server.run("CREATE DATABASE library")
    padded = """CREATE TABLE "Cards" ("Tier" char(8)); INSERT INTO "Cards" VALUES ('gold')"""
    postgres_server.run(LIBRARY + padded, "library")
    app = make_app(db=postgres_server.url("library"))
    cases = dict(CASES) | {
        """SELECT COUNT(*) FROM "Cards" WHERE "Tier" = 'gold'""": "",
        """SELECT COUNT(*) FROM "Cards" WHERE "Tier" = 'Gold'""": "value",
        "SELECT 100 * SUM(days) / COUNT(*) / 7 FROM loans": "division",
        "SELECT title FROM books ORDER BY pages DESC FETCH FIRST 2 ROWS ONLY": "tie",
        "SELECT title FROM books ORDER BY pages DESC FETCH FIRST 2 ROWS WITH TIES": "",
    }
    assert {sql: await kinds(app, sql) for sql in cases} == cases


async def test_the_question_says_which_rows_a_count_is_of(make_app, tmp_path):
    app, sql = make_app(db=database(tmp_path, "sqlite", LIBRARY)), f"SELECT COUNT(*) {LENT}"
    assert await kinds(app, sql, question="How many books were lent?") == "fan_out"
    assert await kinds(app, sql, question="How many book loans were there?") == ""


async def test_a_sum_is_doubted_exactly_when_a_group_repeats_a_row(make_app, tmp_path):
    chance = random.Random(7)
    links = [(batch, chance.randrange(4), chance.randrange(3)) for batch in range(40) for _ in range(4)]
    script = (
        "CREATE TABLE facts (k INTEGER, amount INTEGER); INSERT INTO facts VALUES (0, 5), (1, 5), (2, 5), (3, 8);"
        "CREATE TABLE links (batch INTEGER, k INTEGER, label INTEGER);"
        f"INSERT INTO links VALUES {str(links)[1:-1]};"
    )
    app = make_app(db=database(tmp_path, "sqlite", script))
    for batch in range(40):
        sql = f"SELECT label, SUM(amount) FROM facts JOIN links USING (k) WHERE batch = {batch} GROUP BY 1"
        repeats = max(Counter(link for link in links if link[0] == batch).values()) > 1
        assert await kinds(app, sql) == ("fan_out" if repeats else ""), sql


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("", RowCount()),
        ("LIMIT 20", RowCount()),
        ("LIMIT 8", RowCount(False, 8)),
        ("LIMIT 3", RowCount(True, 8)),
        ("LIMIT 20 OFFSET 5", RowCount(True, 8)),
    ],
)
async def test_rows_that_a_limit_cut_off_are_counted(make_app, clause, expected):
    assert (await report(make_app(), f"SELECT id FROM orders ORDER BY id {clause}")).rows == expected


async def test_probes_see_only_the_rows_of_the_role(make_app):
    app = make_app(access=ACCESS)
    (issue,) = (
        await report(app, "SELECT COUNT(*) FROM customers WHERE country = 'USA'", roles=("eu",))
    ).issues
    assert "China" not in issue.advice
    assert (await report(app, "SELECT id FROM orders LIMIT 2", roles=("eu",))).rows == RowCount(True, 5)


async def test_a_billed_source_gets_one_probe_with_the_filters_of_the_query(make_app, tmp_path, monkeypatch):
    app = make_app(db=database(tmp_path, "duckdb", LIBRARY))
    view = await app.knowledge.view()
    await view.context("?")
    probes, run = [], view.prober.run
    monkeypatch.setattr(view.prober, "bills_by_scan", lambda source: True)
    monkeypatch.setattr(view.prober, "run", lambda sql, **options: probes.append(sql) or run(sql, **options))
    sql = f"SELECT SUM(pages), MAX(title) {TAGGED} WHERE pages > 123 AND tag <> 'x' ORDER BY 1 LIMIT 1"
    assert await kinds(app, sql) == "fan_out"
    (probe,) = probes
    assert probe.count("pages > 123") == 2  # also below the window that numbers the rows


INFLATED = "SELECT SUM(o.amount) AS revenue FROM orders o JOIN order_items i ON i.order_id = o.id"


async def test_the_model_stands_by_a_query_by_replying(make_app, bedrock):
    bedrock.script(look_at(INFLATED), say("Here."))
    answer = await ask(make_app(), "revenue")
    assert "7 rows became 10" in bedrock.everything_sent
    assert (answer.status, answer.usage.model_calls) == ("answered", 2)
    assert "inflated" in notes(answer)[0]


async def test_a_question_back_drops_the_query_that_was_sent_back(make_app, bedrock):
    bedrock.script(look_at(INFLATED), say("Before or after refunds?"))
    answer = await ask(make_app(), "revenue")
    assert (answer.status, answer.parts) == ("clarify", [])


async def test_a_correction_made_as_a_step_replaces_the_query_that_was_sent_back(make_app, bedrock):
    corrected = run_sql("SELECT SUM(amount) AS revenue FROM orders", final=False)
    bedrock.script(run_sql(INFLATED), corrected, say("Revenue was 2,041."))
    answer = await ask(make_app(), "revenue")
    assert (rows(answer), notes(answer)) == ("2041", [])


@pytest.mark.parametrize("after", [[], [look_at("SELECT DISTINCT region FROM orders")]])
async def test_a_doubted_step_is_never_quoted_without_its_warning(make_app, bedrock, after):
    bedrock.script(run_sql(INFLATED, final=False, look=True), *after, *[say("We earned 3,741.50.")] * 2)
    answer = await ask(make_app(), "what did we earn?")
    assert "Doubted:" in bedrock.everything_sent
    assert "3,741" not in answer.text or "inflated" in " ".join([answer.text, *notes(answer)])


async def test_a_tie_is_told_to_the_asker_and_not_sent_back(make_app, bedrock):
    sql = "SELECT customer_id, COUNT(*) AS orders FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
    bedrock.script(look_at(sql), say("Here."))
    answer = await ask(make_app(), "who orders most?")
    assert "Sent back" not in bedrock.everything_sent
    assert notes(answer) == ["2 other rows tie for first place, and are left out."]
