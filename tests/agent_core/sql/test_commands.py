import csv
import io
import json

from agent_core.store.audit import AuditRecord
from tests.shop import ACCESS


def test_sql_answers_each_line_and_audit_records_each_run(genbi):
    requests = [
        {"sql": "SELECT sum(amount), min(ordered_on) FROM orders", "role": "eu", "other": 1},
        {"sql": "DROP TABLE orders"},
        {"sql": "SELECT nothing FROM orders"},
        {"sql": "SELECT TOP 1 id FROM orders", "dialect": "redshift"},
        {"query": "SELECT 1"},
    ]
    results = [
        json.loads(line)
        for line in genbi("sql", "--jsonl", lines=requests, access=ACCESS).stdout.splitlines()
    ]
    assert [result["status"] for result in results] == ["ok", "refused", "failed", "ok", "failed"]
    assert results[0]["rows"] == [["780.50", "2024-11-03"]]
    records = [json.loads(line) for line in genbi("audit", "--format", "jsonl").stdout.splitlines()]
    assert [(each["outcome"], each["roles"], each["sql"]) for each in records] == [
        ("ok", ["eu"], requests[0]["sql"]),
        ("refused", [], "DROP TABLE orders"),
        ("failed", [], "SELECT nothing FROM orders"),
    ]


def test_sql_prints_for_people(genbi):
    shown = genbi("sql", "SELECT name FROM customers", "--role", "eu", access=ACCESS).stdout
    assert "Ada" in shown and "Carla" not in shown and "Access rules applied." in shown
    refused = genbi("sql", "DROP TABLE orders")
    assert refused.returncode == 1 and refused.stderr.startswith("Only one read-only SELECT")


async def test_audit_filters_and_keeps_text_as_text(genbi, make_app):
    audit = make_app().audit
    common = {"place": "C1", "roles": ("eu",), "sql": "SELECT 1", "outcome": "ok", "source": "lake"}
    await audit.add(
        AuditRecord(
            person="U1", question="=1+1\n[red]大\x1b[2J", bytes_scanned=2 * 10**9, dollars=0.01, **common
        )
    )
    await audit.add(AuditRecord(person="U2", question="another's", **common))
    await audit.add(AuditRecord(person="U1", question="old", at="2020-01-02T03:04:05Z", **common))

    listed = genbi("audit", "--person", "U1").stdout
    assert "U1 in C1  as eu" in listed and "    =1+1 [red]大\ufffd[2J\n" in listed
    assert listed.endswith("1 record, $0.0100 in scans.\n")
    exported = genbi("audit", "--person", "U1", "--since", "2020-01-02", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(exported.removeprefix("\ufeff"))))
    assert [(row["question"][:5], row["bytes_scanned"]) for row in rows] == [
        ("old", ""),
        ("'=1+1", "2000000000"),
    ]
