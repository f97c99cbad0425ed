"""Which of a model's claims about a result are kept, and which are stopped."""

import random
from collections.abc import Iterator
from pathlib import Path

import pytest
import yaml

from agent_core.checks.sentence import Evidence, Source, check_reply
from agent_core.types.format import Format
from agent_core.types.result import Result
from tests.generated_claims import TODAY, claims


def free_form_replies() -> Iterator[tuple[str, bool, Evidence]]:
    for case in yaml.safe_load(Path(__file__).with_name("free_form_replies.yaml").read_text()):
        result = Result(columns=list(case["columns"]), rows=case["rows"])
        formats = [
            Format(kind=kind, additive=kind in ("money", "count")) for kind in case["columns"].values()
        ]
        source = Source(result, formats, case["sql"], is_cut=case.get("is_cut", False))
        evidence = Evidence(case["question"], TODAY, [source])
        yield from ((text, True, evidence) for text in case["kept"])
        yield from ((text, False, evidence) for text in case["stopped"])


def test_generated_claims_are_kept_when_true_and_stopped_when_false():
    generated = list(claims(seed=15, tables=360))
    lost, passed = [], []
    for claim in generated:
        evidence = Evidence("How is revenue?", TODAY, [claim.source])
        if check_reply(claim.true, evidence).objection:
            lost.append(claim.true)
        if not check_reply(claim.false, evidence).objection:
            passed.append(claim.false)
    print(f"Of {len(generated)} pairs: {len(lost)} true claims lost, {len(passed)} false ones passed")
    assert len(lost) <= 0.02 * len(generated), lost
    assert len(passed) <= 0.02 * len(generated), passed


@pytest.mark.parametrize(
    ("text", "is_true", "evidence"), [pytest.param(*each, id=each[0][:50]) for each in free_form_replies()]
)
def test_a_free_form_reply_is_kept_only_if_true(text, is_true, evidence):
    objection = check_reply(text, evidence).objection
    assert (not objection) == is_true, objection


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Gold starts at $5,000 a year.", True),
        ("A churned customer is one whose spend fell by half.", True),
        ("Gold starts at $6,000 a year.", False),
        ("We have 5,000 stores.", False),
    ],
)
def test_a_reply_with_no_query_may_quote_the_teams_text(text, is_kept):
    texts = ["gold: annual spend >= 5000 USD", "churned: spend down 50% on the prior quarter"]
    assert (not check_reply(text, Evidence("?", TODAY, texts=lambda: texts)).objection) == is_kept


def test_scrambled_replies_raise_no_error():
    rng = random.Random(15)
    replies = list(free_form_replies())
    for _ in range(400):
        text, _, evidence = rng.choice(replies)
        words = text.split() + rng.choice(replies)[0].split()
        check_reply(" ".join(rng.sample(words, rng.randint(1, len(words)))), evidence)
