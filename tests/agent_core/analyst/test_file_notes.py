"""The asker is told what loading a data file did to its rows."""

import pytest

from tests.asking import ask, notes, rows
from tests.doubles.bedrock import run_sql
from tests.support import folder


@pytest.mark.parametrize(
    ("last_row", "total", "said"),
    [
        ("Legal,Di,12", "717", []),
        ("Total,,705", "705", ["Rows of “costs” that read as totals or notes are left out."]),
        ("Media,,990", "1695", ["A row of “costs” is counted as data, though it may be a total or a note."]),
    ],
)
async def test_an_answer_says_what_was_left_out(make_app, bedrock, tmp_path, last_row, total, said):
    files = folder(tmp_path, costs_csv=f"team,lead,cost\nIT,Al,120\nHR,Bo,310\nSales,Cy,275\n{last_row}\n")
    bedrock.script(run_sql("SELECT SUM(cost) AS cost FROM costs"))
    answer = await ask(make_app(db=f"files:///{files}"), "what does it all cost?")
    assert (rows(answer), notes(answer)) == (total, said)
