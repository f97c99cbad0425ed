import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.agent_core.evaluation.school import SCHOOL_SQL, database_file, pairs_for
from tests.shop import ACCESS


@pytest.fixture(scope="module")
def school_url(tmp_path_factory):
    return database_file(tmp_path_factory.mktemp("school") / "school.sqlite", SCHOOL_SQL)


@pytest.fixture
def defaults(defaults, school_url):
    return defaults | {"db": school_url}


@pytest.mark.parametrize(
    ("gold", "candidate"),
    [
        ("SELECT name FROM students WHERE age > 20 AND city = 'Cork'", "select S.NAME as n\nfrom main.Students s where ('Cork' = city) and 20 < s.age; -- done"),
        ("SELECT city, COUNT(*) FROM students GROUP BY city ORDER BY COUNT(*)", "SELECT city AS c, count(*) AS n FROM students GROUP BY 1 ORDER BY n ASC"),
        ("SELECT a.name FROM teachers a JOIN teachers b ON a.mentor_id = b.id", "SELECT b.name FROM teachers b INNER JOIN teachers a ON a.id = b.mentor_id"),
        ('SELECT name FROM students WHERE city = "Cork"', "SELECT \"name\" FROM students WHERE city = 'Cork'"),
    ],
)  # fmt: skip
async def test_aliases_and_layout_are_settled_by_the_trees(compare, gold, candidate):
    verdict = await compare(gold, candidate)
    assert (verdict.verdict, verdict.decided_by) == ("same", "trees")


@pytest.mark.parametrize(
    ("gold", "candidate"),
    [
        ("SELECT a.name FROM teachers a JOIN teachers b ON a.mentor_id = b.id", "SELECT b.name FROM teachers a JOIN teachers b ON a.mentor_id = b.id"),
        ("SELECT id FROM students WHERE (age > 20 OR active) AND city = 'Cork'", "SELECT id FROM students WHERE age > 20 OR active AND city = 'Cork'"),
        ("SELECT (age - 1) * 2 FROM students", "SELECT age - 1 * 2 FROM students"),
        ("SELECT id FROM students WHERE city = 'Cork'", "SELECT id FROM students WHERE city = 'cork'"),
        ("SELECT age AS id FROM students ORDER BY id LIMIT 1", "SELECT age FROM students ORDER BY id LIMIT 1"),
    ],
)  # fmt: skip
async def test_lookalikes_are_told_apart(compare, gold, candidate):
    assert (await compare(gold, candidate)).verdict == "different"


async def test_shuffled_conditions_and_columns_stay_the_same_until_one_is_dropped(compare):
    chance = random.Random(0)
    conditions = [
        "age > 18",
        "city <> 'Cork'",
        "name LIKE 'A%'",
        "tutor_id IS NOT NULL",
        "id BETWEEN 1 AND 5",
        "active",
    ]
    for _ in range(6):
        where, columns = chance.sample(conditions, 3), chance.sample(["id", "name", "city", "age"], 4)

        def query(columns, where):
            return f"SELECT {', '.join(columns)} FROM students WHERE {' AND '.join(where)}"

        gold = query(columns[:2], where)
        assert (await compare(gold, query(columns[::-1], where[::-1]))).verdict == "same"
        assert (await compare(gold, query(columns, where[1:]))).verdict == "different"


@pytest.mark.parametrize(
    ("candidate", "words"),
    [
        ("SELECT city, SUM(age) FROM students WHERE active GROUP BY city, tutor_id", "also groups by tutor_id"),
        ("SELECT city, SUM(age) FROM students GROUP BY city", "doesn't filter on active"),
        ("SELECT city, AVG(s.age) FROM students s WHERE active GROUP BY city", "computes AVG(age) instead of SUM(age)"),
        ("SELECT city FROM students WHERE active GROUP BY city", "lacks the column SUM(age)"),
        ("SELECT city, SUM(age) FROM students WHERE active GROUP BY city LIMIT 1", "stops at LIMIT 1"),
        ("SELECT city FROM pupils", "no table `pupils`"),
    ],
)  # fmt: skip
async def test_the_reason_names_what_to_mend(compare, candidate, words):
    verdict = await compare("SELECT city, SUM(age) FROM students WHERE active GROUP BY city", candidate)
    assert (verdict.verdict, verdict.decided_by) == ("different", "execution")
    assert words in verdict.reason


