import asyncio
import json
from dataclasses import replace

import pytest

from agent_core.common.errors import Refused
from agent_core.evaluation.report import EvaluationReport
from agent_core.evaluation.summary import share
from bot.cli.evaluation import Options, evaluate
from tests.agent_core.evaluation.school import SCHOOL_SQL, database_file
from tests.doubles.bedrock import call, error, look_at, say

STUDENTS = "SELECT COUNT(*) FROM students"
TEACHERS = "SELECT COUNT(*) FROM teachers"


@pytest.fixture
def defaults(defaults, tmp_path):
    return defaults | {"db": database_file(tmp_path / "database/school/school.sqlite", SCHOOL_SQL)}


@pytest.fixture
def run_suite(make_app, tmp_path):
    plain = Options(
        None, None, None, "none", None, repeat=1, jobs=1, baseline=None, out=tmp_path / "out", fresh=False
    )

    async def run(cases, settings=None, **options):
        path = tmp_path / "suite.yaml"
        path.write_text(json.dumps(cases))
        return await evaluate(make_app(**settings or {}), replace(plain, suite=cases and path, **options))

    return run


def answers(sql):
    return look_at(sql), say("Here it is.")


async def test_an_answer_with_no_query_is_neither_right_nor_wrong(bedrock, run_suite):
    bedrock.always = call("explain", text="The students are in one table.", cites=["students"])
    report, _ = await run_suite([{"question": "A", "sql": STUDENTS}, {"question": "B", "expect": "decline"}])
    assert [case.outcome for case in report.cases] == ["refused", "refused"]


async def test_wrong_answers_are_kept_apart_from_refusals_and_failures(bedrock, run_suite):
    cases = [
        {"question": "A", "sql": [TEACHERS, STUDENTS]},
        {"question": "B", "sql": "SELECT name FROM students"},
        {"question": "C", "sql": TEACHERS},
        {"question": "D", "sql": TEACHERS},
        {"question": "E", "sql": TEACHERS},
        {"question": "F", "expect": "decline"},
        {"question": "G", "expect": "decline"},
        {"question": "H", "sql": "SELECT nope FROM students"},
    ]
    bedrock.script(
        *answers(STUDENTS), *answers("SELECT id, name FROM students"), *answers(STUDENTS), say("I can't.")
    )
    bedrock.script(
        error(403, "AccessDeniedException"), say("I can't."), *answers(STUDENTS), *answers(STUDENTS)
    )
    report, path = await run_suite(cases)
    outcomes = [case.outcome for case in report.cases]
    assert outcomes == ["right", "right", "wrong", "refused", "failed", "right", "wrong", "broken"]
    summary = report.summary
    assert (summary.accuracy.count, summary.accuracy.total) == (3, 7)
    assert (summary.strict_match.count, summary.strict_match.total) == (1, 5)
    assert (summary.usage.model_calls, summary.usage.output_tokens) == (12, 360)
    assert EvaluationReport.read(path) == report


async def test_a_follow_up_sees_its_own_thread_and_repeats_show_changes(bedrock, run_suite):
    cases = [
        {"question": "Count pupils", "thread": "t", "sql": STUDENTS},
        {"question": "And staff?", "thread": "t", "sql": TEACHERS},
    ]
    bedrock.script(
        *answers(STUDENTS),
        *answers(TEACHERS),
        *answers("SELECT COUNT(id) AS n FROM students"),
        *answers(STUDENTS),
    )
    summary = (await run_suite(cases, repeat=2))[0].summary
    assert "Count pupils" in json.dumps(bedrock.requests[2])
    assert "And staff?" not in json.dumps(bedrock.requests[4])
    assert (summary.changed.count, summary.changed.total) == (1, 2)
    assert (summary.whole_threads.count, summary.whole_threads.total) == (1, 2)


