"""Right and wrong queries, and true and false replies, on two warehouses with awkward data."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
import yaml

from agent_core.checks import check_query
from agent_core.checks.sentence import Evidence, Source, check_reply
from agent_core.common.text import CJK
from agent_core.present.formats import choose_formats
from agent_core.present.messages.asker import asker_language
from agent_core.types.question import Caller
from tests.support import duck

TODAY = date(2026, 4, 15)
HERE = Path(__file__).parent


@pytest.fixture
def open_warehouse(make_app, tmp_path):
    async def open_(name):
        app = make_app(db=duck(tmp_path / "w.duckdb", (HERE / f"{name}.sql").read_text()), currency="$")
        view = await app.knowledge.view()
        await view.context("")

        async def check(sql, question="?"):
            executed = await app.gate.run(sql, Caller("a", "b", ()))
            report = await check_query(executed, question, TODAY, view, asker_language(question))
            formats = choose_formats(executed, view)
            return report.issues, Source(executed.result, formats, sql, "duckdb", report.rows.is_cut)

        return view, check

    return open_


@pytest.mark.slow
@pytest.mark.parametrize("name", ["freight", "clinics"])
async def test_only_wrong_queries_and_false_replies_are_doubted(open_warehouse, name):
    _, check = await open_warehouse(name)
    cases = yaml.safe_load((HERE / f"{name}.yaml").read_text("utf-8"))
    misjudged = set()
    for case in cases:
        issues, source = await check(case["sql"], case["question"])
        kinds = {issue.kind for issue in issues}
        if case["issue"] not in kinds if "issue" in case else kinds:
            misjudged.add(case["question"])
        replies = [*case.get("kept", ()), *case.get("stopped", ())]
        with ThreadPoolExecutor(4) as threads:
            evidence = Evidence(case["question"], TODAY, [source])
            verdicts = threads.map(check_reply, replies, [evidence] * len(replies))
        stopped = {text for text, verdict in zip(replies, verdicts, strict=True) if verdict.objection}
        misjudged |= stopped ^ set(case.get("stopped", ()))
    assert misjudged == {each for case in cases for each in case.get("misjudged", ())}


@pytest.mark.slow
async def test_a_chinese_question_gets_its_warnings_in_chinese(open_warehouse):
    _, check = await open_warehouse("freight")
    cases = yaml.safe_load((HERE / "freight.yaml").read_text("utf-8"))
    queries = [case["sql"] for case in cases if case.get("issue", "period") != "period"]
    for sql in queries:
        issues, _ = await check(sql, "总共多少？")
        assert issues
        assert all(CJK.search(issue.warning) for issue in issues)
    (tie,), _ = await check(
        "SELECT id FROM shipments WHERE id < 20 ORDER BY pallets DESC LIMIT 1", "哪一票最大？"
    )
    assert tie.warning == "另有 1 行与第一名并列，未列出。"
    (period,), _ = await check("SELECT COUNT(*) FROM shipments", "2025年发了多少票？")
    assert period.warning == "结果可能不限于“2025年”，或未涵盖其全部。"


@pytest.mark.parametrize(
    ("sql", "kinds"),
    [
        ("SELECT id FROM shipments ORDER BY pallets DESC LIMIT 3", []),
        ("SELECT SUM(amount) FROM invoices", ["units"]),
        ("SELECT SUM(amount) FROM invoices WHERE currency = 'EUR'", []),
        ("SELECT status, COALESCE(SUM(insurance_fee), 0) FROM shipments GROUP BY 1", ["empty"]),
    ],
)
async def test_a_billed_source_is_not_scanned_again(open_warehouse, monkeypatch, sql, kinds):
    view, check = await open_warehouse("freight")
    monkeypatch.setattr(view.prober, "bills_by_scan", lambda source: True)
    monkeypatch.setattr(view.prober, "run", lambda sql, **options: pytest.fail(sql))
    issues, _ = await check(sql)
    assert [issue.kind for issue in issues] == kinds


@pytest.mark.parametrize(
    ("sql", "has_total"),
    [
        ("SELECT dose_unit, SUM(dose) FROM prescriptions GROUP BY 1", False),
        ("SELECT ccy, SUM(total) AS billed FROM bills GROUP BY 1", False),
        ("SELECT unit, SUM(beds) FROM clinics GROUP BY 1", True),
    ],
)
async def test_rows_in_different_units_have_no_total(open_warehouse, sql, has_total):
    _, check = await open_warehouse("clinics")
    _, source = await check(sql)
    assert (source.formats[1].additive, source.formats[1].mixed) == (has_total, not has_total)
