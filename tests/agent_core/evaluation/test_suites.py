import json
from datetime import date

import pytest

from agent_core.common.errors import ConfigError
from agent_core.evaluation.suites import read_suite
from agent_core.evaluation.suites.predictions import read_predictions

YAML = """
cases:
  - question: Revenue, by region?
    thread: sales
    sql: [SELECT 1, "SELECT 2, 'a;b'"]
    today: 2025-06-30
  - {question: Drop it, expect: decline, role: eu}
  - {question: 只看欧洲, thread: sales, sql: SELECT 3, ordered: no}
"""
CSV = """question,thread,sql,sql 2,today,expect,role,ordered
"Revenue, by region?",sales,SELECT 1,"SELECT 2, 'a;b'",2025-06-30,,,
Drop it,,,,,decline,eu,
只看欧洲,sales,SELECT 3,,,,,no
"""
FROM_EXCEL = """\ufeffOur cases;;\r
;;\r
Question ;Thread;SQL;SQL;Today;Expect;Role;Ordered;Owner\r
Revenue,\xa0by region?;sales;SELECT 1;"SELECT 2, 'a;b'";2025-06-30\r
Drop it;;;;;Decline;eu;;Data team\r
;;;\r
只看欧洲;sales;SELECT 3;;;;;FALSE;\r
"""


@pytest.fixture
def write(tmp_path):
    def run(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.yaml", YAML), ("a.yml", YAML.replace("cases:", "")), ("a.csv", CSV), ("a.CSV", FROM_EXCEL)],
)
def test_every_form_of_a_teams_suite_reads_alike(write, name, text):
    suite = read_suite(write(name, text))
    (first, follow_up), (refusal,) = suite.threads
    assert (first.gold, first.today) == (("SELECT 1", "SELECT 2, 'a;b'"), date(2025, 6, 30))
    assert (follow_up.question, follow_up.ordered) == ("只看欧洲", False)
    assert (refusal.expect, refusal.roles) == ("decline", ("eu",))
    assert suite.threads == read_suite(write("b.yaml", YAML)).threads


def test_a_case_keeps_its_id_when_others_are_added(write):
    before = read_suite(write("a.yaml", "- {question: B, sql: SELECT 1}"))
    after = read_suite(write("a.yaml", "- {question: A, sql: SELECT 1}\n- {question: B, sql: SELECT 2}"))
    assert before.cases[0].id == after.cases[1].id


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.yaml", "- question: A\n  sql: SELECT 1\n- question: B\n", "a.yaml:3: 1: give the right `sql`"),
        ("a.yaml", "- question: A\n  sq1: SELECT 1\n", "a.yaml:2: 0.sq1: unknown key"),
        ("a.yaml", "", "holds no cases"),
        ("a.csv", "question,sql\nA,SELECT 1\nA,SELECT 2\n", "an `id` of its own"),
        ("a.csv", "question,sql\nA,SELECT a, b FROM t\n", "a.csv:2: the row has more cells"),
        (
            "a.csv",
            "question,sql,today\nA,SELECT 1,01/02/2025\n",
            "a.csv:2: today: write `01/02/2025` as YYYY-MM-DD",
        ),
        ("a.csv", "question,sql,roles\nA,SELECT 1,eu\n", "Did you mean `role`?"),
        ("a.csv", "frage,sql\nA,SELECT 1\n", "header row"),
        ("a.json", '[{"db_id": "x", "question": "A", "query": "SELECT 1"}]', "--databases"),
        ("a.json", '[{"db_id": "x", "question": "A"}]', "entry 0 needs"),
        ("a.json", "{", "isn't in the format"),
        ("a.xlsx", "", "isn't a suite"),
    ],
)
def test_a_mistake_is_named(write, name, text, words):
    with pytest.raises(ConfigError) as raised:
        read_suite(write(name, text))
    assert words in str(raised.value)


def test_bird_gives_its_evidence_and_takes_its_predictions(write):
    database = write("dev_databases/zoo/zoo.sqlite", "")
    entry = {
        "question_id": 0,
        "db_id": "zoo",
        "question": "Big?",
        "evidence": "big is over 5",
        "SQL": "SELECT 1",
        "difficulty": "simple",
    }
    suite = read_suite(write("dev.json", [entry]).parent)
    (case,) = suite.cases
    assert (case.question, case.tags, case.database) == ("Big?\nHint: big is over 5", ("simple",), database)
    assert read_predictions(write("p.json", {"0": "SELECT 2\t----- bird -----\tzoo"}), suite) == {
        "0": "SELECT 2"
    }


def test_sparc_is_read_as_threads_with_its_operators_mended(write):
    write("database/zoo/zoo.sqlite", "")
    turns = [
        {"utterance": "A", "query": "SELECT 1 WHERE a ! =  '> =' AND b > = 2"},
        {"utterance": "B", "query": "SELECT 2"},
    ]
    suite = read_suite(write("dev.json", [{"database_id": "zoo", "interaction": turns}] * 2))
    assert suite.cases[0].gold == ("SELECT 1 WHERE a !=  '> =' AND b >= 2",)
    predictions = read_predictions(write("p.txt", "a\r\nb\tzoo\r\n\r\nc\r\nd\r\n\r\n"), suite)
    assert predictions == {"0.1": "a", "0.2": "b", "1.1": "c", "1.2": "d"}
    assert read_predictions(write("p.txt", "a\n\nc\nd\n"), suite)["0.2"] == ""
    with pytest.raises(ConfigError, match="3 predictions, but the suite has 4"):
        read_predictions(write("p.txt", "a\nb\nc\n"), suite)


def test_cspider_keeps_questions_with_text_values_apart(write, tmp_path):
    write("elsewhere/zoo/zoo.sqlite", "")
    entries = [
        {"db_id": "zoo", "question": "多少？", "query": query} for query in ("SELECT 1", 'SELECT "猫"')
    ]
    suite = read_suite(write("cspider.json", entries), tmp_path / "elsewhere")
    assert [case.tags for case in suite.cases] == [("without text values",), ("with text values",)]