async def test_verified_queries_are_a_suite_and_never_their_own_example(bedrock, run_suite, tmp_path):
    verified = [
        {"question": "How many pupils are there?", "sql": "SELECT COUNT(*) AS the_gold FROM students"}
    ]
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge/team.yaml").write_text(json.dumps({"verified": verified}))
    bedrock.script(*answers(STUDENTS))
    report, _ = await run_suite(None, {"knowledge": tmp_path / "knowledge"})
    assert [(case.outcome, case.trust) for case in report.cases] == [("right", "generated")]
    assert "the_gold" not in bedrock.everything_sent


async def test_questions_run_side_by_side(bedrock, run_suite):
    all_waiting = asyncio.Barrier(3)

    async def once_all_have_asked(body):
        await asyncio.wait_for(all_waiting.wait(), 20)
        return say("I can't.")

    bedrock.always = once_all_have_asked
    report, _ = await run_suite([{"question": name, "expect": "decline"} for name in "ABC"], jobs=3)
    assert [(case.question, case.outcome) for case in report.cases] == [(name, "right") for name in "ABC"]


async def test_an_interrupted_run_carries_on(bedrock, run_suite, tmp_path):
    cases = [{"question": name, "sql": STUDENTS} for name in "AB"]
    loop = asyncio.get_running_loop()

    def interrupt(body):
        loop.call_soon_threadsafe(first.cancel)
        return say("Too late.")

    bedrock.script(*answers(STUDENTS), interrupt, *answers(TEACHERS))
    first = asyncio.create_task(run_suite(cases))
    await asyncio.wait([first])
    (journal,) = (tmp_path / "out").iterdir()
    journal.write_bytes(journal.read_bytes() + b'\n[{"id": "cut sho')
    report, _ = await run_suite(cases)
    assert [case.outcome for case in report.cases] == ["right", "wrong"]
    assert len(bedrock.requests) == 5
    assert not journal.exists()


async def test_an_unknown_role_stops_the_run_before_any_model_call(bedrock, run_suite):
    with pytest.raises(Refused, match="no role `sales`"):
        await run_suite(
            [{"question": "A", "sql": STUDENTS}, {"question": "B", "sql": STUDENTS, "role": "sales"}]
        )
    assert not bedrock.requests


def test_predictions_in_spiders_format_gate_ci_and_name_what_changed(genbi, tmp_path):
    hostile = "<script>alert(1)</script> [red]\x1b[2J"
    cases = [
        {"db_id": "school", "question": question, "query": query}
        for question, query in ((hostile, STUDENTS), ("Staff?", TEACHERS))
    ]
    (tmp_path / "dev.json").write_text(json.dumps(cases))
    (tmp_path / "old.txt").write_text(f"{STUDENTS}\n{STUDENTS}\n")
    (tmp_path / "new.txt").write_text(f"SELECT '<b>'\n{TEACHERS}\n")
    old = genbi(
        "eval", "dev.json", "--predictions", "old.txt", "--out", "old.json", "--fail-under", 0.5, db={}
    )
    new = genbi("eval", ".", "--predictions", "new.txt", "--baseline", "old.json", "--fail-under", 0.6, db={})
    assert (old.returncode, new.returncode) == (0, 1)
    assert "50.0%, is under 60.0%" in new.stderr
    assert "2 of 2: " in new.stderr
    assert "better 1: Staff?" in new.stdout
    assert "worse 0: <script>alert(1)</script> [red]\ufffd" in new.stdout
    (page,) = (path.read_text() for path in (tmp_path / ".genbi/reports").glob("*.html"))
    assert "SELECT &#39;&lt;b&gt;&#39;" in page
    assert "<td>6</td>" in page
    assert not any(markup in page for markup in ("<script", "<b>", "http:", "https:"))


def test_the_interval_is_wilsons_and_repeats_do_not_narrow_it():
    once = share([True] * 8 + [False] * 2)
    thrice = share([True] * 24 + [False] * 6, repeat=3)
    assert (once.low, once.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))
