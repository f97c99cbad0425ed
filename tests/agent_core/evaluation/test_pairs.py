"""The school's pairs: all on SQLite, and elsewhere those that depend on the engine. benchmarks/ runs the rest."""

import pytest

from tests.agent_core.evaluation.school import pairs_for, school_on

ENGINES = ["sqlite", "duckdb", "postgres", "mariadb"]


@pytest.fixture(scope="module")
def school(request):
    with school_on(request.param) as url:
        yield url


@pytest.mark.parametrize(
    ("school", "pair"),
    [
        pytest.param(engine, pair, id=f"{engine}-{pair.label}-{number}")
        for engine in ENGINES
        for number, pair in enumerate(pairs_for(engine))
        if engine == "sqlite" or pair.engines
    ],
    indirect=["school"],
    scope="module",
)
@pytest.mark.slow
async def test_a_pair_gets_its_label(school, pair, compare):
    verdict = await compare(pair.gold, pair.candidate, pair.question, db=school)
    assert verdict.verdict == pair.verdict, verdict.reason
    assert bool(verdict.counterexample) == (pair.label == "lucky")
