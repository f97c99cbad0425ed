"""Replies about a list of records, or about a target that the asker named."""

from datetime import date

import pytest

from agent_core.checks.sentence import Evidence, Source, check_reply
from agent_core.types.format import Format
from agent_core.types.result import Result

RATE = Result(columns=["on_time_pct"], rows=[[88.39]]), [Format(kind="percent", places=1)]
CLAIMS = (
    Result(
        columns=["claim_id", "shipper", "reason", "amount"],
        rows=[
            [1, "Apex", "damage", 900],
            [2, "Birch", "damage", 800],
            [3, "Birch", "damage", 700],
            [4, "Cedar", "delay", 600],
        ],
    ),
    [
        Format(kind="id"),
        Format(kind="text"),
        Format(kind="text"),
        Format(kind="money", symbol="$", additive=True),
    ],
)


@pytest.mark.parametrize(
    ("shown", "reply", "is_true"),
    [
        (RATE, "No. It was 88.4%, 1.6 points short of 90%.", True),
        (RATE, "It was 1.6 points below the 90% target.", True),
        (RATE, "It was 1.6 points above 90%.", False),
        (RATE, "It was 2.6 points below 90%.", False),
        (RATE, "It was 6.6 points below 95%.", False),
        (CLAIMS, "The largest is a $900 damage claim from Apex.", True),
        (CLAIMS, "The largest is a $600 delay claim from Cedar.", False),
        (CLAIMS, "The largest is a $900 damage claim from Apex, and three of the four are for damage.", True),
        (CLAIMS, "The largest is a $900 damage claim from Apex, and two of the four are for damage.", False),
    ],
)
def test_only_true_replies_stand(shown, reply, is_true):
    source = Source(*shown, "SELECT * FROM claims", "duckdb", False)
    verdict = check_reply(reply, Evidence("Did we hit 90%?", date(2027, 1, 2), [source]))
    assert (not verdict.objection) == is_true, verdict.objection