@pytest.mark.parametrize(
    ("question", "counts"),
    [
        ("List students in descending order of age.", True),
        ("List students, oldest first.", True),
        ("Students from the oldest to the youngest", True),
        ("Rank the students by age", True),
        ("学生按年龄降序", True),
        ("Order students by age", True),
        ("Students from the highest age down", True),
        ("", True),
        ("List the students, in no particular order.", False),
        ("List the students in any order", False),
        ("Give each teacher first and last name", False),
        ("Which students placed an order?", False),
        ("What sort of students are in order 12?", False),
        ("What are the oldest students' first names?", False),
    ],
)
async def test_order_counts_only_where_the_question_asks(compare, question, counts):
    verdict = await compare(
        "SELECT name FROM students ORDER BY age DESC", "SELECT name FROM students", question
    )
    assert verdict.verdict == ("different" if counts else "same")


@pytest.mark.parametrize(
    ("gold", "candidate", "expected"),
    [
        ("2.675", "ROUND(2.675, 2)", "same"),
        ("0.1 + 0.2", "0.3", "same"),
        ("5.6519", "5.65", "different"),
        ("ROUND(5.65, 2)", "ROUND(5.66, 2)", "different"),
        ("100000000.01", "100000000.02", "different"),
        ("9007199254740993", "9007199254740992", "different"),
        ("7", "'07'", "same"),
        ("'007'", "'7'", "different"),
        ("0", "NULL", "different"),
        ("'2025-01-31'", "'2025-01-31T00:00:00'", "same"),
        ("'2025-01-31'", "'2025-01-31 00:00:01'", "different"),
    ],
)
async def test_rounding_and_formats_pass_but_nearby_values_fail(compare, gold, candidate, expected):
    assert (await compare(f"SELECT {gold}, 1", f"SELECT 1, {candidate}")).verdict == expected


@pytest.mark.parametrize(
    "pair", [pair for pair in pairs_for("sqlite") if pair.label == "lucky" and "JOIN" in pair.gold]
)
async def test_a_counterexample_keeps_the_keys_and_shows_the_difference(compare, pair):
    example = (await compare(pair.gold, pair.candidate, pair.question)).counterexample
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHOOL_SQL)
        for table, excerpt in example.tables.items():
            db.execute(f"DELETE FROM {table}")
            required = db.execute('SELECT name FROM pragma_table_info(?) WHERE "notnull"', [table])
            unread = [name for (name,) in required if name not in excerpt.columns]
            marks = ", ".join(["?"] * len(excerpt.columns) + ["0"] * len(unread))
            db.executemany(
                f"INSERT INTO {table} ({', '.join(excerpt.columns + unread)}) VALUES ({marks})", excerpt.rows
            )
        broken = [
            row for row in db.execute("PRAGMA foreign_key_check") if {row[0], row[2]} <= example.tables.keys()
        ]
        assert not broken
        if all(len(each.rows) == each.row_count for each in example.tables.values()):
            assert db.execute(pair.gold).fetchall() != db.execute(pair.candidate).fetchall()


async def test_tables_that_refer_to_each_other_are_generated(compare, tmp_path):
    url = database_file(
        tmp_path / "firm.sqlite",
        """CREATE TABLE teams (id INTEGER PRIMARY KEY, lead_id INTEGER REFERENCES people, size INTEGER);
        CREATE TABLE people (id INTEGER PRIMARY KEY, team_id INTEGER NOT NULL REFERENCES teams, age INTEGER);
        INSERT INTO teams VALUES (1, 1, 4); INSERT INTO people VALUES (1, 1, 40);""",
    )
    leads = "SELECT p.id FROM teams t JOIN people p ON p.id = t.lead_id WHERE p.age {} 30"
    assert (await compare(leads.format(">"), leads.format(">="), db=url)).verdict == "different"
    members = "SELECT COUNT(*) FROM people p JOIN teams t ON t.id = p.team_id"
    assert (await compare(members, "SELECT COUNT(*) FROM people", db=url)).verdict == "same"


async def test_a_lake_with_no_keys_and_with_nested_types(compare, tmp_path):
    url = database_file(
        tmp_path / "lake.duckdb",
        """CREATE SCHEMA "raw data"; CREATE TYPE plan AS ENUM ('free', 'paid');
        CREATE TABLE "raw data".users (user_id UUID, plan plan, tags VARCHAR[], home STRUCT(city VARCHAR), seen TIMESTAMPTZ);
        CREATE TABLE events (user_id UUID, "Day" VARCHAR);
        INSERT INTO "raw data".users VALUES (uuid(), 'paid', ['a', 'b'], {'city': 'Cork'}, now()), (uuid(), 'free', [], NULL, now());
        INSERT INTO events SELECT user_id, '2025-01-05' FROM "raw data".users;""",
    )
    gold = """SELECT u.*, e."Day" FROM events e JOIN "raw data".users u USING (user_id) WHERE plan = 'paid' AND "Day" > '2025-01-01'"""
    same = gold.replace("= 'paid'", "<> 'free'").replace("> '2025-01-01'", ">= '2025-01-02'")
    assert (await compare(gold, same, db=url)).verdict == "same"
    assert (await compare(gold, gold.replace("> '2025", ">= '2025"), db=url)).verdict == "different"


async def test_a_candidate_that_writes_is_refused_and_nothing_changes(compare, school_url):
    path = Path(school_url.removeprefix("sqlite:///"))
    before = path.read_bytes()
    verdict = await compare("SELECT 1", "DELETE FROM students")
    await compare("SELECT id FROM students WHERE age > 18", "SELECT id FROM students WHERE age >= 18")
    assert verdict.verdict == "different"
    assert "read-only" in verdict.reason
    assert path.read_bytes() == before


async def test_a_role_limits_what_runs_and_what_is_sampled(compare, shop_url):
    settings = {"db": shop_url, "access": ACCESS, "roles": ("eu",)}
    hidden = await compare("SELECT pay FROM salaries", "SELECT 1", **settings)
    lucky = await compare(
        "SELECT name, email FROM customers", "SELECT name, email FROM customers WHERE id < 50", **settings
    )
    assert hidden.verdict == "unsure"
    assert lucky.counterexample
    assert not any(secret in lucky.model_dump_json() for secret in ("example.com", "Carla"))


async def test_results_cut_by_the_row_cap_are_decided_on_generated_data(compare):
    gold, limits = "SELECT id FROM students", {"rows": 3}
    assert (await compare(gold, f"{gold} ORDER BY age", limits=limits)).verdict == "same"
    assert (await compare(gold, f"{gold} WHERE age > 5", limits=limits)).verdict == "different"
    assert "fewer rows" in (await compare(gold, f"{gold} LIMIT 2", limits=limits)).reason


async def test_what_can_not_be_settled_is_unsure(compare):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n"
    huge = "SELECT city FROM students GROUP BY city HAVING COUNT(*) {} 50000"
    assert (await compare("SELECT nope FROM students", "SELECT 1")).verdict == "unsure"
    assert (await compare("SELECT 1", endless, limits={"query_seconds": 0.1})).verdict == "unsure"
    assert (await compare(huge.format(">"), huge.format(">="))).verdict == "unsure"


def test_the_command_shows_the_rows_that_tell_them_apart(genbi):
    done = genbi(
        "compare",
        "Who is 18 or more?",
        "SELECT name FROM students WHERE age >= 18",
        "SELECT name FROM students WHERE age > 18",
    )
    words = " ".join(done.stdout.split())
    assert words.startswith("different (decided by counterexamples)")
    assert "filters on age > 18 instead of age >= 18" in words
    assert "If students holds 1 row" in words


def test_each_line_gets_a_result_even_with_no_database(genbi):
    lines = [
        {
            "question": "q",
            "gold": "SELECT a FROM t",
            "candidate": "select x.a as b from t x",
            "label": "ignored",
        },
        {"question": "q", "gold": "SELECT a FROM t"},
        {"question": "q", "gold": "SELECT a FROM t", "candidate": "SELECT b FROM t"},
    ]
    results = [
        json.loads(line) for line in genbi("compare", "--jsonl", lines=lines, db={}).stdout.splitlines()
    ]
    assert [each["verdict"] for each in results] == ["same", "unsure", "unsure"]
    assert "candidate" in results[1]["reason"]
